"""Reads a table with a row for each site, and perhaps for each stop too."""

import os
import re
from typing import Any

import attrs
import numpy as np

from saltus import InputError
from saltus_formats.routes import columns, stop_tables
from saltus_formats.routes.draft import Draft, SiteDraft
from saltus_formats.routes.sites import Sites
from saltus_formats.routes.stops import Floats, StopError
from saltus_formats.tables.frames import as_table
from saltus_formats.tables.reading import read_table
from saltus_formats.tables.table import Table

_KINDS = "site depot warehouse facility hub dc plant candidate".split()
_TYPES = {*_KINDS, "candidate site", "distribution centre", "distribution center"}
# Words that say whose figure a column has, in what currency, or for what period.
_FILLERS = re.compile(
    rf"\b({'|'.join(_KINDS)}|total|in|of|usd|eur|gbp|chf|cad|aud|dollars|euros|pounds|units"
    r"|annual|yearly|monthly|weekly|daily|(per )?(year|month|week|day))\b"
)
_COSTS = re.compile(r"(opening|open|fixed|setup)?costs?|cost(to)?open(ing)?|rent")
_CAPACITIES = "capacity cap maxcapacity maxdemand maxload throughput supply".split()
_UNSUPPORTED = set("cost costs price rent minimum existing forced fixed".split())
_NAMES = ("id", "name", "", "code", "no", "number")


def as_sites(data: Any) -> Sites:
    """Take `Sites`, a table of them or its path. Only names, costs and capacities are read."""
    if isinstance(data, Sites):
        return data
    table = table_of(data)
    roles = _roles(table)
    names = stop_tables.names_in(table, roles.values(), _name_columns(table))
    cost, capacity = _figures(table, roles, list(range(len(table))))
    try:
        return Sites(names=names, opening_cost=cost, capacity=capacity)
    except StopError as error:
        raise InputError(f"{table.place(error.index)}: {error}") from None


def table_of(data: Any) -> Table:
    table = read_table(data) if isinstance(data, str | os.PathLike) else as_table(data)
    if not len(table):
        raise InputError(f"{table.name}: there are no sites. Add a row for each, under a header.")
    return table


def read_mixed(table: Table, has_costs: bool) -> SiteDraft:
    """Read sites and stops from one table. If no column marks the sites, their costs do."""
    roles, flags = _roles(table, ", or give a table of the sites by --sites"), _flags(table)
    draft = stop_tables.read_places(table, has_costs, [*roles.values(), *flags])
    given = {
        column: columns.numbers(table, column, f"the {role}", np.inf)
        for role, column in roles.items()
    }
    is_priced = np.isfinite(given[roles["opening cost"]])
    rows = sorted(_marked(table, flags)) or np.flatnonzero(is_priced).tolist()
    if len(rows) in (0, len(table)):
        raise InputError(
            f"{table.name}: {'every' if rows else 'no'} row is a site. Add a column 'type' that "
            "says site or stop, or give the stops and the sites apart, the latter by --sites."
        )
    for column, values in given.items():
        for row in np.setdiff1d(np.flatnonzero(np.isfinite(values) & (values != 0)), rows)[
            :1
        ].tolist():
            raise InputError(
                f"{table.place(row)}: '{draft.fields['names'][row]:.60}' is not marked as a site, "
                f"but has a value in '{column}'. Mark it, or leave that blank."
            )
    return SiteDraft(_with_closings(draft), rows, *_figures(table, roles, rows))


def read_apart(sites: Table, stops: Table, has_costs: bool) -> SiteDraft:
    """Read a table of sites and one of stops, as if the second followed the first."""
    roles, flags = _roles(sites), _flags(stops)
    for row in [*sorted(_marked(stops, flags)), *stop_tables.rows_named_depot(stops)][:1]:
        raise InputError(
            f"{stops.place(row)}: this row is a depot or a site, but --sites gives those. Move it "
            "there, or remove it."
        )
    first = stop_tables.read_places(sites, has_costs, roles.values(), _name_columns(sites))
    second = stop_tables.read_places(stops, has_costs, flags)
    rows = list(range(len(sites)))
    return SiteDraft(_with_closings(_joined(first, second)), rows, *_figures(sites, roles, rows))


def _role(column: str) -> str | None:
    """A cost may not have a unit of load or distance, as that would make it a rate."""
    words = _FILLERS.sub("", " ".join(columns.words(column)))
    if _COSTS.fullmatch(words.replace(" ", "")):
        return "opening cost"
    return "capacity" if columns.key(words) in _CAPACITIES else None


def _name_columns(table: Table) -> list[str]:
    """Return the columns such as `warehouse` and `depot_id` in a table of sites."""
    own = {each: columns.words(each) for each in table.columns}
    rest = {each: "".join(word for word in own[each] if word not in _KINDS) for each in own}
    return [each for name in _NAMES for each in own if own[each] and rest[each] == name]


def _with_closings(draft: Draft) -> Draft:
    """Refuse openings that no closing gives an effect. Their column must mean something else."""
    windows = draft.fields.get("windows")
    if windows is not None and windows[:, 0].any() and np.isinf(windows[:, 1]).all():
        raise InputError(
            f"{draft.place(int(windows[:, 0].argmax()))}: a column gives the time at which this "
            "opens, but nothing closes. Add 'closes', or remove that column. To keep a site "
            "available, give it an opening cost of 0."
        )
    return draft


def _roles(table: Table, other_fix: str = "") -> dict[str, str]:
    roles: dict[str, str] = {}
    for column in table.columns:
        role = _role(column)
        words = set(columns.words(column))
        if not role and words & _UNSUPPORTED and not words & stop_tables.DESCRIPTIONS:
            raise InputError(
                f"{table.name}: the column '{column[:60]}' is not supported, as a site has only an "
                "opening cost and a capacity. Remove it to solve without it, or rename it "
                "'opening_cost' if it is that."
            )
        if role and roles.setdefault(role, column) != column:
            raise InputError(
                f"{table.name}: the columns '{roles[role]}' and '{column}' both give the {role}, "
                "and a site can have only one. Remove one of them."
            )
    if "opening cost" not in roles:
        shown = ", ".join(column[:40] for column in table.columns[:20])
        raise InputError(
            f"{table.name}: no column gives what it costs to open a site. Add 'opening_cost'"
            f"{other_fix}. The columns are: {shown}."
        )
    return roles


def _figures(table: Table, roles: dict[str, str], rows: list[int]) -> tuple[Floats, Floats]:
    """Return the opening costs and the capacities in these rows."""
    sites = table.take(rows)
    cost = columns.numbers(sites, roles["opening cost"], "the opening cost", np.nan)
    for row in np.flatnonzero(np.isnan(cost))[:1].tolist():
        raise InputError(
            f"{sites.place(row)}: '{roles['opening cost']}' is blank. Give the site's opening "
            "cost, or 0 if it is free."
        )
    if "capacity" not in roles:
        return cost, np.full(len(rows), np.inf)
    return cost, columns.numbers(sites, roles["capacity"], "the capacity", np.inf)


def _flags(table: Table) -> list[str]:
    """Return the columns such as `is_site` that hold yes or no. `site` may also hold names."""
    known = stop_tables.YES | stop_tables.NO | _TYPES
    flags = []
    for column in table.columns:
        words = [word for word in columns.words(column) if word != "is"]
        if not words or not set(words) <= set(_KINDS):
            continue
        cells = [cell.casefold() for cell in columns.texts(table, column)]
        others = [row for row, cell in enumerate(cells) if cell not in known]
        if not others:
            flags.append(column)
        elif len(set(cells)) < len(cells) or "" in cells:
            raise InputError(
                f"{table.place(others[0])}: '{cells[others[0]][:40]}' in '{column}' is neither "
                "yes nor no. Put yes in the rows of the sites, and leave the others blank. A "
                "stop cannot be tied to a site."
            )
    return flags


def _marked(table: Table, flags: list[str]) -> set[int]:
    yes = stop_tables.YES | _TYPES
    cells = (enumerate(columns.texts(table, column)) for column in flags)
    flagged = {row for column in cells for row, cell in column if cell.casefold() in yes}
    return flagged | stop_tables.rows_of_type(table, _TYPES)


def _joined(sites: Draft, stops: Draft) -> Draft:
    """What only one of the tables gives is no constraint on the rows of the other."""
    both, count = (sites, stops), len(sites.fields["names"])
    _check_alike(sites, stops)
    fields = sites.fields | stops.fields | {"names": [n for e in both for n in e.fields["names"]]}
    blanks = {"demand": np.nan, "prizes": np.inf, "service": 0.0, "windows": (0, np.inf)}
    for name in blanks.keys() & fields.keys():
        parts = [e.fields.get(name, [blanks[name]] * len(e.fields["names"])) for e in both]
        fields[name] = np.concatenate(parts)
    if all("points" in each.fields for each in both):
        fields["points"] = np.concatenate([each.fields["points"] for each in both])
    else:
        fields |= {"points": None, "on_globe": False}
    return attrs.evolve(
        stops,
        fields=fields,
        source=f"{stops.source} and {sites.source}",
        place=lambda at: sites.place(at) if at < count else stops.place(at - count),
        time_unit=stops.time_unit or sites.time_unit,
        needs_speed=stops.needs_speed or sites.needs_speed,
    )


def _check_alike(sites: Draft, stops: Draft) -> None:
    both = sites, stops
    axes = {
        (e.fields["on_globe"], e.fields["points"].shape[1]) for e in both if "points" in e.fields
    }
    if len(axes) > 1:
        raise InputError(
            f"{sites.source}: its coordinates are not of the kind that {stops.source} has. Give "
            "both x and y, or both latitude and longitude."
        )
    is_timed = all(each.fields.keys() & {"windows", "service"} for each in both)
    clocks = {e.fields.get("clock_times") for e in both if "windows" in e.fields}
    if len(clocks) > 1 or (is_timed and len({e.time_unit for e in both} - {None}) > 1):
        raise InputError(
            f"{sites.source}: its times are not in the unit that {stops.source} has. Give clock "
            "times in both, or numbers of one unit."
        )
