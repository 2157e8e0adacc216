"""Writes papers as BibTeX. Every character of their text stands for itself."""

import re
from collections.abc import Sequence

from saltus_citations.names import Name, parse_names
from saltus_citations.papers import PEOPLE, Paper, kind_of, volume_and_issue, year_of

_TYPES = {
    "article-journal": "article",
    "paper-conference": "inproceedings",
    "chapter": "incollection",
    "thesis": "phdthesis",
    "report": "techreport",
    "book": "book",
    "document": "misc",
}
_FIELDS = {
    "container-title": "booktitle",
    "collection-title": "series",
    "location": "address",
    "genre": "type",
    "tech": "type",
    "medium": "howpublished",
}
_MONTHS = re.compile(r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.IGNORECASE)
# BibTeX counts a brace even after a backslash, so a brace is written by its name.
_ESCAPES = str.maketrans(
    {"\\": r"\textbackslash{}", "{": r"\textbraceleft{}", "}": r"\textbraceright{}"}
    | {"~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {each: f"\\{each}" for each in "&%$#_"}
)
_IN_LINKS = str.maketrans({"\\": "%5C", "{": "%7B", "}": "%7D"})


def _escaped(text: str, table: dict[int, str] = _ESCAPES) -> str:
    text = re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", text).translate(table)
    # Readers take "@word{" or "@word(" for the start of the next entry.
    return re.sub(r"@(?=\w*\s*[{(])", "{@}", text)


def _name(name: Name) -> str:
    family = _escaped(name.family)
    if not name.given:
        return f"{{{family}}}" if " " in family else family
    return f"{family}, {_escaped(name.given)}"


def _fields(paper: Paper, kind: str) -> dict[str, str]:
    fields: dict[str, str] = {}
    publisher = {"thesis": "school", "report": "institution"}.get(kind, "publisher")
    names = (
        _FIELDS | {"publisher": publisher} | ({"institution": "school"} if kind == "thesis" else {})
    )
    for label, text in paper.fields.items():
        if label in PEOPLE:
            own = {label: " and ".join(map(_name, parse_names(text))) or _escaped(text)}
        elif label == "date":
            month = _MONTHS.search(text)
            own = {
                "year": year_of(text) or _escaped(text),
                "month": month[0].title() if month else "",
            }
        elif label == "volume":
            own = dict(
                zip(("volume", "number"), map(_escaped, volume_and_issue(text)), strict=True)
            )
        elif label == "pages":
            own = {label: _escaped(re.sub(r"\s*[-\u2010-\u2015]+\s*", "--", text))}
        elif label in ("url", "doi"):
            own = {label: _escaped(text, _IN_LINKS)}
        else:
            name = names.get(label) or re.sub(r"[^a-z0-9]", "", label.lower())
            own = {name if name[:1].isalpha() else f"field{name}": _escaped(text)}
        for name, value in own.items():
            if value and label != "citation-number":
                fields[name] = f"{fields[name]}, {value}" if name in fields else value
    return fields | {"citedas": " | ".join(map(_escaped, paper.texts))}


def bibtex(papers: Sequence[Paper]) -> str:
    entries = []
    for paper in papers:
        kind = kind_of(paper.fields)
        fields = _fields(paper, kind)
        is_masters = kind == "thesis" and re.search(
            r"master|m\.? ?sc?\b", fields.get("type", ""), re.I
        )
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items())
        entries.append(
            f"@{'mastersthesis' if is_masters else _TYPES[kind]}{{{paper.key},\n{lines}}}\n"
        )
    return "\n".join(entries)
