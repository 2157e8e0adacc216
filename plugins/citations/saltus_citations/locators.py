"""Finds the date, volume, issue and pages among a citation's numbers.

A tagger labels whole tokens, but one token, such as 1953;21(6):1087-92, can hold all four. So its
labels are hints here, and the punctuation and words such as "vol." decide.
"""

import itertools
import re
import unicodedata
from collections.abc import Sequence

LABELS = ("date", "volume", "pages")
YEAR = r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)"
MONTH = (
    r"\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])\.?"
)
_DASH = r"\s?[-\u2010-\u2015\u2212]+\s?"
_DAY = rf"(?<![\w(])[0-3]?\d(?:st|nd|rd|th)?(?:{_DASH}[0-3]?\d)?(?![\w(:])"
_MONTHS = rf"{MONTH}(?:(?:{_DASH}|/){MONTH})?"
_DATES = (
    rf"{YEAR}([-/.])[01]?\d\1[0-3]?\d(?!\d)|(?<![\d.])[0-3]?\d([-/.])[0-3]?\d\2{YEAR}",
    rf"{_MONTHS} ?{_DAY},? {YEAR}",
    rf"(?:{_DAY}\.? )?{_MONTHS},? ?{YEAR}",
    rf"{YEAR}[a-z]?,? ?\(?{_MONTHS}(?: {_DAY})?",
    rf"{YEAR}(?:[a-z]\b)?",
    rf"{_MONTHS}(?: {_DAY})?",
)
_NUMBER = r"[a-z]{0,2}\d+[a-z]?(?![^\W_])"
_ROMAN = r"(?-i:[IVXLC]+|[ivxlc]+)\b"
_PART = r"(?:pt|part|suppl(?:ement)?|spec(?:ial)?)\b\.?(?: ?(?:\d+|[a-z])\b)?"
_ISSUE = rf"(?:{_NUMBER}(?:(?:{_DASH}|/)\d+)?(?:,? {_PART})?|{_PART})"
_RANGE = rf"(?:{_NUMBER}{_DASH}{_NUMBER}|{_ROMAN}{_DASH}{_ROMAN})"
_NAMED = {
    "pages": rf"(?:pp?|pages?|pgs?|(?-i:S(?=\.)|ss?))(?:\. ?|:? )({_RANGE}|{_NUMBER})",
    "volume": rf"(?:vol(?:ume)?|v|bd|band|t|tome|jg)\.? ?(\d+[a-z]?\b|(?<=\W){_ROMAN})",
    "issue": rf"(?:nos?|nr|n[°\u00ba\u1d52]?|num(?:ber)?|iss(?:ue)?|heft)\.? ?({_ISSUE})",
}
_LEAD = re.compile(
    r"(?i)^\W*(?:pp|p(?!\d{5})|pages?|v|vol|n|no|nr|t|bd|h|s(?=[. ]))\.? ?(?=\d)|^\W*V\. "
)
_VALUES = {
    "volume": re.compile(rf"(?i)\d+(?:{_DASH}\d+)?(?:[a-z]\b)?|\b{_ROMAN}"),
    "issue": re.compile(rf"(?i)(?<![a-z])(?:{_ISSUE}|{_ROMAN})|\d+"),
    "pages": re.compile(
        rf"(?i)(?<![a-z])(?:{_RANGE}|{_NUMBER}|\d+[a-z]\d+)|\d+(?:{_DASH}\d+)?|\b{_ROMAN}"
    ),
}
_ASIDE = re.compile(r"(?<=\| )[^|\[\];]*\]")  # the end of a note, such as "[cited 2021 Mar 3]"
_TAKEN = "\0"


class _Numbers:
    """A text from which each field is struck out as it is found."""

    def __init__(self, tokens: Sequence[str], labels: Sequence[str]) -> None:
        # Text from a PDF may have spaces inside "3 ( 1 ) , pp . 175".
        spaced = [
            token if token.endswith("(") or following[:1] in tuple(".,;:)") else f"{token} "
            for token, following in itertools.pairwise([*tokens, ""])
        ]
        self.text = "".join(spaced)
        self.labels = [label for text, label in zip(spaced, labels, strict=True) for _ in text]
        self.found: dict[str, str] = {}
        self.volume_end = 0

    def matches(self, pattern: str) -> list[re.Match[str]]:
        return list(re.finditer(rf"(?<![^\W_])(?:{pattern})", self.text, re.IGNORECASE))

    def take(self, field: str, match: re.Match[str], group: int = 0) -> None:
        start, end = match.span()
        self.text = self.text[:start] + _TAKEN * (end - start) + self.text[end:]
        if field == "date" and field in self.found and not re.search(YEAR, match[0]):
            self.found[field] += f" {match[0]}"
        self.found.setdefault(field, match[group])
        self.volume_end = end if field == "volume" else self.volume_end

    def take_first(self, field: str, pattern: str, group: int = 0) -> None:
        if field not in self.found and (matches := self.matches(pattern)):
            self.take(field, matches[0], group)

    def is_date(self, match: re.Match[str]) -> bool:
        """A number that could be a year is often a page."""
        if not re.fullmatch(rf"{YEAR}[a-z]?", match[0]):
            return True
        before, after = self.text[: match.start()], self.text[match.end() :]
        if re.search(rf"\d{_DASH}$", before) or re.match(rf"{_DASH}\d", after):
            return False
        if before.endswith("(") and after.startswith(")"):
            return True
        if known := re.search(YEAR, self.found.get("date", "")):
            return known[0] == match[0][:4] and self.labels[match.start()] == "date"
        return self.labels[match.start()] == "date" or after.startswith(";")


def locate(tokens: Sequence[str], labels: Sequence[str], in_serial: bool) -> dict[str, str]:
    """Return those of `date`, `volume`, `issue` and `pages` that the tokens hold.

    Tokens with other labels only set these apart. `in_serial` says that the citation names a
    journal, after which a bare number is the volume.
    """
    own = [t if label in LABELS else "|" for t, label in zip(tokens, labels, strict=True)]
    numbers = _Numbers(own, labels)
    numbers.text = _ASIDE.sub(lambda aside: " " * len(aside[0]), numbers.text)
    for field, pattern in _NAMED.items():
        numbers.take_first(field, pattern, 1)
    for pattern in _DATES:
        for match in numbers.matches(pattern):
            if numbers.is_date(match):
                numbers.take("date", match)
    if "volume" not in numbers.found:
        for match in numbers.matches(rf"{_NUMBER}(?=[ ,]*[(\[]{_ISSUE}[)\],]|[./]\d+\b| {_PART})")[
            :1
        ]:
            numbers.take("volume", match)
    if "volume" in numbers.found:
        after = rf"(?<={_TAKEN})(?:[ ,.]*[(\[]({_ISSUE})[)\],]|[./]({_ISSUE})|,? ({_PART}))"
        following = re.compile(after, re.IGNORECASE).match(numbers.text, numbers.volume_end)
        if following and "issue" not in numbers.found:
            numbers.take("issue", following, following.lastindex or 0)
    for match in numbers.matches(_RANGE)[-1:]:
        if numbers.labels[match.start()] != "date" or _TAKEN in numbers.text[: match.start()]:
            numbers.take("pages", match)
    _by_order(numbers, in_serial)
    return numbers.found


def as_labelled(tokens: Sequence[str], labels: Sequence[str]) -> dict[str, str]:
    """Return the same four from a tagger that labels each number apart, and so can be trusted."""
    found: dict[str, str] = {}
    for label, run in itertools.groupby(zip(labels, tokens, strict=True), lambda pair: pair[0]):
        text = unicodedata.normalize("NFKC", " ".join(token for _, token in run))
        if label == "date" and not re.search(YEAR, found.get(label, "")):
            dates = (re.search(pattern, text, re.IGNORECASE) for pattern in _DATES)
            if date := next(filter(None, dates), None):
                found[label] = f"{found.get(label, '')} {date[0]}".strip()
        elif label == "volume" and re.search(r"\d vols\b", text):  # how many a book has
            continue
        elif label in _VALUES and (value := _VALUES[label].search(_LEAD.sub("", text))):
            found.setdefault(label, value[0])
    if "date" not in found:  # such as "84 (1990-1991), 89-156", where the year passed for an issue
        for label in ("issue", "volume"):
            if re.fullmatch(rf"{YEAR}(?:(?:{_DASH}|/)\d+)?", found.get(label, "")):
                found.setdefault("date", found.pop(label))
                break
    return {label: found[label] for label in ("date", *_VALUES) if label in found}


def _by_order(numbers: _Numbers, in_serial: bool) -> None:
    """Numbers with nothing to name them come as volume, issue, page."""
    found, left = numbers.found, numbers.matches(rf"{_NUMBER}(?: {_PART})?|{_ROMAN}(?![.\w])")
    if not re.search(YEAR, found.get("date", "")):
        for match in [each for each in left if re.fullmatch(YEAR, each[0])][-1:]:
            found["date"] = f"{found.get('date', '')} {match[0]}".strip()
            left.remove(match)
    is_placed = in_serial and (len(left) > 1 or "pages" in found)
    left = [each for each in left if numbers.labels[each.start()] != "date" or in_serial]
    if left and "volume" not in found and (is_placed or numbers.labels[left[0].start()] != "pages"):
        numbers.take("volume", left.pop(0))
    if left and "pages" not in found:
        last = left[-1]
        after_colon = numbers.text[: last.start()].rstrip().endswith(":")
        if len(left) > 1 or "issue" in found or after_colon or not _is_issue(numbers, last):
            numbers.take("pages", left.pop())
    if left and "volume" in found and "issue" not in found:
        numbers.take("issue", left[0])


def _is_issue(numbers: _Numbers, match: re.Match[str]) -> bool:
    """In physics the number after the volume is the page, and few journals have many issues."""
    small = match[0].isdigit() and int(match[0]) <= 12
    return small and numbers.labels[match.start()] == "volume"
