"""Reads a table with a row for each stop."""

from collections.abc import Collection, Sequence
from typing import Any

import attrs
import numpy as np

from saltus import InputError
from saltus_formats.routes import columns
from saltus_formats.routes.draft import Draft
from saltus_formats.tables.table import Table

# The first of these that a table has names its stops.
_NAMES = "id name stop customer client node location place site no number code label city".split()
_SPELLINGS = {
    "x": "x xcoord easting",
    "y": "y ycoord northing",
    "z": "z zcoord",
    "latitude": "latitude lat",
    "longitude": "longitude lon lng long",
    "demand": "demand demands load weight volume quantity qty size units pallets parcels packages "
    "boxes crates cases kg",
    "opens": "opens open opening earliest early ready readytime start from twstart twopen twearly "
    "twfrom windowstart windowopen windowopens windowfrom earlieststart starttime opentime",
    "closes": "closes close closing latest late due duedate duetime deadline end to until twend "
    "twclose twlate twto windowend windowclose windowcloses windowto lateststart endtime closetime",
    "service": "service servicetime serviceduration duration dwell unloading stoptime",
    "prize": "prize prizes penalty profit reward",
    "depot": "depot isdepot",
}
_ROLES = {word: role for role, spellings in _SPELLINGS.items() for word in spellings.split()}
_CONSTRAINTS = set(
    "pickup pickups pick backhaul linehaul collection returns skill skills release capacity "
    "vehicle vehicles truck driver priority precedence predecessor successor before after window "
    "windows timewindow tw slot timeslot appointment break shift refrigerated chilled frozen "
    "temperature compartment frequency optional required mandatory demand load weight volume "
    "quantity qty pallets opens open opening closes close closing earliest latest ready due "
    "deadline start end service duration prize penalty depot day days".split()
)
DESCRIPTIONS = set("note notes comment comments description instructions phone email".split())
YES = {"1", "true", "yes", "y", "x", "depot", "\u2713"}
NO = {"", "0", "false", "no", "n", "-", "customer", "stop"}


def read(table: Table, *, has_costs: bool) -> Draft:
    draft = read_places(table, has_costs)
    return attrs.evolve(draft, depot=_depot(table, _roles(table, ())))


def read_places(
    table: Table, has_costs: bool, taken: Collection[str] = (), named: Sequence[str] = ()
) -> Draft:
    """Read all but which row is the depot.

    The columns `taken` are the caller's to read, and those `named` hold names.
    """
    if not len(table):
        raise InputError(f"{table.name}: there are no stops. Add a row for each, under a header.")
    roles = _roles(table, [*taken, *named])
    fields = _points(table, roles, has_costs)
    fields["names"] = names_in(table, [*roles.values(), *taken], named)
    if "demand" in roles:
        fields["demand"] = columns.numbers(table, roles["demand"], "the demand", np.nan)
    if "prize" in roles:
        fields["prizes"] = columns.numbers(table, roles["prize"], "the prize", np.inf)
    bounds = {at: roles[role] for at, role in enumerate(("opens", "closes")) if role in roles}
    units = (columns.stated_unit(table, column) for column in bounds.values())
    unit = next(filter(None, units), None)
    if any(columns.has_clock(table, column) for column in bounds.values()):
        fields["clock_times"] = True
        unit = 1.0
    if bounds:
        windows = fields["windows"] = np.tile([0, np.inf], (len(table), 1))
        for at, column in bounds.items():
            if "clock_times" in fields:
                windows[:, at] = columns.clock_column(table, column, windows[0, at])
            else:
                windows[:, at] = columns.durations(table, column, "the time", unit, windows[0, at])
    if "service" in roles:
        unit = unit or columns.stated_unit(table, roles["service"])
        fields["service"] = columns.durations(
            table, roles["service"], "the service time", unit, 0.0
        )
    needs_speed = bool(bounds) and "latitude" in roles
    return Draft(fields, table.name, table.place, time_unit=unit, needs_speed=needs_speed)


def _roles(table: Table, taken: Collection[str]) -> dict[str, str]:
    """Return the column of each role, and refuse a constraint that has none."""
    roles: dict[str, str] = {}
    for column in (each for each in table.columns if each not in taken):
        words = set(columns.words(column))
        is_timed = bool(words & columns.TIME_WORDS)
        role = _ROLES.get(columns.key(column))
        if role and not (is_timed and role == "demand"):
            if roles.setdefault(role, column) != column:
                raise InputError(
                    f"{table.name}: the columns '{roles[role]}' and '{column}' both give "
                    f"'{role}', and a stop can have only one. Remove one of them."
                )
        elif (is_timed or words & _CONSTRAINTS) and not words & DESCRIPTIONS:
            raise InputError(
                f"{table.name}: the column '{column[:60]}' states a constraint that is not "
                "supported. Remove it to solve without it, or rename it if it is one of: demand, "
                "opens, closes, service, prize, depot."
            )
    return roles


def _points(table: Table, roles: dict[str, str], has_costs: bool) -> dict[str, Any]:
    axes = [role for role in ("x", "y", "z", "latitude", "longitude") if role in roles]
    if not axes and has_costs:
        return {}
    if axes not in (["x", "y"], ["x", "y", "z"], ["latitude", "longitude"]):
        shown = ", ".join(column[:40] for column in table.columns[:20])
        raise InputError(
            f"{table.name}: the stops need one pair of columns, x and y or latitude and "
            f"longitude, or else --costs. The columns are: {shown}."
        )
    points = np.column_stack([table.numbers(roles[axis], f"the {axis}") for axis in axes])
    return {"points": points, "on_globe": "latitude" in roles}


def _name_columns(table: Table) -> list[str]:
    return [column for name in _NAMES for column in table.columns if columns.key(column) == name]


def names_in(table: Table, taken: Collection[str], named: Sequence[str]) -> list[str]:
    """Without a usual header, the first column serves if it tells the stops apart."""
    named = [*named, *(column for column in _name_columns(table) if column not in taken)]
    column = named[0] if named else table.columns[0]
    names = columns.texts(table, column)
    is_distinct = all(names) and len(set(names)) == len(names)
    if not named and (column in taken or not is_distinct):
        return [str(row) for row in range(1, len(table) + 1)]
    if names[-1].casefold().rstrip(":") in ("total", "totals", "grand total", "sum"):
        raise InputError(
            f"{table.place(len(names) - 1)}: this looks like a row of totals. Remove it, or "
            "rename the stop."
        )
    if "" in names:
        raise InputError(f"{table.place(names.index(''))}: '{column}' is blank. Name the stop.")
    return names


def rows_of_type(table: Table, types: Collection[str]) -> set[int]:
    """Return the rows to which a column such as `type` gives one of these. Pickups are refused."""
    marked: set[int] = set()
    for column in (each for each in table.columns if columns.key(each) in ("type", "kind", "role")):
        for row, cell in enumerate(columns.texts(table, column)):
            if " ".join(cell.casefold().split()) in types:
                marked.add(row)
            elif columns.key(cell.casefold()) in ("pickup", "backhaul", "collection"):
                raise InputError(
                    f"{table.place(row)}: pickups are not supported. Remove the row, or the "
                    f"column '{column}' to treat every stop as a delivery."
                )
    return marked


def _depot(table: Table, roles: dict[str, str]) -> int:
    def cells(column: str) -> list[str]:
        return [cell.casefold() for cell in columns.texts(table, column)]

    marked: set[int] = set()
    for row, cell in enumerate(cells(roles["depot"]) if "depot" in roles else ()):
        if cell in YES:
            marked.add(row)
        elif cell not in NO:
            raise InputError(
                f"{table.place(row)}: '{cell[:40]}' in '{roles['depot']}' is neither yes nor no. "
                "Put yes in the row of the one depot, and leave the others blank."
            )
    marked |= rows_of_type(table, {"depot"})
    if len(marked) > 1:
        raise InputError(
            f"{table.place(sorted(marked)[1])}: this is a second depot, and several are not "
            "supported. Mark only one, or choose among them by `saltus location-routing`."
        )
    if marked:
        return marked.pop()
    return next(iter(rows_named_depot(table)), 0)


def rows_named_depot(table: Table) -> list[int]:
    named = (columns.texts(table, column) for column in _name_columns(table) or table.columns[:1])
    return [row for names in named for row, name in enumerate(names) if name.casefold() == "depot"]
