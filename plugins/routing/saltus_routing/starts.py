"""The states that a search starts from."""

from pathlib import Path

import attrs
import numpy as np
from numpy.typing import NDArray

import saltus
from saltus_formats import Stops, read_routes
from saltus_routing.objective import Routes, demands
from saltus_routing.savings import by_savings

Indices = NDArray[np.int64]
CANDIDATES = 6  # nearest ends that an end of a path may be joined to, in one pass


def greedy(routes: Routes, rng: np.random.Generator) -> None:
    """A tour takes the shortest arcs that fit, and routes the arcs that save most."""
    lists, count = routes.lists, len(routes.stops)
    if routes.stops.depots > 1:
        depots = np.arange(routes.stops.depots)
        trips = (round_trips(routes.stops, depots, place) for place in range(len(depots), count))
        return from_depots(routes, np.array([each.argmin() for each in trips], np.int64))
    if not routes.stops.is_tour:
        among = lists.distances.take(np.arange(lists.count))
        return lists.assign(by_savings(routes.stops, among)[: lists.lists])
    linked, far_end = np.full((count, 2), -1), np.arange(count)
    while (linked >= 0).sum() < 2 * (count - 1):
        ends = np.flatnonzero(linked[:, 1] < 0)
        near, distance = lists.distances.take(ends).nearest(CANDIDATES)
        order = np.argsort(distance, axis=None, kind="stable")[: (near >= 0).sum()]
        saltus.execute(_join, ends[order // near.shape[1]], ends[near.flat[order]], linked, far_end)
    path = np.full(count, linked[:, 1].argmin())
    saltus.execute(_walk, linked, path)
    return lists.assign([np.roll(path, -path.argmax())[1:]])


@saltus.kernel
def _join(firsts: Indices, seconds: Indices, linked: Indices, far_end: Indices) -> None:
    """Take each arc that joins the ends of two paths."""
    for at in range(len(firsts)):
        a, b = firsts[at], seconds[at]
        if linked[a, 1] < 0 and linked[b, 1] < 0 and far_end[a] != b:
            linked[a, int(linked[a, 0] >= 0)], linked[b, int(linked[b, 0] >= 0)] = b, a
            end_a, end_b = far_end[a], far_end[b]
            far_end[end_a], far_end[end_b] = end_b, end_a


@saltus.kernel
def _walk(linked: Indices, path: Indices) -> None:
    for at in range(1, len(path)):
        path[at] = linked[path[at - 1]].sum() - (path[at - 2] if at > 1 else -1)


def round_trips(stops: Stops, depots: Indices, place: int) -> NDArray[np.float64]:
    """Return the cost of serving only this place from each depot: infinite if that is too late."""
    cost = stops.travel(depots, place) + stops.travel(place, depots)
    if stops.windows is None:
        return cost
    opens, closes = stops.windows.T
    start = np.maximum(opens[depots] + stops.travel_time(depots, place), opens[place])
    back = start + stops.travel_time(place, depots)
    back += 0 if stops.service is None else stops.service[place]
    return np.where((start <= closes[place]) & (back <= closes[depots]), cost, np.inf)


def from_depots(routes: Routes, depot_of: Indices) -> None:
    """Route each depot's items by their savings. An item whose depot is -1 is left out."""
    found, demand = [], demands(routes)
    for depot in np.unique(depot_of[depot_of >= 0]).tolist():
        items = np.flatnonzero(depot_of == depot)
        own = _among(routes.stops, np.r_[depot, items + routes.stops.depots])
        joined = by_savings(own, routes.lists.distances.take(items))
        own_routes = [items[each] for each in joined]
        # Savings join only near stops. Without windows, the lightest routes fit together too.
        while len(own_routes) > (routes.depot == depot).sum() and own.windows is None:
            own_routes.sort(key=lambda each: demand[each].sum())
            own_routes[:2] = [np.concatenate(own_routes[:2])]
        found += [(depot, each) for each in own_routes]
    _assign(routes, found)


def _among(stops: Stops, places: Indices) -> Stops:
    """Return the problem of these places alone, of which the first is the one depot."""
    rows = dict.fromkeys(("points", "demand", "windows", "service", "prizes"), (places,))
    indices = rows | dict.fromkeys(("costs", "times"), np.ix_(places, places))
    given = {name: getattr(stops, name) for name in indices}
    taken = {name: each[indices[name]] for name, each in given.items() if each is not None}
    return attrs.evolve(stops, names=(), depots=1, **taken)


def _assign(routes: Routes, found: list[tuple[int, Indices]]) -> None:
    """Give each route, as its depot and its items, one of that depot's lists.

    The shortest are left out if there are too few, and the search finds their stops a place.
    """
    members = [np.zeros(0, np.int64)] * routes.lists.lists
    free = np.searchsorted(routes.depot, np.arange(routes.stops.depots))
    for depot, items in sorted(found, key=lambda each: -len(each[1])):
        if free[depot] < len(members) and routes.depot[free[depot]] == depot:
            members[free[depot]] = items
            free[depot] += 1
    routes.lists.assign(members)


def at_random(routes: Routes, rng: np.random.Generator) -> None:
    lists = routes.lists
    lists.assign(np.array_split(rng.permutation(lists.count), lists.lists))


def from_file(routes: Routes, path: Path) -> None:
    found, depots = read_routes(path, routes.stops), routes.stops.depots
    _assign(routes, [(each[0], np.array(each[1:], np.int64) - depots) for each in found])
