"""The options that `discover` kept, in plugins/graph/find_options.py."""

OPTIONS = []
