"""Makes `Stops` of a file or a Python object, under the user's settings."""

import difflib
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from saltus import InputError
from saltus_formats.files import FilePath
from saltus_formats.routes import cost_tables, feasibility, stop_tables, tsplib
from saltus_formats.routes.columns import as_name
from saltus_formats.routes.draft import Draft
from saltus_formats.routes.opening import text_or_table
from saltus_formats.routes.stops import StopError, Stops, check_number, refuse
from saltus_formats.tables.frames import as_table


def read_stops(
    path: FilePath,
    *,
    costs: Any = None,
    capacity: float | None = None,
    vehicles: int | None = None,
    vehicle_cost: float | None = None,
    speed: float | None = None,
    depot: Any = None,
) -> Stops:
    """Read TSPLIB, VRPLIB or a table of stops, packed or not. The keywords overrule the file.

    `costs` is a long or square table of travel costs, or its path. `speed` is in cost per hour if
    the windows are clock times, and else per unit of their time. `depot` is a stop's name.
    A constraint that is not modelled is refused, and so is a stop that no vehicle can serve.
    """
    found = text_or_table(Path(path), tsplib.START)
    if isinstance(found, str):
        draft = tsplib.read(found, Path(path))
    else:
        draft = stop_tables.read(found, has_costs=costs is not None)
    fleet = {"capacity": capacity, "vehicles": vehicles, "vehicle_cost": vehicle_cost}
    return finished(draft, costs, fleet, speed, _depots(draft, depot))


def as_stops(
    data: Any,
    *,
    costs: Any = None,
    capacity: float | None = None,
    vehicles: int | None = None,
    vehicle_cost: float | None = None,
    speed: float | None = None,
    depot: Any = None,
) -> Stops:
    """Take `Stops`, whatever `as_table` takes, or an array of points, as `read_stops` takes a file.

    `costs` may also be a square array, in the order of the rows of `data`.
    """
    if isinstance(data, str | os.PathLike):
        raise InputError(f"{data}: this is a path, and not the stops. Read it by read_stops.")
    if cost_tables.is_array(data):
        data = Stops(points=data)
    if isinstance(data, Stops):
        draft = as_draft(data)
    else:
        draft = stop_tables.read(as_table(data), has_costs=costs is not None)
    fleet = {"capacity": capacity, "vehicles": vehicles, "vehicle_cost": vehicle_cost}
    return finished(draft, costs, fleet, speed, _depots(draft, depot))


def as_draft(stops: Stops) -> Draft:
    unit = 1.0 if stops.clock_times else None
    fields = attrs.asdict(stops, recurse=False)
    return Draft(fields, "the stops", lambda at: f"the stops, place {at}", time_unit=unit)


def finished(
    draft: Draft,
    costs: Any,
    fleet: dict[str, Any],
    speed: float | None,
    depots: Sequence[int],
    check: Callable[[Stops], object] | None = None,
) -> Stops:
    """Apply the settings, and move the `depots` to the front. `check` may refuse the result."""
    fields = draft.fields | {name: value for name, value in fleet.items() if value is not None}
    if costs is not None:
        fields |= cost_tables.read(costs, draft) | {"rounding": None, "decimals": 0}
    fields |= _timing(draft, fields, speed)
    fields["depots"] = len(depots)
    order = [*depots, *np.delete(np.arange(len(fields["names"])), depots).tolist()]
    try:
        stops = Stops(**_reordered(fields, order))
        feasibility.check_demands(stops)
        feasibility.check_windows(stops)
        feasibility.check_fleet(stops)
        if check:
            check(stops)
    except StopError as error:
        place = draft.places.get(error.field, draft.place)
        raise InputError(f"{place(order[error.index])}: {error}") from None
    except InputError as error:
        is_of_fleet = isinstance(error, feasibility.FleetError) and fleet["vehicles"] is None
        where = draft.fleet_place if is_of_fleet and draft.fleet_place else draft.source
        raise InputError(f"{where}: {str(error)[0].lower()}{str(error)[1:]}") from None
    return stops


def _timing(draft: Draft, fields: dict[str, Any], speed: float | None) -> dict[str, Any]:
    has_clock = fields.get("clock_times", False)
    if speed is None:
        if draft.needs_speed and fields.get("times") is None:
            unit = "km/h" if has_clock else "km per unit of the windows' time"
            raise InputError(
                f"{draft.source}: the stops have windows, but travel times are unknown. Give "
                f"--speed in {unit}, or --costs with a column of times."
            )
        return {}
    if draft.limits_length:
        raise InputError(
            f"{draft.source}: its DISTANCE limits a length, and not a time. Leave out --speed."
        )
    check_number(speed, "The speed (--speed)")
    return {"speed": speed / 60 if has_clock else speed, "times": None}


def _depots(draft: Draft, depot: Any) -> Sequence[int]:
    count = draft.fields.get("depots", 1)
    if count > 1 and depot is not None:
        raise InputError(f"{draft.source}: there are {count} depots already. Leave out --depot.")
    if count > 1:
        return range(count)
    return [draft.depot if depot is None else _position(draft, as_name(depot))]


def _position(draft: Draft, depot: str) -> int:
    names = [as_name(name) for name in draft.fields["names"]]
    if depot not in names:
        close = difflib.get_close_matches(depot, names, n=1)
        fix = f"Did you mean '{close[0]}'?" if close else f"Give a name such as '{names[0]}'."
        raise InputError(f"{draft.source}: --depot is '{depot}', which names no stop. {fix}")
    return names.index(depot)


def _reordered(fields: dict[str, Any], order: list[int]) -> dict[str, Any]:
    """Put the places in `order`, and fill in what a depot's row may leave unsaid."""
    depots = slice(fields["depots"])
    moved: dict[str, Any] = fields | {"names": [fields["names"][at] for at in order]}
    for name in ("points", "demand", "windows", "service", "prizes"):
        if fields.get(name) is not None:
            moved[name] = fields[name][order]
    for name in ("costs", "times"):
        # A matrix of the wrong shape is left for `Stops` to refuse.
        if order != sorted(order) and np.shape(fields.get(name, ())) == (len(order), len(order)):
            moved[name] = fields[name][np.ix_(order, order)]
    if (demand := moved.get("demand")) is not None:
        demand[depots] = np.nan_to_num(demand[depots])
        refuse(moved["names"], "demand", np.isnan(demand), "has a blank demand. Fill it in.")
    if moved.get("prizes") is not None:
        moved["prizes"][depots] = np.inf
    if moved.get("service") is not None and moved.get("windows") is None:
        moved["service"][depots] = 0  # Without windows it constrains nothing.
    return moved
