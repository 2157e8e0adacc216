"""Writes an Excel workbook. It needs the extra `excel`."""

import datetime
import functools
import io
import tempfile
from pathlib import Path
from typing import Any

import pyarrow.compute as pc

from saltus import InputError
from saltus_formats.tables import cells
from saltus_formats.tables.table import Table

MAX_ROWS = 2**20 - 1  # Excel's own limits
MAX_TEXT = 32_767
BATCH = 2**14


def check(path: Path, table: Table) -> None:
    """Refuse what Excel would cut short."""
    if len(table) > MAX_ROWS:
        raise InputError(
            f"{path}: a sheet holds {MAX_ROWS:,} rows, and there are {len(table):,}. "
            "Write .csv or .parquet instead."
        )
    for name, column in zip(table.columns, table._values, strict=True):
        long = cells.flags(pc.greater(pc.utf8_length(cells.text(column)), MAX_TEXT))
        if long.any():
            raise InputError(
                f"{table.place(int(long.argmax()))}: '{name}' is over the {MAX_TEXT:,} "
                f"characters that a cell of {path} can hold. Write .csv or .parquet instead."
            )


def write(path: Path, table: Table) -> None:
    """Write one sheet. Text is a text cell, so nothing in it is run, unless it was a value."""
    import xlsxwriter

    packed = io.BytesIO()
    with tempfile.TemporaryDirectory() as scratch:
        book = xlsxwriter.Workbook(
            packed, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        )
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # for equal bytes
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for at, name in enumerate(table.columns):
            _write_cell(sheet, 0, at, name, bold)
        formats = [table._formats.get(name) for name in table.columns]
        # A number stands for one of Excel's own formats.
        style = functools.cache(
            lambda code: book.add_format({"num_format": int(code[1:]) if code[0] == "=" else code})
        )
        for start in range(0, len(table), BATCH):
            columns = [each[start : start + BATCH] for each in table._values]
            batch = [cells.to_values(each) for each in columns]
            texts: list[Any] = [
                own and cells.text(e).to_pylist() for own, e in zip(formats, columns, strict=True)
            ]
            for row, values in enumerate(zip(*batch, strict=True), start + 1):
                for at, value in enumerate(values):
                    if (own := formats[at]) and (held := own.get(texts[at][row - start - 1])):
                        sheet.write(row, at, held[0], style(held[1]))
                    else:
                        _write_cell(sheet, row, at, value)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
    path.write_bytes(packed.getbuffer())


def _write_cell(sheet: Any, row: int, column: int, value: Any, style: Any = None) -> None:
    if value is None or value == "" or value != value:
        return
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, int | float) and abs(value) < 10**15:  # Excel rounds longer ones
        sheet.write_number(row, column, value)
    elif isinstance(value, str) and value.startswith("<r>") and value.endswith("</r>"):
        # XlsxWriter would take this for its own markup, and copy it in unescaped.
        sheet.write_rich_string(row, column, value[0], value[1], value[2:])
    else:
        text = cells.as_json(value) if isinstance(value, dict | list) else str(value)
        sheet.write_string(row, column, text, style)
