"""The routes as Lists, and what they cost. The head of each list stands at its depot."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import saltus
from saltus_formats import Stops

EARTH_RADIUS = 6371.0088  # kilometres
MAX_LISTS = 200_000  # of several depots together


class Routes(NamedTuple):
    """Item i is the place i + `stops.depots`. The lists of one depot are consecutive."""

    lists: saltus.Lists
    stops: Stops
    plot: Any  # where to draw them, or None
    depot: NDArray[np.int64]  # by list


def make_routes(
    world: saltus.World, stops: Stops, plot: Any, supply: NDArray[np.float64] | None = None
) -> Routes:
    """`supply` is the most that each depot will serve. It spares lists, and is not enforced."""
    vehicles = [_vehicles(stops)] if stops.depots == 1 else _vehicles_by_depot(stops, supply)
    depot = np.repeat(np.arange(stops.depots), vehicles)
    distances = _distances(stops).take(_places(stops, depot))
    lists = saltus.Lists(world, "stop", len(stops) - stops.depots, len(depot), distances=distances)
    return Routes(lists, stops, plot, depot)


def _places(stops: Stops, depot: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return where each item and each head is among the stops."""
    return np.concatenate([np.arange(stops.depots, len(stops)), depot])


def _by_place(routes: Routes, values: NDArray[np.float64]) -> NDArray[np.float64]:
    return values[_places(routes.stops, routes.depot)]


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


def _vehicles_by_depot(stops: Stops, supply: NDArray[np.float64] | None) -> list[int]:
    """Without windows, the routes of a depot are over half full on average, or two could be one."""
    count = len(stops) - stops.depots
    demand = np.zeros(count) if stops.demand is None else stops.demand[stops.depots :]
    served = np.minimum(np.full(stops.depots, math.inf) if supply is None else supply, demand.sum())
    most = np.searchsorted(np.sort(demand).cumsum(), served * (1 + 1e-9), side="right")
    if stops.windows is None:
        most = np.minimum(most, np.ceil(2 * served / (stops.capacity or math.inf)))
    if most.sum() > MAX_LISTS:
        raise saltus.InputError(
            f"The {stops.depots:,} depots could send out {most.sum():,.0f} routes between them, "
            f"and the limit is {MAX_LISTS:,}. Give fewer depots, or split the problem."
        )
    return [max(int(each), 1) for each in most]


def _windows(routes: Routes) -> NDArray[np.float64]:
    stops = routes.stops
    given = np.tile([0, math.inf], (len(stops), 1)) if stops.windows is None else stops.windows
    return _by_place(routes, given)


def _times(routes: Routes) -> saltus.Distances:
    if routes.stops.times is None:
        return routes.lists.distances
    return saltus.Distances(routes.stops.times).take(_places(routes.stops, routes.depot))


def _prizes(routes: Routes) -> NDArray[np.float64]:
    prizes, depots = routes.stops.prizes, routes.stops.depots
    return np.full(routes.lists.count, math.inf) if prizes is None else prizes[depots:]


def demands(routes: Routes) -> NDArray[np.float64]:
    """Return each item's demand, which is 0 if the stops have none."""
    demand, depots = routes.stops.demand, routes.stops.depots
    return np.zeros(routes.lists.count) if demand is None else demand[depots:]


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
        amount=demands,
        capacity=lambda routes: routes.stops.capacity or math.inf,
        **_ON,
    ),
    saltus.carried_factors(
        "lateness",
        windows=_windows,
        travel=_times,
        pace=lambda routes: 1 / routes.stops.speed if routes.stops.times is None else 1,
        service=lambda r: 0 if r.stops.service is None else _by_place(r, r.stops.service),
        **_ON,
    ),
]
WEIGHTS = {each.name: [-1.0] for each in COSTS} | {each.name: [-math.inf] for each in CONSTRAINTS}
