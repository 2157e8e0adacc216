"""From labelled citations to one merged entry a paper."""

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from rapidfuzz import fuzz, process

from saltus_citations.names import parse_names

PEOPLE = ("author", "editor", "translator", "director", "producer")
VENUES = ("journal", "container-title", "booktitle")
MAX_COMPARED = 50  # distinct values of a field, the commonest first
_YEAR = re.compile(r"(?<!\d)(1[5-9]|20)\d\d(?!\d)")
_PACKED = re.compile(
    r"(?:(?P<date>[^;]+); ?)?(?P<volume>\d+ ?(?:\([^()]+\))?) ?: ?(?P<pages>\w+(?:[-\u2013]+\w+)?)"
)
_LEADS = {
    "pages": r"(pp?|pages?|pgs?|S)\b\.?",
    "volume": r"vol(ume)?\b\.?",
    "container-title": r"in\b:?",
    "booktitle": r"in\b:?",
    "journal": r"in:",
    "doi": r"doi:?|https?://(dx\.)?doi\.org/",
    "url": r".*?(?=https?:|www\.)",
    "isbn": r"isbn:?",
}
_PAIRS = ("()", "[]", "<>", '""', "''", "\u201c\u201d", "\u2018\u2019", "\u00ab\u00bb")


class Citation(NamedTuple):
    tokens: list[str]
    labels: list[str]
    entity: int
    extra: Mapping[str, Any]

    def fields(self) -> dict[str, str]:
        """Return each field's text, tidied. A field in several places is joined up."""
        pieces: dict[str, list[str]] = {}
        for label, run in itertools.groupby(
            zip(self.labels, self.tokens, strict=True), lambda p: p[0]
        ):
            pieces.setdefault(label, []).append(_tidy(label, " ".join(token for _, token in run)))
        joined = {label: ", ".join(filter(None, texts)) for label, texts in pieces.items()}
        return _unpacked({label: text for label, text in joined.items() if text})


class Paper(NamedTuple):
    key: str
    fields: dict[str, str]
    texts: list[str]  # its distinct citations


def _tidy(label: str, text: str) -> str:
    """Take off the punctuation and the words that only separate a field from the next."""
    text = re.sub(r" ([,.;:])(?= |$)", r"\1", text).replace("``", '"').replace("''", '"')
    for _ in range(3):
        text = text.strip(" ,;:\u3002\uff0c").removeprefix(". ")
        if not re.search(r"(?<![^\W\d])[^\W\d]\.$", text) and label not in PEOPLE:
            text = text.rstrip(".")
        for opening, closing in map(tuple, _PAIRS):
            inner = text[1:-1]
            if text[:1] == opening and text[-1:] == closing and closing not in inner:
                text = inner
        if text.count("(") != text.count(")"):
            text = text.removeprefix("(") if "(" in text else text.removesuffix(")")
        if label in _LEADS:
            text = re.sub(rf"^({_LEADS[label]})\s*", "", text, count=1, flags=re.IGNORECASE)
    return text


def _unpacked(fields: dict[str, str]) -> dict[str, str]:
    """One token, such as 1953;21(6):1087-92, can hold three fields."""
    for label in ("date", "volume", "pages"):
        if packed := _PACKED.fullmatch(fields.get(label, "")):
            rest = {name: text for name, text in fields.items() if name != label}
            found = {name: text for name, text in packed.groupdict().items() if text}
            if "date" in found and "date" in rest:
                found["date"] = f"{rest['date']} {found['date']}"
            if not found.keys() & rest.keys() - {"date"}:
                return rest | found
    return fields


def year_of(date: str) -> str:
    return found[0] if (found := _YEAR.search(date)) else ""


def volume_and_issue(text: str) -> tuple[str, str]:
    found = re.fullmatch(
        r"(\w+)[\s,.]*(?:\(([\w\-/]+)\)|(?:no|nr|issue)\b\.?\s*([\w\-/]+))", text, re.I
    )
    return (found[1], found[2] or found[3]) if found else (text, "")


def _typical(values: list[str]) -> str:
    """Return the value most like the others. Of equals, the longest says the most."""
    counts = dict(Counter(values).most_common(MAX_COMPARED))
    texts = [text[:300] for text in counts]
    support = process.cdist(texts, texts, scorer=fuzz.ratio).round() @ list(counts.values())
    return max(zip(support, map(len, counts), counts, strict=True))[2]


def _merged(citations: Sequence[Citation]) -> dict[str, str]:
    """A field that few of many citations have is more likely a slip than news."""
    values: dict[str, list[str]] = {}
    every = [citation.fields() for citation in citations]
    for fields in every:
        for label, text in fields.items():
            values.setdefault(label, []).append(text)
    # One citation's journal may be another's proceedings, and an entry needs only one.
    venues = [label for label in VENUES if label in values]
    venues.sort(key=lambda label: (len(values[label]), max(map(len, values[label]))), reverse=True)
    for label in venues[1:]:
        if not any({label, venues[0]} <= fields.keys() for fields in every):
            del values[label]
    return {k: _typical(v) for k, v in values.items() if 5 * len(v) >= len(citations)}


def _key(fields: Mapping[str, str]) -> str:
    names = parse_names(fields.get("author") or fields.get("editor", ""))
    word = next((each for each in fields.get("title", "").split() if len(each) > 3), "")
    pieces = names[0].family if names else "", year_of(fields.get("date", "")), word
    text = unicodedata.normalize("NFKD", "".join(piece[:20] for piece in pieces)).lower()
    key = re.sub(r"[^a-z0-9]", "", text)
    return key if key[:1].isalpha() else f"ref{key}"


def papers(citations: Sequence[Citation]) -> list[Paper]:
    """Return the papers in the order of their first citations, each with a key of its own."""
    groups: dict[int, list[Citation]] = {}
    for citation in citations:
        groups.setdefault(citation.entity, []).append(citation)
    found, uses = [], Counter[str]()
    for group in groups.values():
        key = _key(fields := _merged(group))
        uses[key] += 1
        texts = list(dict.fromkeys(" ".join(each.tokens) for each in group))
        found.append(Paper(key if uses[key] == 1 else f"{key}-{uses[key]}", fields, texts))
    return found
