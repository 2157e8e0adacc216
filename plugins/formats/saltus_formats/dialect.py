"""Tells from its first rows how a delimited file is laid out, and whether it is one at all."""

import csv
import io
import re
from typing import Any

import attrs

from saltus_formats.grid import SAMPLE, Row, header_at, usual_names
from saltus_formats.limits import MAX_CELL

SEPARATORS = ",\t;|"
_HEAD = 2**20  # bytes


@attrs.frozen
class Dialect:
    separator: str
    spaced: bool  # in `a, "b, c"` the space is layout
    rows: list[Row]  # the header and the first rows, without empty ones
    titles: int  # filled rows above the header
    declared: bool = False  # by Excel's `sep=` line

    @property
    def regularity(self) -> float:
        """The share of rows that are as wide as the header."""
        widths = [len(row) for _, row in self.rows]
        return widths.count(widths[0]) / len(widths) if widths else 0.0

    def is_table(self) -> bool:
        """Say whether this is a table under a header, rather than lines that hold commas."""
        header = [name.strip() for name in self.rows[0][1]] if self.rows else []
        if self.declared or len(header) < 2:
            return self.declared
        if any(len(name) > 80 or re.fullmatch(r"[\d\W]+", name) for name in header):
            return False
        known = usual_names(header)
        if self.separator != "\t" and any(name.startswith(" ") for name in self.rows[0][1]):
            return known * 2 >= len(header) and self.regularity >= 0.5
        if self.titles and len(self.rows) <= self.titles + 1:
            return known * 2 >= len(header)
        return known * 2 >= len(header) or self.regularity >= (0.5 if known else 0.8)


def sniff(content: bytes, preferred: str) -> Dialect:
    """Return the dialect that fits best. A table of one column has the `preferred` separator."""
    head = content[:_HEAD].decode(errors="ignore")
    if declared := re.match(r'(?i)"?sep=([\t -!#-~])"?[,;\t]*(?=[\r\n]|$)', head):
        return attrs.evolve(_dialect(head[declared.end() :], declared[1]), declared=True)
    dialects = [_dialect(head, each) for each in dict.fromkeys(preferred + SEPARATORS)]
    splitting = [each for each in dialects if each.rows and len(each.rows[0][1]) > 1]
    return max(splitting, key=_fit, default=dialects[0])


def split(text: str, separator: str, spaced: bool = False) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * _HEAD, MAX_CELL))
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=spaced)


def _fit(dialect: Dialect) -> tuple[float, int, int]:
    """A wrong separator can split the rows evenly, but seldom the header as well."""
    return round(dialect.regularity, 1), -dialect.titles, len(dialect.rows[0][1])


def _dialect(head: str, separator: str) -> Dialect:
    rows = _sample(head, separator, spaced=False)
    titles = header_at(rows) if rows else 0
    rows = rows[titles:]
    # Only a header written with spaces shows that they are layout.
    after = rows[0][1][1:] if rows else []
    spaced = bool(after) and separator != " " and all(name.startswith(" ") for name in after)
    if spaced:
        rows = rows[:1] + [r for r in _sample(head, separator, True) if r[0] > rows[0][0]]
    return Dialect(separator, spaced, rows, titles)


def _sample(head: str, separator: str, spaced: bool) -> list[Row]:
    reader, rows, line = split(head, separator, spaced), [], 1
    for row in reader:
        if any(cell.strip() for cell in row):
            rows.append((line, row))
        if len(rows) == SAMPLE:
            break
        line = reader.line_num + 1
    return rows
