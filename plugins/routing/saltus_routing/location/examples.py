"""Generated networks of sites and stops, for the checks and for discovering options."""

from typing import Any

import attrs
import numpy as np

from saltus_formats import Locations, Sites, Stops
from saltus_routing.examples import SIDE, Rng, deliveries, scattered

SHARE = 1 / 3  # of the sites, that the demand needs


def network(
    size: int,
    rng: Rng,
    sites: int = 8,
    clusters: int = 0,
    length: float = 8,
    tightness: float | None = None,
    price: float = 1,
) -> Locations:
    """Return `size` stops and so many `sites`. A vehicle takes about `length` stops.

    The demand is `tightness` times the capacity of a third of the sites, if those are of average
    size. So near 1 they must be filled almost exactly. By default it is drawn from 0.7 to 1.
    `price` multiplies the sites' costs.
    """
    plain = deliveries(size + 1, rng, clusters, length)
    assert plain.points is not None and plain.demand is not None and plain.capacity
    demand, needed = plain.demand[1:], max(round(SHARE * sites), 1)
    tightness = rng.uniform(0.7, 1) if tightness is None else tightness
    scale = rng.uniform(0.8, 1.2, sites)
    capacity = np.ceil(scale / scale.mean() * demand.sum() / (needed * tightness))
    # Each route goes out into its site's region and back. A site costs about as much as these
    # trips of its own routes do, so that neither its price nor its position settles the choice.
    trip = SIDE / needed**0.5
    usual = trip * max(demand.sum() / plain.capacity / needed, 1)
    opening_cost = np.rint(price * usual * scale * rng.uniform(0.7, 1.3, sites))
    stops = Stops(
        points=np.r_[np.rint(scattered(sites, rng)), plain.points[1:]],
        rounding="nearest",
        demand=np.r_[np.zeros(sites), demand],
        capacity=plain.capacity,
        vehicle_cost=SIDE / 10,
        depots=sites,
    )
    capacity = np.maximum(capacity, demand.max())
    return Locations(Sites(opening_cost=opening_cost, capacity=capacity), stops)


def example(size: int, rng: Rng) -> tuple[Locations, dict[str, Any]]:
    """Every template of the routes has a say in it, and one stop has no demand."""
    made = network(max(size // 3, 2), rng, sites=2 + size // 20, length=3, tightness=0.7)
    stops, places = made.stops, np.arange(len(made.stops))
    assert stops.demand is not None
    changes: dict[str, Any] = {
        "demand": np.r_[stops.demand[:-1], 0],
        "windows": np.tile([0, 3 * SIDE], (len(stops), 1)),
        "prizes": np.where(places % 2, np.inf, SIDE),
    }
    return Locations(made.sites, attrs.evolve(stops, **changes)), {}
