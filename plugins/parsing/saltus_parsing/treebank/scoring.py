"""Labelled brackets, counted as EVALB does: without punctuation or the root, and PRT as ADVP."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from saltus import kernel
from saltus_parsing.arrays import Array, offsets
from saltus_parsing.grammar.nodes import Shape, new_shape, unpack
from saltus_parsing.grammar.symbols import PHRASE, Symbols
from saltus_parsing.treebank.tree import Tree

PUNCTUATION = {",", ":", ".", "``", "''"}  # gold tags
SAME = {"PRT": "ADVP"}


class Gold(NamedTuple):
    first_word: Array  # of each sentence, and one more
    position: Array  # the scored words before each word
    first: Array  # each sentence's first bracket, and one more
    brackets: Array  # int[brackets, 3]: start, end and name, sorted within a sentence
    first_name: Array  # of each label of the grammar
    names: Array  # the brackets that each prints
    used: Array  # scratch, an item a bracket
    shape: Shape


def gold_of(trees: Sequence[Tree], symbols: Symbols) -> Gold:
    numbers: dict[str, int] = {}

    def number(name: str) -> int:
        return numbers.setdefault(SAME.get(name, name), len(numbers))

    printed = [[number(name) for kind, name in chain if kind == PHRASE] for chain in symbols.named]
    first_word = offsets([len(tree.words) for tree in trees])
    position = offsets([tag not in PUNCTUATION for tree in trees for tag in tree.tags])
    brackets, at = [], position.tolist()
    for tree, base in zip(trees, first_word.tolist(), strict=False):
        spans = (
            (at[base + start], at[base + end], number(name)) for name, start, end in tree.spans
        )
        brackets.append(sorted(span for span in spans if span[0] < span[1]))
    table = np.array([span for spans in brackets for span in spans], np.int64).reshape(-1, 3)
    return Gold(
        first_word,
        position,
        offsets([len(spans) for spans in brackets]),
        table,
        offsets([len(names) for names in printed]),
        np.array([name for names in printed for name in names], np.int64),
        np.zeros(len(table), bool),
        new_shape(np.diff(first_word).max()),
    )


@kernel
def claim(gold: Gold, sentence: int, start: int, end: int, label: int) -> tuple[int, int]:
    """Return how many of a node's brackets match unused gold ones, and how many it has."""
    base, right = gold.first_word[sentence], 0
    start, end = gold.position[base + start], gold.position[base + end]
    if start == end:
        return 0, 0
    for name in gold.names[gold.first_name[label] : gold.first_name[label + 1]]:
        for at in range(gold.first[sentence], gold.first[sentence + 1]):
            if gold.brackets[at, 0] == start and gold.brackets[at, 1] == end:  # noqa: SIM102
                if gold.brackets[at, 2] == name and not gold.used[at]:
                    gold.used[at] = True
                    right += 1
                    break
    return right, gold.first_name[label + 1] - gold.first_name[label]


@kernel
def compare(gold: Gold, nodes: Any, sentence: int) -> tuple[int, int]:
    """Return how many of a tree's brackets are right, and how many it has."""
    first, shape, right, claimed = gold.first_word[sentence], gold.shape, 0, 0
    count = 2 * (gold.first_word[sentence + 1] - first) - 1
    unpack(nodes, 2 * first - sentence, count, shape)
    gold.used[gold.first[sentence] : gold.first[sentence + 1]] = False
    for node in range(count):
        found = claim(gold, sentence, shape.start[node], shape.end[node], shape.label[node])
        right, claimed = right + found[0], claimed + found[1]
    return right, claimed


@kernel
def compare_all(gold: Gold, nodes: Array, sentences: Array, out: Array) -> None:
    for at, sentence in enumerate(sentences):
        out[at, 0], out[at, 1] = compare(gold, nodes, sentence)
