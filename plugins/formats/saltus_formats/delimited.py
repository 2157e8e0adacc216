"""CSV and its kin."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from saltus import InputError
from saltus_formats.encoding import decode, write_text
from saltus_formats.table import Table

SEPARATORS = ",\t;|"
MAX_CELL = 1_000_000  # characters
MAX_COLUMNS = 1000
SAMPLE = 200  # rows that decide the separator
Row = tuple[int, list[str]]  # its first line, and its cells


def read(path: Path) -> Table:
    """Read a table that has a header. Titles above the header and empty rows are passed over."""
    text, separator = decode(path), None
    if declared := re.match(r'"?sep=(.)"?(?=[\r\n])', text):
        text, separator = text[declared.end() :], declared[1]
    separator = separator or _separator(text, path)
    rows = list(_rows(text, separator, path))
    if not rows:
        raise InputError(f"{path}: the file is empty. It needs a header and at least one row.")
    (line, header), *body = rows[_header_at(rows) :]
    while not header[-1].strip() and not any(_filled(row[len(header) - 1 :]) for _, row in body):
        header.pop()  # spreadsheets leave separators after the last column
    _check_header(header, f"{path}, line {line}")
    for line, row in body:
        if _filled(row[len(header) :]):
            raise InputError(
                f"{path}, line {line}: this row has {len(row)} cells, but the header has "
                f"{len(header)}. Put double quotes around any cell that holds {separator!r}."
            )
        row[:] = row[: len(header)] + [""] * (len(header) - len(row))
    return Table(header, [row for _, row in body], str(path), [line for line, _ in body])


def write(path: Path, table: Table) -> None:
    """Write UTF-8, with tabs if the name has `.tsv`, and packed if it ends in `.gz`."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t" if ".tsv" in path.suffixes[-2:] else ",")
    writer.writerows([table.columns, *table.rows])
    write_text(path, text.getvalue())


def _filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _rows(text: str, separator: str, path: Path) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL + 1))
    # In `a, "b, c"` the space is layout. Only a header written so shows that.
    spaced = re.match(rf"\s*(?:[^{separator}\r\n]*[{separator}] )+[^{separator}\r\n]*[\r\n]", text)
    stream = io.StringIO(text, newline="")
    reader = csv.reader(stream, delimiter=separator, strict=True, skipinitialspace=bool(spaced))
    line = 1
    try:
        for row in reader:
            if any(len(cell) > MAX_CELL for cell in row):
                raise csv.Error("field limit")
            if any(cell.strip() for cell in row):
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        cause = (
            f"a cell is over the limit of {MAX_CELL:,} characters. Shorten it, or close its quote"
            if "field limit" in str(error)
            else 'a quote is not closed. Close it, and write a quote inside a cell as ""'
        )
        raise InputError(f"{path}, line {line}: {cause}.") from None


def _separator(text: str, path: Path) -> str:
    """Return the separator that fits best. A table of one column is comma-separated."""
    fits = {each: _fit(text, each, path) for each in SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best][0] else ","


def _fit(text: str, separator: str, path: Path) -> tuple[bool, float, int]:
    """Rate a separator by whether it splits the header, and the rows as it does the header."""
    rows: list[Row] = []
    try:
        rows.extend(itertools.islice(_rows(text[: 2**20], separator, path), SAMPLE))
    except InputError:
        rows.append((0, []))
    if not rows:
        return False, 0.0, 0
    widths = [len(cells) for _, cells in rows[_header_at(rows) :]]
    return widths[0] > 1, round(widths.count(widths[0]) / len(widths), 1), widths[0]


def _header_at(rows: list[Row]) -> int:
    """A title fills one cell, and the header that follows names every column in use."""
    sample = [cells for _, cells in rows[:SAMPLE]]
    at = next((at for at, cells in enumerate(sample[:10]) if _filled(cells) > 1), 0)
    usual = Counter(len(cells) for cells in sample[at:]).most_common(1)[0][0]
    names = [cell for cell in sample[at] if cell.strip()]
    is_header = len(sample[at]) == usual and len(set(names)) == len(names) >= usual - 1
    # A lone word on top is the header of a single column, whose cells hold the separator.
    lone_word = (
        len(sample[0]) == 1 and rows[0][0] + 1 == rows[at][0] and " " not in sample[0][0].strip()
    )
    return at if is_header and not lone_word else 0


def _check_header(header: list[str], place: str) -> None:
    if len(header) > MAX_COLUMNS:
        raise InputError(
            f"{place}: there are {len(header):,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Keep those that describe the records."
        )
    name, count = Counter(header).most_common(1)[0]
    if count > 1:
        raise InputError(f"{place}: {count} columns are named '{name}'. Give each its own name.")
