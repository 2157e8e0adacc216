"""What a table may hold. Each limit is well above real use."""

from collections import Counter
from collections.abc import Sequence

from saltus import InputError

MAX_CELL = 1_000_000  # characters
MAX_COLUMNS = 1000
LONG_CELL = f"a cell is over the limit of {MAX_CELL:,} characters. Shorten it"


def check_width(width: int, place: str) -> None:
    if width > MAX_COLUMNS:
        raise InputError(
            f"{place}: there are {width:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Keep those that describe the records."
        )


def check_header(header: Sequence[str], place: str) -> None:
    check_width(len(header), place)
    if any(len(name) > MAX_CELL for name in header):
        raise InputError(f"{place}: {LONG_CELL}.")
    for name, count in Counter(header).most_common(1):
        if count > 1:
            raise InputError(
                f"{place}: {count} columns are named '{name}'. Give each its own name."
            )
