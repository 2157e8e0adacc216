"""The states that a search starts from."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import saltus
from saltus_formats import read_routes
from saltus_routing.objective import Routes
from saltus_routing.savings import by_savings

Indices = NDArray[np.int64]
CANDIDATES = 6  # nearest ends that an end of a path may be joined to, in one pass


def greedy(routes: Routes, rng: np.random.Generator) -> None:
    """A tour takes the shortest arcs that fit, and routes the arcs that save most."""
    lists, count = routes.lists, len(routes.stops)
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


def at_random(routes: Routes, rng: np.random.Generator) -> None:
    lists = routes.lists
    lists.assign(np.array_split(rng.permutation(lists.count), lists.lists))


def from_file(routes: Routes, path: Path) -> None:
    found = [np.array(each[1:], int) - 1 for each in read_routes(path, routes.stops)]
    # Routes that there is no vehicle for are left out, and the search finds their stops a place.
    routes.lists.assign(sorted(found, key=len, reverse=True)[: routes.lists.lists])
