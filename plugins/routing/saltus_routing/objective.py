"""The routes as Lists, and what they cost. The depot is the head of every list."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import saltus
from saltus_formats import Stops

EARTH_RADIUS = 6371.0088  # kilometres


class Routes(NamedTuple):
    """Item i is the place i + 1 of the `stops`."""

    lists: saltus.Lists
    stops: Stops
    plot: Any  # where to draw them, or None


def make_routes(world: saltus.World, stops: Stops, plot: Any) -> Routes:
    distances = _distances(stops).take(_depot_last(np.arange(len(stops))))
    lists = saltus.Lists(world, "stop", len(stops) - 1, _vehicles(stops), distances=distances)
    return Routes(lists, stops, plot)


def _depot_last(by_place: NDArray[Any]) -> NDArray[Any]:
    return np.roll(by_place, -1, axis=0)


def _distances(stops: Stops) -> saltus.Distances:
    if stops.costs is not None:
        return saltus.Distances(stops.costs)
    if stops.on_globe:
        return saltus.Distances(points=stops.points, radius=EARTH_RADIUS)
    return saltus.Distances(points=stops.points, rounding=stops.rounding, decimals=stops.decimals)


def _vehicles(stops: Stops) -> int:
    """Return how many vehicles may be of use. Two that are under half full could be one."""
    most = max(min(stops.vehicles or len(stops), len(stops) - 1), 1)
    if stops.is_tour:
        return 1
    if stops.windows is not None or stops.costs is not None:
        return most
    if stops.demand is None or stops.capacity is None:
        return 1
    return min(most, 2 * math.ceil(stops.demand.sum() / stops.capacity) + 1)


def _windows(routes: Routes) -> NDArray[np.float64]:
    stops = routes.stops
    given = np.tile([0, math.inf], (len(stops), 1)) if stops.windows is None else stops.windows
    return _depot_last(given)


def _times(routes: Routes) -> saltus.Distances:
    if routes.stops.times is None:
        return routes.lists.distances
    return saltus.Distances(routes.stops.times).take(_depot_last(np.arange(len(routes.stops))))


def _prizes(routes: Routes) -> NDArray[np.float64]:
    stops = routes.stops
    return np.full(len(stops) - 1, math.inf) if stops.prizes is None else stops.prizes[1:]


_ON: dict[str, Any] = {"lists": lambda routes: routes.lists, "domain": "routing"}
COSTS = [
    saltus.adjacent_factors("travel", **_ON),
    saltus.in_use_factors("vehicles", cost=lambda routes: routes.stops.vehicle_cost, **_ON),
    saltus.left_out_factors("prizes", price=lambda r: np.nan_to_num(_prizes(r), posinf=0), **_ON),
]
CONSTRAINTS = [
    saltus.left_out_factors("unserved", price=lambda routes: np.isinf(_prizes(routes)), **_ON),
    saltus.load_factors(
        "overload",
        amount=lambda routes: 0 if routes.stops.demand is None else routes.stops.demand[1:],
        capacity=lambda routes: routes.stops.capacity or math.inf,
        **_ON,
    ),
    saltus.carried_factors(
        "lateness",
        windows=_windows,
        travel=_times,
        pace=lambda routes: 1 / routes.stops.speed if routes.stops.times is None else 1,
        service=lambda r: 0 if r.stops.service is None else _depot_last(r.stops.service),
        **_ON,
    ),
]
WEIGHTS = {each.name: [-1.0] for each in COSTS} | {each.name: [-math.inf] for each in CONSTRAINTS}
