"""Field F1: a segment is right if the truth has one with the same ends and label."""

from typing import NamedTuple

import numpy as np

from saltus import IntCache, Runs, World, kernel
from saltus_segmentation.instance import Instance
from saltus_segmentation.words import Array

FOUND, RIGHT = range(2)


class Fields(NamedTuple):
    segments: Runs
    start: Array
    string: Array
    truth: Array  # int64[tokens]
    true_end: Array  # int64[tokens]: where the true segment that starts here ends, or -1
    true_count: int
    counts: IntCache  # FOUND and RIGHT for each string, then for all


def make(world: World, chain: Instance) -> Fields:
    truth = chain.truth()
    first = np.flatnonzero(np.r_[True, (np.diff(truth) != 0) | (np.diff(chain.string) != 0)])
    true_end = np.full(len(truth), -1)
    true_end[first] = np.r_[first[1:], len(truth)]
    counts = IntCache(world, 2 * len(chain.start))
    return Fields(chain.segments, chain.start, chain.string, truth, true_end, len(first), counts)


@kernel
def _count(fields: Fields, string: int) -> tuple[int, int]:
    first, found, right = fields.start[string] + 0, 0, 0
    while first < fields.start[string + 1]:
        end = fields.segments.end_of(first)
        same_label = fields.segments.items[first] == fields.truth[first]
        right += int(same_label and end == fields.true_end[first])
        first, found = end, found + 1
    return found, right


@kernel
def value(world: World, fields: Fields) -> float:
    found = right = 0
    for string in range(len(fields.start) - 1):
        counts = _count(fields, string)
        found, right = found + counts[FOUND], right + counts[RIGHT]
    return 2 * right / (found + fields.true_count)


@kernel
def _recount(fields: Fields, string: int) -> None:
    counts, total = _count(fields, string), len(fields.counts) - 2
    for term in (FOUND, RIGHT):
        change = counts[term] - fields.counts[2 * string + term]
        if change != 0:
            fields.counts[2 * string + term] += change
            fields.counts[total + term] += change


@kernel
def _cached(fields: Fields) -> float:
    total = len(fields.counts) - 2
    return 2 * fields.counts[total + RIGHT] / (fields.counts[total + FOUND] + fields.true_count)


@kernel
def reset(world: World, fields: Fields) -> None:
    for string in range(len(fields.start) - 1):
        _recount(fields, string)


@kernel
def delta(world: World, fields: Fields) -> float:
    before = _cached(fields)
    for token in fields.segments.items.changed():
        _recount(fields, fields.string[token])
    return _cached(fields) - before
