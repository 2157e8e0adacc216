"""Reads an instance in TSPLIB or in VRPLIB, its extension to vehicles."""

import difflib
import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import numpy as np

from saltus import InputError
from saltus_formats.routes import tsplib_costs
from saltus_formats.routes.draft import Draft
from saltus_formats.routes.stops import Floats, check_matrix_size
from saltus_formats.routes.tsplib_syntax import Entry, entries

START = re.compile(
    r"(?im)^[^\S\n]*(DIMENSION[^\S\n]*:|EDGE_WEIGHT_TYPE\b|TYPE\s*:\s*(A?TSP|A?C?VRP)"
    r"|(NODE_COORD|EDGE_WEIGHT|TOUR)_SECTION\b)"
)
_KNOWN = (
    "NAME COMMENT BEST_KNOWN TYPE DIMENSION CAPACITY VEHICLES DISTANCE SERVICE_TIME "
    "EDGE_WEIGHT_TYPE EDGE_WEIGHT_FORMAT NODE_COORD_TYPE DISPLAY_DATA_TYPE NODE_COORD_SECTION "
    "EDGE_WEIGHT_SECTION DISPLAY_DATA_SECTION DEMAND_SECTION DEPOT_SECTION TIME_WINDOW_SECTION "
    "SERVICE_TIME_SECTION PRIZE_SECTION"
).split()
# What each type must hold, so that a file cut short between sections is not an easier problem.
_TYPES = {
    **dict.fromkeys(("TSP", "ATSP", "VRP"), ()),
    **dict.fromkeys(("CVRP", "ACVRP", "DCVRP"), ("DEMAND_SECTION",)),
    **dict.fromkeys(("TSPTW", "VRPTW"), ("TIME_WINDOW_SECTION",)),
    "CVRPTW": ("DEMAND_SECTION", "TIME_WINDOW_SECTION"),
    "PCVRPTW": ("TIME_WINDOW_SECTION", "PRIZE_SECTION"),
}
_ROUNDINGS = {"EUC_2D": "nearest", "EUC_3D": "nearest", "CEIL_2D": "up", "ATT": "up"}
_MATRICES = ("EXPLICIT", "GEO", "MAN_2D", "MAN_3D", "MAX_2D", "MAX_3D")
_SECTIONS = {
    "demand": "DEMAND_SECTION",
    "windows": "TIME_WINDOW_SECTION",
    "service": "SERVICE_TIME_SECTION",
    "prizes": "PRIZE_SECTION",
}


def read(text: str, path: Path) -> Draft:
    file = _File(entries(text, path), path)
    fields = file.distances()
    for field, key in _SECTIONS.items():
        if key in file.entries:
            fields[field] = (
                file.by_node(key, 2) if field == "windows" else file.by_node(key, 1)[:, 0]
            )
    first = 1 if file.first is None else file.first
    fields["names"] = [str(node) for node in range(first, first + file.size)]
    depot = file.depot(first)
    places = {field: file.places[key] for field, key in _SECTIONS.items() if key in file.places}
    if file.type.startswith(("TSP", "ATSP")) and fields.keys() & {"demand", "windows", "prizes"}:
        fields["vehicles"] = 1
    if vehicles := file.entries.get("VEHICLES"):
        fields["vehicles"] = int(vehicles.number(whole=True))
    if capacity := file.entries.get("CAPACITY"):
        file.needed("DEMAND_SECTION", capacity)
        fields["capacity"] = capacity.number()
    if service := file.alone("SERVICE_TIME", "SERVICE_TIME_SECTION"):
        fields["service"] = np.full(file.size, service.number(zero=True))
        fields["service"][depot] = 0
    distance = file.alone("DISTANCE", "TIME_WINDOW_SECTION")
    limit = distance.number(zero=True) if distance else 0
    if limit:
        fields["windows"] = np.tile([0, np.inf], (file.size, 1))
        fields["windows"][depot, 1] = limit
    place = next(iter(file.places.values()))
    fleet_place = vehicles.place if vehicles else None
    return Draft(fields, str(path), place, depot, places, fleet_place, limits_length=limit > 0)


class _File:
    def __init__(self, found: dict[str, Entry], path: Path) -> None:
        self.entries = found
        self.path = path
        self.first: int | None = None  # the lowest node number, once a section has shown it
        self.places: dict[str, Callable[[int], str]] = {}  # by section, the line of each node
        self.type = self.choice("TYPE", _TYPES) if "TYPE" in found else ""
        for entry in (each for each in found.values() if each.key not in _KNOWN):
            close = difflib.get_close_matches(entry.key, _KNOWN, n=1, cutoff=0.9)
            fix = f"Did you mean {close[0]}?" if close else "Remove it to solve without it."
            raise InputError(
                f"{entry.place}: {entry.key[:40]} is not supported, and to ignore it could "
                f"change the problem. {fix}"
            )
        for key in _TYPES.get(self.type, ()):
            self.needed(key, found["TYPE"])
        self.size = int(self.needed("DIMENSION").number(whole=True))

    def needed(self, key: str, by: Entry | None = None) -> Entry:
        if key not in self.entries:
            cause = f"{by.place}: this {by.key} needs" if by else f"{self.path}: it needs"
            raise InputError(
                f"{cause} {key}, which is missing. Add it, or get a whole copy if the file is "
                "cut short."
            )
        return self.entries[key]

    def choice(self, key: str, known: Collection[str]) -> str:
        entry = self.needed(key)
        if entry.word not in known:
            raise InputError(
                f"{entry.place}: the {key} '{entry.word[:40]}' is not supported. Give a file "
                f"with one of: {', '.join(known)}."
            )
        return entry.word

    def alone(self, key: str, rival: str) -> Entry | None:
        entry = self.entries.get(key)
        if entry and rival in self.entries:
            raise InputError(f"{entry.place}: {key} cannot be combined with {rival}. Remove one.")
        return entry

    def distances(self) -> dict[str, Any]:
        kind = self.choice("EDGE_WEIGHT_TYPE", [*_ROUNDINGS, *_MATRICES])
        stated = self.entries["EDGE_WEIGHT_TYPE"]
        if kind in _MATRICES:
            check_matrix_size(self.size, f"{stated.place}: with {kind}, ")
        if kind == "EXPLICIT":
            return self._explicit(self.needed("EDGE_WEIGHT_SECTION", stated))
        if weights := self.entries.get("EDGE_WEIGHT_SECTION"):
            raise InputError(
                f"{weights.place}: {kind} would ignore these weights. Remove them, or make "
                "EDGE_WEIGHT_TYPE EXPLICIT."
            )
        self.needed("NODE_COORD_SECTION", stated)
        points = self.by_node("NODE_COORD_SECTION", 3 if kind.endswith("3D") else 2)
        if kind == "GEO":
            points = tsplib_costs.degrees(points)
        if kind in _MATRICES:
            costs = tsplib_costs.computed(kind, points)
            return {"points": points, "costs": costs, "on_globe": kind == "GEO"}
        if kind == "EUC_2D" and "TIME_WINDOW_SECTION" in self.entries:
            # The convention of the DIMACS challenge, under which the best costs are published.
            return {"points": points, "rounding": "down", "decimals": 1}
        scale = np.sqrt(10) if kind == "ATT" else 1
        return {"points": points / scale, "rounding": _ROUNDINGS[kind]}

    def _explicit(self, weights: Entry) -> dict[str, Any]:
        layout = self.choice("EDGE_WEIGHT_FORMAT", tsplib_costs.LAYOUTS)
        fields = {"costs": tsplib_costs.explicit(weights, layout, self.size)}
        self.places[weights.key] = lambda _: weights.place
        stated = self.entries.get("NODE_COORD_TYPE")
        if "DISPLAY_DATA_SECTION" in self.entries:
            fields["points"] = self.by_node("DISPLAY_DATA_SECTION", 2)
        elif "NODE_COORD_SECTION" in self.entries:
            width = 3 if stated and stated.word == "THREED_COORDS" else 2
            fields["points"] = self.by_node("NODE_COORD_SECTION", width)
        return fields

    def by_node(self, key: str, width: int) -> Floats:
        """Return a section's `width` values for each node, in the order of their numbers."""
        section = self.entries[key]
        values = section.numbers()
        rows = section.rows()
        for line, row in rows:
            if (count := len(row.split())) != width + 1:
                raise InputError(
                    f"{self.path}, line {line}: a row of {key} needs {width + 1} numbers, the "
                    f"node's first, and this has {count}. Correct it."
                )
        table = values.reshape(-1, width + 1)
        if self.first is None:
            self.first = 0 if 0 in table[:, 0] else 1
        nodes = range(self.first, self.first + self.size)
        lines: dict[int, int] = {}
        for (line, _), node in zip(rows, table[:, 0].tolist(), strict=True):
            if node % 1 or int(node) not in nodes:
                raise InputError(
                    f"{self.path}, line {line}: the node {node:.10g} is not one of {nodes[0]} to "
                    f"{nodes[-1]}. Correct it, or DIMENSION."
                )
            if lines.setdefault(int(node), line) != line:
                raise InputError(
                    f"{self.path}, line {line}: the node {node:.10g} is already on line "
                    f"{lines[int(node)]}. List each node once."
                )
        if len(lines) < self.size:
            missing = next(node for node in nodes if node not in lines)
            raise InputError(
                f"{section.place}: {key} has {len(lines):,} of {self.size:,} nodes, and lacks "
                f"node {missing}. Add it, or get a whole copy if the file is cut short."
            )
        self.places[key] = lambda at: f"{self.path}, line {lines[nodes[at]]}"
        return table[np.argsort(table[:, 0]), 1:]

    def depot(self, first: int) -> int:
        section = self.entries.get("DEPOT_SECTION")
        if section is None:
            return 0
        depots = [node - first for node in section.numbers().tolist() if node != -1]
        if len(depots) > 1:
            raise InputError(f"{section.place}: several depots are not supported. Keep one.")
        if not depots or depots[0] % 1 or not 0 <= depots[0] < self.size:
            raise InputError(
                f"{section.place}: DEPOT_SECTION names no node of this file. Give the depot's "
                "number, and then -1."
            )
        return int(depots[0])
