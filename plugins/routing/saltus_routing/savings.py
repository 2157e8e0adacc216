"""Clarke and Wright's start: each stop has a route, and the joins that save most are made."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import saltus
from saltus_formats import Stops

Indices = NDArray[np.int64]
Floats = NDArray[np.float64]
CANDIDATES = 40  # nearest stops that a stop may be joined to


class _Paths(NamedTuple):
    """By place. The figures of a path are kept at its first."""

    following: Indices  # 0 at the end of a path
    first: Indices  # of the path that ends here, or else -1
    last: Indices  # of the path that starts here, or else -1
    load: Floats
    duration: Floats  # from the start of its first service to the end of its last, at least
    opens: Floats  # when that duration can start
    closes: Floats


def by_savings(stops: Stops, distances: saltus.Distances) -> list[list[int]]:
    """Return routes as lists of items, the longest first. `distances` are among the items."""
    near = distances.nearest(CANDIDATES)[0] + 1
    tails, heads = np.nonzero(near)[0] + 1, near[near > 0].astype(np.int64)
    saving = stops.travel(tails, 0) + stops.travel(0, heads) - stops.travel(tails, heads)
    order = np.argsort(-saving, kind="stable")[: (saving + stops.vehicle_cost > 0).sum()]
    tails, heads, places = tails[order], heads[order], np.arange(len(stops))
    load, service = (
        np.zeros(len(stops)) if e is None else e.copy() for e in (stops.demand, stops.service)
    )
    opens, closes = (
        np.tile([0, math.inf], (len(stops), 1)) if stops.windows is None else stops.windows
    ).T
    opens = np.maximum(opens, opens[0] + stops.travel_time(0, places))
    closes = np.minimum(closes, closes[0] - stops.travel_time(places, 0) - service)
    paths = _Paths(0 * places, places.copy(), places.copy(), load, service, opens, closes)
    capacity = float(stops.capacity or math.inf)
    saltus.execute(_join, tails, heads, stops.travel_time(tails, heads), capacity, paths)
    routes = [[first] for first in np.flatnonzero(paths.last >= 0)[1:].tolist()]
    for route in routes:
        while following := int(paths.following[route[-1]]):
            route.append(following)
    return sorted(([place - 1 for place in each] for each in routes), key=len, reverse=True)


@saltus.kernel
def _join(tails: Indices, heads: Indices, times: Floats, capacity: float, paths: _Paths) -> None:
    for at in range(len(tails)):
        tail, head = tails[at], heads[at]
        first, last = paths.first[tail], paths.last[head]
        if (
            first < 0
            or last < 0
            or first == head
            or paths.load[first] + paths.load[head] > capacity
        ):
            continue
        gap = paths.duration[first] + times[at]
        if paths.opens[first] + gap > paths.closes[head]:
            continue
        wait = max(paths.opens[head] - gap - paths.closes[first], 0.0)
        paths.load[first] += paths.load[head]
        paths.duration[first] = gap + wait + paths.duration[head]
        paths.opens[first] = max(paths.opens[head] - gap, paths.opens[first]) - wait
        paths.closes[first] = min(paths.closes[head] - gap, paths.closes[first])
        paths.following[tail], paths.first[tail], paths.last[head] = head, -1, -1
        paths.first[last], paths.last[first] = first, last
