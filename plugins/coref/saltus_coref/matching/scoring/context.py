"""A pair among its neighbours: who vouches for it, and who is a rival to it."""

from typing import NamedTuple

import numpy as np

from saltus import execute, kernel, unchecked_kernel
from saltus_coref.matching.arrays import Array, in_chunks, sigmoid
from saltus_coref.matching.pairs.adjacency import Adjacency, adjacency_of
from saltus_coref.matching.pairs.features import byte
from saltus_coref.matching.records.prepared import NO_SOURCE

FLOOR = -6.0  # the log odds of a pair that is not listed
HALF = 10  # features of one end's view
FIRST_CONTEXT = 2 * HALF + 8  # features of the pair
CONTEXT_WIDTH = FIRST_CONTEXT + 3  # and those of the table, which the matcher fills in
CHUNK = 20_000
EDGES = 100_000  # at a time, which stay in the processor's cache


class _Neighbours(NamedTuple):
    edges: Adjacency
    log_odds: Array  # float[edges]
    chance: Array  # float[edges]
    source: Array
    purity: Array  # float[records]: the weight against a match within its source


def context(pairs: Array, log_odds: Array, source: Array, purity: Array, workers: int = 1) -> Array:
    """Return uint8[pairs, CONTEXT_WIDTH] for sorted pairs. The end with fewer matches is first."""
    edges = adjacency_of(pairs, len(source))
    along, chance = np.empty((2, len(edges.pair)))

    def spread(first: int, last: int) -> None:
        own = along[first:last] = np.maximum(log_odds[edges.pair[first:last]], FLOOR).astype(float)
        chance[first:last] = sigmoid(own) * (own > FLOOR)

    in_chunks(spread, len(along), EDGES, workers)
    graph = _Neighbours(edges, along, chance, source, purity)
    out = np.zeros((len(pairs), CONTEXT_WIDTH), np.uint8)

    def part(first: int, last: int) -> None:
        execute(
            _describe, graph, first, last, np.zeros(len(source), np.int32), np.zeros((2, 8)), out
        )

    in_chunks(part, len(source), max(CHUNK, len(source) // 32), workers)
    return out


@kernel
def _level(log_odds: float) -> int:
    return byte(0.5 + 0.5 * log_odds / (abs(log_odds) + 5))


DEGREE, BEST, RIVAL, SOURCE_RIVAL, VOUCHERS, VOUCHED, SHARED, SUPPORT = range(8)


@unchecked_kernel
def _view(graph: _Neighbours, record: int, partner: int, place: Array, seen: Array) -> None:
    """Sum up a record's other edges. `place` has each neighbour's edge to the partner, plus 1."""
    degree = vouchers = vouched = shared = 0.0
    best = rival = source_rival = support = FLOOR
    for edge in range(graph.edges.start[record], graph.edges.start[record + 1]):
        third, log_odds, chance = (
            graph.edges.neighbour[edge],
            graph.log_odds[edge],
            graph.chance[edge],
        )
        if third == partner or log_odds <= FLOOR:
            continue
        theirs = graph.log_odds[place[third] - 1] if place[third] else FLOOR
        degree += chance
        best, rival = max(best, log_odds), max(rival, min(log_odds, -theirs))
        if graph.purity[partner] != 0 and NO_SOURCE != graph.source[third] == graph.source[partner]:
            source_rival = max(source_rival, log_odds)
        if place[third]:
            vouchers += chance * chance
            vouched += chance * chance * min(theirs, -FLOOR)
            shared += chance * graph.chance[place[third] - 1]
            support = max(support, min(log_odds, theirs))
    seen[DEGREE], seen[BEST], seen[RIVAL], seen[SOURCE_RIVAL] = degree, best, rival, source_rival
    seen[VOUCHERS], seen[VOUCHED], seen[SHARED], seen[SUPPORT] = vouchers, vouched, shared, support


@unchecked_kernel
def _note(graph: _Neighbours, record: int, place: Array, keep: int) -> None:
    for edge in range(graph.edges.start[record], graph.edges.start[record + 1]):
        place[graph.edges.neighbour[edge]] = (edge + 1) * keep


@unchecked_kernel
def _write(seen: Array, log_odds: float, purity: float, half: Array) -> None:
    degree = seen[DEGREE]
    half[0], half[1] = byte(degree / (degree + 2)), _level(seen[BEST])
    half[2], half[3] = _level(seen[RIVAL]), _level(2 * (log_odds - seen[BEST]))
    half[4] = _level(seen[VOUCHED] / (seen[VOUCHERS] + 0.2))
    half[5] = byte(seen[SHARED] / (degree + 0.2))
    half[6] = byte(seen[VOUCHERS] / (seen[VOUCHERS] + 2))
    half[7] = byte((degree - seen[SHARED]) / (degree - seen[SHARED] + 2))
    lead, clean = log_odds - seen[SOURCE_RIVAL], min(max(purity / 3, 0.0), 1.0)
    half[8] = byte(clean * (seen[SOURCE_RIVAL] - FLOOR) / 12)
    half[9] = byte(0.5 + clean * 0.5 * lead / (abs(lead) + 1.5))


@unchecked_kernel
def _describe(
    graph: _Neighbours, first: int, last: int, place: Array, seen: Array, out: Array
) -> None:
    for record in range(first, last):
        for edge in range(graph.edges.start[record], graph.edges.start[record + 1]):
            other, log_odds, row = (
                graph.edges.neighbour[edge],
                graph.log_odds[edge],
                out[graph.edges.pair[edge]],
            )
            if other < record:
                continue
            for side in range(2):
                one, partner = (other, record) if side else (record, other)
                _note(graph, partner, place, 1)
                _view(graph, one, partner, place, seen[side])
                _note(graph, partner, place, 0)
            lesser = int(seen[1, DEGREE] < seen[0, DEGREE])
            for side in range(2):
                partner = record if side ^ lesser else other
                _write(seen[side ^ lesser], log_odds, graph.purity[partner], row[side * HALF :])
            both, shared = row[2 * HALF :], seen[0, SHARED]
            both[0], both[1], both[2] = (
                _level(log_odds),
                byte(graph.chance[edge]),
                byte(0.5 + log_odds / 24),
            )
            both[3], both[4] = _level(seen[0, SUPPORT]), byte(shared / (shared + 2))
            both[5] = byte(shared / (seen[0, DEGREE] + seen[1, DEGREE] - shared + 0.2))
            both[6] = byte((graph.purity[record] + graph.purity[other]) / 8)
            both[7] = both[6] * (graph.source[record] == graph.source[other])
