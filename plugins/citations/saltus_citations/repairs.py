"""Mends the labels of a reference where they break a convention that all styles keep.

A chain of labels sees only neighbours, so it cannot know that a reference has one title.
Each repair relabels the runs that it is given, in place.
"""

import itertools
import re
from collections.abc import Sequence

import attrs

from saltus_citations.locators import YEAR

_VENUES = ("journal", "container-title")
_IMPRINT = ("publisher", "location")
_BARE = re.compile(r"\d+[,.:]?")
_INITIALS = re.compile(r"(?:[^\Wa-z\d]\.-?)+")
_EXTENT = re.compile(r"\(?\d+ ?(?:pp?|pages)\b\W*")
_MEETING = re.compile(r"(?i)\bproc|conf|workshop|sympos|meeting|congress|^\W*(in|dans)\b")


@attrs.define
class _Run:
    label: str
    tokens: list[str]

    @property
    def text(self) -> str:
        return " ".join(self.tokens)


def _runs(tokens: Sequence[str], labels: Sequence[str]) -> list[_Run]:
    pairs = itertools.groupby(zip(labels, tokens, strict=True), lambda pair: pair[0])
    return [_Run(label, [token for _, token in run]) for label, run in pairs]


def _labels(runs: list[_Run]) -> list[str]:
    return [each.label for each in runs]


def _cut_too_early(runs: list[_Run]) -> None:
    """Names that open with initials close with a surname, and a year keeps its letter."""
    for run, following in itertools.pairwise(runs):
        if following.label not in ("title", *_VENUES) or len(following.tokens) < 2:
            continue
        first, last, word = run.tokens[0], run.tokens[-1], following.tokens[0]
        lacks_surname = run.label == "author" and all(map(_INITIALS.fullmatch, (first, last)))
        is_letter = re.fullmatch(r"[a-e][.:,)]+", word) and re.fullmatch(YEAR, last)
        if is_letter or (lacks_surname and re.fullmatch(r"\w[a-z]{4,}[,:.]?", word)):
            run.tokens.append(following.tokens.pop(0))


def _no_title(runs: list[_Run]) -> None:
    """Physics gives no title, but a team in brackets after the authors, or a remark at the end."""
    labels = _labels(runs)
    for at, run in enumerate(runs):
        if run.label == "title" and "author" in labels[:at]:
            is_team = len(run.tokens) < 5 and re.fullmatch(r"[(\[][^()\[\]]+[)\]]\W*", run.text)
            if is_team or {"journal", "volume", "pages"} <= set(labels[:at]):
                run.label = "note"


def _book_after_editors(runs: list[_Run]) -> None:
    """What follows "in A. Fox (ed.)," is the book."""
    if set(_VENUES) & set(_labels(runs)):
        return
    for title, editors, book, _ in zip(runs, runs[1:], runs[2:], runs[3:], strict=False):
        is_chapter = (title.label, editors.label) == ("title", "editor")
        if is_chapter and book.label in ("title", "note", *_IMPRINT):
            book.label = "container-title" if re.match(r"(?i)in\b", editors.text) else book.label


def _meeting_for_editors(runs: list[_Run]) -> None:
    """The one word of "In NeurIPS, 2017" is no editor."""
    for run in runs if not set(_VENUES) & set(_labels(runs)) else ():
        if run.label == "editor" and re.fullmatch(r"[Ii]n:? \w+[A-Z]\W*", run.text):
            run.label = "container-title"


def _journal_without_title(runs: list[_Run]) -> None:
    """A few words before a volume and a page are a journal, as are abbreviations before one."""
    labels = _labels(runs)
    for run, following in itertools.pairwise(runs):
        if run.label in ("title", "collection-title"):
            others = {*_VENUES, *_IMPRINT, "editor", "title"} - {run.label}
            is_alone = len(run.tokens) < 7 and not others & set(labels)
            words = (*run.tokens, following.tokens[0])
            is_abbreviated = all(re.fullmatch(r"[A-Z][a-z]{0,8}\.", each) for each in words)
            if (is_alone and {"volume", "pages"} <= set(labels)) or (
                is_abbreviated and following.label == "journal"
            ):
                run.label = "journal"


def _series(runs: list[_Run]) -> None:
    """A volume that has a publisher and no pages is a book in a series."""
    labels = set(_labels(runs))
    if {"title", "volume", "publisher"} <= labels and not labels & {"pages", "issue"}:
        for run in runs:
            run.label = "collection-title" if run.label == "journal" else run.label


def _one_of_each(runs: list[_Run]) -> None:
    """A second title or venue is that of a reprint, an erratum or a remark."""
    for label in ("author", "title", *_VENUES):
        for run in [each for each in runs if each.label == label][1:]:
            run.label = "note"


def _volume_like_a_year(runs: list[_Run]) -> None:
    """In "JHEP 1704, 134 (2017)" and in "2017, JHEP, 1704, 134" the year is not the middle one."""
    labels = _labels(runs)
    at = labels.index("journal") + 1 if "journal" in labels else len(runs)
    if labels[at : at + 1] != ["date"] or not _BARE.fullmatch(runs[at].text):
        return
    is_dated = "date" in labels[:at] and labels[at + 1 : at + 2] == ["pages"]
    for end, run in enumerate(runs[at + 1 : at + 3], at + 1):
        if run.label == "date" and re.match(rf"\({YEAR}\)", run.text):
            is_dated = True
            for between in runs[at + 1 : end]:
                between.label = "pages"
    runs[at].label = "volume" if is_dated else "date"


def _first_page(runs: list[_Run]) -> None:
    """A bare number after the volume stands for the pages, and "20 pp." only counts them."""
    if not all(_EXTENT.fullmatch(each.text) for each in runs if each.label == "pages"):
        return
    volumes = [each for each in runs if each.label == "volume"]
    if len(volumes) > 1 and _BARE.fullmatch(volumes[-1].text):
        volumes[-1].label = "pages"
    elif volumes and re.fullmatch(r"[A-Z]?\d+, [A-Z]?\d+(?:[-\u2013]\d+)?,?", volumes[0].text):
        at = _labels(runs).index("volume")
        runs.insert(at + 1, _Run("pages", [runs[at].tokens.pop()]))
    for volume, issue, date in zip(runs, runs[1:], runs[2:], strict=False):
        if _labels([volume, issue, date]) == ["volume", "issue", "date"]:
            is_bare = re.fullmatch(
                rf"\d+, \d+ \({YEAR}\).*", f"{volume.text} {issue.text} {date.text}"
            )
            issue.label = "pages" if is_bare else "issue"


def _whole_book(runs: list[_Run]) -> None:
    """A book is the work itself, unless something points to a part of it."""
    labels = _labels(runs)
    if "container-title" in labels and "title" not in labels:
        book = runs[labels.index("container-title")]
        if "author" not in labels or not ("pages" in labels or _MEETING.search(book.text)):
            book.label = "title"


_REPAIRS = (
    *(_cut_too_early, _no_title, _book_after_editors, _meeting_for_editors),
    *(_journal_without_title, _series),
    *(_one_of_each, _volume_like_a_year, _first_page, _whole_book),
)


def repaired(tokens: Sequence[str], labels: Sequence[str]) -> list[str]:
    runs = _runs(tokens, labels)
    for repair in _REPAIRS:
        repair(runs)
        if any(a.label == b.label for a, b in itertools.pairwise(runs)):
            runs = _runs(tokens, [each.label for each in runs for _ in each.tokens])
    return [each.label for each in runs for _ in each.tokens]
