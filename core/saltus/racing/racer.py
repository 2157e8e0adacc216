"""Runs entrants on shared seeds, and estimates how far one leads another."""

import math
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np

from saltus.compiler.layout import Array


class Run(NamedTuple):
    value: float  # higher is better
    work: float
    samples: int
    finished: bool = True


class Racer:
    """`measure(entrant, instance, seed, cap)` makes one run, and may give up after `cap` samples.

    Seeds count from `first`. A run is made once, unless it was given up under a lower cap.
    """

    def __init__(
        self, measure: Callable[[Any, int, int, float], Run], instances: int, first: int
    ) -> None:
        self.measure = measure
        self.first = first
        self.instances = instances
        self.known: dict[tuple[Hashable, int, int], tuple[Run, float]] = {}

    def run(self, entrant: Hashable, instance: int, seed: int, cap: float = math.inf) -> Run:
        run, earlier_cap = self.known.get((entrant, instance, seed), (None, 0.0))
        if run is None or (not run.finished and earlier_cap < cap):
            run = self.measure(entrant, instance, self.first + seed, cap)
            self.known[entrant, instance, seed] = run, cap
        return run

    def runs(self, entrant: Hashable, seeds: range, cap: float = math.inf) -> list[Run]:
        return [self.run(entrant, at, seed, cap) for at in range(self.instances) for seed in seeds]

    def values(self, entrant: Hashable, seeds: range, cap: float = math.inf) -> Array:
        """Return float[instance, seed]."""
        values: Array = np.array([run.value for run in self.runs(entrant, seeds, cap)])
        return values.reshape(-1, len(seeds))

    def leads(self, one: Hashable, other: Hashable, seeds: range, cap: float = math.inf) -> Array:
        return self.values(one, seeds, cap) - self.values(other, seeds, cap)


def standard_error(values: Array) -> float:
    """Return that of the mean of float[seed] or float[instance, seed]."""
    return math.sqrt(values.var(axis=-1, ddof=1).mean() / values.size)
