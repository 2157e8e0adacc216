"""The searches. Each writes its trees as the nodes of `grammar.nodes`."""
