"""Splits running text into sentences."""

import re
from collections.abc import Iterator, Mapping

from saltus_parsing.treebank.tokens import ABBREVIATIONS, counts_off

# An empty line, or a line that opens an item of a list. Other line ends are only wrapping.
_BREAK = re.compile(r"\n(?:[^\S\n]*+\n)++|\n(?=[^\S\n]*+(?:[-*\u2022]|\d{1,2}[.)])[^\S\n])")
_QUOTES = "\"'\u2018\u2019\u201c\u201d\u00ab\u00bb\u2039\u203a"  # each opens somewhere, and closes
_STOP = re.compile(
    rf"(?<![.!?\u2026])(?P<stop>[.!?\u2026]++)[{_QUOTES})\]]*+"
    r"(?:\s(?:[\u00bb\u203a)]|'')(?=\s))*+"  # as French spaces them, and text cut into words
    r"(?:\s*[\u2600-\u27bf\ufe0f\u200d\U0001f300-\U0001faff])*+"
    rf"(?=\s++(?:[\u00ab\u2039]\s)?[{_QUOTES}\u201e\u201a(\[\u00bf\u00a1]*(?P<next>\w+))"
)
_LAST_WORD = re.compile(r"[\w.'\u2019]*$")
_INITIALS = re.compile(r"(?:[^\W\d]\.)+")
OPENERS = 3  # times as often in lower case, for a word that has its capital from its place
COMMON = 300  # times in lower case, for a word such as "we", which often opens a sentence too


def sentences(text: str, counts: Mapping[str, int]) -> Iterator[tuple[int, int]]:
    """Yield where each sentence begins and ends. `counts` is the treebank's vocabulary."""
    start = 0
    for end in [*(each.start() for each in _BREAK.finditer(text)), len(text)]:
        for stop in _STOP.finditer(text, start, end):
            before = text[max(stop.start() - 30, start) : stop.start()]
            if before.strip() and not before.strip().isdigit() and _ends(before, stop, counts):
                yield start, stop.end()
                start = stop.end()
        if text[start:end].strip():
            yield start, end
        start = end


def _ends(before: str, stop: re.Match[str], counts: Mapping[str, int]) -> bool:
    following, bare = stop["next"], _LAST_WORD.search(before)[0]  # type: ignore[index]
    word = f"{bare}."
    if following[0].islower() or (stop["stop"] == "." and word in ABBREVIATIONS):
        return False
    if stop[0] == "." and counts_off(word, following):
        return False
    is_short = _INITIALS.fullmatch(word) or 2 * counts.get(word, 0) > counts.get(bare, 0)
    is_short = is_short or (following[0].isdigit() and bare.istitle() and len(bare) <= 4)
    if stop[0] != "." or not bare or not is_short:
        return True
    # After "U.S." or "Inc.", only a word that is seldom a name shows a new sentence.
    least = min(OPENERS * counts.get(following, 0), COMMON) + 20
    return len(following) > 1 and counts.get(following.lower(), 0) > least
