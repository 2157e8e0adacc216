"""A time, or another amount, that is carried along each list and must keep within windows.

A place that is reached late counts its lateness, and the list goes on as if it had been on time.
This *time warp* (Nagata et al. 2010) lets an insertion be rated from two numbers: the earliest
start before it, and the latest start after it.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from saltus.compiler.kernel import unchecked_kernel
from saltus.compiler.layout import Array
from saltus.factors.features import Features
from saltus.factors.list_costs import SLACK, Numbers, Pick, numbers, on_lists
from saltus.factors.template import FactorTemplate
from saltus.parts.picks import picking
from saltus.state.caches import FloatCache
from saltus.state.distances import Distances
from saltus.state.edits import Edits
from saltus.state.links import NONE
from saltus.state.lists import REVERSE, Lists
from saltus.state.world import World

ENDLESS = 1e100  # stands for an open end of a window, since infinities do not subtract


class _Carried(NamedTuple):
    lists: Lists
    travel: Distances
    pace: float  # amount for each unit of travel
    service: Array  # float[places]
    opens: Array
    closes: Array
    earliest: FloatCache  # a head's is when its list leaves
    latest: FloatCache  # a head's is when its list must be back
    differs: bool


@unchecked_kernel
def _leg(data: _Carried, place: int, following: int) -> float:
    return float(data.service[place] + data.pace * data.travel._between(place, following))


@unchecked_kernel
def _visit(data: _Carried, start: float, place: int, following: int) -> tuple[float, float]:
    """Go on from a place, begun at `start`. Return the start at the next, and its lateness."""
    arrival = max(start + _leg(data, place, following), data.opens[following])
    return min(arrival, data.closes[following]), max(arrival - data.closes[following], 0.0)


@unchecked_kernel
def _rejoin(data: _Carried, start: float, place: int, following: int) -> float:
    """Return the lateness that going on from here adds to the rest of a list."""
    return max(start + _leg(data, place, following) - data.latest._get(following), 0.0)


@unchecked_kernel
def _detour(data: _Carried, before: int, item: int, after: int) -> float:
    start, late = _visit(data, data.earliest._get(before), before, item)
    direct = _rejoin(data, data.earliest._get(before), before, after)
    return late + _rejoin(data, start, item, after) - direct


@unchecked_kernel
def _lateness(data: _Carried, head: int, moved: int, behind: int) -> float:
    """Walk a whole list, in which the item `moved`, if there is one, comes `behind` a place."""
    links, start, total = data.lists._links, data.opens[head], 0.0
    place = cursor = head
    while True:
        if place == behind:
            following = moved
        else:
            cursor = links.step(cursor, 0)
            following = cursor = links.step(cursor, 0) if cursor == moved else cursor
        start, late = _visit(data, start, place, following)
        place, total = following, total + late
        data.lists._world.spend(4)
        if place == head:
            return total


@unchecked_kernel
def _stretch(data: _Carried, a: int, b: int, back: int) -> float:
    """Return the lateness on the way from `a` to past `b`, with the stretch between reversed."""
    links, place, start, total = data.lists._links, a, data.earliest._get(a), 0.0
    following, last = (b, links.step(a, 0)) if back else (links.step(a, 0), b)
    while place != last:
        start, late = _visit(data, start, place, following)
        place, following, total = following, links.step(following, back), total + late
        data.lists._world.spend(4)
    return total + _rejoin(data, start, place, links.step(b, 0))


@unchecked_kernel
def _all_lateness(world: World, data: _Carried, out: Features) -> None:
    for head in range(data.lists.count, len(data.lists.items)):
        out.add(0, _lateness(data, head, NONE, NONE))


@unchecked_kernel
def _rate(world: World, data: _Carried, edits: Edits, out: Features) -> None:
    lists, links = data.lists, data.lists._links
    for at in range(edits.start, edits.stop):
        kind, item, place = edits._row(at)
        old, change = lists._list_of(item), 0.0
        if kind == REVERSE:
            a, b = lists.in_order(item, place)
            change = _stretch(data, a, b, 1) - _stretch(data, a, b, 0)
        elif place != NONE and old == lists._list_of(place):
            head = lists.count + old
            change = _lateness(data, head, item, place) - _lateness(data, head, NONE, NONE)
        else:
            if old != NONE:
                change -= _detour(data, links.step(item, 1), item, links.step(item, 0))
            if place != NONE:
                change += _detour(data, place, item, links.step(place, 0))
        edits._change[at] = change
    out._add_changes(edits)


@unchecked_kernel
def _pass_on(data: _Carried, before: int, after: int, changed: int) -> None:
    """Bring the times up to date around so many new arcs, until they stop changing."""
    links, count = data.lists._links, data.lists.count
    place, following, left = before, links.step(before, 0), changed
    while following < count:
        start = _visit(data, data.earliest._get(place), place, following)[0]
        if left <= 0 and start == data.earliest._get(following):
            break
        data.earliest[following] = start
        place, following, left = following, links.step(following, 0), left - 1
    place, following, left = links.step(after, 1), after, changed
    while place < count:
        start = data.latest._get(following) - _leg(data, place, following)
        start = max(min(start, data.closes[place]), data.opens[place])
        if left <= 0 and start == data.latest._get(place):
            break
        data.latest[place] = start
        place, following, left = links.step(place, 1), place, left - 1


@unchecked_kernel
def _commit(world: World, data: _Carried, edits: Edits) -> None:
    (kind, item, place), lists = edits._row(edits.start), data.lists
    left = lists._vacated[0]
    was_listed = kind != REVERSE and left != NONE
    if kind == REVERSE or (was_listed and lists._list_of(left) == lists._list_of(item)):
        head = lists.count + lists._list_of(item)
        _pass_on(data, head, head, lists.count)
        return
    if was_listed:
        _pass_on(data, left, lists._vacated[1], 0)
    if place != NONE:
        _pass_on(data, place, lists._links.step(item, 0), 1)


@unchecked_kernel
def _reset(world: World, data: _Carried) -> None:
    for head in range(data.lists.count, len(data.lists.items)):
        data.earliest[head], data.latest[head] = data.opens[head], data.closes[head]
        _pass_on(data, head, head, data.lists.count)


@picking
def carried_factors(
    name: str,
    *,
    lists: Pick,
    windows: Numbers,
    travel: Callable[[Any], Distances | ArrayLike] | None = None,
    pace: Callable[[Any], float] | None = None,
    service: Numbers | None = None,
    domain: str | None = None,
) -> FactorTemplate:
    """By how much an amount that is carried along the lists overruns each place's window.

    A list starts at the opening of its head's window. At each place the amount waits for the
    opening, and then grows by the `service` there and by `pace` times the `travel` to the next,
    which is by default the lists' distance.
    """

    def make(world: World, instance: Any) -> _Carried:
        own, given = lists(instance), np.asarray(windows(instance), float)
        rows, places = own._rows(given, "windows"), len(own.items)
        if given.shape[1:] != (2,) or not (given[:, 0] <= given[:, 1]).all():
            raise ValueError("each of the windows must be two numbers, the lower first")
        opens, closes = given[rows].clip(-ENDLESS, ENDLESS).T
        closes = closes + SLACK * np.abs(given[np.isfinite(given)]).max(initial=0)
        stay = numbers(service(instance) if service else 0, len(given), "service")[rows]
        moving = own.distances if travel is None else own._by_place(travel(instance), "travel")
        differs = bool((given[:, 1] < np.inf).any())
        own.is_directed |= differs
        caches = FloatCache(world, places), FloatCache(world, places)
        rate = float(pace(instance)) if pace else 1.0
        return _Carried(own, moving, rate, stay, opens.copy(), closes, *caches, differs)

    def enforce(data: _Carried, is_hard: bool) -> None:
        times = data.earliest, data.latest
        data.lists._limits.set_windows((data.opens, data.closes), *times, is_hard=is_hard)

    more = {"commit": _commit, "reset": _reset, "_enforce": enforce, "domain": domain}
    return on_lists(name, _all_lateness, _rate, make, **more)
