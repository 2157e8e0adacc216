"""Files of strings: JSON lines, inline-tagged text, plain text and tables."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from saltus import InputError
from saltus_formats.bibliography import LAYOUTS, Entry, entries
from saltus_formats.files import FilePath, read_text, write_text
from saltus_formats.strings import TokenString, as_strings, from_record, token_string, tokenize
from saltus_formats.tables.frames import as_table
from saltus_formats.tables.places import locate_sheet
from saltus_formats.tables.reading import read_table
from saltus_formats.tables.writing import table_format, write_table
from saltus_formats.tagged import is_tagged, parse_tagged

TABLES = ("csv", "tsv", "xlsx", "parquet", "database")
MAX_LINE = 100_000  # characters
_OTHER_FORMATS = re.compile(r"\s*(@[A-Za-z]+\s*\{[^\s,]*,|TY  - |PMID- |%PDF-|<\?xml|\{\\rtf)")


def read_strings(
    path: FilePath, *, pretokenized: bool = False, layout: str = "lines"
) -> list[TokenString]:
    """Read one string a line, passing over empty lines. Other layouts join wrapped lines."""
    if layout not in LAYOUTS:
        raise InputError(f"Unknown layout '{layout}'. Choose from: {', '.join(LAYOUTS)}.")
    path = Path(path)
    if table_format(locate_sheet(path)[0]) in TABLES:
        return as_strings(read_table(path))
    texts = read_text(path).split("\n")
    lines = [Entry(number, text) for number, text in enumerate(texts, 1) if text.strip()]
    if not lines:
        raise InputError(f"{path}: the file is empty. Put one string on each line.")
    for each in lines:
        if len(each.text) > MAX_LINE:
            raise InputError(
                f"{path}, line {each.line}: it is over the limit of {MAX_LINE:,} characters. "
                "Put each string on a line of its own."
            )
    if _OTHER_FORMATS.match(lines[0].text):
        raise InputError(
            f"{path}, line {lines[0].line}: this is BibTeX, RIS or another structured format. "
            "Give plain text, with the strings as they would be printed."
        )
    if {".jsonl", ".json"} & set(path.suffixes) or re.match(r'\s*\{\s*"', lines[0].text):
        strings = [_json_line(each.text, f"{path}, line {each.line}") for each in lines]
    elif is_tagged([each.text for each in lines]):
        strings = [_tagged_line(each, path, pretokenized) for each in lines]
    else:
        found = entries(lines, "lines" if pretokenized else layout, str(path))
        strings = [_plain(each, path, pretokenized) for each in found]
    if not any(each.tokens for each in strings):
        raise InputError(f"{path}: it holds no tokens. Put one string on each line.")
    return strings


def _json_line(text: str, place: str) -> TokenString:
    try:
        return from_record(json.loads(text), place)
    except (ValueError, RecursionError) as error:
        cause = error.msg if isinstance(error, json.JSONDecodeError) else "too large"
        raise InputError(
            f"{place}: this is not JSON ({cause}). Put one whole object on each line."
        ) from None


def _tagged_line(entry: Entry, path: Path, pretokenized: bool) -> TokenString:
    place = f"{path}, line {entry.line}"
    return token_string(*parse_tagged(entry.text, place, pretokenized), place, {"line": entry.line})


def _plain(entry: Entry, path: Path, pretokenized: bool) -> TokenString:
    extra = {"line": entry.line} | ({"marker": entry.marker} if entry.marker else {})
    tokens = tokenize(entry.text, pretokenized)
    return token_string(tokens, None, f"{path}, line {entry.line}", extra)


def write_json_lines(path: FilePath, records: Iterable[Mapping[str, Any]]) -> None:
    """Write one object a line, in ASCII. A name that asks for a table gets a row for each."""
    if table_format(path) in TABLES:
        write_table(path, as_table(records))
    else:
        write_text(path, (json.dumps(record, default=str) + "\n" for record in records))
