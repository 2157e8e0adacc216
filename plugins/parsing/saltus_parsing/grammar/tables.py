"""The grammar as the searches index it, with any coarser levels that they need."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from saltus_parsing.arrays import INDEX, Array, offsets, ranks
from saltus_parsing.grammar.pcfg import Pcfg
from saltus_parsing.grammar.symbols import Symbols

RIGHT, RULE, PARENT, BASE, SIZE, OFFSET = range(6)  # the columns of `rows`


class Tables(NamedTuple):
    """Level 0 is the grammar, and each further level is coarser. States run through all levels.

    The rows with left child b and right child c begin at `first[pairs[b] + c]`. For the unary
    rows, c is the end of b's level.
    """

    phrases: int
    first_tag: int
    symbols: int
    rules: int
    bounding: bool  # a coarse level holds the largest of its finer probabilities, not their mean
    start: Array  # int[levels, symbols + 1]: each symbol's first state
    symbol: Array  # of each state
    coarser: Array  # the state at the next level
    of_finest: Array  # int[levels, finest states]: the state that each falls in
    share: Array  # float[levels, finest states]: its weight there
    pairs: Array
    first: Array
    rows: Array  # right state, rule, parent symbol, its first state, its size, offset in the next
    probability: Array
    log_probability: Array
    root: Array


class _Level(NamedTuple):
    sizes: Array
    rows: Array
    probabilities: Array
    root: Array
    state: Array  # of each finest state
    share: Array


def _project(pcfg: Pcfg, places: Array, bounding: bool) -> _Level:
    """Merge the states of each symbol that share a place (Petrov and Klein 2007, 3.1)."""
    first, rule = offsets(pcfg.sizes), pcfg.rows[:, 0]
    sizes = np.maximum.reduceat(places, first[:-1]) + 1
    state = np.repeat(offsets(sizes)[:-1], pcfg.sizes) + places
    share = pcfg.frequency / np.bincount(state, pcfg.frequency)[state]
    share, combine = (np.ones(len(state)), np.maximum) if bounding else (share, np.add)
    parent, left, right = pcfg.rules[rule].T
    left = places[first[left] + pcfg.rows[:, 1]]
    right = np.where(right < 0, 0, places[first[np.maximum(right, 0)] + pcfg.rows[:, 2]])
    shape = (len(pcfg.rules) + 1, sizes.max(), sizes.max())
    keys, row = np.unique(np.ravel_multi_index((rule, left, right), shape), return_inverse=True)
    rows, counts = np.column_stack(np.unravel_index(keys, shape)), pcfg.sizes[parent]
    above, begins = (
        np.repeat(first[parent], counts) + ranks(counts),
        offsets(sizes[pcfg.rules[rows[:, 0], 0]]),
    )
    probabilities, root = np.zeros(begins[-1]), np.zeros(sizes.sum())
    combine.at(
        probabilities,
        np.repeat(begins[row], counts) + places[above],
        pcfg.probabilities * share[above],
    )
    combine.at(root, state, pcfg.root)
    return _Level(sizes, rows, probabilities, root, state, share)


def make_tables(
    pcfg: Pcfg, symbols: Symbols, cycles: Sequence[int] = (), bounding: bool = False
) -> Tables:
    """`cycles` lists the coarser levels by their number of splits, the finest first."""
    count, finest = len(pcfg.root), pcfg.probabilities.astype(float)
    levels = [_Level(pcfg.sizes, pcfg.rows, finest, pcfg.root, np.arange(count), np.ones(count))]
    levels += [_project(pcfg, pcfg.ancestors[cycle], bounding) for cycle in cycles]
    bases = offsets([len(level.root) for level in levels])
    start = np.array([offsets(level.sizes) for level in levels]) + bases[:-1, None]
    of_finest = np.array([level.state for level in levels]) + bases[:-1, None]
    coarser = np.zeros(bases[-1], INDEX)
    coarser[of_finest[:-1]] = of_finest[1:]
    pairs, keys, rows, cells = [], [], [], 0
    for level, begin in zip(levels, start, strict=True):
        rule, width = level.rows[:, 0], len(level.root) + 1
        parent, left, right = pcfg.rules[rule].T
        right = np.where(right < 0, begin[-1], begin[right] + level.rows[:, 2])
        pairs.append(cells + np.arange(width - 1) * width - begin[0])
        keys.append(pairs[-1][begin[left] - begin[0] + level.rows[:, 1]] + right)
        rows.append(np.column_stack([right, rule, parent, begin[parent], level.sizes[parent]]))
        cells += (width - 1) * width
    key, table = np.concatenate(keys), np.concatenate(rows)
    order = np.argsort(key, kind="stable")
    sizes = table[order, SIZE]
    probability = np.concatenate([level.probabilities for level in levels])[
        np.repeat(offsets(table[:, SIZE])[order], sizes) + ranks(sizes)
    ]
    return Tables(
        len(symbols.phrases),
        symbols.first_tag,
        len(symbols),
        len(pcfg.rules),
        bounding,
        start.astype(INDEX),
        np.concatenate([np.repeat(np.arange(len(symbols)), e.sizes) for e in levels]).astype(INDEX),
        coarser,
        of_finest.astype(INDEX),
        np.array([level.share for level in levels]),
        np.concatenate(pairs),
        offsets(np.bincount(key, minlength=cells)).astype(INDEX),
        np.column_stack([table[order], offsets(sizes)[:-1]]).astype(INDEX),
        probability,
        np.log(probability + 1e-300),
        np.concatenate([level.root for level in levels]),
    )
