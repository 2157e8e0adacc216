"""Reads graphs from files and Python objects, and writes communities. Arrow loads on first use."""

from saltus_graph.formats.objects import as_network
from saltus_graph.formats.reading import FORMATS, read_graph
from saltus_graph.formats.writing import write_communities

__all__ = ["FORMATS", "as_network", "read_graph", "write_communities"]
