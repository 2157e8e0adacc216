"""Papers as a table of references, which `saltus_formats` writes as BibTeX, CSL-JSON or RIS."""

import re
from collections.abc import Mapping, Sequence

from saltus_citations.names import OTHERS, Name, parse_names
from saltus_citations.papers import Paper, volume_and_issue, year_of
from saltus_formats import Table, as_table

_COLUMNS = {
    "container-title": "journal",  # the writers name it by the entry's type
    "booktitle": "journal",
    "collection-title": "series",
    "location": "address",
    "institution": "publisher",
    "genre": "publication_type",
    "tech": "publication_type",
    "medium": "howpublished",
}
_OWN = ("id", "type", "citedas")
_MONTH = re.compile(r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.IGNORECASE)


def kind_of(fields: Mapping[str, str]) -> str:
    """Return a paper's type, by BibTeX's name for it."""
    genre = f"{fields.get('genre', '')} {fields.get('tech', '')}".lower()
    container = fields.get("container-title") or fields.get("booktitle")
    if re.search(r"thesis|dissertation|ph\.? ?d|thèse", genre):
        return "mastersthesis" if re.search(r"master|\bm\.? ?sc?\b", genre) else "phdthesis"
    if "journal" in fields:
        return "article"
    if container:
        is_meeting = re.search(r"\bproc|conf|workshop|sympos|meeting|congress", container, re.I)
        return "inproceedings" if is_meeting else "incollection"
    if "tech" in fields or re.search(r"report|\brep\b|memo|working paper", genre):
        return "techreport"
    return "book" if "publisher" in fields and "title" in fields else "misc"


def _name(name: Name) -> str:
    if name.given:
        return f"{name.family}, {name.given}"
    return f"{{{name.family}}}" if " " in name.family else name.family


def _cells(label: str, text: str, with_others: bool) -> dict[str, str]:
    if label in ("author", "editor"):
        names = [each for each in parse_names(text) if with_others or each != OTHERS]
        return {label: " and ".join(map(_name, names)) or text}
    if label == "date":
        month = _MONTH.search(text)
        return {"year": year_of(text) or text, "month": month[0].title() if month else ""}
    if label == "volume":
        return dict(zip(("volume", "number"), volume_and_issue(text), strict=True))
    if label == "pages":
        return {label: re.sub(r"\s*[-\u2010-\u2015]+\s*", "-", text)}
    if label == "citation-number":
        return {}
    return {f"field_{label}" if label in _OWN else _COLUMNS.get(label, label): text}


def _row(paper: Paper, with_others: bool) -> dict[str, str]:
    row = {"id": paper.key, "type": kind_of(paper.fields)}
    for label, text in paper.fields.items():
        for column, cell in _cells(label, text, with_others).items():
            if cell:
                row[column] = f"{row[column]}, {cell}" if column in row else cell
    if found := re.search(r"doi\.org/(10\.\S+)", row.get("url", "")):
        row.setdefault("doi", found[1])
    number = re.search(r"\S*\d\S*$", row.get("publication_type", ""))
    if number and row["type"] == "techreport":
        row.setdefault("number", number[0])
    return row


def entries(papers: Sequence[Paper], with_others: bool) -> Table:
    """Only BibTeX reads the name "others" as "et al.", so the rest go without."""
    rows = [_row(each, with_others) for each in papers]
    table = as_table(rows)
    table = table.with_column("citedas", [" | ".join(each.texts) for each in papers])
    table.is_references = True
    return table
