"""RIS."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import attrs

from saltus_formats.references import kinds, names, values
from saltus_formats.references.entry import Entry, Field, Passed, Reference, columns_of, make_entry

START = re.compile(r"(?m)^ *TY {1,2}- ?[A-Za-z]")
# The first tag of each column is the one written.
_TAGS = {
    "type": ["TY"],
    "author": ["AU A1"],
    "title": ["TI", "T1", "CT", "BT"],
    "journal": ["T2", "JF", "JO", "BT", "JA", "J2", "J1", "NL"],
    "year": ["PY"],
    "volume": ["VL"],
    "number": ["IS"],
    "pages": ["SP EP"],
    "doi": ["DO", "DOI", "DI"],
    "pmid": ["PMID", "PM"],
    "abstract": ["AB", "N2"],
    "journal_abbreviation": ["J2", "JA", "JI", "JO", "J1", "J9", "NL"],
    "date": ["DA", "Y1"],
    "editor": ["A2 ED"],
    "series": ["T3"],
    "edition": ["ET"],
    "publisher": ["PB", "PU"],
    "address": ["CY", "PI"],
    "issn": ["SN"],
    "url": ["UR"],
    "keywords": ["KW"],
    "language": ["LA"],
    "publication_type": ["M3"],
    "affiliation": ["AD"],
    "note": ["N1"],
    "id": ["ID"],
}
_WRITTEN = {column: tags[0].split()[0] for column, tags in _TAGS.items() if column != "pmid"}
_WRITTEN["isbn"] = "SN"
# A column that RIS has no tag for travels as a note, which every reference manager keeps.
_NOTE = re.compile(r"(?s)saltus\.(.+?): (.*)")
_ISBN = re.compile(r"(?:97[89][- ]?)?(?:\d[- ]?){9}[\dXx](?: \(.*)?")


@attrs.define
class _Record:
    line: int
    pairs: list[tuple[str, list[str]]] = attrs.field(factory=list)
    is_closed: bool = False


def entries(text: str, path: Path, passed: Passed) -> Iterator[Entry]:
    first = START.search(text)
    # With one space, "UK - a survey" could be a wrapped line: only a file written so has those.
    gap = " {1,2}" if first and "TY -" in first[0] else "  "
    tagged = re.compile(rf" *([A-Z][A-Z0-9]{{1,3}}){gap}- ?(.*)|(PMID) *- ?(\d+) *|(ER)[ -]*()")
    records: list[_Record] = []
    after_end = False  # on the lines that follow an ER with no gap
    for number, line in enumerate(text.split("\n"), 1):
        record = records[-1] if records else None
        if not (found := tagged.fullmatch(line)):
            if record and not record.is_closed and line.strip():
                record.pairs[-1][1].append(line.strip())
            elif line.strip():
                passed.append((number, line))
            after_end = False
            continue
        tag, value = (each for each in found.groups() if each is not None)
        if tag == "ER":
            if value.strip():
                passed.append((number, value))
            if record:
                record.is_closed, after_end = True, record.pairs[0][0] == "TY"
            continue
        after_end = after_end and tag != "TY"  # Ovid puts a tag after the end
        has_type = tag == "TY" and record and any(each == "TY" for each, _ in record.pairs)
        if not record or has_type or (record.is_closed and not after_end):
            records.append(record := _Record(number))
        record.pairs.append((tag, [value.strip()]))
    for each in records:
        yield attrs.evolve(_entry(each.pairs, each.line), is_closed=each.is_closed)


def write(references: Iterable[Reference]) -> Iterator[str]:
    for reference in references:
        kept, cells = reference.split("ris")
        pairs = [(field.tag, field.raw) for field in kept]
        kind = next((raw for tag, raw in pairs if tag == "TY" and raw), None)
        if not kind:
            kind = kinds.in_format("ris", reference.cells)
        if kinds.word(kind) == kinds.word(cells.get("type", "")):
            del cells["type"]
        pairs = [("TY", values.one_line(kind)), *(pair for pair in pairs if pair[0] != "TY")]
        for column, cell in cells.items():
            pairs += _pairs(column, values.one_line(cell), reference.is_bibtex)
        yield "".join(_lines(tag, value) for tag, value in pairs) + "ER  - \r\n\r\n"


def _entry(pairs: list[tuple[str, list[str]]], line: int) -> Entry:
    columns = columns_of([tag for tag, lines in pairs if any(lines)], _TAGS)
    fields = [_field(tag, columns.get(tag, tag), lines) for tag, lines in pairs]
    first = {field.tag: field.text for field in reversed(fields)}
    is_pubmed = re.search(r"(?i)pubmed|medline|nlm", first.get("DB", "") + first.get("DP", ""))
    links = (first.get(tag, "") for tag in ("L3", "M3", "L2", "LK"))
    return make_entry(
        "ris",
        line,
        fields,
        year=values.year(first.get("Y1", "")),
        doi=next((values.doi(each) for each in links if re.match(r"(?i)10\.|.*doi", each)), ""),
        pmid=values.pmid(first.get("AN", "")) if is_pubmed else "",
    )


def _field(tag: str, column: str, lines: list[str]) -> Field:
    raw = "\n".join(lines)
    text = raw
    if column == "note" and (note := _NOTE.fullmatch(raw)):
        column, text = note[1], note[2]
    elif column == "type":
        text = kinds.word(lines[0])
    elif column in values.PEOPLE:
        text = " and ".join(names.from_ris(each) for each in lines if each.strip())
    elif column in ("keywords", "url"):  # EndNote puts one on each line, under one tag
        text = "; ".join(each.strip() for each in lines)
    elif column == "issn" and _ISBN.fullmatch(raw):
        column = "isbn"
    return Field(tag, column, text, raw)


def _pairs(column: str, cell: str, is_bibtex: bool) -> list[tuple[str, str]]:
    is_tag = re.fullmatch(r"[A-Z][A-Z0-9]", column) and column not in ("TY", "ER", "UK")
    tag = column if is_tag else _WRITTEN.get(column)
    if tag is None or column == "type":
        return [("N1", f"saltus.{values.one_line(column).replace(': ', ' ')}: {cell}")]
    if column in values.PEOPLE:
        return [(tag, names.for_ris(name)) for name in names.parts_of(cell, is_bibtex)]
    if column in ("keywords", "url", "issn", "isbn"):
        return [(tag, each) for each in cell.split("; ")]
    if column == "pages" and (ends := re.fullmatch(r"(\w+)-(\w+)", cell)):
        return [("SP", ends[1]), ("EP", ends[2])]
    return [(tag, cell)]


def _lines(tag: str, value: str) -> str:
    lines = [values.one_line(each) for each in value.split("\n")]
    # A wrapped line that looks like a tag would end the field, so it joins the line above.
    breaks = [" " if re.match(r"\w{2,4} +-|(ER|PMID)\b", each) else "\r\n" for each in lines[1:]]
    rest = "".join(mark + each for mark, each in zip(breaks, lines[1:], strict=True) if each)
    return f"{tag}  - {lines[0]}{rest}\r\n"
