"""Finds the table in a grid of cells, as a spreadsheet or a CSV file holds it."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow.compute as pc

from saltus import InputError
from saltus_formats.tables import cells
from saltus_formats.tables.limits import check_header
from saltus_formats.tables.origins import Origins
from saltus_formats.tables.table import Table, assemble

SAMPLE = 200  # rows that decide the layout
Row = tuple[int, list[str]]  # its first line, and its cells
# Given the first rows, and what names a line in a message: the header's position, if there is one.
HeaderFinder = Callable[[Sequence[Row], Callable[[int], str]], int | None]
_USUAL_NAME = re.compile(
    r"(?i)(.*[_ ])?(id|(first|last|sur|full)?name|title|authors?|year|date|address|city|e-?mail"
    r"|phone|text)"
)


def filled(row: Sequence[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def usual_names(row: Sequence[str]) -> int:
    """Count the cells that are plainly names of columns."""
    return sum(len(cell.split()) < 3 and bool(_USUAL_NAME.fullmatch(cell.strip())) for cell in row)


def header_at(rows: Sequence[Row]) -> int:
    """Titles fill a cell or two, and the header that follows names every column in use."""
    sample = [row for _, row in rows[:SAMPLE]]
    gaps = [below[0] > above[0] + 1 for above, below in itertools.pairwise(rows[:11])]
    widths = Counter(map(len, sample))
    width = max(widths, key=lambda each: (each > 1, widths[each], each))
    in_use = max(filled(row[:width]) for row in sample)
    if in_use < 2:
        return int(gaps[:1] == [True] and usual_names(sample[1]) > usual_names(sample[0]))
    titles = (_is_title(row, gap, in_use) for row, gap in zip(sample, gaps, strict=False))
    at = sum(itertools.takewhile(bool, titles))
    names = [cell for cell in sample[at] if cell.strip()]
    is_header = len(sample[at]) >= width - 1 and len(set(names)) == len(names) >= in_use - 1
    if not at or not is_header or _is_value(names[0]):
        return 0
    if usual_names(names):
        return at
    # The cells of a single column may hold the separator, in most rows or in a few.
    is_lone = len(sample[0]) == 1 and not gaps[0]
    is_name = sample[0][0].strip().isidentifier() or usual_names(sample[0])
    if is_lone and ((is_name and len(names) == 2) or any(name.startswith(" ") for name in names)):
        return 0
    wide = sum(len(row) > 1 for row in sample[at:])
    return at if wide >= at and 2 * wide > len(sample) - at else 0


def required_header(rows: Sequence[Row], place: Callable[[int], str]) -> int:
    """Refuse a first row that is a record: taken for the header, it would be lost."""
    (line, header), *below = rows[(at := header_at(rows)) :]
    if not below or usual_names(header):
        return at
    # A wide table names its columns by years or dates, or by counting them.
    numbered = [cell for cell in header if _is_value(cell)]
    is_series = len(numbered) > 1 and len(set(map(_shape, numbered))) == 1
    if is_series and (numbered in (sorted(numbered), sorted(numbered)[::-1])):
        return at
    for column, cell in enumerate(header, 1):
        alike = sum(
            _shape(row[column - 1]) == _shape(cell) for _, row in below if row[column - 1 :]
        )
        if _is_value(cell) and 2 * alike > len(below) and numbered[:3] != ["0", "1", "2"]:
            raise InputError(
                f"{place(line)}: this looks like a record, and not a header, as its cell {column} "
                "is a value like those below. Add a row of column names above it."
            )
    return at


def _shape(cell: str) -> str:
    return "@" if "@" in cell else re.sub(r"\d+", "0", cell.strip()[:100])


def tidy(
    header: Sequence[str] | None, columns: Sequence[Any], origins: Origins, place: str, titles: int
) -> Table:
    """Leave out empty rows, repeats of the header, and empty columns that have no name.

    `place` is the header's, and `titles` counts the filled rows above it. Without a header, the
    columns are named by their numbers.
    """
    if header is None:
        names = [str(at) for at in range(1, len(columns) + 1)]
        table = assemble(names, columns, origins.files[0][0], origins)
        empty = _rows_of(table, [""] * len(columns))
        return table.take(np.delete(np.arange(len(table)), empty)) if len(empty) else table
    kept = [
        (name, values)
        for name, values in zip(header, columns, strict=True)
        if name.strip() or not _equal(values, "").all()
    ]
    names = [name for name, _ in kept]
    if sum(not name.strip() for name in names) > 1:
        names = [name if name.strip() else f"column {at}" for at, name in enumerate(names, 1)]
    check_header(names, place)
    table = assemble(names, [values for _, values in kept], origins.files[0][0], origins)
    if titles:
        table._notes += (f"{place}: this is taken as the header, and what is above it as a title.",)
    empty = _rows_of(table, [""] * len(kept))
    repeats = _rows_of(table, [name.strip() for name, _ in kept])
    if len(kept) == 1 and len(repeats):
        # One word may be a value, unless the file starts over after it.
        text = cells.text(kept[0][1])
        repeats = [at for at in repeats if at + 1 < len(text) and text[at + 1] == text[0]]
    if len(repeats):
        table._notes += (f"{table.place(repeats[0])}: the header is repeated, and is left out.",)
    if len(empty) or len(repeats):
        table = table.take(np.delete(np.arange(len(table)), [*empty, *repeats]))
    return table


def _is_title(row: Sequence[str], has_gap: bool, in_use: int) -> bool:
    """Two cells, as in "Exported:,1 May", are a title only above a wider table."""
    texts = [cell for cell in row if cell.strip()]
    if len(texts) != 2 or in_use < 3:
        return len(texts) < 2
    if in_use > 4 and usual_names(texts) < 2:
        return True
    return has_gap or texts[0].endswith(":") or bool(re.search(r"^ |\d{4}", texts[1]))


def _is_value(cell: str) -> bool:
    """Say whether a cell is a number, a date or an email address."""
    return bool(re.fullmatch(r"[-+(]?\d[-\d .,/:()]*|[^\s@]+@[^\s@]+\.\w+", cell.strip()[:100]))


def _equal(values: Any, wanted: str) -> Any:
    # The second of two files joined end to end brings its byte-order mark along.
    text = pc.utf8_trim(cells.text(values), ' \t\r\n\xa0\ufeff"' if wanted else " \t\r\n\xa0\ufeff")
    return cells.flags(pc.equal(text, wanted))


def _rows_of(table: Table, wanted: Sequence[str]) -> Any:
    """Return the rows whose cells are `wanted`. Each column narrows the search."""
    rows = np.arange(len(table))
    for values, cell in zip(table._values, wanted, strict=True):
        if len(rows):
            rows = rows[_equal(values if len(rows) == len(table) else values.take(rows), cell)]
    return rows
