"""Makes users' text safe and tidy for a terminal."""

import re
from collections.abc import Container, Sequence

from rich.cells import cell_len

# Controls, and the marks that reorder a line. Joiners stay: Persian and emoji need them.
_UNSAFE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)


def printable(text: str) -> str:
    """Return one line, in which each control character is spelt as its escape."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(names: Sequence[object], limit: int = 10) -> str:
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(shorten(str(name), 60) for name in names[:limit]) + more


def aligned(rows: Sequence[Sequence[str]], numeric: Container[int] = ()) -> list[str]:
    """Lay printable cells out in columns, the `numeric` ones to the right."""
    safe = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*safe, strict=True)]

    def padded(at: int, cell: str) -> str:
        gap = " " * (widths[at] - cell_len(cell))
        return gap + cell if at in numeric else cell + gap

    return ["  ".join(padded(*each) for each in enumerate(row)).rstrip() for row in safe]
