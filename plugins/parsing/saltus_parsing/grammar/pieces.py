"""Cuts a word into the pieces of a WordPiece vocabulary, as BERT does (Wu et al. 2016, 4.1)."""

import re
import unicodedata
from collections.abc import Sequence

from saltus_parsing.treebank.tokens import composed

UNKNOWN = "[UNK]"
MOST_PIECES = 8  # of a word. A link has dozens, and only its ends say anything about its tag.
MOST_LETTERS = 100
_AS_TYPED = {"-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}", "``": '"', "''": '"'}
_PLAIN_MARKS = str.maketrans("\u2018\u2019\u201c\u201d\u00ab\u00bb\u201e", '\'\'"""""')
_RUNS = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+|\S")  # a Chinese character stands alone


class WordPieces:
    def __init__(self, pieces: Sequence[str]) -> None:
        self.number = {piece: at for at, piece in enumerate(pieces)}
        self._is_cased = "A" in self.number

    def __call__(self, word: str) -> list[int]:
        """Return the numbers of a treebank word's pieces. There is at least one."""
        word = _AS_TYPED.get(word, word).replace("-LRB-", "(").replace("-RRB-", ")")
        word = composed(word)[:MOST_LETTERS].translate(_PLAIN_MARKS)
        if not self._is_cased:
            letters = unicodedata.normalize("NFD", word.lower())
            word = "".join(each for each in letters if not unicodedata.combining(each))
        found = [piece for run in _RUNS.findall(word) or [""] for piece in self._longest(run)]
        return found[:-1][: MOST_PIECES - 1] + found[-1:]

    def ends(self, word: str) -> tuple[int, int]:
        """Return a word's first and last piece, which are the same if it has only one."""
        found = self(word)
        return found[0], found[-1]

    def _longest(self, run: str) -> list[int]:
        """Take the longest known piece from the front, again and again."""
        found, start = list[int](), 0
        while start < len(run):
            mark = "##" if start else ""
            ends = (e for e in range(len(run), start, -1) if mark + run[start:e] in self.number)
            if (end := next(ends, None)) is None:
                return [self.number[UNKNOWN]]
            found.append(self.number[mark + run[start:end]])
            start = end
        return found or [self.number[UNKNOWN]]
