"""Writes routes as a table of visits, and reads them back."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from saltus import InputError
from saltus_formats.files import FilePath
from saltus_formats.routes import columns
from saltus_formats.routes.clock import clock_text
from saltus_formats.routes.opening import text_or_table
from saltus_formats.routes.stops import Stops
from saltus_formats.routes.tsplib_syntax import entries
from saltus_formats.tables.table import Table
from saltus_formats.tables.writing import of_columns, write_table

Visit = tuple[str, str, str]  # the file and line, the route, and the stop's name
_START = re.compile(r"(?im)^[^\S\n]*(TOUR_SECTION\b|Route\s*#\s*\d+\s*:)")


def write_routes(path: FilePath, stops: Stops, routes: Sequence[Sequence[int]]) -> None:
    """Write the table `route,stop`. Each route lists places from 0, and its return is implied.

    Windows add `start`, the earliest start of service, and demands add `load`, the demand served
    so far. An unused vehicle gets no row.
    """
    used = [list(route) for route in routes if len(route) > 1 or len(stops) == 1]
    visited = [place for route in used for place in route[1:]]
    is_sound = all(route and 0 <= route[0] < stops.depots for route in used)
    is_sound &= len(set(visited)) == len(visited)
    if not is_sound or not set(visited) <= set(range(stops.depots, len(stops))):
        home = "place 0" if stops.depots == 1 else "a depot"
        raise InputError(
            f"{path}: cannot write these routes. Start each with {home}, and then list places "
            f"from {stops.depots} to {len(stops) - 1}, each at most once."
        )
    table: dict[str, list[Any]] = {
        "route": [number for number, route in enumerate(used, 1) for _ in route],
        "stop": [stops.names[place] for route in used for place in route],
    }
    if stops.windows is not None:
        starts = [start for route in used for start in _starts(stops, route)]
        table["start"] = list(map(clock_text, starts)) if stops.clock_times else _tidy(starts)
    if stops.demand is not None:
        table["load"] = _tidy([load for route in used for load in stops.demand[route].cumsum()])
    write_table(path, of_columns(table))


def _starts(stops: Stops, route: list[int]) -> Iterator[float]:
    assert stops.windows is not None
    legs = stops.travel_time(route, np.roll(route, -1))
    if stops.service is not None:
        legs = legs + stops.service[route]
    arrival = 0.0
    for opens, leg in zip(stops.windows[route, 0].tolist(), legs.tolist(), strict=True):
        start = max(arrival, opens)
        yield start
        arrival = start + leg


def _tidy(values: list[float]) -> list[float]:
    """Hide the float error of sums."""
    return [round(float(value), 9) for value in values]


def read_routes(path: FilePath, stops: Stops) -> list[list[int]]:
    """Read a table of `route,stop`, a VRPLIB solution or a TSPLIB tour, as lists of places.

    Each route starts with its depot, and a tour is rotated to start with place 0. Whether the
    routes are feasible, or serve every stop, is not checked.
    """
    found = text_or_table(Path(path), _START)
    names = [columns.as_name(name) for name in stops.names]
    visits = _of_text(found, Path(path), names) if isinstance(found, str) else _of_table(found)
    index, depots = _index(names), _index(names[: stops.depots])
    routes: dict[str, list[tuple[int, str]]] = {}
    for where, route, name in visits:
        if name not in index:
            raise InputError(
                f"{where}: there is no stop {name[:60]!r}. Correct it, or give the stops that "
                "these routes were made for."
            )
        # A depot and a stop may share a name, and only a route's first row is its depot.
        place = index[name] if route in routes else depots.get(name, index[name])
        routes.setdefault(route, []).append((place, where))
        if stops.is_tour and len(routes) > 1:
            raise InputError(f"{where}: a tour has one route. Join them, or give --vehicles.")
    seen: set[int] = set()
    return [_from_depot(route, stops, seen) for route in routes.values()]


def _index(names: list[str]) -> dict[str, int]:
    """In a CSV file, a name that a spreadsheet would run has gained an apostrophe."""
    return {prefix + name: at for prefix in ("'", "") for at, name in enumerate(names)}


def _from_depot(visits: list[tuple[int, str]], stops: Stops, seen: set[int]) -> list[int]:
    """A route may spell out its return, and leave its depot unsaid if there is only one."""
    home = visits[0][0] if stops.is_tour or stops.depots > 1 else 0
    for turn, (place, where) in enumerate(visits if stops.depots > 1 else ()):
        is_return = place == home and turn == len(visits) - 1
        if (place < stops.depots) != (turn == 0) and not (turn and is_return):
            raise InputError(
                f"{where}: '{stops.names[place]}' is {'a' if turn else 'no'} depot. Start each "
                "route at its depot, and then list only stops."
            )
    if len(visits) > 1 and visits[-1][0] == home:
        visits = visits[:-1]
    seen.difference_update(range(stops.depots))
    for turn, (place, where) in enumerate(visits):
        if place in seen or (place == 0 and turn and not stops.is_tour):
            raise InputError(
                f"{where}: '{stops.names[place]}' is visited a second time. Remove one visit."
            )
        seen.add(place)
    route = [place for place, _ in visits]
    if stops.depots > 1:
        return route
    if 0 not in route:
        return [0, *route]
    return route[route.index(0) :] + route[: route.index(0)]


def _of_table(table: Table) -> Iterator[Visit]:
    routes = table.numbers("route", "the route's number")
    for row, name in enumerate(columns.texts(table, "stop")):
        yield table.place(row), str(routes[row]), name


def _of_text(text: str, path: Path, names: list[str]) -> Iterator[Visit]:
    if re.search(r"(?i)TOUR_SECTION", text) and (tour := entries(text, path).get("TOUR_SECTION")):
        ended = 0
        for line, row in tour.rows():
            for word in row.split():
                if word == "-1":
                    ended += 1
                else:
                    yield f"{path}, line {line}", str(ended), word.lstrip("0") or "0"
        return
    # VRPLIB's solutions count the customers from 1, whatever their nodes' numbers.
    customers = {str(at): name for at, name in enumerate(names)}
    for line, row in enumerate(text.split("\n"), 1):
        if route := re.match(r"(?i)\s*Route\s*#\s*\d+\s*:(.*)", row):
            for word in route[1].split():
                yield f"{path}, line {line}", str(line), customers.get(word, f"customer {word}")
