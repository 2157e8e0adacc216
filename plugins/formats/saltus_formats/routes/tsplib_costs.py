"""The TSPLIB distances that need a matrix."""

import numpy as np

from saltus import InputError
from saltus_formats.routes.stops import Floats
from saltus_formats.routes.tsplib_syntax import Entry

# One triangle read by columns is the other read by rows.
_UPPER = ("UPPER_ROW", "UPPER_DIAG_ROW", "LOWER_COL", "LOWER_DIAG_COL")
_LOWER = ("LOWER_ROW", "LOWER_DIAG_ROW", "UPPER_COL", "UPPER_DIAG_COL")
LAYOUTS = ("FULL_MATRIX", *_UPPER, *_LOWER)


def explicit(section: Entry, layout: str, n: int) -> Floats:
    is_given = np.ones((n, n), np.bool_)
    if layout != "FULL_MATRIX":
        lower = np.tri(n, k=0 if "DIAG" in layout else -1, dtype=np.bool_)
        is_given = lower if layout in _LOWER else lower.T
    values = section.numbers()
    if len(values) != is_given.sum():
        raise InputError(
            f"{section.place}: {section.key} has {len(values):,} numbers, but {layout} needs "
            f"{is_given.sum():,} for {n:,} nodes. Correct DIMENSION or EDGE_WEIGHT_FORMAT, or "
            "get a whole copy if the file is cut short."
        )
    costs = np.zeros((n, n))
    costs.T[is_given] = values
    costs[is_given] = values
    np.fill_diagonal(costs, 0)  # ATSP files put a large number there
    return costs


def degrees(points: Floats) -> Floats:
    """GEO writes degrees and minutes as DDD.MM."""
    whole = np.trunc(points)
    return np.asarray(whole + 5 * (points - whole) / 3)


def computed(kind: str, points: Floats) -> Floats:
    """Return the costs of GEO, whose points are in degrees, or of MAN_* or MAX_*."""
    costs = np.empty((len(points), len(points)))
    if kind == "GEO":
        # TSPLIB fixes this pi and this radius, and its optima depend on them.
        north, east = (3.141592 * points / 180).T
        for at in range(len(points)):
            across = np.cos(east[at] - east)
            near = (1 + across) * np.cos(north[at] - north)
            far = (1 - across) * np.cos(north[at] + north)
            costs[at] = np.floor(6378.388 * np.arccos(np.clip((near - far) / 2, -1, 1)) + 1)
    else:
        combine = np.sum if kind.startswith("MAN") else np.max
        for at, point in enumerate(points):
            costs[at] = np.floor(combine(np.abs(points - point), axis=1) + 0.5)
    np.fill_diagonal(costs, 0)
    return costs
