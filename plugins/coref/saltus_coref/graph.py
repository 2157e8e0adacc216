"""The candidate pairs as a sparse graph, with one score a pair."""

from typing import NamedTuple

import numpy as np

from saltus import Partition, kernel
from saltus_coref.features import SCALE
from saltus_coref.terms import Array

AFFINITY, REPULSION = range(2)


class Graph(NamedTuple):
    """Each pair is an edge of both its mentions. A mention's edges are sorted by neighbour."""

    clusters: Partition
    pairs: Array  # int32[pairs, 2]
    features: Array  # uint8[pairs, features]
    start: Array  # int64[mentions + 1], offsets into the three arrays below
    neighbour: Array  # int32[2 * pairs]
    pair: Array  # int32[2 * pairs]
    score: Array  # float[2 * pairs]: affinity less repulsion, above the default
    default: Array  # float[1]: affinity less repulsion, of a pair that is no candidate
    weights: Array  # float[2, features + 1]: of affinity and repulsion, the default's last
    scratch: Array  # float[features]
    marks: Array  # bool[mentions], all False between calls


def make_graph(clusters: Partition, pairs: Array, features: Array) -> Graph:
    source, target = pairs.ravel(), pairs[:, ::-1].ravel()
    order = np.lexsort((target, source))
    start = np.r_[0, np.cumsum(np.bincount(source, minlength=len(clusters.items)))]
    edges = target[order], (order // 2).astype(np.int32), np.zeros(len(order))
    width = features.shape[1]
    tables = np.zeros(1), np.zeros((2, width + 1)), np.zeros(width), np.zeros(len(start), bool)
    return Graph(clusters, pairs, features, start, *edges, *tables)


@kernel
def collapse(graph: Graph) -> None:
    """Recompute every edge's score from the weights."""
    width = graph.features.shape[1]
    graph.default[0] = graph.weights[AFFINITY, width] - graph.weights[REPULSION, width]
    for at in range(width):
        graph.scratch[at] = (graph.weights[AFFINITY, at] - graph.weights[REPULSION, at]) / SCALE
    for edge in range(len(graph.pair)):
        row, score = graph.features[graph.pair[edge]], -graph.default[0]
        for at in range(width):
            score += graph.scratch[at] * row[at]
        graph.score[edge] = score


@kernel
def pair_score(graph: Graph, mention: int, other: int) -> float:
    """Return how much better two mentions score together than apart, above the default."""
    low, high = graph.start[mention], graph.start[mention + 1]
    while low < high:
        middle = (low + high) // 2
        if graph.neighbour[middle] == other:
            score: float = graph.score[middle]
            return score
        low, high = (middle + 1, high) if graph.neighbour[middle] < other else (low, middle)
    return 0.0
