"""Reads the user's costs of travel, from a long table, a square table or an array."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from saltus import InputError
from saltus_formats.routes import columns
from saltus_formats.routes.draft import Draft
from saltus_formats.routes.stops import Floats, check_matrix_size, floats
from saltus_formats.tables.frames import as_table
from saltus_formats.tables.reading import read_table
from saltus_formats.tables.table import Table

_FROM = "from fromid fromname origin originid source sourceid src".split()
_TO = "to toid toname destination destinationid dest target targetid dst".split()
_COST = "cost distance dist length weight km miles meters metres".split()
_CONSTRAINTS = {"forbidden", "allowed", "closed", "blocked", "oneway", "required", "vehicle"}


def read(data: Any, draft: Draft) -> dict[str, Floats | None]:
    """Return the `costs` and `times` in the order of the draft's stops."""
    names = [columns.as_name(name) for name in draft.fields["names"]]
    check_matrix_size(len(names), f"{draft.source}: with --costs, ")
    if isinstance(data, str | os.PathLike):
        table = read_table(data, any_header=True)
    elif is_array(data) or _is_unlabelled(data):
        return {"costs": floats(data), "times": None}
    else:
        table = as_table(data)
    if _column(table, _FROM) and _column(table, _TO):
        return _long(table, names, draft.time_unit)
    header = [columns.as_name(column) for column in table.columns]
    ends = columns.positions(header, names)
    if not (ends >= 0).any():
        raise InputError(
            f"{table.name}: this is not a table of costs. Give it the columns from, to and cost, "
            f"or put the stops' names, such as '{names[0]}', in its header and first column."
        )
    corner = int((ends < 0).argmax())
    labels = columns.texts(table, table.columns[corner])
    is_labelled = ends[corner] < 0 and set(columns.positions(labels, names)) >= set(ends) - {-1}
    if len(table) == len(header) and not is_labelled:
        # No column names the rows. A pandas frame's index does, or else they follow the header.
        index = [columns.as_name(label) for label in getattr(data, "axes", [header])[0]]
        labels = index if set(index) == set(header) else header
    else:
        ends[corner] = -1
    return {"costs": _square(table, names, labels, ends), "times": None}


def is_array(data: Any) -> bool:
    is_listed = isinstance(data, list | tuple) and not any(isinstance(e, Mapping) for e in data)
    return is_listed or isinstance(data, np.ndarray)


def _is_unlabelled(data: Any) -> bool:
    """Say whether this is a pandas frame whose labels only count its rows and columns."""
    return {type(axis).__name__ for axis in getattr(data, "axes", ())} == {"RangeIndex"}


def _column(table: Table, keys: Sequence[str]) -> str | None:
    return next((each for key in keys for each in table.columns if columns.key(each) == key), None)


def _stranger(table: Table, labels: list[str], found: NDArray[np.int64]) -> str:
    """Point at a name that may be misspelt. It is no error, as costs may cover other places."""
    for row in np.flatnonzero(found < 0)[:1].tolist():
        return f" No stop is named {labels[row][:60]!r}, as on {table.place(row, short=True)}."
    return ""


def _long(table: Table, names: list[str], unit: float | None) -> dict[str, Floats | None]:
    timed = []
    for column in table.columns:
        words = set(columns.words(column))
        if words & (columns.TIME_WORDS | {"duration"}):
            timed.append(column)
        if words & _CONSTRAINTS or len(timed) > 1:
            raise InputError(
                f"{table.name}: the column '{column}' is not supported, as a trip has only one "
                "cost and one time. Remove it to solve without it."
            )
    origins, targets = (columns.texts(table, _column(table, keys) or "") for keys in (_FROM, _TO))
    start = columns.positions(origins, names)
    end = columns.positions(targets, names)
    hint = _stranger(table, origins, start) or _stranger(table, targets, end)
    rows = np.flatnonzero((start >= 0) & (end >= 0) & (start != end))
    start = start[rows]
    end = end[rows]
    trips = table.take(rows)

    def matrix(values: Floats, what: str) -> Floats:
        _check_signs(values, trips.place, what)
        square = np.full((len(names), len(names)), np.nan)
        is_given = ~np.isnan(values)
        square[start[is_given], end[is_given]] = values[is_given]
        for row in np.flatnonzero(is_given & (square[start, end] != values))[:1].tolist():
            raise InputError(
                f"{trips.place(row)}: a later row gives another {what} from "
                f"'{names[start[row]]}' to '{names[end[row]]}'. Keep one."
            )
        return _completed(square, names, table.name, what, hint)

    times = None
    if timed:
        times = matrix(columns.durations(trips, timed[0], "the time", unit, np.nan), "time")
    if cost := _column(table, _COST):
        costs = matrix(columns.numbers(trips, cost, "the cost", np.nan), "cost")
        return {"costs": costs, "times": times}
    if times is None:
        raise InputError(f"{table.name}: no column is named cost, distance or time. Name one so.")
    return {"costs": times, "times": times}


def _square(table: Table, names: list[str], labels: list[str], ends: NDArray[np.int64]) -> Floats:
    start = columns.positions(labels, names)
    hint = _stranger(table, labels, start)
    trips = table.take(start >= 0)
    start = start[start >= 0]
    first: dict[int, int] = {}
    for row, at in enumerate(start.tolist()):
        if first.setdefault(at, row) != row:
            raise InputError(f"{trips.place(row)}: '{names[at]}' has a second row. Keep one.")
    square = np.full((len(names), len(names)), np.nan)
    for column, end in zip(table.columns, ends, strict=True):
        if end >= 0:
            values = columns.numbers(trips, column, f"the cost to '{column}'", np.nan)
            _check_signs(np.where(start == end, 0, values), trips.place, "cost")
            square[start, end] = values
    return _completed(square, names, table.name, "cost", hint)


def _check_signs(values: Floats, place: Callable[[int], str], what: str) -> None:
    for row in np.flatnonzero(values < 0)[:1].tolist():
        raise InputError(f"{place(row)}: the {what} {values[row]:g} is negative. Give 0 or more.")


def _completed(square: Floats, names: list[str], source: str, what: str, hint: str) -> Floats:
    """A pair that is given in one direction is the same in the other."""
    square = np.where(np.isnan(square), square.T, square)
    np.fill_diagonal(square, 0)
    if (is_missing := np.isnan(square)).any():
        start, end = divmod(int(is_missing.argmax()), len(names))
        raise InputError(
            f"{source}: there is no {what} between '{names[start]}' and '{names[end]}'.{hint} "
            "Add the pair, with the names spelt as in the stops."
        )
    return square
