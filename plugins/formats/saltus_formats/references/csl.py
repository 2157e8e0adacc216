"""CSL-JSON, as Zotero and pandoc write it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from saltus_formats.references import kinds, names, values
from saltus_formats.references.entry import Entry, Field, Reference, columns_of, make_entry
from saltus_formats.references.keys import Keys
from saltus_formats.tables.cells import as_json

# The first variable of each column is the one written.
_TAGS = {
    "author": ["author"],
    "title": ["title"],
    "journal": ["container-title"],
    "volume": ["volume"],
    "number": ["issue", "number"],
    "pages": ["page"],
    "doi": ["DOI"],
    "pmid": ["PMID"],
    "abstract": ["abstract"],
    "journal_abbreviation": ["container-title-short", "journalAbbreviation"],
    "editor": ["editor"],
    "series": ["collection-title"],
    "edition": ["edition"],
    "publisher": ["publisher"],
    "address": ["publisher-place"],
    "issn": ["ISSN"],
    "isbn": ["ISBN"],
    "url": ["URL"],
    "keywords": ["keyword"],
    "language": ["language"],
    "publication_type": ["genre"],
    "note": ["note"],
}
_CUSTOM = "custom"  # CSL's place for everything else


def is_csl(records: Sequence[dict[str, Any]]) -> bool:
    """Say whether these are CSL items, rather than a table that has titles."""
    return any(map(_has_hallmark, records)) and all(
        {"type", "title", "author"} & each.keys() for each in records
    )


def entry(record: dict[str, Any], line: int) -> Entry:
    columns = columns_of(list(record), _TAGS) | {"issued": "date"}
    fields = []
    for tag, raw in record.items():
        if tag == _CUSTOM and isinstance(raw, dict):
            fields += [Field(tag, name, _text(value), {name: value}) for name, value in raw.items()]
        elif tag in values.PEOPLE and isinstance(raw, list):
            fields.append(Field(tag, tag, " and ".join(filter(None, map(_name, raw))), raw))
        else:
            text = kinds.word(_text(raw)) if tag == "type" else _text(raw)
            fields.append(Field(tag, columns.get(tag, tag), text, raw))
    noted = re.search(r"PMID: *(\d+)", _text(record.get("note")))  # where Zotero keeps it
    return make_entry("csl", line, fields, pmid=noted[1] if noted else "")


def write(references: Iterable[Reference]) -> Iterator[str]:
    references = list(references)
    keys = Keys(references)
    yield "["
    for at, reference in enumerate(references):
        yield f"{',' if at else ''}\n{as_json(_item(reference, keys.next(reference)))}"
    yield "\n]\n"


def _has_hallmark(record: dict[str, Any]) -> bool:
    authors, issued = record.get("author"), record.get("issued")
    first = authors[0] if isinstance(authors, list) and authors else None
    return bool(
        "container-title" in record
        or (isinstance(issued, dict) and {"date-parts", "raw", "literal"} & issued.keys())
        or (isinstance(first, dict) and {"family", "literal"} & first.keys())
        or record.get("type") in ("article-journal", "paper-conference")
    )


def _text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return "; ".join(value)
    if isinstance(value, dict):
        parts = value.get("date-parts")
        if isinstance(parts, list) and parts and isinstance(parts[0], list):
            return "-".join(str(part).zfill(2) for part in parts[0] if part)
        if isinstance(written := value.get("raw") or value.get("literal"), str):
            return written
    return as_json(value)


def _name(name: Any) -> str:
    if not isinstance(name, dict):
        return values.person(_text(name))
    family, given = (
        " ".join(_text(name[part]) for part in parts if name.get(part))
        for parts in (("non-dropping-particle", "family"), ("given", "dropping-particle"))
    )
    whole = ", ".join(filter(None, [family, _text(name.get("suffix")), given]))
    if family and given:
        return values.person(whole)
    return names.body(whole or _text(name.get("literal") or name.get("name")))


def _person(name: names.Name) -> dict[str, str]:
    if not name.given:
        return {"literal": name.family}
    return {part: text for part, text in name._asdict().items() if text}


def _item(reference: Reference, key: str) -> dict[str, Any]:
    kept, cells = reference.split("csl")
    item: dict[str, Any] = {"id": key, "type": kinds.in_format("csl", reference.cells)}
    custom: dict[str, Any] = {}
    for field in kept:
        if field.tag == _CUSTOM and isinstance(field.raw, dict):
            custom |= field.raw
        elif field.tag != "id" or field.text == key:
            item[field.tag] = field.raw
    cells.pop("id", None)
    if reference.cells.get("id", key) != key:
        custom["original_id"] = reference.cells["id"]
    if "type" in cells and kinds.word(item["type"]) != kinds.word(kind := cells.pop("type")):
        custom["original_type"] = kind
    year = reference.cells.get("year", "")
    if year and ("year" in cells or "date" in cells):
        cells.pop("year", None)
        parts = [year]
        if re.fullmatch(rf"{re.escape(year)}(-[0-9]{{2}}){{0,2}}", cells.get("date", "")):
            parts = cells.pop("date").split("-")
        is_year = re.fullmatch("[0-9]{4}", year)
        item["issued"] = {"date-parts": [list(map(int, parts))]} if is_year else {"literal": year}
    for column, cell in cells.items():
        if column in values.PEOPLE:
            item[column] = [_person(name) for name in names.parts_of(cell, reference.is_bibtex)]
        elif column in _TAGS:
            item[_TAGS[column][0]] = cell
        else:
            custom["original_date" if column == "date" and year else column] = cell
    return item | ({_CUSTOM: custom} if custom else {})
