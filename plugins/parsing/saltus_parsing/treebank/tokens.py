"""Splits raw text as the treebank did, going by its vocabulary and not by any language's rules."""

import itertools
import re
import unicodedata
from collections.abc import Mapping, Sequence

_APOSTROPHES = str.maketrans("\u2019", "'")
_HYPHENATED = re.compile(r"(?<=\w)(-)(?=\w)")
_DASH = re.compile(r"--+|[\u2013\u2014\u2026]|\.{3,}")
_JOINED = re.compile("[\\u200d\\ufe0f\\U0001f3fb-\\U0001f3ff]")  # these continue an emoji
_PICTURE = r"[\u2600-\u27bf\u2b50\U0001f300-\U0001faff][\ufe0f\U0001f3fb-\U0001f3ff]*"
# What is one token wherever it stands: a link, an address, a flag, an emoji or a dash.
_WHOLE = re.compile(
    r"((?:\b(?:https?|ftp)://|\bwww\.)(?:[^\s()<>\"\u201d]|\([^\s()]*\))+(?<![.,;:!?'\]\u2019])"
    r"|(?<![\w.+-])[\w.+-]+@\w[\w-]*(?:\.\w[\w-]*)+|[\U0001f1e6-\U0001f1ff]{2}|[\d#*]\ufe0f?\u20e3"
    rf"|{_PICTURE}(?:\u200d{_PICTURE})*|{_DASH.pattern})"
)
_ALIKE = {
    "\u201c": ("``", '"'),
    "\u201d": ("''", '"'),
    "\u2018": ("`", "'"),
    "\u201e": ("``", '"'),
    # Which of these opens depends on the country, so they count as straight quotes.
    **dict.fromkeys("\u00ab\u00bb\u2039\u203a", ('"',)),
    "\u2014": ("--",),
    "\u2013": ("-", "--"),
    "\u2026": ("...",),
    "[": ("-LSB-", "-LRB-"),
    "]": ("-RSB-", "-RRB-"),
}
_SPACE = re.compile(r"\s*")
MAX_CHUNK = 200  # characters between spaces; a longer run stays one token
MAX_LINK = 2000
# English ones that a treebank may lack. These do not end a sentence either.
_SHORT = "Mr Mrs Ms Dr Prof St Mt Gen Gov Sen Rev Capt Col Sgt Fig Figs Eq Vol vs cf pp approx"
ABBREVIATIONS = frozenset(f"{each}." for each in _SHORT.split())
# These are words too, or may end a sentence, so they are abbreviations only before a number.
_COUNTING = "no nos fig figs vol vols p pp ch chap sec sect art para pt eq eqs ref refs tab ver op"
_BEFORE_NUMBERS = frozenset(f"{each}." for each in _COUNTING.split())
_NUMBER = re.compile(r"[A-Z]?\d|[IVX]{2,}\b")


def counts_off(word: str, following: str) -> bool:
    """Tell whether a word and the next are such as "no. 5", "fig. S2" or "vol. II"."""
    return word.lower() in _BEFORE_NUMBERS and _NUMBER.match(following) is not None


def escaped(word: str) -> str:
    return word.replace("(", "-LRB-").replace(")", "-RRB-")


def composed(word: str) -> str:
    """Join each accent to its letter. Some systems save them apart."""
    return unicodedata.normalize("NFC", word)


def spellings(word: str) -> tuple[str, ...]:
    """Return a word, and what a treebank may have for its typographic marks."""
    return word, composed(word).translate(_APOSTROPHES), *_ALIKE.get(word, ())


def places(text: str, words: Sequence[str], start: int = 0) -> list[tuple[int, int]]:
    """Return where each word begins and ends in the text that it was cut from."""
    found = []
    for word in words:
        end = start = _SPACE.match(text, start).end()  # type: ignore[union-attr]
        while word:  # a bracket has been escaped, unless the text has it so
            size = 1 if word.startswith(text[end]) else len("-LRB-")
            word, end = word[size:], end + 1
        found.append((start, end))
        start = end
    return found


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
        words: list[str] = []
        for chunk, following in itertools.pairwise([*line.split(), ""]):
            if counts_off(bare := chunk.lstrip("(["), following):
                words += [*chunk.removesuffix(bare), bare]
                continue
            pieces = _WHOLE.split(chunk) if len(chunk) <= MAX_LINK else [chunk]
            for at, piece in enumerate(pieces):
                words += [piece] if at % 2 else self._split(piece) if piece else []
        # A word such as "cat." may be an abbreviation in the treebank, but not at a sentence's end.
        last = next((at for at in range(len(words))[::-1] if words[at][0].isalnum()), 0)
        bare = words[last].removesuffix(".") if words else ""
        if (
            composed(bare).isalpha()
            and bare != words[last]
            and self._count(bare)
            and "." not in words[last:]
        ):
            words[last : last + 1] = bare, "."
        return list(map(escaped, words))

    def _count(self, word: str) -> int:
        plain = composed(word).translate(_APOSTROPHES)
        return sum(self.counts.get(each, 0) for each in {word, plain, plain.lower()})

    def _is_whole(self, word: str) -> bool:
        """A known word keeps its marks, unless they look like a slip in the treebank."""
        bare = word.strip(".,;:")
        if (pieces := self._split_clitic(word))[1:] and self._count(word) * 20 < min(
            map(self._count, pieces)
        ):
            return False
        if word in ABBREVIATIONS:
            return True
        return len(word) == 1 or 20 * self._count(word) > (self._count(bare) if bare != word else 0)

    def _split(self, chunk: str) -> list[str]:
        if len(chunk) > MAX_CHUNK:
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
