"""Templates on Lists that are declared from arrays: adjacent items, loads, use and absence.

Each has one feature, which a weight of -1 makes a cost, and one of minus infinity a constraint.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from saltus.compiler.kernel import unchecked_kernel
from saltus.compiler.layout import Array
from saltus.factors.features import Features
from saltus.factors.template import FactorTemplate
from saltus.parts.picks import picking
from saltus.state.caches import FloatCache
from saltus.state.distances import Distances
from saltus.state.edits import Edits
from saltus.state.links import NONE
from saltus.state.lists import REVERSE, Lists
from saltus.state.world import World

Pick = Callable[[Any], Lists]
Numbers = Callable[[Any], ArrayLike]
SLACK = 1e-9  # of a limit, so that 0.1 and 0.2 fit into 0.3


def on_lists(name: str, whole: Any, rate: Any, make: Any, **more: Any) -> FactorTemplate:
    """Its data say whether any state `differs` from another. If none does, it is never asked."""

    def edits(data: Any) -> Edits | None:
        return data.lists.edits if data.differs else None

    return FactorTemplate(name, 1, whole, edits=edits, rate=rate, data=make, **more)


def numbers(given: ArrayLike, count: int, name: str, infinite: bool = False) -> Array:
    """Return one float for each of `count`, from that many or from one for all."""
    array = np.asarray(given, float)
    if array.shape not in ((), (count,)) or (np.isnan if infinite else _is_odd)(array).any():
        raise ValueError(f"{name} must be one number, or {count} of them")
    return np.full(count, array)


def _is_odd(array: Array) -> Array:
    return ~np.isfinite(array)


class _Adjacent(NamedTuple):
    lists: Lists
    cost: Distances
    is_symmetric: bool
    differs: bool = True


@unchecked_kernel
def _all_arcs(world: World, data: _Adjacent, out: Features) -> None:
    total = 0.0
    for place in range(len(data.lists.items)):
        if data.lists._list_of(place) != NONE:
            total += data.cost._between(place, data.lists._links.step(place, 0))
    out.add(0, total)


@unchecked_kernel
def _reversal(data: _Adjacent, a: int, b: int) -> float:
    links, cost, change = data.lists._links, data.cost, 0.0
    if not data.is_symmetric:
        a, b = data.lists.in_order(a, b)
        place = links.step(a, 0)
        while place != b:
            following = links.step(place, 0)
            change += cost._between(following, place) - cost._between(place, following)
            place = following
    after_a, after_b = links.step(a, 0), links.step(b, 0)
    change += cost._between(a, b) + cost._between(after_a, after_b)
    return change - cost._between(a, after_a) - cost._between(b, after_b)


@unchecked_kernel
def _detour(cost: Distances, before: int, item: int, after: int) -> float:
    return cost._between(before, item) + cost._between(item, after) - cost._between(before, after)


@unchecked_kernel
def _rate_arcs(world: World, data: _Adjacent, edits: Edits, out: Features) -> None:
    links, cost = data.lists._links, data.cost
    for at in range(edits.start, edits.stop):
        kind, item, place = edits._row(at)
        change = 0.0
        if kind == REVERSE:
            change = _reversal(data, item, place)
        else:
            if data.lists._list_of(item) != NONE:
                change -= _detour(cost, links.step(item, 1), item, links.step(item, 0))
            if place != NONE:
                change += _detour(cost, place, item, links.step(place, 0))
        edits._change[at] = change
    out._add_changes(edits)


@picking
def adjacent_factors(
    name: str,
    *,
    lists: Pick,
    cost: Callable[[Any], Distances | ArrayLike] | None = None,
    domain: str | None = None,
) -> FactorTemplate:
    """The sum of the `cost` from each place to the next. By default it is the lists' distances."""

    def make(world: World, instance: Any) -> _Adjacent:
        own = lists(instance)
        costs = own.distances if cost is None else own._by_place(cost(instance), "cost")
        own.is_directed |= not costs._is_symmetric
        if own.lists > 1:
            from_home = costs._from(own.count)
            own.items.add_priority(from_home)
            own.items.add_priority(-from_home)
        return _Adjacent(own, costs, costs._is_symmetric)

    return on_lists(name, _all_arcs, _rate_arcs, make, domain=domain)


class _Loads(NamedTuple):
    lists: Lists
    amount: Array  # float[items]
    capacity: Array  # float[lists]
    room: FloatCache  # by list: its capacity less its load
    differs: bool


@unchecked_kernel
def _room_in(data: _Loads, number: int) -> float:
    lists, room = data.lists, data.capacity[number]
    item = lists._links.step(lists.count + number, 0)
    while item < lists.count:
        room -= data.amount[item]
        item = lists._links.step(item, 0)
    return float(room)


@unchecked_kernel
def _all_excess(world: World, data: _Loads, out: Features) -> None:
    for number in range(data.lists.lists):
        out.add(0, max(-_room_in(data, number), 0.0))


@unchecked_kernel
def _count_loads(world: World, data: _Loads) -> None:
    for number in range(data.lists.lists):
        data.room[number] = _room_in(data, number)


@unchecked_kernel
def _excess(room: float, amount: float) -> float:
    return max(amount - room, 0.0) - max(-room, 0.0)


@unchecked_kernel
def _rate_loads(world: World, data: _Loads, edits: Edits, out: Features) -> None:
    for at in range(edits.start, edits.stop):
        kind, item, place = edits._row(at)
        old = data.lists._list_of(item)
        new = NONE if place == NONE else data.lists._list_of(place)
        change = 0.0
        if kind != REVERSE and old != new and old != NONE:
            change += _excess(data.room._get(old), -data.amount[item])
        if kind != REVERSE and old != new and new != NONE:
            change += _excess(data.room._get(new), data.amount[item])
        edits._change[at] = change
    out._add_changes(edits)


@unchecked_kernel
def _shift_load(world: World, data: _Loads, edits: Edits) -> None:
    (kind, item, place), lists = edits._row(edits.start), data.lists
    if kind != REVERSE and lists._vacated[0] != NONE:
        data.room[lists._list_of(lists._vacated[0])] += data.amount[item]
    if kind != REVERSE and place != NONE:
        data.room[lists._list_of(place)] -= data.amount[item]


@picking
def load_factors(
    name: str, *, lists: Pick, amount: Numbers, capacity: Numbers, domain: str | None = None
) -> FactorTemplate:
    """By how much the lists' sums of their items' `amount` exceed each list's `capacity`."""

    def make(world: World, instance: Any) -> _Loads:
        own = lists(instance)
        amounts = numbers(amount(instance), own.count, "amount")
        limits = numbers(capacity(instance), own.lists, "capacity", infinite=True)
        most = amounts.clip(min=0).sum()
        limits, differs = np.minimum(limits, most), bool((limits < most).any())
        if not (amounts == np.rint(amounts)).all():
            limits += SLACK * np.abs(limits)
        if differs:
            own.items.add_priority(np.pad(amounts, (0, own.lists)))
        return _Loads(own, amounts, limits, FloatCache(world, own.lists), differs)

    def enforce(data: _Loads, is_hard: bool) -> None:
        data.lists._limits.set_load(data.amount, data.room, is_hard)

    more = {"commit": _shift_load, "reset": _count_loads, "_enforce": enforce, "domain": domain}
    return on_lists(name, _all_excess, _rate_loads, make, **more)


class _Prices(NamedTuple):
    lists: Lists
    price: Array  # by list, or by item
    differs: bool


@unchecked_kernel
def _all_in_use(world: World, data: _Prices, out: Features) -> None:
    for number in range(data.lists.lists):
        if data.lists._length_of(number):
            out.add(0, data.price[number])


@unchecked_kernel
def _rate_use(world: World, data: _Prices, edits: Edits, out: Features) -> None:
    lists = data.lists
    for at in range(edits.start, edits.stop):
        kind, item, place = edits._row(at)
        old, new = lists._list_of(item), NONE if place == NONE else lists._list_of(place)
        edits._change[at] = 0.0
        if kind != REVERSE and old != NONE and old != new and lists._length_of(old) == 1:
            edits._change[at] -= data.price[old]
        if kind != REVERSE and new != NONE and lists._length_of(new) == 0:
            edits._change[at] += data.price[new]
    out._add_changes(edits)


@picking
def in_use_factors(
    name: str, *, lists: Pick, cost: Numbers, domain: str | None = None
) -> FactorTemplate:
    """The sum of the `cost` of each list that has items."""

    def make(world: World, instance: Any) -> _Prices:
        costs = numbers(cost(instance), lists(instance).lists, "cost")
        return _Prices(lists(instance), costs, bool(costs.any()))

    return on_lists(name, _all_in_use, _rate_use, make, domain=domain)


@unchecked_kernel
def _all_left_out(world: World, data: _Prices, out: Features) -> None:
    for item in range(data.lists.count):
        if data.lists._list_of(item) == NONE:
            out.add(0, data.price[item])


@unchecked_kernel
def _rate_absence(world: World, data: _Prices, edits: Edits, out: Features) -> None:
    for at in range(edits.start, edits.stop):
        kind, item, place = edits._row(at)
        leaves = int(place == NONE) - int(data.lists._list_of(item) == NONE)
        edits._change[at] = 0.0 if kind == REVERSE else leaves * data.price[item]
    out._add_changes(edits)


@picking
def left_out_factors(
    name: str, *, lists: Pick, price: Numbers | None = None, domain: str | None = None
) -> FactorTemplate:
    """The sum of the `price` of each item that is in no list. By default each counts 1."""

    def make(world: World, instance: Any) -> _Prices:
        prices = numbers(price(instance) if price else 1, lists(instance).count, "price")
        return _Prices(lists(instance), prices, bool(prices.any()))

    return on_lists(name, _all_left_out, _rate_absence, make, domain=domain)
