"""Finds the table in a grid of cells, as a spreadsheet or a CSV file holds it."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow.compute as pc

from saltus_formats import cells
from saltus_formats.limits import check_header
from saltus_formats.origins import Origins
from saltus_formats.table import Table, assemble

SAMPLE = 200  # rows that decide the layout
Row = tuple[int, list[str]]  # its first line, and its cells


def filled(row: Sequence[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def header_at(rows: Sequence[Row]) -> int:
    """Titles fill a cell or two, and the header that follows names every column in use."""
    sample = [row for _, row in rows[:SAMPLE]]
    usual = Counter(map(len, sample)).most_common()
    width = max(usual, key=lambda each: (each[0] > 1, each[1], each[0]))[0]
    in_use = max(filled(row[:width]) for row in sample)
    # "Exported:, 1 May" is a title too, above a table that is much wider.
    least = 3 if in_use > 4 else 2
    at = next((at for at, row in enumerate(sample[:10]) if filled(row) >= least), 0)
    names = [cell for cell in sample[at] if cell.strip()]
    is_header = len(sample[at]) >= width - 1 and len(set(names)) == len(names) >= in_use - 1
    # A lone word on top is the header of a single column, whose cells hold the separator.
    lone_word = (
        len(sample[0]) == 1
        and rows[0][0] + 1 == rows[at][0]
        and sample[0][0].strip().isidentifier()
        and (len(names) == 2 or any(name.startswith(" ") for name in names))
    )
    return at if is_header and not lone_word else 0


def tidy(header: Sequence[str], columns: Sequence[Any], origins: Origins, place: str) -> Table:
    """Leave out empty rows, repeats of the header, and empty columns that have no name.

    `place` is the header's.
    """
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
    empty = _rows_of(table, [""] * len(kept))
    repeats = _rows_of(table, [name.strip() for name, _ in kept])
    if len(kept) == 1 and len(repeats):
        # One word may be a value, unless the file starts over after it.
        text = cells.text(kept[0][1])
        repeats = [at for at in repeats if at + 1 < len(text) and text[at + 1] == text[0]]
    if len(repeats):
        table.notes = (f"{table.locate(repeats[0])}: the header is repeated, and is left out.",)
    if len(empty) or len(repeats):
        table = table.take(np.delete(np.arange(len(table)), [*empty, *repeats]))
    return table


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
