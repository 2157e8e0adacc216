"""Papers as a table of references, which `saltus_formats` writes as BibTeX, CSL-JSON or RIS."""

import re
from collections.abc import Mapping, Sequence

from saltus_citations.names import OTHERS, Name, parse_names
from saltus_citations.papers import Paper, year_of
from saltus_formats import Table, TokenString, as_table

_COLUMNS = {
    "container-title": "journal",  # the writers name it by the entry's type
    "booktitle": "journal",
    "collection-title": "series",
    "issue": "number",
    "location": "address",
    "institution": "publisher",
    "genre": "publication_type",
    "tech": "publication_type",
    "medium": "howpublished",
}
_OWN = ("id", "type", "citedas", "text", "version_of")
_FIRST = ("type", "author", "title", "journal", "year")
_TYPE_CODES = {  # of GB/T 7714
    **{"J": "article", "N": "article", "M": "book", "C": "inproceedings", "D": "phdthesis"},
    **{"R": "techreport", "P": "patent", "DS": "dataset", "CP": "software", "EB": "online"},
}
_MEETING = re.compile(
    r"(?i:\bproc|conf|workshop|symp|meeting|congress)|^[A-Z][A-Za-z]*[A-Z]{2}\W*\d*$"
)
_MONTH = re.compile(r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.IGNORECASE)


def kind_of(fields: Mapping[str, str]) -> str:
    """Return a paper's type, by BibTeX's name for it."""
    genre = f"{fields.get('genre', '')} {fields.get('tech', '')}".lower()
    container = fields.get("container-title") or fields.get("booktitle")
    if kind := _TYPE_CODES.get(fields.get("genre", "").removesuffix("/OL")):
        return "incollection" if container and kind == "book" else kind
    if re.search(r"thesis|dissertation|ph\.? ?d|thèse", genre):
        return "mastersthesis" if re.search(r"master|\bm\.? ?sc?\b", genre) else "phdthesis"
    if "journal" in fields:
        return "article"
    if container:
        return "inproceedings" if _MEETING.search(container) else "incollection"
    if "tech" in fields or re.search(r"report|\brep\b|memo|working paper", genre):
        return "techreport"
    if re.search(r"data|software", genre):
        return "dataset" if "data" in genre else "software"
    return "book" if "title" in fields and fields.keys() & {"publisher", "editor"} else "misc"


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
    if label == "arxiv":
        return {"eprint": text, "archiveprefix": "arXiv"}
    if label == "pages":
        return {label: re.sub(r"\s*[-\u2010-\u2015]+\s*", "-", text)}
    if label == "citation-number":
        return {}
    return {f"field_{label}" if label in _OWN else _COLUMNS.get(label, label): text}


def row_of(fields: Mapping[str, str], with_others: bool = False) -> dict[str, str]:
    """Return a paper's cells, under the names that BibTeX gives them."""
    row = {"type": kind_of(fields)}
    for label, text in fields.items():
        for column, cell in _cells(label, text, with_others).items():
            if cell:
                row[column] = f"{row[column]}, {cell}" if column in row else cell
    number = re.search(r"\S*\d\S*$", row.get("publication_type", ""))
    if number and row["type"] == "techreport":
        row.setdefault("number", number[0])
    return row


def table_of(strings: Sequence[TokenString], fields: Sequence[Mapping[str, str]]) -> Table:
    """Return a row for each citation, with its `text`, like those of an export."""
    rows = [
        row_of(own) | {"text": " ".join(s.tokens)} for s, own in zip(strings, fields, strict=True)
    ]
    columns = list(
        dict.fromkeys([*_FIRST, *(name for row in rows for name in row if name != "text"), "text"])
    )
    name, _, _ = strings[0].place.rpartition(", line ")
    lines = [
        line if isinstance(line := each.extra.get("line"), int) else at
        for at, each in enumerate(strings, 1)
    ]
    table = Table(
        columns, [[row.get(c, "") for c in columns] for row in rows], name or "the citations", lines
    )
    table.is_references = True
    return table


def entries(papers: Sequence[Paper], with_others: bool) -> Table:
    """Only BibTeX reads the name "others" as "et al.", so the rest go without."""
    rows = []
    for each in papers:
        rows.append({"id": each.key} | row_of(each.fields, with_others))
        if each.version_of:
            rows[-1]["version_of"] = each.version_of
    table = as_table(rows)
    table = table.with_column("citedas", [" | ".join(each.texts) for each in papers])
    table.is_references = True
    return table
