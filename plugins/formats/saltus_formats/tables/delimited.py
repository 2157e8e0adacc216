"""CSV and its kin."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from saltus import InputError, in_parallel
from saltus_formats.tables import cells, formulas, grid, quotes
from saltus_formats.tables.dialect import Dialect, split
from saltus_formats.tables.limits import LONG_CELL, check_width
from saltus_formats.tables.origins import Origins
from saltus_formats.tables.table import Table

MAX_ROW = 2**24  # bytes: Arrow needs a row to fit in a block
BATCH = 2**16  # rows written at a time


def read(content: bytes, dialect: Dialect, path: Path, at: int | None) -> Table:
    """Read UTF-8 whose header is row `at` of the sample, past titles and empty rows."""
    rows = dialect.sample[at or 0 :]
    line, header = rows[0]
    place = f"{path}, line {line}"
    check_width(grid.filled(header), place)
    # Spreadsheets leave separators after the last column, sometimes thousands.
    width = max(_extent(row) for _, row in rows)
    width = width if at is None else min(len(header), width)
    check_width(width, place)
    titles = re.match(rb"(?:[^\r\n]*+(?:\r\n?|\n)){%d}" % (line - 1), content)
    body = content[titles.end() if titles else 0 :]
    if len(header) < width and b'"' not in (top := body[: body.find(b"\n")]):
        # Counts above a list make a short first row, and one such row would halve the speed.
        body = body.replace(top, top + dialect.separator.encode() * (width - len(header)), 1)
    body = quotes.regular(body, dialect.separator, dialect.spaced, path, line)
    columns, too_long = _parse(body, dialect.separator, width, path)
    lines = line + _line_offsets(body, columns)
    if too_long:
        raise InputError(
            f"{path}, line {lines[too_long[0]]}: this row has {too_long[1]} cells, but others "
            f"have {width}. Put double quotes around any cell that holds {dialect.separator!r}."
        )
    if at is None:
        return grid.tidy(None, columns, Origins.of(str(path), "line", lines), place, 0)
    names = [each[0].as_py() for each in columns]
    origins = Origins.of(str(path), "line", lines[1:])
    return grid.tidy(names, [each[1:] for each in columns], origins, place, at)


def pieces(table: Table, separator: str) -> Iterator[bytes]:
    """Yield the file, a batch of rows at a time."""
    if not table.columns:
        return
    yield _rows([pa.array([name]) for name in table.columns], separator)

    def batch(start: int) -> bytes:
        return _rows([each[start : start + BATCH] for each in table._values], separator)

    yield from in_parallel(batch, range(0, len(table), BATCH), pa.cpu_count())


def _extent(row: list[str]) -> int:
    return next((at for at in range(len(row), 0, -1) if row[at - 1].strip()), 0)


def _parse(
    body: bytes, separator: str, width: int, path: Path
) -> tuple[list[Any], tuple[int, int] | None]:
    """Return the columns, header included, and the first row that is too long, with its width."""
    ragged: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    try:
        try:
            columns = _columns(body, separator, width, None)
        except pa.ArrowInvalid:
            columns = _columns(body, separator, width, set_aside)
    except pa.ArrowInvalid:
        raise InputError(f"{path}: a row is over the limit of 16 MiB. Shorten it.") from None
    if not ragged:
        return [cells.whole(columns.pop(0)) for _ in range(width)], None
    rows = [_ragged_row(text, separator, width, path) for text in ragged.values()]
    is_ragged = np.zeros(len(columns[0]) + len(rows), np.bool_)
    is_ragged[list(ragged)] = True
    order = np.argsort(np.argsort(is_ragged, kind="stable"))
    for at, column in enumerate(columns):
        rest = pa.array([row[at] if at < len(row) else "" for row in rows], pa.string())
        columns[at] = cells.whole(pa.chunked_array([*column.chunks, rest])).take(order)
    long = ((at, len(row)) for at, row in zip(ragged, rows, strict=True) if len(row) > width)
    return columns, next(long, None)


def _columns(body: bytes, separator: str, width: int, on_ragged: Any) -> list[Any]:
    names = [str(at) for at in range(width)]
    table = pyarrow.csv.read_csv(
        cells.reader_of(body),
        # Arrow numbers the ragged rows only on one thread.
        pyarrow.csv.ReadOptions(column_names=names, use_threads=not on_ragged, block_size=MAX_ROW),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=on_ragged,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), check_utf8=False
        ),
    )
    return list(table.columns)


def _ragged_row(text: str, separator: str, width: int, path: Path) -> list[str]:
    try:
        row: list[str] = next(split(text, separator), [])
    except csv.Error:
        raise InputError(f"{path}: {LONG_CELL}.") from None
    return row if grid.filled(row[width:]) else row[:width]


def _line_offsets(body: bytes, columns: list[Any]) -> Any:
    """Return how many lines come before each row."""
    heights = np.ones(len(columns[0]), np.int64)
    if b'"' in body:
        for column in columns:
            content = cells.raw(column)
            if b"\n" in content or b"\r" in content:
                heights += pc.count_substring_regex(column, r"\r\n?|\n").to_numpy()
    return np.cumsum(heights) - heights


def _rows(columns: list[Any], separator: str) -> bytes:
    parts = []
    for column in columns:
        text = cells.text(column)
        content = cells.raw(text)
        if not cells.is_number(column.type):
            text = formulas.defused(text)
        if len(columns) == 1:
            text = _quoted(text, r'[,;|\t"\r\n]|^$')  # or a reader would find more columns
        # Looking at a column's bytes is far quicker than looking at its cells.
        elif any(mark in content for mark in f'{separator}"\r\n'.encode()):
            text = _quoted(text, rf'[{separator}"\r\n]')
        parts += [text, separator]
    return cells.concatenated([*parts[:-1], "\r\n"])


def _quoted(text: Any, pattern: str) -> Any:
    quote, nothing = pa.scalar('"', text.type), pa.scalar("", text.type)
    doubled = pc.replace_substring(text, '"', '""')
    quoted = pc.binary_join_element_wise(quote, doubled, quote, nothing)
    return pc.if_else(pc.match_substring_regex(text, pattern), quoted, text)
