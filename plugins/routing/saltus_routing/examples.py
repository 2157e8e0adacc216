"""Generated problems of several shapes, for the checks and for choosing defaults."""

from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from saltus_formats import Stops

Rng = np.random.Generator
SIDE = 1000


def scattered(size: int, rng: Rng, clusters: int = 0) -> NDArray[np.float64]:
    """Return points in a square: spread evenly, or most of them around so many centres."""
    points = rng.uniform(0, SIDE, (size, 2))
    if clusters:
        around = points[rng.integers(clusters, size=size)]
        around += rng.laplace(0, SIDE / 8 / clusters**0.5 / 2, (size, 2))
        points = np.where(rng.random((size, 1)) < 0.9, around, points)
    return points


def tour(size: int, rng: Rng, clusters: int = 0) -> Stops:
    return Stops(points=np.rint(size * scattered(size, rng, clusters) / 10), rounding="nearest")


def deliveries(size: int, rng: Rng, clusters: int = 0, length: float = 10) -> Stops:
    """A vehicle takes about `length` stops."""
    demand = np.r_[0, rng.integers(1, 100, size - 1)]
    capacity = max(round(length * demand[1:].mean()), demand.max())
    points = np.rint(scattered(size, rng, clusters))
    return Stops(points=points, rounding="nearest", demand=demand, capacity=int(capacity))


def appointments(size: int, rng: Rng, clusters: int = 0, length: float = 10) -> Stops:
    """Deliveries of which three in four have a narrow window."""
    plain = deliveries(size, rng, clusters, 1.5 * length)
    away, service = plain.travel(0, np.arange(size)), np.r_[0, np.full(size - 1, 20.0)]
    day = 2 * away.max() + 20 + 100 * length
    middle = rng.uniform(away, day - away - service)
    half = np.where(rng.random(size) < 0.75, day / 40, day)
    windows = np.column_stack([middle - half, middle + half]).clip(0, day)
    windows[0] = 0, day
    return attrs.evolve(plain, windows=windows, service=service)


def example(size: int, rng: Rng) -> tuple[Stops, dict[str, Any]]:
    """Every template has a say in it."""
    made = appointments(max(size * 2 // 3, 3), rng, length=3)
    prizes = np.where(np.arange(len(made)) % 2, np.inf, SIDE)
    return attrs.evolve(made, prizes=prizes, vehicles=len(made) // 2 + 1, vehicle_cost=50.0), {}
