"""Reads the values in an Excel workbook, through calamine. It needs the extra `excel`."""

import datetime
import functools
import importlib.util
import io
import itertools
import re
import zipfile
from decimal import Decimal
from pathlib import Path
from typing import Any

from saltus import InputError
from saltus_formats.files import MAX_BYTES
from saltus_formats.tables import cells, grid
from saltus_formats.tables.limits import check_width
from saltus_formats.tables.origins import Origins
from saltus_formats.tables.sheet_details import Details, sheet_details
from saltus_formats.tables.table import Table

Rows = dict[int, list[Any]]  # those that hold anything, by number, with None for an empty cell
MAX_GRID = 2**24  # cells, the empty ones included, of a sheet that has few others
_NOTES = re.compile(r"(?i)\W*(read ?me|notes?|about|info(rmation)?|instructions?)\W*")
# Excel's own formats of East Asian and Thai dates, which calamine takes for numbers.
_EASTERN_DATES = {f"={key}" for key in (*range(27, 37), *range(50, 59), *range(71, 82))}


def require(module: str, path: Path) -> None:
    if importlib.util.find_spec(module) is None:
        raise InputError(
            f"{path}: Excel files need the extra 'excel'. Run: pip install 'saltus[excel]'"
        )


def read(content: bytes, path: Path, name: str | None, find_header: grid.HeaderFinder) -> Table:
    """Read the sheet or the Excel table of this name or, without a name, the only table."""
    book = _check_archive(content, path)
    require("python_calamine", path)
    try:
        chosen, rows, details = _chosen(content, book, path, name)
    except (InputError, KeyboardInterrupt, MemoryError):
        raise
    except BaseException:  # a panic of Rust's is no Exception
        raise InputError(f"{path}: this workbook is damaged. Save it again from Excel.") from None
    return _table(rows, details, f"{path}:{chosen}" if name else str(path), find_header)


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


def _chosen(content: bytes, part: str, path: Path, name: str | None) -> tuple[str, Rows, Details]:
    from python_calamine import CalamineWorkbook

    book = CalamineWorkbook.from_filelike(io.BytesIO(content), load_tables=True)
    details = sheet_details(zipfile.ZipFile(io.BytesIO(content)), part)
    for sheet, own in details.items():
        if own.height * own.width > max(MAX_GRID, len(content)):  # calamine holds every empty cell
            raise InputError(
                f"{path}: the sheet '{sheet}' has cells as far out as row {own.height:,} and "
                f"column {own.width:,}, and is mostly empty. Delete the stray ones, or save CSV."
            )
    ranges = [book.get_table_by_name(each) for each in book.table_names or ()]
    found: dict[str, tuple[Rows, Details]] = {}
    for sheet, own in details.items():
        inner = [each for each in ranges if each.sheet == sheet]
        wanted = [e for e in (sheet, *(e.name for e in inner)) if e.lower() == (name or "").lower()]
        if not (wanted if name else own.is_visible):
            continue
        rows = _rows(book.get_sheet_by_name(sheet, load_merged_cells=False), own)
        if len(inner) < 2 and wanted in ([], [sheet]):
            found[sheet] = rows, own
        else:
            named = [each for each in inner if each.name in wanted] or inner
            found |= {each.name: (_within(rows, each), own) for each in named}
    filled = [each for each, (rows, _) in found.items() if rows]
    tables = [each for each in filled if not _is_note(each, found[each][0])] or filled
    if len(tables) == 1:
        return tables[0], *found[tables[0]]
    if found and not filled:
        raise InputError(f"{path}: the workbook is empty. It needs at least a header.")
    cause = "it has several tables" if tables else f"it has no sheet or table '{name}'"
    known = ", ".join((tables or [*details, *(each.name for each in ranges)])[:20])
    raise InputError(f"{path}: {cause}. Write {path}:NAME, with one of: {known}.")


def _rows(sheet: Any, details: Details) -> Rows:
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
    for (number, column), formula in details.formulas.items():
        rows += [[] for _ in range(number - len(rows))]
        row = rows[number - 1]
        row += [None] * (column + 1 - len(row))
        row[column] = formula if row[column] is None else row[column]
    return {number: row for number, row in enumerate(rows, 1) if _has_value(row)}


def _has_value(row: list[Any]) -> bool:
    return any(value.strip() if isinstance(value, str) else value is not None for value in row)


def _within(rows: Rows, table: Any) -> Rows:
    """An Excel table's range leaves out its header."""
    (top, left), (bottom, right) = table.start, table.end
    inside = {
        number: row[left : right + 1] for number, row in rows.items() if top < number <= bottom + 1
    }
    return {number: [None] * left + row for number, row in ({top: table.columns} | inside).items()}


def _is_note(name: str, rows: Rows) -> bool:
    """A lone row is no table, and nor is a column of text on a sheet such as "Read me"."""
    is_column = all(len(row) - row.count(None) == 1 for row in rows.values())
    return len(rows) < 2 or (is_column and bool(_NOTES.fullmatch(name)))


def _value(held: Any, code: str | None, epoch: datetime.datetime) -> Any:
    if not isinstance(held, float):
        return getattr(held, "value", held)  # an error is its text
    if code in _EASTERN_DATES and 60 < held < 2_950_000:
        return epoch + datetime.timedelta(milliseconds=round(held * 86_400_000))
    if not (abs(held) < 1e21 and held.is_integer()):
        return held
    whole = int(held) if abs(held) < 1e15 else int(Decimal(str(held)))  # Excel keeps 15 digits
    for width in _padded_widths(code) if code and whole >= 0 else ():
        if width >= len(str(whole)):
            return str(whole).zfill(width)
    return whole


@functools.cache
def _padded_widths(code: str) -> list[int]:
    """A format such as 00000 makes a code of a number, and its leading zeros are part of it."""
    masks = (re.sub(r'"[^"]*"|\[[^\]]*\]', "", each) for each in code.split(";"))
    return sorted(each.count("0") for each in masks if re.fullmatch(r"0[-\\ 0]*0", each))


def _column(values: list[Any]) -> Any:
    """Give one type to whole numbers among fractions, and to dates among times."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {int, float} and all(abs(each or 0) < 2**53 for each in values):
        values = [each if each is None else float(each) for each in values]
    elif kinds == {datetime.date, datetime.datetime}:
        values = [each and datetime.datetime.fromisoformat(str(each)) for each in values]
    return cells.from_values(values)


def _table(rows: Rows, details: Details, source: str, find_header: grid.HeaderFinder) -> Table:
    numbers, every = list(rows), enumerate(itertools.zip_longest(*rows.values()))
    used = {at: held for at, held in every if held.count(None) < len(numbers)}
    check_width(len(used), source)
    codes = [[details.formats.get((number, at)) for number in numbers] for at in used]
    columns = [
        [
            e if isinstance(e, str) else _value(e, c, details.epoch)
            for e, c in zip(*pair, strict=True)
        ]
        for pair in zip(used.values(), codes, strict=True)
    ]
    texts = [cells.text(_column(each[: grid.SAMPLE])).to_pylist() for each in columns]
    sample = list(zip(numbers, map(list, zip(*texts, strict=True)), strict=False))
    at = find_header(sample, lambda number: f"{source}, row {number}")
    first, header = (0, None) if at is None else (at + 1, sample[at][1])
    values = [_column(each[first:]) for each in columns]
    place, origins = f"{source}, row {numbers[at or 0]}", Origins.of(source, "row", numbers[first:])
    table = grid.tidy(header, values, origins, place, at or 0)
    names = header or table.columns
    for name, column, held, own in zip(names, values, used.values(), codes, strict=True):
        if any(own):
            parts = zip(cells.text(column).to_pylist(), held[first:], own[first:], strict=True)
            table._formats[name] = {
                text: (value, code)
                for text, value, code in parts
                if code
                and isinstance(value, float | datetime.date | datetime.time | datetime.timedelta)
            }
    return table
