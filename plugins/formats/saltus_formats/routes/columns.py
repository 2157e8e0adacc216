"""Tells what a table's column means from its header, and reads its numbers and times."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from saltus import InputError
from saltus_formats.routes.clock import clock_minutes
from saltus_formats.routes.stops import Floats
from saltus_formats.tables.blanks import is_blank
from saltus_formats.tables.table import Table

_MINUTES = {
    **dict.fromkeys("s sec secs seconds".split(), 1 / 60),
    **dict.fromkeys("min mins minute minutes".split(), 1.0),
    **dict.fromkeys("h hr hrs hour hours".split(), 60.0),
}
TIME_WORDS = {"time", *_MINUTES}
_FILLERS = TIME_WORDS | set(
    "kg kgs lb lbs t tons tonnes l litres liters m km mi miles meters metres deg degrees hh mm "
    "hhmm at by in is of total coord coordinate gps stop customer client node location place "
    "site city delivery order travel arrival".split()
)


def words(header: str) -> list[str]:
    """Split a header at punctuation, digits and the humps of camel case."""
    plain = re.sub(r"['\u2019]s\b", "", unicodedata.normalize("NFKC", header))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain).casefold()
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<![^\W\d_])m3\b", "m", spaced))


def key(header: str) -> str:
    """Return a header without its units and filler words, unless those are all that it has."""
    own = words(header)
    return "".join([word for word in own if word not in _FILLERS] or own)


def texts(table: Table, column: str) -> list[str]:
    return [as_name(cell) for cell in table.column(column)]


def as_name(value: object) -> str:
    return unicodedata.normalize("NFC", str(value).strip())


def positions(labels: Sequence[str], names: Sequence[str]) -> NDArray[np.int64]:
    """Find each label among the names, or give -1. Case and spacing count only to settle a tie."""

    def loose(name: str) -> str:
        return " ".join(unicodedata.normalize("NFKC", name).casefold().split())

    counts = Counter(map(loose, names))
    near = {loose(name): at for at, name in enumerate(names) if counts[loose(name)] == 1}
    index = {label: near.get(loose(label), -1) for label in set(labels)}
    index |= {name: at for at, name in enumerate(names)}
    return np.array([index[label] for label in labels], np.int64)


def numbers(table: Table, column: str, what: str, blank: float) -> Floats:
    """Placeholders such as N/A are blank. So is "inf", where a blank means that."""
    _check_points(table, column)
    is_given = ~is_blank(table.array(column))
    if blank == np.inf:
        is_given &= ~np.isin(np.char.lower(texts(table, column) or [""]), ("inf", "infinity"))
    values = np.full(len(table), blank)
    if is_given.any():
        given = table if is_given.all() else table.take(is_given)
        values[is_given] = given.numbers(column, what)
    return values


def _check_points(table: Table, column: str) -> None:
    """Refuse 1.100 where only the decimal commas of other columns hint that it means 1100."""
    cells = texts(table, column)
    grouped = [row for row, cell in enumerate(cells) if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", cell)]
    if not grouped or any("," in cell for cell in cells):
        return
    if any(re.fullmatch(r"-?[\d.]+,\d+", cell) for row in table.rows for cell in row):
        raise InputError(
            f"{table.place(grouped[0])}: '{cells[grouped[0]]}' in '{column}' has a point that "
            "could mark decimals or thousands. Write it with no mark for thousands."
        )


def has_clock(table: Table, column: str) -> bool:
    return any(clock_minutes(cell) is not None for cell in set(texts(table, column)))


def clock_column(table: Table, column: str, blank: float) -> Floats:
    values = np.full(len(table), blank)
    cells = texts(table, column)
    for row in np.flatnonzero(~is_blank(table.array(column))).tolist():
        if (minutes := clock_minutes(cells[row])) is None:
            raise InputError(
                f"{table.place(row)}: '{cells[row][:40]}' in '{column}' is not a clock time, as "
                "others are. Write it as in 08:30 or 17:00."
            )
        values[row] = minutes
    return values


def stated_unit(table: Table, column: str) -> float | None:
    """Return the minutes in a column's unit of time, if its header or its cells show one."""
    if has_clock(table, column):
        return 1.0
    return next((_MINUTES[word] for word in words(column) if word in _MINUTES), None)


def durations(table: Table, column: str, what: str, unit: float | None, blank: float) -> Floats:
    """Read times in `unit`, which is that of the windows. A column that states none has it."""
    if has_clock(table, column):
        return clock_column(table, column, blank) / (unit or 1)
    own = stated_unit(table, column)
    return numbers(table, column, what, blank) * (own / unit if own and unit else 1)
