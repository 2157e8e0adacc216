"""The tagged text of Web of Science, and of its other databases, such as Zoological Record."""

import re
from collections.abc import Iterator
from pathlib import Path

import attrs

from saltus_formats.references import values
from saltus_formats.references.entry import Entry, Field, Passed, columns_of, make_entry

START = re.compile(r"(?m)^FN .*\nVR \d|^PT [A-Z] *\n[A-Z][A-Z0-9] ")
TAGS = {
    "type": ["PT"],
    "author": ["AF", "AU", "CA", "GP"],
    "title": ["TI"],
    "journal": ["SO"],
    "year": ["PY"],
    "volume": ["VL"],
    "number": ["IS"],
    "pages": ["BP EP", "PS"],
    "doi": ["DI"],
    "pmid": ["PM"],
    "abstract": ["AB"],
    "journal_abbreviation": ["JI", "J9"],
    "date": ["PD"],
    "editor": ["BE", "ED"],
    "series": ["SE"],
    "publisher": ["PU"],
    "address": ["PI"],
    "issn": ["SN EI"],
    "isbn": ["BN"],
    "url": ["UR"],
    "keywords": ["DE ID"],
    "language": ["LA"],
    "publication_type": ["DT"],
    "affiliation": ["C1"],
    "id": ["UT"],
}
_TAGGED = re.compile(r"([A-Z][A-Z0-9])(?: (.*))?")
_KINDS = {"J": "article", "B": "book", "S": "incollection", "C": "inproceedings", "P": "patent"}
_ONE_A_LINE = ("AU", "AF", "BA", "BF", "BE", "CA", "CR", "ED", "GP")


def entries(text: str, path: Path, passed: Passed) -> Iterator[Entry]:
    start = 0
    pairs: list[tuple[str, list[str]]] = []
    # Joined exports have no line end between one's EF and the next one's FN.
    for number, line in enumerate(text.replace("\nEFFN ", "\nFN ").split("\n"), 1):
        found = _TAGGED.fullmatch(line.rstrip())
        if not found:
            if pairs and line.strip():
                pairs[-1][1].append(line.strip())
            elif line.strip():
                passed.append((number, line))
            continue
        tag = found[1]
        if pairs and tag in ("ER", "EF", "PT"):
            yield _entry(pairs, start)
            pairs = []
        if tag not in ("ER", "EF") and (pairs or tag not in ("FN", "VR")):
            start = start if pairs else number
            pairs.append((tag, [(found[2] or "").strip()]))
    if pairs:
        yield attrs.evolve(_entry(pairs, start), is_closed=False)


def _entry(pairs: list[tuple[str, list[str]]], line: int) -> Entry:
    columns = columns_of([tag for tag, _ in pairs], TAGS)
    fields = []
    for tag, lines in pairs:
        column = columns.get(tag, f"wos_{tag}")
        for raw in lines if tag in _ONE_A_LINE else [" ".join(lines)]:
            text = _KINDS.get(raw, raw) if tag == "PT" else raw
            if column in values.PEOPLE:
                # Zoological Record puts an address after the name.
                text = values.person(re.sub(r" \([^()@]*+@[^()]*+\)", "", raw))
                if text.strip("{}") != raw:
                    fields.append(Field(tag, "author_email", raw, raw))
            fields.append(Field(tag, column, text, raw))
    return make_entry("web of science", line, fields)
