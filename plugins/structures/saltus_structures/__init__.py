"""The naive moves and the mappings that come with variables, partitions and lists."""
