"""A constituency tree, held flat so that no depth needs recursion."""

from collections.abc import Sequence
from typing import NamedTuple

ROOT = "ROOT"


class Tree(NamedTuple):
    """`spans` has (label, start, end) for each phrase, children before parents, without a root."""

    words: list[str]
    tags: list[str]
    spans: list[tuple[str, int, int]]

    def __str__(self) -> str:
        """Return Penn brackets, on one line. A tree with no words is an empty line."""
        pieces = [f"({tag} {word})" for tag, word in zip(self.tags, self.words, strict=True)]
        for label, start, end in self.spans:
            pieces[start] = f"({label} {pieces[start]}"
            pieces[end - 1] += ")"
        return f"({ROOT} {' '.join(pieces)})" if pieces else ""


def joined(trees: Sequence[Tree]) -> Tree:
    """Return the trees of some sentences side by side, under one root."""
    whole = Tree([], [], [])
    for words, tags, spans in trees:
        shift = len(whole.words)
        whole.spans.extend((label, start + shift, end + shift) for label, start, end in spans)
        whole.words.extend(words)
        whole.tags.extend(tags)
    return whole
