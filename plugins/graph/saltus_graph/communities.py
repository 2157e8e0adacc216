"""The communities as they are handed out: numbered from 0, the largest first."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import saltus
from saltus_formats import read_table, write_values
from saltus_graph.objective import Graph

SHOWN = 10  # sizes


@saltus.kernel
def _root(parent: NDArray[np.int64], node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@saltus.kernel
def _join(pairs: NDArray[np.int32], parent: NDArray[np.int64]) -> None:
    """Union-find. Each node ends with its component's root as its parent."""
    for edge in range(len(pairs)):
        parent[_root(parent, pairs[edge, 0] + 0)] = _root(parent, pairs[edge, 1] + 0)
    for node in range(len(parent)):
        parent[node] = _root(parent, node)


def split_disconnected(graph: Graph) -> None:
    """Part the pieces of a community that no positive edge joins. That never lowers the score."""
    labels, parent = graph.communities.items.values(), np.arange(len(graph.names))
    is_inside = (labels[graph.pairs[:, 0]] == labels[graph.pairs[:, 1]]) & (graph.weights > 0)
    saltus.execute(_join, graph.pairs[is_inside], parent)
    if len(np.unique(parent)) > len(np.unique(labels)):
        graph.communities.assign(parent)


def numbered(graph: Graph) -> NDArray[np.int64]:
    labels = graph.communities.items.values()
    ends = graph.pairs[graph.pairs[:, 0] != graph.pairs[:, 1]].ravel()
    # A composed domain is not polished. A node with no edge scores the same anywhere.
    isolated = np.flatnonzero(np.bincount(ends, minlength=len(labels)) == 0)
    labels[isolated] = len(labels) + isolated
    _, first, label, counts = np.unique(labels, True, True, True)
    rank: NDArray[np.int64] = np.argsort(np.lexsort((first, -counts)))
    return rank[label]


def write(graph: Graph, path: Path) -> None:
    write_values(path, graph.names, numbered(graph))


def read(graph: Graph, path: Path) -> None:
    """Take up an earlier output. The graph may have changed, so a node that it lacks is alone."""
    table = read_table(path)
    nodes, values = (table.column(each, "--start") for each in ("variable", "value"))
    given = dict(zip(nodes, values, strict=True))
    names = list(map(str, graph.names))
    if given.keys().isdisjoint(names):
        raise saltus.InputError(f"{path}: it names no node of this graph. Give an output of it.")
    numbers = dict[str | int, int]()
    labels = [given.get(name) or at for at, name in enumerate(names)]
    graph.communities.assign([numbers.setdefault(each, len(numbers)) for each in labels])


def by_name(graph: Graph) -> list[set[Any]]:
    labels = numbered(graph)
    found: list[set[Any]] = [set() for _ in range(labels.max() + 1)]
    for name, label in zip(graph.names, labels.tolist(), strict=True):
        found[label].add(name)
    return found


def sizes(graph: Graph) -> str:
    counts = np.bincount(numbered(graph))
    listed = ", ".join(map(str, counts[:SHOWN])) + (", ..." if len(counts) > SHOWN else ".")
    alone = f" Nodes on their own: {(counts == 1).sum():,}." * bool(counts[-1] == 1)
    return f"Nodes: {counts.sum():,}. Communities: {len(counts):,}. Sizes: {listed}{alone}"
