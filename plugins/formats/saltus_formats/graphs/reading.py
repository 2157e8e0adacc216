"""Reads a graph from a file of any format."""

from pathlib import Path

from saltus import InputError
from saltus_formats.files import FilePath
from saltus_formats.graphs.network import Network
from saltus_formats.graphs.weights import Weighting

FORMATS = ("edges", "table", "matrix", "gset", "metis", "cplib", "matrix-market", "graphml")


def read_graph(
    path: FilePath,
    *,
    signed: bool,
    format: str | None = None,
    weight: str | None = None,
    directed: bool | None = None,
) -> Network:
    """Read a file, packed or not. Without `format`, it is told by its content and extension.

    `weight` names the weight's column or attribute, and "none" ignores weights. Negative weights
    are refused unless `signed`. `directed` overrules what the file says of its edges.
    """
    import pyarrow as pa

    from saltus_formats.graphs import detection

    if format is not None and format not in FORMATS:
        raise InputError(f"Unknown format '{format}'. Choose from: {', '.join(FORMATS)}.")
    network = detection.read(Path(path), Weighting(signed, weight, directed), format)
    pa.default_memory_pool().release_unused()  # the search has no use for the table's memory
    if not len(network.names):
        raise InputError(
            f"{path}: the graph has no nodes. List at least one edge, on a line that does not "
            "start with '#' or '%'."
        )
    return network
