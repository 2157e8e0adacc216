"""Reads a location-routing instance in the format of Prins, Prodhon and Wolfler Calvo."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from saltus import InputError
from saltus_formats.routes.draft import Draft, SiteDraft
from saltus_formats.routes.stops import Floats
from saltus_formats.routes.tsplib_syntax import Entry, without_remarks

START = re.compile(r"\A(\s*#.*\n)*\s*\d+\s+\d+\s")
SCALE = 100  # of the distances, if costs are whole numbers


def read(text: str, path: Path) -> SiteDraft:
    """The file is bare numbers, so only their count tells where each part starts."""
    whole = Entry(path, 1, "the file", without_remarks(text))
    values = whole.numbers()
    lines = np.array([line for line, row in whole.rows() for _ in row.split()])
    stops, sites = int(values[0]), int(values[1])
    if not stops or not sites:
        raise InputError(f"{path}: there are {stops} stops and {sites} sites. Give some of each.")
    sizes = {
        "counts": 2,
        "coordinates": 2 * (sites + stops),
        "capacity of a vehicle": 1,
        "sites' capacities": sites,
        "demands": stops,
        "opening costs": sites,
        "cost of a vehicle": 1,
        "flag for real costs": 1,
    }
    _check_count(path, sizes, lines, f"{stops:,} stops and {sites:,} sites")
    ends = np.cumsum(list(sizes.values()))[:-1]
    _, points, capacity, limits, demand, opening, vehicle, is_real = np.split(values, ends)
    _, of_points, _, of_limits, of_demand, of_opening, _, _ = np.split(lines, ends)
    if is_real[0] not in (0, 1):
        raise InputError(
            f"{path}, line {lines[-1]}: the last number is {is_real[0]:g}. Make it 0 for distances "
            f"that are multiplied by {SCALE} and rounded up, or 1 for those that stay as they are."
        )
    fields: dict[str, Any] = {
        "names": [str(place) for place in range(1, sites + stops + 1)],
        "points": points.reshape(-1, 2) * (1 if is_real[0] else SCALE),
        "rounding": None if is_real[0] else "up",
        "demand": np.r_[np.zeros(sites), demand],
        "capacity": float(capacity[0]),
        "vehicle_cost": float(vehicle[0]),
    }
    places = {
        "demand": lambda at: f"{path}, line {of_demand[at - sites]}",
        "capacity": lambda at: f"{path}, line {of_limits[at]}",
        "opening_cost": lambda at: f"{path}, line {of_opening[at]}",
    }
    draft = Draft(fields, str(path), lambda at: f"{path}, line {of_points[2 * at]}", places=places)
    return SiteDraft(draft, range(sites), opening, limits)


def _check_count(path: Path, sizes: dict[str, int], lines: Floats, counted: str) -> None:
    needed = 0
    for part, size in sizes.items():
        needed += size
        if len(lines) < needed:
            raise InputError(
                f"{path}, line {lines[-1]}: the file ends before it has given the {part}. "
                f"{counted} take {sum(sizes.values()):,} numbers, and it has {len(lines):,}. "
                "Add the rest, or correct the two counts at the top."
            )
    if len(lines) > needed:
        raise InputError(
            f"{path}, line {lines[needed]}: the file goes on, but {counted} take only {needed:,} "
            f"numbers, and it has {len(lines):,}. Remove the others, or correct the two counts at "
            "the top."
        )
