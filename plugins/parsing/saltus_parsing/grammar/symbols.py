"""Binarises trees, and numbers what they hold."""

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import attrs

from saltus_parsing.treebank.tree import Tree

PHRASE, PART, TAG = range(3)  # a part is a run of a phrase's children, made by binarising
Symbol = tuple[int, str]
Chain = tuple[Symbol, ...]  # the labels over one span, from the top down


class Node(NamedTuple):
    chain: Chain
    start: int
    split: int  # where its right child starts; for a word, its end
    end: int


def binarised(tree: Tree) -> list[Node]:
    """Return the 2n - 1 nodes, children first. Several phrases under the root make a part."""
    done: list[list[Node]] = []  # finished subtrees, each ending in its top node
    covered = 0
    for number, (label, start, end) in enumerate([*tree.spans, ("", 0, len(tree.words))]):
        done += [[Node(((TAG, tree.tags[at]),), at, at + 1, at + 1)] for at in range(covered, end)]
        covered, first = max(covered, end), len(done)
        while first and done[first - 1][-1].start >= start:
            first -= 1
        nodes, *others = done[first:]
        del done[first:]
        for other in others:
            nodes += [*other, Node(((PART, label),), start, other[-1].start, other[-1].end)]
        if number < len(tree.spans):
            below = () if others else nodes[-1].chain
            nodes[-1] = nodes[-1]._replace(chain=((PHRASE, label), *below))
        done.append(nodes)
    return done[0]


@attrs.frozen(eq=False, slots=False)
class Symbols:
    """Symbols are numbered phrases first, then parts, then tags.

    A node's *label* is a symbol or, from len(symbols) up, one of the unary `chains`.
    """

    phrases: Sequence[str]
    parts: Sequence[str]
    tags: Sequence[str]
    chains: Sequence[Sequence[int]]

    @classmethod
    def of(cls, trees: Sequence[Sequence[Node]]) -> "Symbols":
        chains = {node.chain for nodes in trees for node in nodes}
        found = sorted({symbol for chain in chains for symbol in chain})
        number = {symbol: at for at, symbol in enumerate(found)}
        phrases, parts, tags = ([n for k, n in found if k == kind] for kind in (PHRASE, PART, TAG))
        unary = sorted([number[each] for each in chain] for chain in chains if len(chain) > 1)
        return cls(phrases, parts, tags, unary)

    def __len__(self) -> int:
        return self.first_tag + len(self.tags)

    @property
    def first_tag(self) -> int:
        return len(self.phrases) + len(self.parts)

    def _symbols(self) -> Iterator[Symbol]:
        for kind, names in enumerate((self.phrases, self.parts, self.tags)):
            yield from ((kind, name) for name in names)

    @functools.cached_property
    def members(self) -> list[Sequence[int]]:
        """The symbols of each label, from the top down."""
        return [*([symbol] for symbol in range(len(self))), *self.chains]

    @functools.cached_property
    def named(self) -> list[Chain]:
        symbols = list(self._symbols())
        return [tuple(symbols[each] for each in members) for members in self.members]

    @functools.cached_property
    def label_of(self) -> dict[Chain, int]:
        return {chain: label for label, chain in enumerate(self.named)}
