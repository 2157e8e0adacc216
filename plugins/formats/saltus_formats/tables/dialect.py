"""Tells from its first rows how a delimited file is laid out, and whether it is one at all."""

import csv
import io
import re
from typing import Any

import attrs

from saltus_formats.tables.grid import SAMPLE, Row, header_at, usual_names
from saltus_formats.tables.limits import MAX_CELL

SEPARATORS = ",\t;|"
_HEAD = 2**20  # bytes
_NAMES_AND_NUMBERS = re.compile(r"[^\s,;]+\s+[^\s,;]+(\s+[-+\u2212]?[.,]?\d[-+\d.,eE]*)+")


@attrs.frozen
class Dialect:
    separator: str
    spaced: bool  # in `a, "b, c"` the space is layout
    sample: list[Row]  # the first rows, without empty ones
    titles: int  # of those, the ones that seem to be above a header
    declared: bool = False  # by Excel's `sep=` line

    @property
    def rows(self) -> list[Row]:
        return self.sample[self.titles :]

    @property
    def regularity(self) -> float:
        """The share of rows that are as wide as the header."""
        widths = [len(row) for _, row in self.rows]
        return widths.count(widths[0]) / len(widths) if widths else 0.0

    def cells(self, line: str) -> list[str]:
        """Split one line, without the empty cells at its end."""
        line = " ".join(line.split()) if self.separator == " " else line
        row: list[str] = next(split(line.rstrip(f" \t{self.separator}"), self.separator, True), [])
        return [cell.strip() for cell in row]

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


def sniff(content: bytes, preferred: str, spaces: bool = False) -> Dialect:
    """Return the dialect that fits best. A table of one column has the `preferred` separator.

    With `spaces`, the separator may also be " ", which stands for any run of white space.
    """
    head = content[:_HEAD].decode(errors="ignore")
    if declared := re.match(r'(?i)"?sep=([\t -!#-~])"?[,;\t]*(?=[\r\n]|$)', head):
        return attrs.evolve(_dialect(head[declared.end() :], declared[1]), declared=True)
    order = "\t" * spaces + preferred + SEPARATORS  # a list's names often hold commas, seldom tabs
    dialects = [_dialect(head, each) for each in dict.fromkeys(order)]
    splitting = [each for each in dialects if each.rows and len(each.rows[0][1]) > 1]
    best = max(splitting, key=_fit, default=dialects[0])
    if spaces and _is_spaced(head, best.separator, preferred):
        return _dialect(single_spaces(head.encode()).decode(), " ")
    return best


def _is_spaced(head: str, other: str, preferred: str) -> bool:
    """Tell whether white space parts the cells, and the `other` separator is within them."""
    lines = re.sub(r'"[^"\n]*"', "_", head[: 2**15]).split("\n")
    lines = [each.strip() for each in lines[: -1 if len(head) > 2**15 else None] if each.strip()]
    parted, is_even = sum(other in e for e in lines), len({len(e.split()) for e in lines}) == 1
    if other == preferred == "\t" and parted:
        return False
    # The comma of `a b 0,5` and the tab of `1 2<tab>3` do not part the names.
    if any(" " in e for e in lines) and all(map(_NAMES_AND_NUMBERS.fullmatch, lines[1:] or lines)):
        return is_even or other not in lines[0]
    is_within = {"\t": parted < len(lines), "|": all(" " in each for each in lines)}.get(other)
    return 2 * parted < len(lines) or bool(is_even and is_within and " | " not in lines[0])


def single_spaces(content: bytes) -> bytes:
    """Put one space for each run of white space between cells, and none at a line's ends."""
    if b'"' in content:
        content = re.sub(rb'("[^"\n]*")|(?:[ \t]|\xc2\xa0)+', lambda e: e[1] or b" ", content)
    else:
        content = content.replace(b"\t", b" ").replace(b"\xc2\xa0", b" ")
        while b"  " in content:
            content = content.replace(b"  ", b" ")
    return content.replace(b"\n ", b"\n").replace(b" \n", b"\n").strip(b" ")


def split(text: str, separator: str, spaced: bool = False) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * _HEAD, MAX_CELL))
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=spaced)


def _fit(dialect: Dialect) -> tuple[float, int, int]:
    """A wrong separator can split the rows evenly, but seldom the header as well."""
    return round(dialect.regularity, 1), -dialect.titles, len(dialect.rows[0][1])


def _dialect(head: str, separator: str) -> Dialect:
    rows = _sample(head, separator, spaced=False)
    titles = header_at(rows) if rows else 0
    # Only a header written with spaces shows that they are layout.
    after = rows[titles][1][1:] if rows else []
    spaced = bool(after) and separator != " " and all(name.startswith(" ") for name in after)
    if spaced:
        below = [row for row in _sample(head, separator, True) if row[0] > rows[titles][0]]
        rows = rows[: titles + 1] + below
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
