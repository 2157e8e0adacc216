"""Finds what calamine does not tell of a workbook: number formats, errors and bare formulas."""

import functools
import zipfile
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from xml.etree import ElementTree
from xml.parsers import expat

from saltus_formats.number_formats import BUILT_IN

Place = tuple[int, int]  # a row from 1, and a column from 0


class Number(NamedTuple):
    value: float
    format: str


class Details(NamedTuple):
    cells: dict[Place, Number | str]  # numbers, errors, and formulas that have no result
    last: Place  # the corner of all that holds anything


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
            with archive.open(parts[key]) as file:
                yield sheet.attrib["name"], _Scan(formats).of(file), from_1904


def _formats(styles: Any) -> dict[str, str]:
    own = {int(e.get("numFmtId")): e.get("formatCode") for e in styles.iterfind("{*}numFmts/*")}
    used = (int(each.get("numFmtId", 0)) for each in styles.iterfind("{*}cellXfs/*"))
    return {str(at): own.get(key) or BUILT_IN.get(key, "General") for at, key in enumerate(used)}


@functools.cache
def _column(letters: str) -> int:
    return functools.reduce(lambda total, letter: 26 * total + ord(letter) - 64, letters, 0) - 1


class _Scan:
    def __init__(self, formats: dict[str, str]) -> None:
        self.formats, self.cells = formats, dict[Place, Number | str]()
        self.row = self.column = self.last_row = self.last_column = 0
        self.cell: dict[str, str] = {}
        self.parser, self.pieces = expat.ParserCreate(), list[str]()

    def of(self, file: Any) -> Details:
        self.parser.StartElementHandler = self._start
        self.parser.ParseFile(file)
        return Details(self.cells, (self.last_row, self.last_column))

    def _start(self, tag: str, given: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "c":
            self.cell = given
            self.column = (
                _column(given["r"].rstrip("0123456789")) if "r" in given else self.column + 1
            )
        elif tag == "extLst":  # its formulas are not cells'
            self.row = 0
        elif tag == "row":
            self.row, self.column = int(given.get("r", self.row + 1)), -1
        elif tag in ("v", "f", "is") and self.row:
            self.last_row, self.last_column = (
                max(self.last_row, self.row),
                max(self.last_column, self.column),
            )
            if tag != "is" and self.cell.get("t", "n") in ("n", "e"):
                self.parser.CharacterDataHandler = self.pieces.append
                self.parser.EndElementHandler = self._end

    def _end(self, tag: str) -> None:
        text, place = "".join(self.pieces).strip(), (self.row, self.column)
        self.pieces.clear()
        self.parser.CharacterDataHandler = self.parser.EndElementHandler = None
        if text and tag.rpartition(":")[2] == "f":
            self.cells[place] = f"={text}"
        elif text and self.cell.get("t") == "e":
            self.cells[place] = text
        elif text:
            value = int(text) if text.lstrip("-").isdigit() else float(text)
            self.cells[place] = Number(value, self.formats.get(self.cell.get("s", "0"), "General"))
