"""Cuts a reference into the pieces that a tagger labels, wherever its spaces stand.

A piece is one word, number, range or identifier, with the punctuation that opens it and all that
follows it. So "Lett.84,891(2000)" and "Lett . 84 , 891 ( 2000 )" have the same four.
"""

import bisect
import itertools
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from saltus_citations.identifiers import identifiers
from saltus_citations.spacing import respaced

# These patterns read a text's outline, which has one of these signs for each character:
#   A a x  a capital, a small letter, a letter without case      9  a digit
#   ( - '  what opens, a dash, an apostrophe or quotation mark   .  other punctuation
#   I i    the first character of an identifier, and the rest    &  a sign that is a word
_WORD = r"(?:Aa(?=A))?(?:A+(?=Aaa)|A*a+|A+|x+)(?:'(?:A?a+|A+))?"
_PIECE = re.compile(
    rf"[^AaxI9&]*(?:Ii*|9+(?: ?- ?9+)*|{_WORD}(?: ?- ?a+)*|&)(?: *[-.'])*(?:[^AaxI9&]*$| *)"
)
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)(?![a-z])")
_QUOTE = re.compile(r"(?<![^ (])'(?='*[(AaxI9])")
_SIGNS = {"Lu": "A", "Lt": "A", "Ll": "a", "Nd": "9", "Pd": "-", "Ps": "(", "Pi": "'", "Pf": "'"}


class _Outline(dict[int, str]):
    def __missing__(self, code: int) -> str:
        category = unicodedata.category(chr(code))
        self[code] = _SIGNS.get(category, {"L": "x", "M": "a"}.get(category[0], "."))
        return self[code]


_OUTLINE = _Outline(zip(map(ord, " &\"'`<\u00ab\u2212"), " &''(((-", strict=True))


class Cut(NamedTuple):
    """A reference's tokens as they were given, and its pieces."""

    tokens: list[str]
    pieces: list[str]  # each with the space that follows it, once the spaces are mended

    def words(self) -> list[str]:
        """Return the pieces as the tagger sees them: without spaces, wide forms or ligatures."""
        plain = (unicodedata.normalize("NFKC", each).replace(" ", "") for each in self.pieces)
        return [each or "_" for each in plain]

    def of_pieces(self, labels: Sequence[str]) -> list[str]:
        """Give each piece the label of the token in which its first letter or digit stands."""
        return _carried(labels, self.tokens, self.pieces)

    def of_tokens(self, labels: Sequence[str]) -> list[str]:
        return _carried(labels, self.pieces, self.tokens)

    def phrases(self, labels: Sequence[str]) -> tuple[list[str], list[str]]:
        """Return the mended text in tokens, cut at spaces and where the label changes."""
        runs = itertools.groupby(zip(labels, self.pieces, strict=True), lambda pair: pair[0])
        found = [(t, label) for label, run in runs for t in "".join(p for _, p in run).split()]
        return [token for token, _ in found], [label for _, label in found]


def _carried(labels: Sequence[str], source: list[str], target: list[str]) -> list[str]:
    """Carry labels between two ways of cutting the same characters."""
    ends = list(itertools.accumulate(len("".join(each.split())) for each in source))
    carried, start = [], 0
    for each in ("".join(each.split()) for each in target):
        first = start + (found.start() if (found := re.search(r"[^\W_]", each)) else 0)
        carried.append(labels[min(bisect.bisect(ends, first), len(labels) - 1)])
        start += len(each)
    return carried


def cut(tokens: list[str]) -> Cut:
    text = respaced(" ".join(" ".join(tokens).split()))
    outline = _QUOTE.sub("(", _ORDINAL.sub("00", text).translate(_OUTLINE))
    for _, _, start, end in identifiers(text):
        outline = outline[:start] + "I".ljust(end - start, "i") + outline[end:]
    if not re.search("[AaxI9&]", outline):
        return Cut(tokens, [text] if tokens else [])
    # A dash that stands for the authors is a piece, though it has no letter.
    outline = re.sub(r"^(\(?9+\.* ?)?(?:-(?=[-. ])|\.(?=\.\.))", r"\1&", outline)
    return Cut(tokens, [text[slice(*each.span())] for each in _PIECE.finditer(outline)])
