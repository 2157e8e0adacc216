"""PubMed's own export, the MEDLINE format."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from saltus_formats.references import names, values
from saltus_formats.references.entry import Entry, Field, Passed, columns_of, make_entry

START = re.compile(r"(?m)^PMID- ?\d|^OWN - \w+ *\n[A-Z][A-Z ]{3}- ")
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


def entries(text: str, path: Path, passed: Passed) -> Iterator[Entry]:
    """A record starts at its PMID. Those of other databases, such as ERIC, start after a gap."""
    records: list[tuple[int, list[tuple[str, list[str]]]]] = []
    seen, after_gap = set[str](), False
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        if found := _TAGGED.fullmatch(line):
            tag = found[1]
            is_next = after_gap and "TI" in seen and (tag == "OWN" or _has_title(lines, number - 1))
            if not records or is_next or (tag == "PMID" and (after_gap or tag in seen)):
                records.append((number, []))
                seen = set()
            records[-1][1].append((tag, [found[2].strip()]))
            seen.add(tag)
        elif line.strip() and records and (line[0].isspace() or not after_gap):
            records[-1][1][-1][1].append(line.strip())
        elif line.strip():
            passed.append((number, line))
        after_gap = not line.strip()
    for number, pairs in records:
        yield _entry(pairs, number)


def _has_title(lines: list[str], first: int) -> bool:
    block = itertools.takewhile(str.strip, map(lines.__getitem__, range(first, len(lines))))
    return any(line.startswith("TI  -") for line in block)


def _entry(pairs: list[tuple[str, list[str]]], line: int) -> Entry:
    tags = [tag for tag, _ in pairs]
    # Old records have no full names, but may have a group among their authors.
    columns = columns_of(tags, _TAGS if "FAU" in tags else _TAGS | {"author": ["AU CN"]})
    fields = []
    for tag, lines in pairs:
        column, raw = columns.get(tag, f"medline_{tag}"), " ".join(lines)
        spell = names.body if tag == "CN" else names.from_medline
        fields.append(Field(tag, column, spell(raw) if column in values.PEOPLE else raw, raw))
    dois = [f.text for f in fields if f.tag in ("LID", "AID") and f.text.endswith("[doi]")]
    kind = "article" if "BTI" not in tags else "incollection" if "TI" in tags else "book"
    return make_entry("medline", line, fields, type=kind, doi=values.doi(" ".join(dois)))
