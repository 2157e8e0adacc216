"""The training trees as arrays, with each unary chain a step of its own."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from saltus_parsing.arrays import Array, offsets
from saltus_parsing.grammar.symbols import Node, Symbols


class Forest(NamedTuple):
    """One item a step, children first. `first` has one item a tree, and one more."""

    first: Array
    symbol: Array
    rule: Array  # -1 for a tag
    left: Array  # the child's step
    right: Array  # -1 in a unary step
    start: Array  # tokens, counted through the whole treebank
    end: Array
    rules: Array  # int[rules, 3]: parent, left and right symbols. The unary chains come first.
    first_token: Array  # of each tree, and one more


def plant(trees: Sequence[Sequence[Node]], symbols: Symbols) -> Forest:
    steps: list[tuple[int, ...]] = []
    rules, first, base = dict[tuple[int, int, int], int](), [0], 0
    for nodes in trees:
        waiting: list[int] = []
        for chain, start, split, end in nodes:
            label, span = symbols.label_of[chain], (base + start, base + end)
            top, bottom = symbols.members[label][0], symbols.members[label][-1]
            if split == end:
                steps.append((bottom, -1, -1, -1, *span))
            else:
                right, left = waiting.pop(), waiting.pop()
                key = (bottom, steps[left][0], steps[right][0])
                rule = len(symbols.chains) + rules.setdefault(key, len(rules))
                steps.append((bottom, rule, left, right, *span))
            if len(chain) > 1:
                steps.append((top, label - len(symbols), len(steps) - 1, -1, *span))
            waiting.append(len(steps) - 1)
        first.append(len(steps))
        base += nodes[-1].end
    table = np.array([*((chain[0], chain[-1], -1) for chain in symbols.chains), *rules], np.int64)
    symbol, rule_of, left_of, right_of, starts, ends = np.array(steps).T.copy()
    tokens = offsets([nodes[-1].end for nodes in trees])
    return Forest(
        np.array(first),
        symbol,
        rule_of,
        left_of,
        right_of,
        starts,
        ends,
        table.reshape(-1, 3),
        tokens,
    )
