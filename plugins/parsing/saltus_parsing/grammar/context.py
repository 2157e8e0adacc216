"""Counts from the training trees that the priorities use as features (Jiang et al., Features)."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from saltus_parsing.arrays import Array, offsets
from saltus_parsing.grammar.forest import Forest
from saltus_parsing.grammar.pcfg import Induced
from saltus_parsing.treebank.tokens import is_mark

BEFORE, AFTER, FIRST, LAST = range(4)  # the words around a span, and at its ends
PATTERNS, LONGEST_PATTERN = 5, 3
WIDTHS = 32  # wider spans count as this wide
PRIOR = 20.0  # counts that each table borrows from p(label)


class Context(NamedTuple):
    by_tag: Array  # float[4, tags + 1, states]: log p(state | tag); the last tag is the edge
    by_width: Array  # float[WIDTHS + 1, symbols]: log p(symbol | width)
    patterns: Sequence[Sequence[str]]  # the commonest runs of punctuation in a span


def _conditional(condition: Array, outcome: Array, shape: tuple[int, int], prior: Array) -> Array:
    counts = np.zeros(shape) + PRIOR * prior / prior.sum()
    np.add.at(counts, (condition, outcome), 1)
    table: Array = np.log(counts / counts.sum(axis=1, keepdims=True) + 1e-12).astype(np.float32)
    return table


def count_context(
    forest: Forest, induced: Induced, tokens: Sequence[str], usual: Array, tags: int
) -> Context:
    """`usual` has the most frequent tag of each token's word, counted from the first tag."""
    pcfg, start, end = induced.pcfg, forest.start, forest.end
    first = offsets(pcfg.sizes)
    is_edge = np.zeros(len(tokens) + 1, bool)
    is_edge[forest.first_token] = True
    gold = forest.symbol[forest.rule < 0] - (len(pcfg.sizes) - tags)
    around = (
        np.where(is_edge[start], tags, usual[start - 1]),
        np.where(is_edge[end], tags, usual[end % len(tokens)]),
        gold[start],
        gold[end - 1],
    )
    state, shape = first[forest.symbol] + induced.states, (tags + 1, first[-1])
    by_tag = np.array([_conditional(tag, state, shape, pcfg.frequency) for tag in around])
    overall = np.add.reduceat(pcfg.frequency, first[:-1])
    widths = np.minimum(end - start, WIDTHS)
    by_width = _conditional(widths, forest.symbol, (WIDTHS + 1, len(overall)), overall)
    kinds = {word for word in set(tokens) if is_mark(word)}
    marks = [token for token in tokens if token in kinds]
    passed = offsets([token in kinds for token in tokens])
    runs = Counter(
        tuple(marks[begin:stop])
        for begin, stop in zip(passed[start].tolist(), passed[end].tolist(), strict=True)
        if 0 < stop - begin <= LONGEST_PATTERN
    )
    return Context(by_tag, by_width, [list(run) for run, _ in runs.most_common(PATTERNS)])
