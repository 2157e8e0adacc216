"""PubMed's own export, the MEDLINE format."""

import re
from collections.abc import Iterator
from pathlib import Path

from saltus import InputError
from saltus_formats.references import values
from saltus_formats.references.entry import Entry, Field, columns_of, make_entry

START = re.compile(r"(?m)^PMID- ?\d")
_TAGGED = re.compile(r"(?=.{4}-)([A-Z][A-Z0-9]{1,3}) *- ?(.*)")
_TAGS = {
    "author": ["FAU CN", "AU"],
    "title": ["TI", "BTI", "TT"],
    "journal": ["JT", "TA", "BTI"],
    "volume": ["VI"],
    "number": ["IP"],
    "pages": ["PG"],
    "pmid": ["PMID"],
    "abstract": ["AB", "OAB"],
    "journal_abbreviation": ["TA"],
    "date": ["DP"],
    "editor": ["FED", "ED"],
    "publisher": ["PB"],
    "address": ["PL"],
    "issn": ["IS"],
    "isbn": ["ISBN"],
    "keywords": ["MH OT"],
    "language": ["LA"],
    "publication_type": ["PT"],
    "affiliation": ["AD"],
}


def entries(text: str, path: Path) -> Iterator[Entry]:
    start = 0
    pairs: list[tuple[str, list[str]]] = []
    for number, line in enumerate(text.split("\n"), 1):
        found = _TAGGED.fullmatch(line)
        if found and found[1] == "PMID":
            if pairs:
                yield _entry(pairs, start)
            start, pairs = number, []
        if found and not start:
            raise InputError(
                f"{path}, line {number}: this record does not start with PMID. Export it again."
            )
        if found:
            pairs.append((found[1], [found[2].strip()]))
        elif pairs and line.strip():
            pairs[-1][1].append(line.strip())
    if pairs:
        yield _entry(pairs, start)


def _entry(pairs: list[tuple[str, list[str]]], line: int) -> Entry:
    tags = [tag for tag, _ in pairs]
    # Old records have no full names, but may have a group among their authors.
    columns = columns_of(tags, _TAGS if "FAU" in tags else _TAGS | {"author": ["AU CN"]})
    fields = []
    for tag, lines in pairs:
        column, raw = columns.get(tag, f"medline_{tag}"), " ".join(lines)
        fields.append(
            Field(tag, column, values.person(raw) if column in values.PEOPLE else raw, raw)
        )
    dois = [f.text for f in fields if f.tag in ("LID", "AID") and f.text.endswith("[doi]")]
    kind = "article" if "BTI" not in tags else "incollection" if "TI" in tags else "book"
    return make_entry("medline", line, fields, type=kind, doi=values.doi(" ".join(dois)))
