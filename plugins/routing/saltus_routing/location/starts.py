"""The states that a search for sites and routes starts from."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from saltus_routing import starts
from saltus_routing.location.sites import SLACK, by_price, first_to_cover
from saltus_routing.objective import demands

SPARE = 1.1  # the capacity that is opened at first, over the demand


def greedy(joint: Any, rng: np.random.Generator) -> None:
    """Open the sites whose capacity is cheapest, and serve each stop from the nearest with room."""
    routes = joint.routing
    order = by_price(joint.sites.sites, demands(routes).sum())
    starts.from_depots(routes, _allotted(joint, order, None))
    open_those_in_use(joint)


def at_random(joint: Any, rng: np.random.Generator) -> None:
    """Open sites in a random order, and serve each stop from any of them that has room."""
    order = rng.permutation(len(joint.sites.sites))
    starts.from_depots(joint.routing, _allotted(joint, order, rng))
    open_those_in_use(joint)


def from_file(joint: Any, path: Path) -> None:
    starts.from_file(joint.routing, path)
    open_those_in_use(joint)


def open_those_in_use(joint: Any) -> None:
    routes = joint.routing
    used = routes.depot[[len(each) > 0 for each in routes.lists.members()]]
    joint.sites.is_open.assign(np.isin(np.arange(routes.stops.depots), used))


def _allotted(
    joint: Any, order: NDArray[np.int64], rng: np.random.Generator | None
) -> NDArray[np.int64]:
    """Return each item's site, or -1 if none can take it. Sites are opened in this `order`.

    The largest demands choose first, since the small ones fit into what is left.
    """
    stops, sites, demand = joint.routing.stops, joint.sites.sites, demands(joint.routing)
    is_open = np.arange(len(order)) < first_to_cover(sites, order, SPARE * demand.sum())
    room, site_of = sites.capacity[order], np.full(len(demand), -1)
    is_optional = np.zeros(len(stops)) if stops.prizes is None else np.isfinite(stops.prizes)
    for item in np.lexsort((-demand, is_optional[stops.depots :])).tolist():
        cost = starts.round_trips(stops, order, item + stops.depots)
        can_take = np.isfinite(cost) & (room >= demand[item] * (1 - SLACK))
        if not can_take.any() or demand[item] > (stops.capacity or np.inf):
            continue
        if not (can_take & is_open).any():
            is_open[can_take.argmax()] = True
        cost = cost if rng is None else rng.random(len(order))
        chosen = np.where(can_take & is_open, cost, np.inf).argmin()
        room[chosen] -= demand[item]
        site_of[item] = order[chosen]
    return site_of
