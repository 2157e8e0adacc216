"""Tells a file's format by its content, and then by its extension."""

import functools
import importlib
import itertools
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from saltus import InputError
from saltus_formats.files import extension, text_of, unpacked, with_line_feeds
from saltus_formats.references import bibtex, csl, medline, ris, web_of_science
from saltus_formats.references.entry import Passed, tabulate
from saltus_formats.tables import (
    databases,
    delimited,
    dialect,
    json_layouts,
    json_records,
    plain,
    workbooks,
)
from saltus_formats.tables.grid import HeaderFinder
from saltus_formats.tables.places import engine_by, locate_sheet, locate_table
from saltus_formats.tables.table import Table

SEPARATORS = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".psv": "|"}
_NAMED = {".ris": ris, ".bib": bibtex, ".bibtex": bibtex, ".nbib": medline, ".ciw": web_of_science}
_JSON_LINES = (".jsonl", ".ndjson")
_JSON = re.compile(r'\s*(\[\s*)?\{\s*("(?:[^"\\]|\\.)*+"\s*:|\})|\s*\[\s*\]\s*$')
_TYPESET_TAG = re.compile(r"(?m)^[A-Z][A-Z0-9](?:[A-Z \xa0]{2}[-\u2013][ \xa0]|\xa0)")
_UNSET = str.maketrans("\xa0\u2013", " -")
_UNREAD = {
    r"\{\\rtf": "an RTF document",
    r"(?i:<\?xml|<!doctype|<html|<table|<xml)": "XML or HTML",
    r"%0 \w": "EndNote's tagged format",
}


Source = bytes | Callable[[HeaderFinder], Table]  # UTF-8 text, or what reads any other format


def opened(path: Path, query: str | None = None) -> Source:
    """Read a file as far as its format can be told. Standard input can be read only once."""
    if place := locate_table(path):
        return lambda _: databases.read(*place, query)
    if query is not None:
        raise InputError(f"{path}: a query needs a SQLite or DuckDB file. Leave it out.")
    if path.is_dir():
        return lambda _: _parquet().read_folder(path)
    file, sheet = locate_sheet(path)
    content = unpacked(file)
    if content.startswith(b"PK\x03\x04"):
        return functools.partial(workbooks.read, content, file, sheet)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(
            f"{path}: this is an old .xls workbook, or one with a password. "
            "Save it as .xlsx without a password, or as CSV."
        )
    if sheet is not None:
        raise InputError(f"{path}: {file} is no workbook or database. Give its name alone.")
    if content.startswith(b"PAR1") and (b"\0" in content or extension(path) == ".parquet"):
        return lambda _: _parquet().read(content, path)
    if engine := engine_by(content[:20]):
        raise InputError(f"{path}: {engine} cannot be read packed or from a pipe. Name the file.")
    if content.startswith(b"%PDF-"):
        raise InputError(f"{path}: this is a PDF. Export the records as CSV, or as RIS.")
    return text_of(content, path)


def _parquet() -> Any:
    return importlib.import_module("saltus_formats.tables.parquet")  # it is slow to load


def is_json(content: bytes, path: Path) -> bool:
    head = content[: 2**16].decode(errors="ignore")
    return bool(_JSON.match(head)) or extension(path) in (".json", *_JSON_LINES)


def read(source: Source, path: Path, find_header: HeaderFinder) -> Table:
    if not isinstance(source, bytes):
        return source(find_header)
    for start, name in _UNREAD.items():
        if re.match(rf"\s*{start}", source[:200].decode(errors="ignore")):
            raise InputError(f"{path}: this is {name}. Export the records as CSV, or as RIS.")
    table = _read_text(source, path, find_header)
    if not source or source.isspace():
        table._notes += (f"{path}: the file is empty.",)
    return table


def _read_text(content: bytes, path: Path, find_header: HeaderFinder) -> Table:
    suffix, head = extension(path), content[: 2**16].decode(errors="ignore")
    if _JSON.match(head):
        return _read_json(content, path)
    # Exporters put a few lines above the first record. A table's cell may quote a record.
    lines = [line for line in _lines(head).split("\n") if line.strip() and not line.startswith("%")]
    top = "\n".join(lines[: 1 if suffix in SEPARATORS else 12])
    found = [each for each in (ris, medline, web_of_science, bibtex) if each.START.search(top)]
    if found or suffix in _NAMED:
        reader = min(found, key=lambda each: each.START.search(top).start(), default=None)
        text = _lines(content.decode())
        passed: Passed = []
        entries = list((reader or _NAMED[suffix]).entries(text, path, passed))
        if not entries and lines and not reader:
            raise InputError(f"{path}: there are no references in it. Export them again.")
        return tabulate(entries, path, passed)
    if suffix in (".json", *_JSON_LINES):
        return _read_json(content, path)
    layout = dialect.sniff(content, SEPARATORS.get(suffix, ","))
    if suffix in SEPARATORS or str(path) == "-" or layout.is_table():
        if not layout.sample:
            raise InputError(f"{path}: the file is empty. It needs at least a header.")
        at = find_header(layout.sample, lambda line: f"{path}, line {line}")
        return delimited.read(content, layout, path, at)
    if suffix in (".xlsx", ".parquet") and lines:
        raise InputError(f"{path}: this is not {suffix}, but text. Give it its own extension.")
    return plain.read(content.decode(), path)


def _lines(text: str) -> str:
    """Return references with plain line ends, and tags that a word processor changed mended."""
    text = with_line_feeds(text)
    return _TYPESET_TAG.sub(lambda tag: tag[0].translate(_UNSET), text)


def _read_json(content: bytes, path: Path) -> Table:
    records = json_records.records(content.decode(), path)
    first = list(itertools.islice(records, json_records.BATCH))
    is_lone = len(first) == 1 and content.lstrip().startswith(b"{")
    if is_lone and extension(path) not in _JSON_LINES and not csl.is_csl([first[0][1]]):
        first = json_layouts.unwrapped(*first[0], path)
    everything = itertools.chain(first, records)
    if csl.is_csl([record for _, record in first]):
        return tabulate([csl.entry(record, line) for line, record in everything], path, [])
    is_long = len(first) == json_records.BATCH and not is_lone
    table = json_records.read_regular(content, first, path) if is_long else None
    return table or json_records.read(everything, path)
