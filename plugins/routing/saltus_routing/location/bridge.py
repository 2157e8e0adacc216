"""What ties the routes to the sites: a site serves up to its capacity, and nothing while closed."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import saltus
from saltus import Edits, Features, World, unchecked_kernel
from saltus_routing.answers import shown
from saltus_routing.location.sites import SLACK
from saltus_routing.objective import demands


def relate(world: World, joint: Any, data: Any, settings: Any) -> saltus.Relation:
    """Each head belongs to its site. A stop belongs to none, since its site is not fixed."""
    routes = joint.routing
    owner = np.r_[np.full(routes.lists.count, -1), routes.depot]
    return saltus.Relation(routes.lists.items, joint.sites.is_open, owner)


class Loads(NamedTuple):
    """A site has two accounts: one for demand, and one that counts the stops which have none.

    The second never fills while the site is open, but bars those stops from a closed one.
    The accounts for demand come first, by site.
    """

    lists: saltus.Lists
    is_open: saltus.Variables
    depot: NDArray[np.int64]  # by list
    amount: NDArray[np.float64]  # by item
    account: NDArray[np.int64]  # by item: the one that it draws on at site 0
    capacity: NDArray[np.float64]  # by account
    room: saltus.FloatCache  # by account: its capacity, if the site is open, less its load
    counted: NDArray[np.float64]  # the same, as it was last counted from nothing
    site: saltus.IntCache  # by place: where it is served from, or -1
    names: Any


def _make(world: World, joint: Any) -> Loads:
    routes, sites = joint.routing, joint.sites.sites
    demand = demands(routes)
    is_weightless = demand == 0
    capacity = np.minimum(sites.capacity, demand.sum())
    if (demand % 1).any():
        capacity *= 1 + SLACK
    # A weightless stop counts as a typical one, so that the same penalty deters both.
    typical = 1.0 if is_weightless.all() else float(np.ceil(demand[~is_weightless].mean()))
    if is_weightless.any():
        capacity = np.r_[capacity, np.full(len(sites), typical * is_weightless.sum())]
    return Loads(
        routes.lists,
        joint.sites.is_open,
        routes.depot,
        np.where(is_weightless, typical, demand),
        is_weightless * len(sites),
        capacity,
        saltus.FloatCache(world, len(capacity)),
        np.zeros(len(capacity)),
        saltus.IntCache(world, len(routes.lists.items)),
        sites.names,
    )


@unchecked_kernel
def _site_of(loads: Loads, place: int) -> int:
    number = loads.lists.list_of(place)
    site: int = loads.depot[number] if number >= 0 else -1
    return site


@unchecked_kernel
def _count_rooms(loads: Loads) -> None:
    room = loads.counted
    for account in range(len(room)):
        room[account] = loads.capacity[account] * loads.is_open[account % len(loads.is_open)]
    for item in range(loads.lists.count):
        site = _site_of(loads, item)
        if site >= 0:
            room[loads.account[item] + site] -= loads.amount[item]


@unchecked_kernel
def _all_excess(world: World, loads: Loads, out: Features) -> None:
    _count_rooms(loads)
    for room in loads.counted:
        out.add(0, max(-room, 0.0))


@unchecked_kernel
def _reset(world: World, loads: Loads) -> None:
    _count_rooms(loads)
    for account in range(len(loads.counted)):
        loads.room[account] = loads.counted[account]
    for place in range(len(loads.site)):
        loads.site[place] = _site_of(loads, place)


@unchecked_kernel
def _excess(room: float, amount: float) -> float:
    """Return by how much the excess grows when an amount is taken out of the room."""
    return max(amount - room, 0.0) - max(-room, 0.0)


@unchecked_kernel
def _rate(world: World, loads: Loads, edits: Edits, out: Features) -> None:
    """A reversal names two places of one list, so it needs no case of its own."""
    for at in range(edits.start, edits.stop):
        _, item, place = edits[at]
        old = loads.site[item]
        new = loads.site[place] if place >= 0 else -1
        if old == new:
            continue
        account, amount, change = loads.account[item], loads.amount[item], 0.0
        if old >= 0:
            change += _excess(loads.room[account + old], -amount)
        if new >= 0:
            change += _excess(loads.room[account + new], amount)
        if change:
            out.add_for(at, 0, change)


@unchecked_kernel
def _commit(world: World, loads: Loads, edits: Edits) -> None:
    _, item, place = edits[edits.start]
    old = loads.site[item]
    new = loads.site[place] if place >= 0 else -1
    if old == new:
        return
    if old >= 0:
        loads.room[loads.account[item] + old] += loads.amount[item]
    if new >= 0:
        loads.room[loads.account[item] + new] -= loads.amount[item]
    loads.site[item] = new


@unchecked_kernel
def _switch(world: World, loads: Loads, out: Features) -> None:
    is_open = loads.is_open
    for site in is_open.changed():
        for account in range(site, len(loads.capacity), len(is_open)):
            added = loads.capacity[account] * (is_open[site] - is_open.before(site))
            out.add(0, _excess(loads.room[account], -added))
            loads.room[account] += added


def _broken(loads: Loads) -> list[str]:
    excess = np.maximum(-loads.counted, 0).reshape(-1, len(loads.names)).sum(axis=0)
    is_open = loads.is_open.values()
    return [
        f"the site '{loads.names[site]}' is {shown(excess[site])} over its capacity"
        if is_open[site]
        else f"the site '{loads.names[site]}' is closed, but has stops"
        for site in np.flatnonzero(excess)
    ]


TEMPLATE = saltus.FactorTemplate(
    "site-overload",
    1,
    _all_excess,
    _switch,
    edits=lambda loads: loads.lists.edits,
    rate=_rate,
    commit=_commit,
    reset=_reset,
    broken=_broken,
    data=_make,
    domain="location-routing",
)
