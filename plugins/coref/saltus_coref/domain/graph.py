"""The candidate pairs as a sparse graph, with one score a pair."""

from typing import NamedTuple

import numpy as np

from saltus import Partition, kernel
from saltus_coref.matching.arrays import Array, sigmoid
from saltus_coref.matching.pairs.adjacency import adjacency_of, components
from saltus_coref.matching.pairs.closure import COMPLETE, PARTNERS
from saltus_coref.matching.pairs.features import SCALE
from saltus_coref.matching.scoring.bounds import NEVER

AFFINITY, REPULSION = range(2)
VOTE, BIAS, ENTITY = range(3)  # the weights of pair-odds and entity-count
SURE = 5.0  # log odds count up to about here, so that one pair cannot outvote many
CERTAIN = 3.5  # the log odds, either way, of a pair beyond doubt
ECHO = 0.6  # how far matches repeat each other, from 0 to 1; fitted for calibration
UNLISTED = 1.5  # the vote against a pair that is no candidate
DENSE = 0.8  # the share of matches among the listed pairs of one entity
MOST_VALUES = 8  # different ones in an entity that are counted
HARD = 1e6  # the score of a constraint


class Graph(NamedTuple):
    """Each pair is an edge of both its mentions. A mention's edges are sorted by neighbour."""

    clusters: Partition
    pairs: Array  # int32[pairs, 2]
    features: Array  # uint8[pairs, features]
    votes: Array  # float[pairs]: the log odds, held within SURE
    shares: Array  # float[pairs]: of its vote and bias that each pair gets
    unlisted: float  # the vote of a pair that is no candidate
    clean: Array  # int64[mentions]: the number of a source that has no duplicates, or -1
    values: Array  # int64[mentions, some]: hashes of the values that an entity has one of
    agreed: Array  # int64[mentions, rules]: values of which an entity may hold only one; 0 is blank
    doubted: Array  # int64: the mentions that have a pair in doubt
    start: Array  # int64[mentions + 1], offsets into the three arrays below
    neighbour: Array  # int32[2 * pairs]
    pair: Array  # int32[2 * pairs]
    score: Array  # float[2 * pairs]: of being together, above the default
    default: Array  # float[1]: the score of a pair that is no candidate
    weights: Array  # float[2, features + 1]: of affinity and repulsion, the default's last
    vote_weights: Array  # float[3]
    scratch: Array  # float[features]
    marks: Array  # bool[mentions], all False between calls
    seen: Array  # int64[MOST_VALUES], scratch


def votes_of(log_odds: Array) -> Array:
    """Infinite odds are a constraint. A veto, or two identical rows, outvotes several pairs."""
    vote = SURE * np.tanh(log_odds.astype(float) / SURE)
    vote = np.where(log_odds <= NEVER, NEVER, np.where(log_odds == -NEVER, -NEVER, vote))
    return np.where(np.isinf(log_odds), HARD * np.sign(log_odds), vote)


def unlisted_vote(pairs: Array, log_odds: Array, count: int) -> float:
    """Return a vote against, but so mild that no large entity's listed matches are outvoted."""
    matches = pairs[log_odds > 0]
    root = components(matches, count)
    inner = pairs[root[pairs[:, 0]] == root[pairs[:, 1]]]
    sizes, listed, matched = (
        np.bincount(each, minlength=count)
        for each in (root, root[inner[:, 0]], root[matches[:, 0]])
    )
    large = (sizes > COMPLETE) & (listed < sizes * (sizes - 1) // 2)
    # A chain of several entities is no large one, whose records match nearly all their partners.
    large &= (matched > DENSE * listed) & (matched > DENSE * PARTNERS[0] * sizes)
    return -float(np.min(4 * matched[large] / sizes[large] ** 2, initial=UNLISTED))


def tempering(pairs: Array, log_odds: Array, count: int) -> Array:
    """Return what share of its score each pair keeps, when clusterings are sampled.

    A record's many matches largely repeat one piece of evidence, so each counts for less.
    """
    matches = np.bincount(pairs.ravel(), np.repeat(sigmoid(log_odds), 2), count)
    return np.where(log_odds <= NEVER, 1, np.maximum(matches[pairs].max(axis=1), 1) ** -ECHO)


def make_graph(
    clusters: Partition,
    pairs: Array,
    features: Array,
    log_odds: Array | None,
    unlisted: float = 0.0,
    clean: Array | None = None,
    values: Array | None = None,
    agreed: Array | None = None,
) -> Graph:
    count, width = len(clusters.items), features.shape[1]
    votes = np.zeros(len(pairs)) if log_odds is None else votes_of(log_odds)
    clean = np.full(count, -1) if clean is None else clean.astype(np.int64)
    doubted = np.arange(count)
    if log_odds is not None and (np.abs(log_odds) < CERTAIN).any():
        doubted = np.flatnonzero(np.bincount(pairs[np.abs(log_odds) < CERTAIN].ravel()))
    edges = doubted, *adjacency_of(pairs, count), np.zeros(2 * len(pairs))
    tables = np.zeros(1), np.zeros((2, width + 1)), np.zeros(3), np.zeros(width)
    marks = np.zeros(max(count, len(clusters.groups)), bool), np.zeros(MOST_VALUES, np.int64)
    none = np.zeros((count, 0), np.int64)
    return Graph(
        clusters,
        pairs,
        features,
        votes,
        np.ones(len(pairs)),
        unlisted,
        clean,
        none if values is None else values,
        none if agreed is None else np.ascontiguousarray(agreed, np.int64),
        *edges,
        *tables,
        *marks,
    )


@kernel
def collapse(graph: Graph) -> None:
    """Recompute every edge's score from the weights."""
    width = graph.features.shape[1]
    graph.default[0] = graph.weights[AFFINITY, width] - graph.weights[REPULSION, width]
    graph.default[0] += graph.vote_weights[VOTE] * graph.unlisted
    for at in range(width):
        graph.scratch[at] = (graph.weights[AFFINITY, at] - graph.weights[REPULSION, at]) / SCALE
    for edge in range(len(graph.pair)):
        row, score = graph.features[graph.pair[edge]], -graph.default[0]
        for at in range(width):
            score += graph.scratch[at] * row[at]
        vote = graph.vote_weights[VOTE] * graph.votes[graph.pair[edge]] + graph.vote_weights[BIAS]
        score += vote * graph.shares[graph.pair[edge]]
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
