"""Excel workbooks. They need the extra `excel`."""

import datetime
import functools
import importlib.util
import io
import itertools
import re
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow.compute as pc

from saltus import InputError
from saltus_formats import cells, grid
from saltus_formats.files import MAX_BYTES
from saltus_formats.limits import check_width
from saltus_formats.number_formats import BUILT_IN, is_date, shown
from saltus_formats.origins import Origins
from saltus_formats.sheet_formats import Number, details
from saltus_formats.table import Table

MAX_ROWS = 2**20 - 1  # Excel's own limits
MAX_TEXT = 32_767
BATCH = 2**14
Sheet = dict[int, list[Any]]  # the rows that hold anything, by number, with "" for an empty cell
MAX_GRID = 2**24  # cells, the empty ones included, of a sheet that has few others
DAYS_TO_1904 = 1462


def require(module: str, path: Path) -> None:
    if importlib.util.find_spec(module) is None:
        raise InputError(
            f"{path}: Excel files need the extra 'excel'. Run: pip install 'saltus[excel]'"
        )


def read(content: bytes, path: Path) -> Table:
    """Read the visible sheet that has the most cells."""
    book = _check_archive(content, path)
    require("python_calamine", path)
    try:
        sheets = _sheets(content, book, path)
    except (InputError, KeyboardInterrupt, MemoryError):
        raise
    except BaseException:  # a panic of Rust's is no Exception
        raise InputError(f"{path}: this workbook is damaged. Save it again from Excel.") from None
    if not sheets:
        raise InputError(f"{path}: the workbook is empty. It needs at least a header.")
    name = max(sheets, key=lambda name: sum(len(r) - r.count("") for r in sheets[name].values()))
    table = _table(sheets.pop(name), path)
    if sheets:
        others = ", ".join(f"'{each}'" for each in sheets)
        table._notes += (
            f"{path}: read the largest sheet, '{name}', and not {others}. "
            "To read another, save it as a file of its own.",
        )
    return table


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
    """Write one sheet. Text is a text cell, so nothing in it is run, unless it was a number."""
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
        numbers = [table._numbers.get(name) for name in table.columns]
        built_in = {code: key for key, code in reversed(BUILT_IN.items())}
        style = functools.cache(
            lambda code: book.add_format({"num_format": built_in.get(code, code)})
        )
        for start in range(0, len(table), BATCH):
            batch = [cells.to_values(each[start : start + BATCH]) for each in table._values]
            for row, values in enumerate(zip(*batch, strict=True), start + 1):
                for at, value in enumerate(values):
                    if (own := numbers[at]) and (number := own.get(str(value))):
                        sheet.write_number(row, at, number[0], style(number[1]))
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


def _check_archive(content: bytes, path: Path) -> str:
    """Return the name of the workbook's main part."""
    try:
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise InputError(
            f"{path}: this is not a text file, nor a whole workbook. Save it as .xlsx or CSV."
        ) from None
    books = [
        each.filename for each in members if re.fullmatch(r"xl/workbook\d*\.xml", each.filename)
    ]
    if not books:
        raise InputError(
            f"{path}: this is a zip archive, but not an .xlsx workbook. "
            "Unpack it, or save it as .xlsx or CSV."
        )
    if sum(each.file_size for each in members) > MAX_BYTES:
        raise InputError(f"{path}: it unpacks to over 4 GiB, the limit. Save it as CSV.")
    return books[0]


def _sheets(content: bytes, book: str, path: Path) -> dict[str, Sheet]:
    from python_calamine import CalamineWorkbook

    source, sheets = CalamineWorkbook.from_filelike(io.BytesIO(content)), {}
    for name, found, from_1904 in details(
        zipfile.ZipFile(io.BytesIO(content)), PurePosixPath(book)
    ):
        height, width = found.last
        if height * (width + 1) > max(MAX_GRID, len(content)):  # calamine holds every empty cell
            raise InputError(
                f"{path}: the sheet '{name}' has cells as far out as row {height:,} and column "
                f"{width + 1:,}, and is mostly empty. Delete the stray ones, or save it as CSV."
            )
        sheet = source.get_sheet_by_name(name, load_merged_cells=False)
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
        wide = 1 + max((at for _, at in found.cells), default=0)
        for (number, at), cell in found.cells.items():
            if from_1904 and isinstance(cell, tuple) and cell[0] >= 1 and is_date(cell[1]):
                cell = cell[0] + DAYS_TO_1904, cell[1]
            if number > len(rows) or at >= len(rows[number - 1]):  # a formula with no result
                rows += [[] for _ in range(number - len(rows))]
                rows[number - 1] += [""] * (wide - len(rows[number - 1]))
            rows[number - 1][at] = cell
        if filled := {number: row for number, row in enumerate(rows, 1) if _has_text(row)}:
            sheets[name] = filled
    return sheets


def _has_text(row: list[Any]) -> bool:
    return any(not isinstance(value, str) or value.strip() for value in row)


def _column(held: Sequence[Any], numbers: dict[str, Number]) -> list[Any]:
    """Note in `numbers` what each text was made from, where it is a formatted number."""
    if set(map(type, held)) == {str}:
        return [each or None for each in held]
    known = {each: shown(*each) for each in dict.fromkeys(held) if isinstance(each, tuple)}
    numbers |= {str(text): each for each, text in known.items()}
    return [known[each] if isinstance(each, tuple) else _plain(each) for each in held]


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        return shown(value, "General")
    if isinstance(value, str | int):
        return None if value == "" else value
    return str(value).removesuffix(" 00:00:00")


def _table(sheet: Sheet, path: Path) -> Table:
    rows, every = list(sheet), itertools.zip_longest(*sheet.values(), fillvalue="")
    used = [each for each in every if each.count("") < len(rows)]
    check_width(len(used), str(path))
    numbers: list[dict[str, Number]] = [{} for _ in used]
    columns = list(map(_column, used, numbers))
    sample = [
        (row, ["" if each[at] is None else str(each[at]) for each in columns])
        for at, row in enumerate(rows[: grid.SAMPLE])
    ]
    start = grid.header_at(sample)
    header, origins = sample[start][1], Origins.of(str(path), "row", rows[start + 1 :])
    values = [cells.from_values(each[start + 1 :]) for each in columns]
    table = grid.tidy(header, values, origins, f"{path}, row {rows[start]}", start)
    table._numbers = dict(zip(header, numbers, strict=True))
    return table
