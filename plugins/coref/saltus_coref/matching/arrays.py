"""Array helpers that the whole plugin shares."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

import saltus

Array = NDArray[Any]
Part = TypeVar("Part")


def in_chunks(work: Callable[[int, int], Part], count: int, size: int, workers: int) -> list[Part]:
    """Return `work(first, last)` for each range of at most `size`, in order, and at least one."""
    firsts = range(0, max(count, 1), size)
    return list(saltus.in_parallel(lambda at: work(at, min(at + size, count)), firsts, workers))


def sigmoid(log_odds: Array) -> Array:
    chance: Array = 0.5 + 0.5 * np.tanh(log_odds / 2)
    return chance


def distinct(values: Array) -> Array:
    """Sort integers in place, and return each once."""
    values.sort()
    return values[np.r_[True, values[1:] != values[:-1]]] if len(values) else values


def codes_of(pairs: Array) -> Array:
    """Pack each pair into an integer that sorts by its lower record, then its higher."""
    first, second = pairs[:, 0].astype(np.int64), pairs[:, 1]
    codes: Array = np.minimum(first, second) << 32 | np.maximum(first, second)
    return codes


def pairs_of(codes: Array) -> Array:
    pairs = np.empty((len(codes), 2), np.int32)
    pairs[:, 0], pairs[:, 1] = codes >> 32, codes & 0xFFFFFFFF
    return pairs


def among(codes: Array, sorted_codes: Array) -> Array:
    """Tell which codes are in a sorted array."""
    if not len(sorted_codes):
        return np.zeros(len(codes), bool)
    found: Array = sorted_codes.take(np.searchsorted(sorted_codes, codes), mode="clip") == codes
    return found


def firsts_of(labels: Array) -> Array:
    """Return, for each item, the first that has its label."""
    order = np.argsort(labels)
    opens = np.flatnonzero(np.r_[True, labels[order[1:]] != labels[order[:-1]]][: len(order)])
    first = np.empty(len(order), np.int64)
    first[order] = np.repeat(np.minimum.reduceat(order, opens), np.diff(np.r_[opens, len(order)]))
    return first


def any_in(group: Array, flags: Array) -> Array:
    """Tell, for each item, whether any of its group is flagged. Groups are named by an item."""
    has = np.zeros(len(group), bool)
    has[group[flags]] = True
    found: Array = has[group]
    return found


def ties_to_first(labels: Array) -> Array:
    """Return pairs that join each item to the first with its label. A negative label joins none."""
    items = np.flatnonzero(labels >= 0)
    first = items[firsts_of(labels[items])]
    return np.asarray(np.column_stack([first, items])[first != items])


def ranges(first: Array, lengths: Array) -> Array:
    """Return so many consecutive numbers from each of `first`, end to end."""
    numbers: Array = np.repeat(first - np.cumsum(lengths) + lengths, lengths)
    return np.asarray(numbers + np.arange(len(numbers)))


def occurrences(labels: Array) -> Array:
    """Count, for each item, the earlier ones that have its label."""
    order = np.argsort(labels, kind="stable")
    ordered = labels[order]
    result = np.empty(len(labels), np.int64)
    opens = np.r_[True, ordered[1:] != ordered[:-1]][: len(labels)]
    result[order] = np.arange(len(labels)) - np.maximum.accumulate(opens * np.arange(len(labels)))
    return result


def renumbered(labels: Array) -> Array:
    """Number the labels from 0, in order of first appearance."""
    first = firsts_of(labels)
    numbers: Array = (np.cumsum(first == np.arange(len(first))) - 1)[first]
    return numbers
