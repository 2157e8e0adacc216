"""Excel workbooks. They need the extra `excel`."""

import datetime
import importlib.util
import io
import re
import tempfile
import warnings
import zipfile
from pathlib import Path
from typing import Any

import pyarrow.compute as pc

from saltus import InputError
from saltus_formats import cells, grid
from saltus_formats.encoding import MAX_BYTES
from saltus_formats.limits import check_width
from saltus_formats.number_formats import shown
from saltus_formats.origins import Origins
from saltus_formats.table import Table

MAX_ROWS = 2**20 - 1  # Excel's own limits
MAX_TEXT = 32_767
BATCH = 2**14
Sheet = dict[int, dict[int, Any]]  # the filled cells, by row and column
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f]|005[Ff]|FFF[EF])_")


def require(module: str, path: Path) -> None:
    if importlib.util.find_spec(module) is None:
        raise InputError(
            f"{path}: Excel files need the extra 'excel'. Run: pip install 'saltus[excel]'"
        )


def read(content: bytes, path: Path) -> Table:
    """Read the visible sheet that has the most cells."""
    _check_archive(content, path)
    require("openpyxl", path)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which are not read
            sheets = _sheets(content)
    except Exception:  # openpyxl lets through whatever its zip and XML readers raise
        raise InputError(f"{path}: this workbook is damaged. Save it again from Excel.") from None
    if not sheets:
        raise InputError(f"{path}: the workbook is empty. It needs at least a header.")
    name = max(sheets, key=lambda name: sum(map(len, sheets[name].values())))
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
    """Write one sheet. Text is always a text cell, so nothing in it is run."""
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
        for start in range(0, len(table), BATCH):
            batch = [cells.to_values(each[start : start + BATCH]) for each in table._values]
            for row, values in enumerate(zip(*batch, strict=True), start + 1):
                for at, value in enumerate(values):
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


def _check_archive(content: bytes, path: Path) -> None:
    try:
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise InputError(
            f"{path}: this is not a text file, nor a whole workbook. Save it as .xlsx or CSV."
        ) from None
    if not any(re.fullmatch(r"xl/workbook\d*\.xml", each.filename) for each in members):
        raise InputError(
            f"{path}: this is a zip archive, but not an .xlsx workbook. "
            "Unpack it, or save it as .xlsx or CSV."
        )
    if sum(each.file_size for each in members) > MAX_BYTES:
        raise InputError(f"{path}: it unpacks to over 4 GiB, the limit. Save it as CSV.")


def _sheets(content: bytes) -> dict[str, Sheet]:
    sheets, has_formulas = _cells(content, results=False)
    if has_formulas:
        # A formula that was never calculated has no result, and stays as its text.
        for name, sheet in _cells(content, results=True)[0].items():
            for number, row in sheet.items():
                sheets[name].setdefault(number, {}).update(row)
    return {name: sheet for name, sheet in sheets.items() if any(map(_has_text, sheet.values()))}


def _has_text(row: dict[int, Any]) -> bool:
    return any(str(value).strip() for value in row.values())


def _cells(content: bytes, results: bool) -> tuple[dict[str, Sheet], bool]:
    import openpyxl

    book = openpyxl.load_workbook(
        io.BytesIO(content), read_only=True, data_only=results, keep_links=False
    )
    sheets: dict[str, Sheet] = {}
    has_formulas = False
    for source in book.worksheets:
        if source.sheet_state != "visible":
            continue
        source.reset_dimensions()  # which some programs write wrongly
        sheet = sheets[source.title] = {}
        for number, row in enumerate(source.iter_rows(), 1):
            if number > MAX_ROWS + 1:
                raise ValueError("more rows than a sheet can have")
            for at, cell in enumerate(row):
                # A formula whose result is "" has the type of text, but no value.
                if cell.value is not None or cell.data_type == "str":
                    has_formulas |= cell.data_type == "f"
                    sheet.setdefault(number, {})[at] = _value(cell)
    return sheets, has_formulas


def _value(cell: Any) -> Any:
    value = cell.value
    if value is None or cell.data_type == "f":
        value = value if isinstance(value, str) else getattr(value, "text", "") or ""
    if isinstance(value, str):
        return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), value) if "_x" in value else value
    return shown(value, cell.number_format or "General")


def _table(sheet: Sheet, path: Path) -> Table:
    numbers = [number for number in sorted(sheet) if _has_text(sheet[number])]
    used = sorted({at for number in numbers for at in sheet[number]})
    check_width(len(used), str(path))
    sample = [(n, [str(sheet[n].get(at, "")) for at in used]) for n in numbers[: grid.SAMPLE]]
    start = grid.header_at(sample)
    body = numbers[start + 1 :]
    columns = [cells.from_values([sheet[number].get(at) for number in body]) for at in used]
    origins = Origins.of(str(path), "row", body)
    return grid.tidy(sample[start][1], columns, origins, f"{path}, row {numbers[start]}", start)
