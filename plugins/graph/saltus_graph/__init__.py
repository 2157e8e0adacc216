"""Clusters a graph, by modularity or by the signed objective."""
