"""Finds what calamine does not tell of a sheet: its number formats and bare formulas."""

import datetime
import functools
import zipfile
from pathlib import PurePosixPath
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat

import attrs

Place = tuple[int, int]  # a row from 1, and a column from 0


@attrs.define
class Details:
    is_visible: bool
    epoch: datetime.datetime  # the day that its dates count from
    formats: dict[Place, str] = attrs.Factory(dict)  # Excel's own are "=" and their number
    formulas: dict[Place, str] = attrs.Factory(dict)  # for the cells that were never calculated
    height: int = 0  # of all that holds anything
    width: int = 0


def sheet_details(archive: zipfile.ZipFile, part: str) -> dict[str, Details]:
    book = PurePosixPath(part)
    links = ElementTree.fromstring(archive.read(f"{book.parent}/_rels/{book.name}.rels"))
    parts = {each.get("Id"): str(book.parent / each.attrib["Target"]).lstrip("/") for each in links}
    kinds = {each.get("Id"): each.attrib["Type"].rpartition("/")[2] for each in links}
    codes: dict[str | None, str] = {}  # by style
    for key in (key for key, kind in kinds.items() if kind == "styles"):
        styles = ElementTree.fromstring(archive.read(parts[key]))
        own = {
            each.get("numFmtId"): each.get("formatCode") for each in styles.iterfind("{*}numFmts/*")
        }
        used = enumerate(each.get("numFmtId", "0") for each in styles.iterfind("{*}cellXfs/*"))
        codes = {str(at): own.get(each) or f"={int(each)}" for at, each in used if each != "0"}
    top, found = ElementTree.fromstring(archive.read(part)), {}
    from_1904 = any(each.get("date1904") in ("1", "true") for each in top.iterfind("{*}workbookPr"))
    epoch = datetime.datetime(1904, 1, 1) if from_1904 else datetime.datetime(1899, 12, 30)
    for sheet in top.iterfind("{*}sheets/{*}sheet"):
        key = next(value for name, value in sheet.items() if name.endswith("}id"))
        if kinds[key] == "worksheet":
            details = Details(sheet.get("state", "visible") == "visible", epoch)
            with archive.open(parts[key]) as file:
                _scan(file, codes, details)
            found[sheet.attrib["name"]] = details
    return found


@functools.cache
def _column(letters: str) -> int:
    return functools.reduce(lambda total, letter: 26 * total + ord(letter) - 64, letters, 0) - 1


def _scan(file: IO[bytes], codes: dict[str | None, str], found: Details) -> None:
    """A row or a cell that does not give its place follows the one before."""
    parser, row, column, cell = expat.ParserCreate(), 0, -1, dict[str, str]()

    def formula(text: str) -> None:
        found.formulas[row, column] += text

    def start(tag: str, given: dict[str, str]) -> None:
        nonlocal row, column, cell
        tag = tag if len(tag) == 1 else tag.rpartition(":")[2]
        if tag == "c":
            cell = given
            column = _column(given["r"].rstrip("0123456789")) if "r" in given else column + 1
        elif tag in ("v", "is", "f"):
            found.height = row if row > found.height else found.height
            found.width = column + 1 if column >= found.width else found.width
            if "s" in cell and cell["s"] in codes:
                found.formats[row, column] = codes[cell["s"]]
            if tag == "f" and cell.get("t") != "str":  # one whose result is "" has the type of text
                found.formulas[row, column] = "="
                parser.CharacterDataHandler, parser.EndElementHandler = formula, end
        elif tag == "row":
            row, column = int(given.get("r", row + 1)), -1

    def end(_: str) -> None:
        parser.CharacterDataHandler = parser.EndElementHandler = None

    parser.StartElementHandler = start
    parser.ParseFile(file)
