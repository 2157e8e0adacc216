"""Makes `Locations` of files or Python objects, under the user's settings."""

import functools
import os
import re
from pathlib import Path
from typing import Any

from saltus import InputError
from saltus_formats.files import FilePath
from saltus_formats.routes import cost_tables, feasibility, prins, site_tables, tsplib
from saltus_formats.routes.draft import SiteDraft
from saltus_formats.routes.opening import text_or_table
from saltus_formats.routes.reading import as_draft, finished
from saltus_formats.routes.sites import Locations, Sites
from saltus_formats.routes.stops import StopError
from saltus_formats.tables.frames import as_table
from saltus_formats.tables.table import Table

_TEXT = re.compile(f"{tsplib.START.pattern}|{prins.START.pattern}")


def read_locations(
    path: FilePath,
    *,
    sites: Any = None,
    costs: Any = None,
    capacity: float | None = None,
    vehicles: int | None = None,
    vehicle_cost: float | None = None,
    speed: float | None = None,
) -> Locations:
    """Read Prins's format, or a table of sites and stops, packed or not.

    With `sites`, which is a table or its path, the file has only the stops. The other keywords
    are those of `read_stops`. A problem whose demand plainly does not fit is refused.
    """
    found = text_or_table(Path(path), _TEXT)
    if not isinstance(found, str):
        draft = _of_tables(found, sites, costs)
    elif not prins.START.match(found):
        raise InputError(
            f"{path}: TSPLIB and VRPLIB have no sites to choose among. Give a table of sites and "
            "stops, or solve this file by `saltus routing`."
        )
    elif sites is not None:
        raise InputError(f"{path}: this file has its own sites. Leave out --sites.")
    else:
        draft = prins.read(found, Path(path))
    fleet = {"capacity": capacity, "vehicles": vehicles, "vehicle_cost": vehicle_cost}
    return _finished(draft, costs, fleet, speed)


def as_locations(
    data: Any,
    *,
    sites: Any = None,
    costs: Any = None,
    capacity: float | None = None,
    vehicles: int | None = None,
    vehicle_cost: float | None = None,
    speed: float | None = None,
) -> Locations:
    """Take `Locations`, or whatever `as_table` takes, as `read_locations` takes a file.

    `costs` may also be a square array, in the order of the rows of `sites` and then of `data`.
    """
    if isinstance(data, str | os.PathLike):
        raise InputError(f"{data}: this is a path, and not the data. Read it by read_locations.")
    if not isinstance(data, Locations):
        draft = _of_tables(as_table(data), sites, costs)
    elif sites is not None:
        raise InputError("These locations have their own sites. Leave out `sites`.")
    else:
        own = data.sites
        draft = SiteDraft(as_draft(data.stops), range(len(own)), own.opening_cost, own.capacity)
    fleet = {"capacity": capacity, "vehicles": vehicles, "vehicle_cost": vehicle_cost}
    return _finished(draft, costs, fleet, speed)


def _of_tables(table: Table, sites: Any, costs: Any) -> SiteDraft:
    if sites is None:
        return site_tables.read_mixed(table, costs is not None)
    return site_tables.read_apart(site_tables.table_of(sites), table, costs is not None)


def _finished(
    found: SiteDraft, costs: Any, fleet: dict[str, Any], speed: float | None
) -> Locations:
    draft = found.places
    names = [draft.fields["names"][row] for row in found.rows]
    try:
        sites = Sites(names=names, opening_cost=found.opening_cost, capacity=found.capacity)
    except StopError as error:
        place = draft.places.get(error.field, draft.place)
        raise InputError(f"{place(found.rows[error.index])}: {error}") from None
    if costs is not None and not cost_tables.is_array(costs):
        _check_apart(found)
    check = functools.partial(feasibility.check_sites, sites)
    return Locations(sites, finished(draft, costs, fleet, speed, found.rows, check))


def _check_apart(found: SiteDraft) -> None:
    names, rows = found.places.fields["names"], set(found.rows)
    taken = {names[row] for row in rows}
    for row, name in enumerate(names):
        if name in taken and row not in rows:
            raise InputError(
                f"{found.places.place(row)}: '{name!s:.60}' is the name of a site too, so --costs "
                "cannot tell the two apart. Rename one."
            )
