"""Takes a graph from whatever holds it in Python, without importing any graph library."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from saltus import InputError
from saltus_formats.graphs.matrices import from_matrix, is_adjacency
from saltus_formats.graphs.network import Network, numbered
from saltus_formats.graphs.weights import Floats, Place, Weighting
from saltus_formats.tables.frames import as_table
from saltus_formats.tables.table import Table

GRAPH = "the graph"
_SHAPES = "(source, target) or (source, target, weight)"


def as_network(
    data: Any, *, signed: bool, weight: str | None = None, directed: bool | None = None
) -> Network:
    """Take a networkx or igraph graph, an adjacency matrix, a table of edges, or a list of them.

    `weight` names the weight's attribute or column, and "none" ignores weights. Negative weights
    are refused unless `signed`. `directed` overrules what the object says of its edges.
    """
    network = _convert(data, Weighting(signed, weight, directed))
    if not len(network.names):
        raise InputError("The graph has no nodes. Give it at least one node or edge.")
    return network


def _from_networkx(graph: Any, weighting: Weighting) -> Network:
    index = {name: at for at, name in enumerate(graph)}
    edges = list(graph.edges(data=True))
    pairs = [(index[first], index[second]) for first, second, _ in edges]
    names = list(index)
    place = _edge_place(GRAPH, names, pairs)
    weights = _attribute([each[2] for each in edges], weighting, place)
    return Network.of(names, pairs, weights, directed=weighting.directs(graph.is_directed()))


def _convert(data: Any, weighting: Weighting) -> Network:
    libraries = {kind.__module__.partition(".")[0] for kind in type(data).__mro__}
    if isinstance(data, Network):
        return _from_network(data, weighting)
    if "networkx" in libraries and hasattr(data, "is_multigraph"):
        return _from_networkx(data, weighting)
    if "igraph" in libraries and hasattr(data, "get_edgelist"):
        return _from_igraph(data, weighting)
    if isinstance(data, np.ndarray) or ("scipy" in libraries and hasattr(data, "tocoo")):
        return from_matrix(data, weighting, "the matrix")
    is_frame = bool(libraries & {"pandas", "polars", "pyarrow"}) and hasattr(type(data), "columns")
    if not is_frame and not isinstance(data, Table):
        is_view = "networkx" in libraries  # G.edges is a mapping, too
        if not isinstance(data, Iterable) or (
            isinstance(data, str | bytes | Mapping) and not is_view
        ):
            raise InputError(
                f"Cannot read this {type(data).__name__} as a graph. Give a networkx or igraph "
                f"graph, an adjacency matrix, a data frame of edges, or a list of {_SHAPES}."
            )
        data = list(data() if is_view and callable(data) else data)
        if not data or not all(isinstance(each, Mapping) for each in data):
            return _from_edges(data, weighting)
    from saltus_formats.graphs.edge_tables import from_frame

    return from_frame(data, as_table(data), weighting)


def _from_network(network: Network, weighting: Weighting) -> Network:
    weighting.check_unnamed(GRAPH)
    names, pairs = network.names, network.pairs
    weights = weighting.checked(network.weights, _edge_place(GRAPH, names, pairs))
    loops = weighting.checked(network.loops, lambda at: f"{GRAPH}, the loop at {names[at]!r}")
    balance = network.balance if weighting.directs(True) else None
    if (weighting.directed and balance is None) or (weighting.ignored and balance is not None):
        raise InputError("A Network no longer has each edge's direction. Give its source instead.")
    return Network(names, pairs, weights, loops, balance)


def _from_igraph(graph: Any, weighting: Weighting) -> Network:
    names = graph.vs["name"] if "name" in graph.vs.attributes() else range(graph.vcount())
    for name, count in Counter(names).most_common(1):
        if count > 1:
            raise InputError(
                f"{GRAPH}: {count} vertices are named {name!r}. Give each its own name, or delete "
                "the attribute 'name'."
            )
    pairs, key = graph.get_edgelist(), weighting.among(graph.es.attributes(), GRAPH)
    place = _edge_place(GRAPH, names, pairs)
    weights = None if key is None else weighting.of_objects(graph.es[key], place)
    return Network.of(names, pairs, weights, directed=weighting.directs(graph.is_directed()))


def _from_edges(edges: list[Any], weighting: Weighting) -> Network:
    def place(at: int) -> str:
        return f"edge {at + 1}, {repr(edges[at])[:80]}"

    for at, edge in enumerate(edges):
        if not isinstance(edge, tuple | list | np.ndarray) or len(edge) not in (2, 3):
            raise InputError(f"{place(at)}: this is not an edge. Give {_SHAPES}.")
        if len(edge) != len(edges[0]) and not weighting.ignored:
            raise InputError(f"{place(at)}: only some edges have a weight. Give all one, or none.")
    if is_adjacency(edges) and isinstance(edges[0], list):
        raise InputError(
            "These lists could be edges, or the rows of a matrix. Give edges as tuples, or a "
            "matrix as a numpy array."
        )
    (names, pairs), weights = numbered(edges, place), None
    if edges and not weighting.ignored:
        thirds = [edge[2] if len(edge) == 3 else 1 for edge in edges]
        if all(isinstance(each, Mapping) for each in thirds):
            weights = _attribute(thirds, weighting, place)
        else:
            weighting.check_unnamed("the list of edges")
            weights = weighting.of_objects(thirds, place)
    return Network.of(names, pairs, weights, directed=weighting.directs(False))


def _attribute(edges: Sequence[Any], weighting: Weighting, place: Place) -> Floats | None:
    """Return the weights among the edges' attributes. As in networkx, a missing one is 1."""
    keys = dict.fromkeys(key for each in edges for key in each)
    if not edges or (key := weighting.among(list(keys), GRAPH)) is None:
        return None
    return weighting.of_objects([each.get(key, 1) for each in edges], place)


def _edge_place(source: str, names: Sequence[Any], pairs: Any) -> Place:
    return lambda at: f"{source}, edge ({names[pairs[at][0]]!r}, {names[pairs[at][1]]!r})"
