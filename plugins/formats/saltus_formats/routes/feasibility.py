"""Refuses a problem that no routes can solve, where one stop or the total demand proves it."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from saltus import InputError
from saltus_formats.routes.clock import clock_text
from saltus_formats.routes.sites import Sites
from saltus_formats.routes.stops import MAX_MATRIX, Floats, Stops, refuse

_SLACK = 1e-9  # for the float error of sums


class FleetError(InputError):
    """The vehicles cannot carry the total demand."""


def check_demands(stops: Stops) -> None:
    if stops.demand is not None and stops.capacity is not None:
        cause = (
            f"has the demand {{}}, over the capacity of {stops.capacity:.10g}. Raise --capacity, "
            "or split it into several stops."
        )
        is_heavy = _required(stops) & (stops.demand > stops.capacity)
        refuse(stops.names, "demand", is_heavy, cause, stops.demand)


def check_fleet(stops: Stops) -> None:
    if stops.demand is None or stops.capacity is None or stops.vehicles is None:
        return
    total = stops.demand[_required(stops)].sum()
    fleet = stops.vehicles * stops.capacity
    if total > fleet * (1 + _SLACK):
        raise FleetError(
            f"The total demand is {total:.10g}, but the fleet carries only {stops.vehicles} x "
            f"{stops.capacity:.10g} = {fleet:.10g}. Raise --vehicles or --capacity."
        )


def check_sites(sites: Sites, stops: Stops) -> None:
    if stops.demand is None:
        if np.isfinite(sites.capacity).any():
            raise InputError(
                "The sites have capacities, but the stops have no demands. Give each a demand, "
                "or remove the capacities."
            )
        return
    cause = (
        f"has the demand {{}}, and the largest site has a capacity of {sites.capacity.max():.10g}. "
        "Raise that, or split it into several stops."
    )
    is_heavy = _required(stops) & (stops.demand > sites.capacity.max())
    refuse(stops.names, "demand", is_heavy, cause, stops.demand)
    sites.check_demand(stops.demand[_required(stops)].sum())


def check_windows(stops: Stops) -> None:
    if stops.windows is None:
        return
    opens, closes = stops.windows.T
    places = np.arange(len(stops))
    service = np.zeros(len(stops)) if stops.service is None else stops.service

    def onward(place: int) -> Floats:
        return np.asarray(service[place] + stops.travel_time(place, places))

    def backward(place: int) -> Floats:
        return service + stops.travel_time(places, place)

    depots = range(stops.depots)
    earliest = np.maximum(opens, [opens[each] + onward(each) for each in depots])
    latest = np.minimum(closes, [closes[each] - backward(each) for each in depots])
    is_late = _required(stops) & (earliest > latest + _SLACK).all(axis=0)
    if is_late.any() and _has_shortcuts(stops, service):
        if len(stops) * stops.depots > MAX_MATRIX:
            return  # The proof takes quadratic time, so the search is left to find out.
        earliest = np.array([_earliest_starts(each, opens, closes, onward) for each in depots])
        # With time reversed, the latest start is the earliest one.
        latest = -np.array([_earliest_starts(each, -closes, -opens, backward) for each in depots])
        is_late &= (earliest > latest + _SLACK).all(axis=0)
    if not is_late.any():
        return
    earliest = earliest.min(axis=0)
    starts = [clock_text(each) for each in earliest] if stops.clock_times else earliest
    cause = "cannot be reached before {}, when its window has closed. Widen it, or raise --speed."
    refuse(stops.names, "windows", is_late & (earliest > closes + _SLACK), cause, starts)
    cause = (
        "cannot be served before {}, too late to get back to the depot in time. Allow longer "
        "routes, or remove the stop."
    )
    refuse(stops.names, "windows", is_late, cause, starts)


def _required(stops: Stops) -> NDArray[np.bool_]:
    is_stop = np.arange(len(stops)) >= stops.depots
    return is_stop if stops.prizes is None else is_stop & np.isinf(stops.prizes)


def _has_shortcuts(stops: Stops, service: Floats) -> bool:
    """Say whether a detour may beat the direct trip. Rounding saves at most one unit a stop."""
    if stops.costs is not None or stops.times is not None:
        return True
    saved = 10.0**-stops.decimals if stops.rounding in ("nearest", "down") else 0.0
    return bool(service[stops.depots :].min() < saved / stops.speed)


def _earliest_starts(
    depot: int, opens: Floats, closes: Floats, legs: Callable[[int], Floats]
) -> Floats:
    """Dijkstra's algorithm from the depot, with waiting, through stops that are reached in time."""
    starts = np.full(len(opens), np.inf)
    starts[depot] = opens[depot]
    is_pending = np.ones(len(opens), np.bool_)
    while len(ready := np.flatnonzero(is_pending & (starts <= closes + _SLACK))):
        place = int(ready[starts[ready].argmin()])
        is_pending[place] = False
        starts = np.minimum(starts, np.maximum(opens, starts[place] + legs(place)))
    return starts
