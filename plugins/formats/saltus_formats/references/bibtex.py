"""BibTeX."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

import attrs

from saltus_formats.references import kinds, latex, names, values
from saltus_formats.references.bibtex_syntax import Block, blocks, inner
from saltus_formats.references.entry import Entry, Field, Passed, Reference, columns_of, make_entry
from saltus_formats.references.keys import Keys

START = re.compile(
    r"(?mi)^[ \t]*@ *(?:[a-z]+\s*[{(]\s*[^\s,={}]* *,|(?:string|preamble|comment) *\{)"
)
_TAGS = {
    "journal": ["journal", "journaltitle", "booktitle"],
    "number": ["number", "issue"],
    "pmid": ["pmid", "pubmed_id", "pubmed-id"],
    "journal_abbreviation": ["shortjournal", "abbrev_source_title", "journal-iso"],
    "publisher": ["publisher", "school", "institution"],
    "address": ["address", "location"],
    "keywords": ["keywords author_keywords"],
    "publication_type": ["type", "document_type"],
    "note": ["note annote"],
    "bibtex_id": ["id"],
    "bibtex_type": ["type"],
}
_WRITTEN = {"journal_abbreviation": "shortjournal", "publication_type": "document_type"}
_LINKS = ("url", "doi", "file")
_KIND, _KEY = "@", "{"  # as tags, which no field can have
_NOT_ENTRIES = ("comment", "preamble")


def entries(text: str, path: Path, passed: Passed) -> Iterator[Entry]:
    found = list(blocks(text, path, passed))
    preamble = [each.text for each in found if each.kind.lower() in _NOT_ENTRIES]
    for block in found:
        if block.kind.lower() not in _NOT_ENTRIES:
            yield attrs.evolve(_entry(block), preamble=preamble)


def write(references: Iterable[Reference]) -> Iterator[str]:
    references = list(references)
    keys = Keys(references)
    preambles = {id(r.entry.preamble): r.entry.preamble for r in references if r.entry}
    for block in dict.fromkeys(block for each in preambles.values() for block in each):
        yield f"{block}\n\n"
    for reference in references:
        kept, cells = reference.split("bibtex")
        kind = next((field.raw for field in kept if field.tag == _KIND), "")
        kind = kind or kinds.in_format("bibtex", reference.cells)
        if kinds.word(kind) == kinds.word(cells.get("type", "")):
            del cells["type"]
        key = keys.next(reference)
        cells.pop("id", None)
        pairs = [(field.tag, field.raw) for field in kept if field.tag not in (_KIND, _KEY)]
        if reference.cells.get("id", key) != key:
            cells["original_id"] = reference.cells["id"]
        pairs += [_pair(column, cell, kind) for column, cell in cells.items()]
        fields: dict[str, str] = {}
        for tag, raw in pairs:  # Scopus repeats fields, which other readers refuse
            tag = _field_name(tag)
            mark = " and " if tag in values.PEOPLE else "; "
            fields[tag] = f"{{{inner(fields[tag])}{mark}{inner(raw)}}}" if tag in fields else raw
        lines = "".join(f"  {tag} = {raw},\n" for tag, raw in fields.items())
        yield f"@{kind}{{{key},\n{lines}}}\n\n"


def _entry(block: Block) -> Entry:
    pairs = [(tag.lower(), raw) for tag, raw in block.fields]
    columns = columns_of([tag for tag, _ in pairs], _TAGS)
    fields = [
        Field(_KIND, "type", kinds.word(block.kind), block.kind),
        Field(_KEY, "id", block.key, block.key),
    ]
    for tag, raw in pairs:
        column, value = columns.get(tag, _field_name(tag)), " ".join(inner(raw).split())
        if column in values.PEOPLE:
            text = " and ".join(map(_name, values.people(value)))
        elif column in _LINKS:
            text = re.sub(r"\\url\b|\\(?=[_%&#])|[{}]", "", value)
        else:
            text = latex.plain(value)
        fields.append(Field(tag, column, text, raw))
    return make_entry("bibtex", block.line, fields)


def _name(name: str) -> str:
    is_body = re.fullmatch(r"\{(?:[^{}]|\{[^{}]*\})*\}", name)
    return (names.body if is_body else values.person)(latex.plain(name))


def _pair(column: str, cell: str, kind: str) -> tuple[str, str]:
    tag = "original_type" if column == "type" else _WRITTEN.get(column, column)
    if column == "journal" and kinds.word(kind) in ("inproceedings", "incollection"):
        tag = "booktitle"
    if column == "publisher":
        tag = {"phdthesis": "school", "techreport": "institution"}.get(kinds.word(kind), tag)
    if column in values.PEOPLE:
        listed = [(values.unbraced(name), name) for name in values.people(cell)]
        text = " and ".join(
            latex.escape_bibtex(bare) if bare == name else f"{{{latex.escape_bibtex(bare)}}}"
            for bare, name in listed
        )
    elif column == "pages":
        text = latex.escape_bibtex(re.sub("-+", "--", cell))
    else:
        text = latex.escape_bibtex(cell, link=column in ("url", "doi"))
    return tag, f"{{{text}}}"


def _field_name(tag: str) -> str:
    name = re.sub(r"[^\w:.+-]+", "_", unicodedata.normalize("NFC", tag).strip().lower())
    return name if name[:1].isalpha() else f"field_{name}"
