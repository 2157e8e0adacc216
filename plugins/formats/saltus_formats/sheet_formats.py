"""Finds what calamine does not tell of a workbook: number formats, errors and bare formulas."""

import functools
import html
import re
import zipfile
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from xml.etree import ElementTree

from saltus_formats.number_formats import BUILT_IN

Place = tuple[int, int]  # a row from 1, and a column from 0
Number = tuple[float, str]  # and its format
_CELL = r"<c(?=[^>]*? r=.([A-Z]+|\d+:)(\d+))"
_FORMULA = r"\s*(?:<f\b[^>]*/>|<f\b[^<]*</f>)?\s*"
_NUMBER = rf"{_CELL}(?=[^>]*? s=.(STYLED)\D)(?![^>]*? t=.[^n])[^>]*>{_FORMULA}<v>([^<]+)"
# An error, or a formula with no result. One whose result is "" has the type of text.
_ODD = re.compile(
    rf"{_CELL}(?:(?=[^>]*? t=.e\W)[^>]*>{_FORMULA}<v>([^<]+)"
    r"|(?![^>]*? t=.str)[^>]*>\s*<f\b[^>]*>([^<]+)</f>\s*(?!\s|<v>[^<]))"
)
_WIDE = re.compile(r" r=.([A-Z]{2,})\d+[^>]*(?<!/)>")  # the columns past Z that hold anything
_UNPLACED = re.compile(r"<c(?![^>]*? r=)[ >/]")


class Details(NamedTuple):
    cells: dict[Place, Number | str]  # formatted numbers, errors, and formulas that have no result
    last: Place  # the corner of all that holds anything. Columns up to Z count as the first


def details(archive: zipfile.ZipFile, book: PurePosixPath) -> Iterator[tuple[str, Details, bool]]:
    """Yield each visible sheet's name and details, and whether its dates count from 1904."""
    links = ElementTree.fromstring(archive.read(f"{book.parent}/_rels/{book.name}.rels"))
    parts = {each.get("Id"): str(book.parent / each.attrib["Target"]).lstrip("/") for each in links}
    kinds = {each.get("Id"): each.attrib["Type"].rpartition("/")[2] for each in links}
    styles = [parts[key] for key, kind in kinds.items() if kind == "styles"]
    formats = _formats(ElementTree.fromstring(archive.read(styles[0]))) if styles else {}
    top = ElementTree.fromstring(archive.read(str(book)))
    from_1904 = any(each.get("date1904") in ("1", "true") for each in top.iterfind("{*}workbookPr"))
    for sheet in top.iterfind("{*}sheets/{*}sheet"):
        key = next(value for name, value in sheet.items() if name.endswith("}id"))
        if sheet.get("state", "visible") == "visible" and kinds[key] == "worksheet":
            yield sheet.attrib["name"], _scan(archive.read(parts[key]).decode(), formats), from_1904


def _formats(styles: Any) -> dict[str, str]:
    own = {int(e.get("numFmtId")): e.get("formatCode") for e in styles.iterfind("{*}numFmts/*")}
    used = (int(each.get("numFmtId", 0)) for each in styles.iterfind("{*}cellXfs/*"))
    return {str(at): own.get(key) or BUILT_IN.get(key, "General") for at, key in enumerate(used)}


@functools.cache
def _column(letters: str) -> int:
    if letters.endswith(":"):  # as `_located` writes it
        return int(letters[:-1])
    return functools.reduce(lambda total, letter: 26 * total + ord(letter) - 64, letters, 0) - 1


def _located(sheet: str) -> str:
    """Give each cell its place, where a program has left those out. They then follow in turn."""
    row = column = 0

    def placed(tag: re.Match[str]) -> str:
        nonlocal row, column
        given = re.search(r" r=.([A-Z]*)(\d+)", tag[0])
        if tag[1] == "row":
            row, column = int(given[2]) if given else row + 1, -1
            return tag[0]
        column = _column(given[1]) if given else column + 1
        return tag[0] if given else f'<c r="{column}:{row}"{tag[0][2:]}'

    return re.sub(r"<(row|c)\b[^>]*>", placed, sheet) if _UNPLACED.search(sheet) else sheet


def _scan(sheet: str, formats: dict[str, str]) -> Details:
    """Only the cells that matter are looked at, which is many times as fast as parsing all."""
    if prefix := re.search(r"<(\w+:)worksheet", sheet[:1000]):
        sheet = sheet.replace(f"<{prefix[1]}", "<").replace(f"</{prefix[1]}", "</")
    sheet, cells = _located(sheet), dict[Place, Number | str]()
    styled = "|".join(key for key, code in formats.items() if code != "General") or "none"
    for letters, row, style, value in re.findall(_NUMBER.replace("STYLED", styled), sheet):
        cells[int(row), _column(letters)] = float(value), formats[style]
    if any(sign in sheet for sign in ('t="e"', "t='e'", "</f>")):
        for letters, row, error, formula in _ODD.findall(sheet):
            cells[int(row), _column(letters)] = error or f"={html.unescape(formula)}"
    last = sheet.rfind("<c ", 0, max(sheet.rfind("</v>"), sheet.rfind("</is>"), 0))
    height = int(found[2]) if (found := re.compile(_CELL).match(sheet, max(last, 0))) else 0
    return Details(cells, (height, max(map(_column, set(_WIDE.findall(sheet))), default=0)))
