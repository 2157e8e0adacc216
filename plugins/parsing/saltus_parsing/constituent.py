"""A parse tree, as Python programs get it."""

import html
import importlib
from collections.abc import Iterator
from typing import Any

import attrs

from saltus import InputError

LETTER, LEVEL = 8, 36  # pixels across a letter, and down from a node to its children


@attrs.frozen(eq=False, repr=False)
class Constituent:
    """A phrase or, if it has a `word`, a tagged word. `str` gives Penn brackets.

    `start` and `end` count the sentence's words. `offsets` count characters, if it came from
    text. `score` is the network's probability that these words have this label.
    """

    label: str
    start: int
    end: int
    children: tuple["Constituent", ...] = ()
    word: str | None = None
    offsets: tuple[int, int] | None = None
    score: float | None = None

    def subtrees(self) -> Iterator["Constituent"]:
        """Yield this and all below it, each before its children."""
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += node.children[::-1]

    def leaves(self) -> list["Constituent"]:
        return [each for each in self.subtrees() if each.word is not None]

    def to_nltk(self) -> Any:
        try:
            tree = importlib.import_module("nltk").Tree
        except ImportError:
            raise InputError(
                "This needs the extra 'nltk'. Run: pip install 'saltus[nltk]'"
            ) from None
        return self._folded(lambda node, below: tree(node.label, below))

    def __str__(self) -> str:
        return str(self._folded(lambda node, below: f"({' '.join([node.label, *below])})"))

    def __repr__(self) -> str:
        return f"Constituent({str(self)!r})"

    def _folded(self, make: Any) -> Any:
        """A tree may be deeper than Python's stack."""
        made: dict[Constituent, Any] = {}
        for node in reversed(list(self.subtrees())):
            below = [made.pop(each) for each in node.children]
            made[node] = make(node, below if node.word is None else [node.word])
        return made[self]

    def _repr_svg_(self) -> str:
        depth, across, width, parts = {self: 0}, dict[Constituent, float](), 0, []
        for node in self.subtrees():
            depth |= dict.fromkeys(node.children, depth[node] + 1)
            if not node.children:
                room = LETTER * (max(len(node.word or ""), len(node.label)) + 2)
                across[node], width = width + room / 2, width + room
        for node in reversed(depth):
            own = [across[each] for each in node.children]
            x = across.setdefault(node, (own[0] + own[-1]) / 2 if own else 0)
            y = LEVEL * depth[node] + 16
            parts += [
                f'<path d="M{x} {y + 5}L{each} {y + LEVEL - 13}" stroke="gray"/>' for each in own
            ]
            parts.append(f'<text x="{x}" y="{y}" font-weight="bold">{_text(node.label)}</text>')
            parts.append(f'<text x="{x}" y="{y + 17}">{_text(node.word or "")}</text>')
        size = f'width="{width}" height="{LEVEL * max(depth.values()) + 42}"'
        style = 'text-anchor="middle" font-family="sans-serif" font-size="13" fill="currentColor"'
        return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>{"".join(parts)}</svg>'


def _text(text: str) -> str:
    return html.escape("".join(each if each.isprintable() else "?" for each in text))
