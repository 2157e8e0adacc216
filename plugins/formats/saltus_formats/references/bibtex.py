"""BibTeX."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import attrs

from saltus import InputError
from saltus_formats.limits import LONG_CELL, MAX_CELL
from saltus_formats.references import kinds, latex, values
from saltus_formats.references.entry import Entry, Field, Reference, columns_of, make_entry
from saltus_formats.references.keys import Keys

START = re.compile(r"(?mi)^[ \t]*@(?:[a-z]+ *[{(]\s*[^\s,={}]* *,|(?:string|preamble|comment) *\{)")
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
_MARK = re.compile(r'(?<!\\)[{}"#]')


def entries(text: str, path: Path) -> Iterator[Entry]:
    from bibtexparser import model

    blocks = [_mended(each, path) for each in _blocks(text)]
    preamble = [str(b.raw) for b in blocks if isinstance(b, model.Preamble | model.ExplicitComment)]
    macros: dict[str, str] = {}
    for block in blocks:
        place = f"{path}, line {block.start_line + 1}"
        if isinstance(block, model.String):
            macros[block.key.lower()] = _expanded(block.value, macros, place)
        elif isinstance(block, model.Entry):
            yield attrs.evolve(_entry(block, macros, place), preamble=preamble)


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
            fields[tag] = f"{{{_inner(fields[tag])}{mark}{_inner(raw)}}}" if tag in fields else raw
        lines = "".join(f"  {tag} = {raw},\n" for tag, raw in fields.items())
        yield f"@{kind}{{{key},\n{lines}}}\n\n"


def _blocks(text: str) -> list[Any]:
    from bibtexparser.splitter import Splitter

    logger = logging.getLogger("bibtexparser")
    level = logger.level
    logger.setLevel(logging.CRITICAL)  # a damaged entry gets one message: ours
    try:
        # People comment out a field, or a whole entry, as they would in LaTeX.
        text = re.sub(r"(?m)^[ \t]*+%[% \t]*+(?:@\w+ *[{(]|[\w-]+ *= *[{\"\w]).*", "", text)
        return list(Splitter(text).split().blocks)
    finally:
        logger.setLevel(level)


def _mended(block: Any, path: Path) -> Any:
    """Take entries that only repeat a key or a field, and refuse those that are damaged."""
    from bibtexparser import model

    if not isinstance(block, model.ParsingFailedBlock):
        return block
    if block.ignore_error_block is None:
        raise InputError(
            f"{path}, line {(block.start_line or 0) + 1}: this BibTeX entry is damaged. Check "
            "that its braces and quotes close, and that a comma follows its key and each field."
        )
    return _mended(block.ignore_error_block, path)


def _expanded(value: str, macros: Mapping[str, str], place: str) -> str:
    """Return a value in braces, with its macros filled in. A lone unknown macro stays bare."""
    pieces, depth, quoted, start = [], 0, False, 0
    for mark in _MARK.finditer(value):
        depth += (mark[0] == "{") - (mark[0] == "}")
        quoted ^= mark[0] == '"' and not depth
        if depth < 0:
            break
        if mark[0] == "#" and not depth and not quoted:
            pieces.append(value[start : mark.start()].strip())
            start = mark.end()
        elif mark[0] != "#" and not depth and not quoted:
            rest = re.compile(r"\s*+(#|$)").match(value, mark.end())
            depth = 0 if rest else -1
    if depth or quoted:
        raise InputError(
            f"{place}: a field of this BibTeX entry is damaged, at '{values.one_line(value)[:30]}'."
            " Check that its braces close, and that a comma follows it."
        )
    pieces = [macros.get(each.lower(), each) for each in [*pieces, value[start:].strip()]]
    if sum(map(len, pieces)) > MAX_CELL:
        raise InputError(f"{place}: {LONG_CELL}.")
    if len(pieces) == 1 and re.fullmatch(r"[\w.:-]+", pieces[0]):
        return pieces[0]
    inner = "".join(map(_inner, pieces))
    return f"{{{inner} }}" if inner.endswith("\\") else f"{{{inner}}}"


def _inner(raw: str) -> str:
    return raw[1:-1] if raw[:1] + raw[-1:] in ("{}", '""') else raw


def _tag(key: str, place: str) -> str:
    """The parser takes whatever lies between a comma and `=` for a field's name."""
    tag = re.sub(r"%.*\n", "", key).strip().lower()
    if "\n" in tag:
        raise InputError(
            f"{place}: in this BibTeX entry, '{tag.splitlines()[0][:30]}' is outside any field. "
            "Move it into one, or remove it."
        )
    return tag


def _entry(block: Any, macros: Mapping[str, str], place: str) -> Entry:
    pairs = [(_tag(each.key, place), _expanded(each.value, macros, place)) for each in block.fields]
    columns = columns_of([tag for tag, _ in pairs], _TAGS)
    fields = [
        Field(_KIND, "type", kinds.word(block.entry_type), block.entry_type),
        Field(_KEY, "id", block.key, block.key),
    ]
    for tag, raw in pairs:
        column, inner = columns.get(tag, _field_name(tag)), " ".join(_inner(raw).split())
        if column in values.PEOPLE:
            names = [values.person(latex.plain(name)) for name in values.people(inner)]
            text = " and ".join(names)
        elif column in _LINKS:
            text = re.sub(r"\\url\b|\\(?=[_%&#])|[{}]", "", inner)
        else:
            text = latex.plain(inner)
        fields.append(Field(tag, column, text, raw))
    return make_entry("bibtex", block.start_line + 1, fields)


def _pair(column: str, cell: str, kind: str) -> tuple[str, str]:
    tag = "original_type" if column == "type" else _WRITTEN.get(column, column)
    if column == "journal" and kinds.word(kind) in ("inproceedings", "incollection"):
        tag = "booktitle"
    if column == "publisher":
        tag = {"phdthesis": "school", "techreport": "institution"}.get(kinds.word(kind), tag)
    if column in values.PEOPLE:
        names = [(values.unbraced(name), name) for name in values.people(cell)]
        text = " and ".join(
            latex.escape_bibtex(bare) if bare == name else f"{{{latex.escape_bibtex(bare)}}}"
            for bare, name in names
        )
    elif column == "pages":
        text = latex.escape_bibtex(re.sub("-+", "--", cell))
    else:
        text = latex.escape_bibtex(cell, link=column in ("url", "doi"))
    return tag, f"{{{text}}}"


def _field_name(tag: str) -> str:
    name = re.sub(r"[^\w:.+-]+", "_", unicodedata.normalize("NFC", tag).strip().lower())
    return name if name[:1].isalpha() else f"field_{name}"
