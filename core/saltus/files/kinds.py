"""Tells kinds of file apart, so that an output never takes the place of another kind."""

import bz2
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from saltus.errors import InputError
from saltus.files.reading import FilePath

HEAD = 4096  # bytes that tell a file's kind


class Kind(NamedTuple):
    name: str
    start: bytes  # a pattern
    extensions: str = ""
    is_text: bool = False


MODEL = Kind("a saltus model", rb"PK\x03\x04.{26}manifest\.json", ".saltus")
OPTIONS = Kind("a file of options", rb'\s*\{\s*"format":\s*"saltus-options"', ".json", True)
JSON = Kind("JSON", rb'\s*(\{\s*["}]|\[\s*[][{"])', ".json .jsonl .ndjson", True)
_WORKBOOK = Kind("a workbook", rb"PK\x03\x04", ".xlsx")
_BINARY = Kind("a binary file", rb"(?!\xff\xfe|\xfe\xff).*\0")
_TEXT = Kind("text", rb"", ".csv .tsv .txt", True)
_KINDS = (
    Kind("a SQLite database", rb"SQLite format 3\0", ".db .db3 .sqlite .sqlite3"),
    Kind("a DuckDB database", rb".{8}DUCK.{0,7}\0", ".duckdb .ddb"),
    Kind("a Parquet file", rb"PAR1.*\0", ".parquet"),
    Kind("a PNG image", rb"\x89PNG", ".png"),
    Kind("a PDF", rb"%PDF-", ".pdf"),
    MODEL,
    _WORKBOOK,
    _BINARY,
    OPTIONS,
    JSON,
    Kind("a web page", rb"(?i)\s*<(!doctype html|html)", ".html .htm", True),
    Kind("an SVG image", rb"\s*<(\?xml.{0,300}?<)?(!DOCTYPE )?svg\b", ".svg", True),
    Kind("XML", rb"\s*<(\?xml|\w+ xmlns)", ".xml", True),
    Kind("BibTeX", rb"\s*@\w+\s*\{", ".bib .bibtex", True),
    Kind("RIS", rb"\s*TY  - ", ".ris", True),
    Kind("a file of bracketed trees", rb"\s*\(\w*\s*\(", ".mrg .txt", True),
    _TEXT,
)
_PACKERS: dict[bytes, Callable[[Path], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"\xfd7zXZ\0": lzma.open,
    rb"BZh\d1AY": bz2.open,
}


def kind_of(path: Path) -> Kind | None:
    """Judge a file by its content, unpacked. One that is missing or empty has no kind."""
    if not path.is_file():
        return None
    try:
        with path.open("rb") as file:
            head = file.read(HEAD)
        for opener in [each for start, each in _PACKERS.items() if re.match(start, head)]:
            with opener(path) as file:
                head = file.read(HEAD)
        head = head.removeprefix(b"\xef\xbb\xbf")
        kind = next(each for each in _KINDS if re.match(each.start, head, re.DOTALL))
        if kind is _WORKBOOK:  # or any other zip archive
            with zipfile.ZipFile(path) as archive:
                kind = kind if any(e.startswith("xl/") for e in archive.namelist()) else _BINARY
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile):
        return _BINARY
    return kind if head.strip() else None


def kind_named(extension: str) -> Kind:
    """Return the most general kind of file that has this extension."""
    return next((each for each in _KINDS[::-1] if extension in each.extensions.split()), _TEXT)


def check_kind(path: FilePath, kind: Kind | None) -> None:
    """Refuse to write this kind of file under another's name, or over a file of another kind."""
    extension = Path(re.sub(r"\.(gz|xz|bz2)$", "", Path(path).name.lower())).suffix
    old, named, new = kind_of(Path(path)), kind_named(extension), kind or _TEXT
    # Any text may be a damaged file of the kind that its name gives.
    is_damaged = old is _TEXT and extension in new.extensions.split()
    if old not in (None, new) and not is_damaged and (kind or not old.is_text):
        raise InputError(
            f"{path}: it is {old.name}, and writing {new.name} would destroy it. "
            "Choose another name, or delete it first."
        )
    if new.is_text and not named.is_text:
        raise InputError(
            f"{path}: that is the name of {named.name}, and this output is {new.name}. "
            f"End the name in {new.extensions.split()[0]}."
        )
