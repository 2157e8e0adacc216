"""Tells from its first rows how a delimited file is laid out, and whether it is one at all."""

import csv
import io
import itertools
import re
from typing import Any

import attrs

from saltus_formats.grid import SAMPLE, Row, header_at
from saltus_formats.limits import MAX_CELL

SEPARATORS = ",\t;|"
_HEAD = 2**20  # bytes
_USUAL_NAME = re.compile(
    r"(?i)(.*[_ ])?(id|(first|last|sur|full)?name|title|authors?|year|date|address|city|e-?mail"
    r"|phone|text)"
)


@attrs.frozen
class Dialect:
    separator: str
    spaced: bool  # in `a, "b, c"` the space is layout
    rows: list[Row]  # the header and the first rows, without empty ones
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
        known = sum(bool(_USUAL_NAME.fullmatch(n)) and len(n.split()) < 3 for n in header)
        if self.separator != "\t" and any(name.startswith(" ") for name in self.rows[0][1]):
            return known * 2 >= len(header) and self.regularity >= 0.5
        return known * 2 >= len(header) or self.regularity >= (0.5 if known else 0.8)


def sniff(content: bytes, preferred: str) -> Dialect:
    """Return the dialect that fits best. A table of one column has the `preferred` separator."""
    head = content[:_HEAD].decode(errors="ignore")
    if declared := re.match(r'(?i)"?sep=([\t -!#-~])"?[,;\t]*(?=[\r\n]|$)', head):
        return attrs.evolve(_dialect(head[declared.end() :], declared[1]), declared=True)
    dialects = [_dialect(head, each) for each in dict.fromkeys(preferred + SEPARATORS)]
    splitting = [each for each in dialects if each.rows and len(each.rows[0][1]) > 1]
    return max(
        splitting or dialects[:1],
        key=lambda each: (round(each.regularity, 1), len(each.rows[0][1]) if each.rows else 0),
    )


def split(text: str, separator: str, spaced: bool = False) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * _HEAD, MAX_CELL))
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=spaced)


def _dialect(head: str, separator: str) -> Dialect:
    rows = _sample(head, separator, spaced=False)
    # Only a header written with spaces shows that they are layout.
    after = rows[0][1][1:] if rows else []
    spaced = bool(after) and separator != " " and all(name.startswith(" ") for name in after)
    if spaced:
        rows = rows[:1] + [r for r in _sample(head, separator, True) if r[0] > rows[0][0]]
    return Dialect(separator, spaced, rows)


def _sample(head: str, separator: str, spaced: bool) -> list[Row]:
    reader, rows, line = split(head, separator, spaced), [], 1
    for row in itertools.islice(reader, 50 * SAMPLE):
        if any(cell.strip() for cell in row):
            rows.append((line, row))
        if len(rows) == SAMPLE:
            break
        line = reader.line_num + 1
    return rows[header_at(rows) :] if rows else []
