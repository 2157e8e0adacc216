"""A binarised tree as 2n - 1 integers, which every search writes and the world holds.

Word i is node 2i, and the node that splits before word k is node 2k - 1. So a node's left child
comes before it and its right child after. Its value is its label, with the distance to its parent
(0 at the root) above that.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from saltus import kernel
from saltus_parsing.arrays import Array
from saltus_parsing.grammar.symbols import PHRASE, Symbols, binarised
from saltus_parsing.treebank.tree import Tree

MAX_LABELS = 1 << 16


@kernel
def packed(node: int, parent: int, label: int) -> int:
    """`parent` is -1 at the root."""
    return (0 if parent < 0 else parent - node) * MAX_LABELS + label


@kernel
def label_in(value: int) -> int:
    return value & (MAX_LABELS - 1)


@kernel
def parent_in(node: int, value: int) -> int:
    return -1 if value >> 16 == 0 else node + (value >> 16)


class Shape(NamedTuple):
    """One tree, unpacked. Each array has an item a node."""

    label: Array
    parent: Array
    left: Array
    right: Array
    start: Array
    end: Array
    order: Array  # parents before children


def new_shape(words: int) -> Shape:
    return Shape(*np.zeros((len(Shape._fields), 2 * words), np.int64))


@kernel
def unpack(values: Any, first: int, count: int, shape: Shape) -> None:
    """Fill `shape` from the `count` values from `first` on."""
    for node in range(count):
        parent = parent_in(node, values[first + node])
        shape.label[node], shape.parent[node] = label_in(values[first + node]), parent
        if parent < 0:
            shape.order[0], shape.start[node], shape.end[node] = node, 0, (count + 1) // 2
        elif node < parent:
            shape.left[parent] = node
        else:
            shape.right[parent] = node
    listed = 1
    for at in range(count):
        node = shape.order[at]
        if node % 2:
            left, right, split = shape.left[node], shape.right[node], (node + 1) // 2
            shape.start[left], shape.end[left] = shape.start[node], split
            shape.start[right], shape.end[right] = split, shape.end[node]
            shape.order[listed], shape.order[listed + 1] = left, right
            listed += 2


def encode(tree: Tree, symbols: Symbols) -> Array | None:
    """Return a tree's values, or None if it has a label that the symbols lack."""
    values, waiting = np.zeros(2 * len(tree.words) - 1, np.int64), list[int]()
    for chain, start, split, end in binarised(tree):
        if chain not in symbols.label_of:
            return None
        node = 2 * start if split == end else 2 * split - 1
        for child in () if split == end else (waiting.pop(), waiting.pop()):
            values[child] = packed(child, node, values[child])
        values[node] = symbols.label_of[chain]
        waiting.append(node)
    return values


def decode(values: Sequence[int], words: list[str], symbols: Symbols) -> Tree:
    """Return the tree that some values stand for, without its parts."""
    tree, rising = Tree(words, [], []), list[int]()  # the starts of nodes that lack a right child
    for word in range(len(words)):
        node, start = 2 * word, word
        tree.tags.append(symbols.named[label_in(values[node])][-1][1])
        while True:
            chain = reversed(symbols.named[label_in(values[node])])
            tree.spans.extend((name, start, word + 1) for kind, name in chain if kind == PHRASE)
            if not 0 <= (parent := parent_in(node, values[node])) < node:
                break
            node, start = parent, rising.pop()
        rising.append(start)
    return tree


def flat(tags: Array, symbols: Symbols) -> Array:
    """Return the values of a tree that has nothing but its tags."""
    values = np.full(2 * len(tags) - 1, len(symbols.phrases))
    values[::2] = tags
    values[:-2:2] += MAX_LABELS  # each word but the last hangs from the gap after it
    if len(tags) > 1:
        values[-1] -= MAX_LABELS
        values[3::2] -= 2 * MAX_LABELS
    return values


def side_by_side(left: Array, right: Array, symbols: Symbols) -> Array:
    """Return the values of two trees under one root."""
    values: Array = np.r_[left, len(symbols.phrases), right]
    roots = np.flatnonzero(values >> 16 == 0)
    values[roots] += (len(left) - roots) * MAX_LABELS
    return values
