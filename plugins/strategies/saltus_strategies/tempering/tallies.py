"""Counts, over every draw, each variable's values or the pairs of items that share a group.

An entry's key has its variable in the upper 32 bits, and its value, plus 2**31, in the lower.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from saltus import InputError, PluginError
from saltus_strategies.fields import Array

MASK, SIGN = 2**32 - 1, 2**31
PENDING = 2**18  # keys that may always wait to be merged
MOST_ENTRIES = 2**25


def _keys(variables: Array, values: Array) -> Array:
    keys: Array = (variables.astype(np.int64) << 32) + SIGN + values
    return keys


class DenseTally:
    def __init__(self, kind: Any, sizes: Array) -> None:
        self.kind, self.sizes, self.first = kind, sizes, np.cumsum(sizes) - sizes
        self.counts = np.zeros(sizes.sum(), np.int64)

    def add(self, draws: Array) -> None:
        if draws.min() < 0 or (draws >= self.sizes).any():
            raise PluginError(
                f"A variable of the kind '{self.kind.name}' took a value that its domain does not "
                "declare. Mend its `values` or their names, or the proposer."
            )
        np.add.at(self.counts, (draws + self.first).ravel(), 1)

    def entries(self) -> tuple[Array, Array]:
        owner = np.repeat(np.arange(len(self.sizes)), self.sizes)
        return _keys(owner, np.arange(len(owner)) - self.first[owner]), self.counts


class SparseTally:
    def __init__(self, kind: Any) -> None:
        self.kind, self.pending, self.waiting = kind, list[Array](), 0
        self.keys, self.counts = np.zeros((2, 0), np.int64)

    def add(self, draws: Array) -> None:
        self._push(_keys(np.arange(draws.shape[1]), draws).ravel())

    def _push(self, keys: Array) -> None:
        self.pending.append(keys)
        self.waiting += len(keys)
        if self.waiting > max(PENDING, len(self.keys)):
            self.entries()

    def entries(self) -> tuple[Array, Array]:
        if self.waiting:
            keys, counts = np.unique(np.concatenate(self.pending), return_counts=True)
            at = np.searchsorted(self.keys, keys)
            known = np.append(self.keys, -1)[at] == keys
            self.counts[at[known]] += counts[known]
            self.keys = np.insert(self.keys, at[~known], keys[~known])
            self.counts = np.insert(self.counts, at[~known], counts[~known])
            self.pending, self.waiting = [], 0
            self._check(len(self.keys))
        return self.keys, self.counts

    def _check(self, entries: float) -> None:
        if entries > MOST_ENTRIES:
            raise InputError(
                f"The marginals of the kind '{self.kind.name}' would have over {MOST_ENTRIES:,} "
                "rows. Sample a smaller part of the data, or make fewer draws."
            )


class PairTally(SparseTally):
    """Each pair is counted once, with the earlier item as its variable."""

    def add(self, draws: Array) -> None:
        count = draws.shape[1]
        groups = (draws + count * np.arange(len(draws))[:, None]).ravel()
        sizes = np.bincount(groups)
        self._check(sizes.max() * (sizes.max() - 1) / 2)
        order = np.argsort(groups, kind="stable")
        groups, items = np.append(groups[order], -1), order % count
        places = np.arange(len(items))
        for distance in range(1, sizes.max()):
            places = places[groups[places + distance] == groups[places]]
            self._push(_keys(items[places], items[places + distance]))


Tally = DenseTally | SparseTally


def tally_of(kind: Any) -> Tally:
    if kind.is_partition:
        return PairTally(kind)
    return SparseTally(kind) if kind.sizes is None else DenseTally(kind, kind.sizes)


class Counts(NamedTuple):
    """The entries of one kind, sorted by variable and value."""

    variable: Array  # int[entries]
    value: Array
    by_chain: Array  # int[chains, entries]


def pooled(tallies: Sequence[Tally]) -> Counts:
    entries = [each.entries() for each in tallies]
    keys = entries[0][0]
    if all(np.array_equal(keys, own) for own, _ in entries):
        by_chain = np.stack([counts for _, counts in entries])
    else:
        keys = np.unique(np.concatenate([own for own, _ in entries]))
        by_chain = np.zeros((len(entries), len(keys)), np.int64)
        for row, (own, counts) in zip(by_chain, entries, strict=True):
            row[np.searchsorted(keys, own)] = counts
    return Counts(keys >> 32, (keys & MASK) - SIGN, by_chain)
