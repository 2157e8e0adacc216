"""From a citation's labelled tokens to its fields, without what a style puts around them."""

import itertools
import re
from collections.abc import Iterable, Sequence

from saltus_citations import locators
from saltus_citations.identifiers import identifiers, named
from saltus_citations.repairs import repaired

Fields = dict[str, str]
PEOPLE = ("author", "editor", "translator", "director", "producer")
VENUES = ("journal", "container-title", "booktitle")
_LEADS = {
    "author": r"(?-i:[Ss]ee(?: also)?(?:,? e\. ?g\.)?(?=,? [A-Z]\.)|[Cc]f\.|[Vv]gl\.),?",
    "title": r"in:|(?-i:in(?= [A-Z]))",
    "container-title": r"in\b:?",
    "booktitle": r"in\b:?",
    "journal": r"in:|in(?= \W?(?-i:[A-Z]))(?! (vi|si)\w+)",
    "doi": r"doi:?|https?://(dx\.)?doi\.org/",
    "url": r".*?(?=https?:|www\.)",
    "isbn": r"isbn:?",
    "translator": r"trans(lated|\.)( by)?(?= )",
}
_PAIRS = (
    *("()", "[]", "<>", '""', "''", "\u201c\u201d", "\u2018\u2019", "\u00ab\u00bb"),
    *("\uff3b\uff3d", "\u300a\u300b", "\u300c\u300d", "\u300e\u300f", "\u00bb\u00ab"),
    *("\u201e\u201c", "\u201e\u201d", "\u201d\u201d"),
)
_GROUP = re.compile(
    r"; ([^.;]{3,150} (?:Group|Investigators|Collaborat\w+|Consortium|Committee|Team)\.) "
)
_DEGREE = r"[^\[\](),]*\b(?:thesis|dissertation|diss\.)"
_THESIS = re.compile(rf"(?i)[\[(]({_DEGREE})(?:, ([^\[\]]+?))?[\])](?=\W*(?: |$))")
# APA describes a work in brackets after its title, and other styles give its type as a letter.
_DESCRIPTION = re.compile(r"(?i)\s*(?:\(version ([^()]+)\)|(?<=\S) ?\[([^\[\]\d]{1,60})\])[.,]?$")
_REMARK = re.compile(
    r"(?<=\S) ?\(([Ii]n (?:[A-Z][a-z]+(?:ese|ish|ian)|German|French|Korean|Dutch|Czech|Greek)"
    r"(?:,? with [\w ]+)?|[Aa]bstract)\)$"
)
_SAME_AUTHOR = re.compile(
    r"(?i)(?:[-_\u2012-\u2015]{2,}|[\u2013-\u2015\u2e3a\u2e3b]|e?[ai]dem|id\.)\W*"
)
_NUMBERED = re.compile(r"(\[\d{1,4}\]\.?|\(?\d{1,3}[.)])([^\W\d].*)?")
_IBID = re.compile(r"(?i)\W*(?:ibid(?:em)?|ebd)\b\W*")


def _unwrapped(text: str) -> str:
    """Take off brackets or quotes that enclose all of a text, but not those of two quotations."""
    if (ends := text[:1] + text[-1:]) not in _PAIRS or len(text) < 2:
        return text
    (opening, closing), inner = tuple(ends), text[1:-1]
    marks = re.findall(f"[{re.escape(ends)}]", re.sub(r"\b['\u2019]\b", "", inner))
    is_nested = marks[:1] == [opening] and marks[-1] == closing and len(marks) % 2 == 0
    if opening == closing:
        is_nested = is_nested and not re.match(rf"[^{opening}]*\S{opening}\W", inner)
    return inner if closing not in marks or is_nested or inner.endswith((",", ".")) else text


def tidy(label: str, text: str) -> str:
    """Take off the punctuation and the words that only separate a field from the next."""
    text = re.sub(r" ([,.;:])(?= |$)", r"\1", text).replace("``", '"').replace("''", '"')
    text = re.sub(
        r"(?<=\W) ?[-\u2013\u2014]$| [-\u2013\u2014]$", "", text
    )  # as in "Moscow. - 1999"
    before = None
    for _ in range(3):
        if before == text:
            break
        before = text
        text = text.strip(
            " ,;:/\u3002\uff0c\uff0e\uff1a\uff1b" if label != "url" else " ,;:"
        ).removeprefix(". ")
        if not re.search(r"(?<![^\W\d])[^\W\d]\.$", text) and label not in PEOPLE:
            text = text.rstrip(".")
        text = _unwrapped(text)
        for opening, closing in ("()", "[]"):
            if text.count(opening) > text.count(closing):
                text = text.removeprefix(opening)
            elif text.count(opening) < text.count(closing):
                text = text.removesuffix(closing)
        if label in _LEADS:
            text = re.sub(rf"^({_LEADS[label]})\s*", "", text, count=1, flags=re.IGNORECASE)
    return text


def _without_thesis(tokens: Sequence[str], labels: Sequence[str]) -> tuple[list[str], Fields]:
    """Read "[Doctoral dissertation, University of X]" whole, however its words were labelled."""
    if not (found := _THESIS.search(text := " ".join(tokens))):
        return list(labels), {}
    first = text.count(" ", 0, found.start()) + (text[found.start() - 1 : found.start()] > " ")
    inside = range(first, text.count(" ", 0, found.end()) + 1)
    school = re.sub(rf",? *{locators.YEAR}$", "", found[2] or "")
    fields = {"genre": found[1]} | ({"publisher": school} if school else {})
    kept = (each if at not in inside or each == "date" else "" for at, each in enumerate(labels))
    return list(kept), fields


def _with_group(tokens: Sequence[str], labels: list[str]) -> list[str]:
    """PubMed puts a group after the people and a semicolon: "Fox A, et al; Elm Study Group"."""
    if found := _GROUP.search(text := " ".join(tokens)):
        first, last = (text.count(" ", 0, at) for at in found.span(1))
        if labels[first - 1] == "author":
            labels[first : last + 1] = ["author"] * (last + 1 - first)
    return labels


def _without_descriptions(fields: Fields) -> None:
    if found := _REMARK.search(fields.get("title", "")):
        fields["title"] = tidy("title", fields["title"][: found.start()])
        fields.setdefault("note", found[1])
    for label in ("title", *VENUES):
        while found := _DESCRIPTION.search(fields.get(label, "")):
            fields[label] = tidy(label, fields[label][: found.start()])
            if found[1] or len(found[2]) > 2:
                fields.setdefault("edition" if found[1] else "genre", found[1] or found[2])


def _with_identifiers(tokens: Sequence[str], labels: list[str]) -> list[str]:
    """An identifier is in no field but its own, so its digits are no year, volume or page."""
    text = " ".join(tokens)
    for each in identifiers(text):
        first, last = (text.count(" ", 0, at) for at in (each.start, each.end))
        labels[first : last + 1] = [
            "note" if label == "note" and each.kind == "arxiv" else ""
            for label in labels[first : last + 1]
        ]
    return labels


def fields_of(tokens: Sequence[str], labels: Sequence[str], in_pieces: bool = False) -> Fields:
    """Return each field's text, by its label. A field in several places is joined up.

    `issue` and the identifiers are there too, if the text has them. `in_pieces` says that the
    tagger labelled each number apart.
    """
    labels, thesis = _without_thesis(tokens, labels)
    labels = _with_identifiers(tokens, _with_group(tokens, labels))
    labels = repaired(tokens, labels) if in_pieces else labels
    pieces: dict[str, list[str]] = {}
    for label, run in itertools.groupby(zip(labels, tokens, strict=True), lambda pair: pair[0]):
        pieces.setdefault(label, []).append(tidy(label, " ".join(token for _, token in run)))
    fields = {label: ", ".join(filter(None, texts)) for label, texts in pieces.items() if label}
    _without_descriptions(fields)
    if in_pieces:
        located = locators.as_labelled(tokens, labels)
    else:
        located = locators.locate(tokens, labels, "journal" in fields)
    undated = {"date": fields["date"]} if not re.search(r"\d", fields.get("date", "0")) else {}
    numbers = (*locators.LABELS, "issue") if in_pieces else locators.LABELS
    fields = {label: text for label, text in fields.items() if label not in numbers}
    fields |= thesis | undated | located | named(identifiers(" ".join(tokens)))
    if "title" not in fields and "editor" in fields and "author" not in fields:  # an edited book
        for label in [each for each in VENUES if each in fields][:1]:
            fields["title"] = fields.pop(label)
    return {label: text for label, text in fields.items() if text}


def _unnumbered(tokens: Sequence[str], labels: Sequence[str]) -> tuple[list[str], list[str]]:
    """Set a list's number apart, even if no space follows it or the tagger missed it."""
    if len(tokens) < 2 or not (found := _NUMBERED.fullmatch(tokens[0])):
        return list(tokens), list(labels)
    if not found[2]:
        return list(tokens), ["citation-number", *labels[1:]]
    label = labels[1] if labels[0] == "citation-number" else labels[0]
    return [found[1], found[2], *tokens[1:]], ["citation-number", label, *labels[1:]]


def in_sequence(
    citations: Iterable[tuple[Sequence[str], Sequence[str]]], in_pieces: bool = False
) -> list[Fields]:
    """Return the fields of a list's citations, with what "ibid." or a dash stands for."""
    found: list[Fields] = []
    for tokens, labels in citations:
        tokens, labels = _unnumbered(tokens, labels)
        first = int(labels[:1] == ["citation-number"])
        opening = tokens[first] if len(tokens) > first and found else "first"
        is_ibid = bool(_IBID.fullmatch(opening))
        if not (is_ibid or _SAME_AUTHOR.fullmatch(opening)):
            found.append(fields_of(tokens, labels, in_pieces))
            continue
        previous, rest = found[-1], tokens[first + 1 :]
        own = fields_of(rest, labels[first + 1 :], in_pieces)
        if is_ibid and not re.search(rf"[^\W\d]{{6}}|{locators.YEAR}", " ".join(rest)):
            found.append(dict(previous))  # the same work, at another page
            continue
        if is_ibid and "title" not in own:  # physics: the same journal
            own |= {label: previous[label] for label in VENUES if label in previous}
        role = "editor" if re.match(r"(?i)\W*eds?\b", " ".join(rest)) else "author"
        names = previous.get("author") or previous.get("editor", "")
        others = own.get("author", "") if re.match(r"\W*(and|&) ", " ".join(rest)) else ""
        found.append(own | ({role: f"{names}, {others}".strip(", ")} if names else {}))
    return found
