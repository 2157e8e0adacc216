"""Modularity and the signed objective: the edges inside communities, less what chance gives."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

import saltus
from saltus import Features, World, kernel
from saltus_formats import Network

Floats = NDArray[np.float64]


class Graph(NamedTuple):
    """Weights are scaled so that the score is the objective itself."""

    communities: saltus.Partition
    pairs: NDArray[np.int32]  # [edges, 2]; a loop has one node twice
    weights: Floats
    share: Floats  # each node's share of the total degree; zeros for the signed objective
    balance: Floats  # half of its share of the weight out, less that in; zeros unless directed
    resolution: float
    names: Sequence[Any]


def make_graph(world: World, network: Network, signed: bool, resolution: float) -> Graph:
    count, pairs, weights = len(network.names), network.pairs, network.weights
    share, balance = np.zeros((2, count))
    if not signed:
        if len(looped := np.flatnonzero(network.loops).astype(np.int32)):
            pairs = np.concatenate([pairs, np.column_stack([looped, looped])])
            weights = np.concatenate([weights, network.loops[looped]])
        largest = weights.max(initial=0)
        weights = weights / largest  # so that the sum cannot overflow
        if network.balance is not None and largest:
            balance = network.balance / largest / weights.sum() / 2
        weights /= weights.sum()
        share = sum(np.bincount(ends, weights, count) for ends in pairs.T) / 2 + share
        balance = balance.clip(-share, share)  # as it is, but for rounding
    communities = saltus.Partition(world, "node", "community", count)
    return Graph(communities, pairs, weights, share, balance, resolution, network.names)


@kernel
def edge_features(graph: Graph, edge: int, left: int, right: int, out: Features) -> None:
    if left == right:
        out.add(0, graph.weights[edge])


@kernel
def chance_features(graph: Graph, volume: float, out: Features) -> None:
    out.add(0, -graph.resolution * volume**2)


@kernel
def direction_features(graph: Graph, balance: float, out: Features) -> None:
    """Directed modularity (Leicht and Newman 2008) has out * in, or volume**2 - balance**2."""
    out.add(0, graph.resolution * balance**2)


TEMPLATES = [
    saltus.pairwise_factors(
        "edges",
        1,
        edge_features,
        variables=lambda graph: graph.communities.items,
        edges=lambda graph: graph.pairs,
        strength=lambda graph: graph.weights,
        domain="graph",
    ),
    saltus.total_factors(
        "chance",
        1,
        chance_features,
        partition=lambda graph: graph.communities,
        amount=lambda graph: graph.share,
        domain="graph",
    ),
    saltus.total_factors(
        "direction",
        1,
        direction_features,
        partition=lambda graph: graph.communities,
        amount=lambda graph: graph.balance,
        domain="graph",
    ),
]


def upgrade(model: saltus.Model) -> saltus.Model:
    """A model that was saved without `direction` gives it the weight of `chance`."""
    if "graph.chance" not in model.weights:
        return model
    weights = {"graph.direction": model.weights["graph.chance"], **model.weights}
    return attrs.evolve(model, weights={**model.weights, **weights})
