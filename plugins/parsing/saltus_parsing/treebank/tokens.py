"""Splits raw text as the treebank did, going by its vocabulary and not by any language's rules."""

import re
import unicodedata
from collections.abc import Mapping

_APOSTROPHES = str.maketrans("\u2019", "'")
_HYPHENATED = re.compile(r"(?<=\w)(-)(?=\w)")
_DASH = re.compile(r"(--+|[\u2014\u2026]|\.{3,})")
_JOINED = re.compile("[\\u200d\\ufe0f\\U0001f3fb-\\U0001f3ff]")  # these continue an emoji
MAX_CHUNK = 200  # characters between spaces; a longer run stays one token


def escaped(word: str) -> str:
    return word.replace("(", "-LRB-").replace(")", "-RRB-")


def is_mark(word: str) -> bool:
    """Tell whether a word is punctuation."""
    return word in ("-LRB-", "-RRB-", "``") or all(
        unicodedata.category(letter)[0] == "P" for letter in word
    )


class Tokenizer:
    def __init__(self, counts: Mapping[str, int]) -> None:
        self.counts = counts
        joined = sum(count for word, count in counts.items() if _HYPHENATED.search(word))
        self.splits_hyphens = counts.get("-", 0) > joined

    def __call__(self, line: str) -> list[str]:
        chunks = _DASH.sub(r" \1 ", line).split()
        return [escaped(word) for chunk in chunks for word in self._split(chunk)]

    def _count(self, word: str) -> int:
        plain = word.translate(_APOSTROPHES)
        return sum(self.counts.get(each, 0) for each in {word, plain, plain.lower()})

    def _is_whole(self, word: str) -> bool:
        """A known word keeps its marks, unless they look like a slip in the treebank."""
        bare = word.strip(".,;:")
        return len(word) == 1 or 20 * self._count(word) > (self._count(bare) if bare != word else 0)

    def _split(self, chunk: str) -> list[str]:
        if len(chunk) > MAX_CHUNK or _DASH.fullmatch(chunk):
            return [chunk]
        before, after = list[str](), list[str]()
        while not self._is_whole(chunk):
            if _is_loose(chunk[0]) and not _JOINED.search(chunk[1]):
                before.append(chunk[0])
                chunk = chunk[1:]
            elif _is_loose(chunk[-1]) and not (_is_initials(chunk) or _ends_joined(chunk)):
                after.insert(0, chunk[-1])
                chunk = chunk[:-1]
            else:
                return [*before, *self._split_inside(chunk), *after]
        return [*before, chunk, *after]

    def _split_inside(self, word: str) -> list[str]:
        parts = _HYPHENATED.split(word) if self.splits_hyphens and "/" not in word else [word]
        return [piece for part in parts for piece in self._split_clitic(part)]

    def _split_clitic(self, word: str) -> list[str]:
        """Cut beside an apostrophe, where the piece that keeps it is a known word."""
        at = word.translate(_APOSTROPHES).rfind("'")
        cuts = [cut for cut in (at - 1, at, at + 1) if at > 0 and 0 < cut < len(word)]
        counts = {cut: self._count(word[cut:] if cut <= at else word[:cut]) for cut in cuts}
        if not any(counts.values()):
            return [word]
        cut = max(counts, key=counts.__getitem__)
        return [word[:cut], word[cut:]]


def _is_loose(letter: str) -> bool:
    return unicodedata.category(letter)[0] in "PS"


def _ends_joined(word: str) -> bool:
    return word[-2] == "\u200d" or _JOINED.search(word[-1]) is not None


def _is_initials(word: str) -> bool:
    return re.fullmatch(r"([^\W\d]\.){2,}", word) is not None
