"""Writes papers as CSL-JSON."""

import json
from collections.abc import Sequence
from typing import Any

from saltus_citations.names import OTHERS, parse_names
from saltus_citations.papers import PEOPLE, Paper, kind_of, volume_and_issue, year_of

_VARIABLES = {
    "journal": "container-title",
    "booktitle": "container-title",
    "location": "publisher-place",
    "institution": "publisher",
    "pages": "page",
    "tech": "genre",
    "url": "URL",
    "doi": "DOI",
    "isbn": "ISBN",
} | {
    same: same
    for same in (
        *("title", "container-title", "collection-title", "publisher", "genre"),
        *("edition", "note", "source", "medium"),
    )
}


def _item(paper: Paper) -> dict[str, Any]:
    item: dict[str, Any] = {"id": paper.key, "type": kind_of(paper.fields)}
    custom: dict[str, Any] = {}
    for label, text in paper.fields.items():
        if label in PEOPLE:
            names = [name for name in parse_names(text) if name != OTHERS]
            people = [name._asdict() if name.given else {"family": name.family} for name in names]
            item[label] = people or [{"literal": text}]
        elif label == "date":
            year = year_of(text)
            item["issued"] = {"date-parts": [[int(year)]]} if year else {"literal": text}
        elif label == "volume":
            parts = zip(("volume", "issue"), volume_and_issue(text), strict=True)
            item |= {name: value for name, value in parts if value}
        elif label in _VARIABLES and _VARIABLES[label] not in item:
            item[_VARIABLES[label]] = text
        elif label != "citation-number":
            custom[label] = text
    return item | {"custom": custom | {"cited-as": paper.texts}}


def csl_json(papers: Sequence[Paper]) -> str:
    return json.dumps([_item(paper) for paper in papers], indent=2, ensure_ascii=False) + "\n"
