"""JSON lines, and JSON arrays of objects."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from saltus import InputError
from saltus_formats.tables import cells
from saltus_formats.tables.limits import check_width
from saltus_formats.tables.origins import Origins
from saltus_formats.tables.table import Table, assemble

BATCH = 2**14  # records held as Python objects at a time
Record = tuple[int, dict[str, Any]]  # its first line, and its values
_SPACE = re.compile(r"[\s\ufeff]*")


def records(text: str, path: Path) -> Iterator[Record]:
    """Yield the objects, whether they follow one another or are in an array."""
    decode = json.JSONDecoder().raw_decode
    newline = "\n" if "\n" in text else "\r"
    at, counted, line, in_array = 0, 0, 1, False
    while (at := _skip(text, at)) < len(text):
        line, counted = line + text.count(newline, counted, at), at
        if text[at] in ("]," if in_array else "["):
            in_array, at = text[at] != "]", at + 1
            continue
        try:
            record, at = decode(text, at)
        except (ValueError, RecursionError) as error:
            cause = "too large or too deep"
            if isinstance(error, json.JSONDecodeError):
                cause = error.msg.removesuffix(" at").removesuffix(" starting")
                line += text[counted : error.pos].rstrip().count(newline)
            raise InputError(
                f"{path}, line {line}: this is not JSON ({cause}). Mend or remove the record."
            ) from None
        if not isinstance(record, dict):
            raise InputError(
                f"{path}, line {line}: a record must be a JSON object, "
                'such as {"name": "Ada"}. Give each value a name.'
            )
        yield line, record
    if in_array:
        raise InputError(f"{path}, line {line}: the array is not closed. Get a whole copy.")


def read(found: Iterable[Record], path: Path) -> Table:
    """Make a column of each key. A key that a record lacks is null there."""
    stream = iter(found)
    lines: list[int] = []
    lengths: list[int] = []
    columns: dict[str, dict[int, Any]] = {}
    while batch := list(itertools.islice(stream, BATCH)):
        keys = dict.fromkeys(itertools.chain.from_iterable(record for _, record in batch))
        check_width(len(columns.keys() | keys.keys()), str(path))
        for key in keys:
            values = cells.from_values([record.get(key) for _, record in batch])
            columns.setdefault(key, {})[len(lengths)] = values
        lines += [line for line, _ in batch]
        lengths.append(len(batch))
    joined = [
        cells.joined([parts.get(at) for at in range(len(lengths))], lengths)
        for parts in columns.values()
    ]
    return assemble(list(columns), joined, str(path), Origins.of(str(path), "line", lines))


def read_regular(content: bytes, sample: list[Record], path: Path) -> Table | None:
    """Read ten times as fast, if each line is a flat object with the sample's keys and types."""
    first = read(sample, path)
    kinds = [each.type for each in first._values]
    if not kinds or cells.MIXED in kinds:
        return None
    # Left to infer the types, Arrow would turn text into dates.
    schema = pa.schema(zip(first.columns, kinds, strict=True))
    try:
        data = pyarrow.json.read_json(
            cells.reader_of(content),
            parse_options=pyarrow.json.ParseOptions(schema, unexpected_field_behavior="error"),
        )
    except pa.ArrowException:
        return None
    if not len(data) == content.count(b"\n{") + 1 == content.count(b"\n", 0, -1) + 1:
        return None
    floats = (each for each in data.columns if pa.types.is_floating(each.type))
    if any(pc.any(pc.greater_equal(pc.abs(each), 2.0**53)).as_py() for each in floats):
        return None  # it may have been an integer, and lost its last digit
    origins = Origins.of(str(path), "line", np.arange(len(data)) + 1)
    return assemble(first.columns, data.columns, str(path), origins)


def line_pieces(table: Table, ending: str = "\n") -> Iterator[bytes]:
    for start in range(0, len(table), BATCH):
        parts = []
        for at, (name, column) in enumerate(zip(table.columns, table._values, strict=True)):
            values = pc.fill_null(cells.json_text(column[start : start + BATCH]), "null")
            parts += [f"{', ' if at else '{'}{cells.as_json(name)}: ", values]
        if parts:
            yield cells.concatenated([*parts, "}" + ending])


def array_pieces(table: Table) -> Iterator[bytes]:
    yield b"["
    for at, piece in enumerate(line_pieces(table, ",\n")):
        yield (b",\n" if at else b"\n") + piece.removesuffix(b",\n")
    yield b"\n]\n"


def _skip(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at
