"""Splits a TSPLIB or VRPLIB file into keywords and sections, which keep their line numbers."""

import re
from pathlib import Path

import attrs
import numpy as np

from saltus import InputError
from saltus_formats.routes.stops import Floats

_HEADING = re.compile(r"(?m)^[^\S\n]*([^\W\d]\w*)[^\S\n]*:?")
_CHUNK = re.compile(r"(?s).{1,1000000}\S*")  # so that a matrix is never one list of words


@attrs.frozen
class Entry:
    """A keyword and its value, or a section and its rows."""

    path: Path
    line: int
    key: str
    text: str

    @property
    def place(self) -> str:
        return f"{self.path}, line {self.line}"

    @property
    def word(self) -> str:
        """The value's first word, as a remark may follow it."""
        return "".join(self.text.split()[:1]).strip("\"'").upper()

    def rows(self) -> list[tuple[int, str]]:
        return [row for row in enumerate(self.text.split("\n"), self.line) if row[1].strip()]

    def numbers(self) -> Floats:
        chunks = [_finite(chunk[0].split()) for chunk in _CHUNK.finditer(self.text)]
        sound = [each for each in chunks if each is not None]
        if len(sound) == len(chunks):
            return np.concatenate([np.empty(0), *sound])
        line, row = next(each for each in self.rows() if _finite(each[1].split()) is None)
        word = next(each for each in row.split() if _finite([each]) is None)
        raise InputError(
            f"{self.path}, line {line}: '{word[:40]}' in {self.key} is not a number. Write "
            "numbers as in 1234.5, with spaces between them."
        )

    def number(self, *, zero: bool = False, whole: bool = False) -> float:
        values = self.numbers().tolist()
        value = float(values[0]) if len(values) == 1 else -1.0
        if value < 0 or (value == 0 and not zero) or (whole and value % 1):
            kind = f"{'whole ' * whole}number {'of 0 or more' if zero else 'above 0'}"
            raise InputError(f"{self.place}: {self.key} needs one {kind}. Correct it.")
        return value


def without_remarks(text: str) -> str:
    """Blank the lines that start with #, and drop the mark with which DOS ends a file."""
    return re.sub(r"(?m)^[^\S\n]*#.*|\x1a", "", text)


def entries(text: str, path: Path) -> dict[str, Entry]:
    """Return the entries by their keywords, in upper case."""
    text = without_remarks(text)
    headings = list(_HEADING.finditer(text))
    ends = [*(each.start() for each in headings), len(text)]
    if text[: ends[0]].strip():
        raise InputError(f"{path}: it does not start with keywords. Add DIMENSION and the rest.")
    found: dict[str, Entry] = {}
    line = 1 + text.count("\n", 0, ends[0])
    for heading, end in zip(headings, ends[1:], strict=True):
        entry = Entry(path, line, heading[1].upper(), text[heading.end() : end])
        line += entry.text.count("\n")
        if entry.key == "EOF":
            if text[heading.end() :].strip():
                raise InputError(f"{entry.place}: there is more after EOF. Remove one of them.")
        elif entry.key in found and entry.key != "COMMENT":
            raise InputError(f"{entry.place}: {entry.key} is given twice. Remove one.")
        else:
            found[entry.key] = entry
    return found


def _finite(words: list[str]) -> Floats | None:
    try:
        values = np.array(words, np.float64)
    except ValueError:
        return None
    return values if np.isfinite(values).all() else None
