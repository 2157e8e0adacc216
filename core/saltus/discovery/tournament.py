"""Races entries on the score, each time on seeds that no earlier race has seen."""

import contextlib
import itertools
import math
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from saltus.compiler.layout import Array
from saltus.discovery.bench import Outcome, Spread, run_entry
from saltus.discovery.budgets import LEAST_WORK, Budget, work_in
from saltus.discovery.entries import Entry
from saltus.progress import Advance

SPREAD_SEEDS, SPREAD_SHARE = 5, 1 / 8  # of the runs that measure an instance's spread
LEAST_SPREAD = 0.01  # in typical changes of the score
LEAST_UNIT = 0.1  # spreads. Entries that are closer than this are all but level.
EVENLY = 0.3  # of the mean unit, at least: an instance that all solve alike has little to say
BREACH = 100.0  # typical changes that a broken constraint counts as
A_VARIABLE = 250  # work that a shortened run has at least. Less would only be an opening.


class OutOfTimeError(Exception):
    """The time limit of the whole discovery has passed."""


class Heat(NamedTuple):
    """By entry, an array over the cases, each of which is an instance and a seed."""

    spreads: dict[Entry, Array]  # the score in its instance's spread, less what is broken
    scores: dict[Entry, Array]  # NaN where a constraint is broken
    instances: Array

    def leads(self, entry: Entry, rival: Entry) -> Array:
        """A large lead counts by its logarithm, or one instance would decide alone."""
        leads: Array = np.arcsinh(self.spreads[entry] - self.spreads[rival])
        return leads

    def standings(self) -> tuple[dict[Entry, float], float]:
        """Return each entry's mean, and the standard error of the difference between two.

        The unit is a case's usual distance from its best. Far behind, it hardly matters how far.
        """
        values = np.array(list(self.spreads.values()))
        behind = values.max(axis=0) - values
        usual = np.median(behind, axis=0)
        units = np.array([usual[self.instances == each].mean() for each in self.instances])
        values = -np.arcsinh(behind / np.maximum(units, max(LEAST_UNIT, EVENLY * units.mean())))
        rest = values - values.mean(axis=0) - values.mean(axis=1, keepdims=True) + values.mean()
        variance = (rest**2).sum() / max((len(values) - 1) * (values.shape[1] - 1), 1)
        means = dict(zip(self.spreads, values.mean(axis=1).tolist(), strict=True))
        return means, math.sqrt(2 * variance / values.shape[1])

    def joined(self, later: "Heat") -> "Heat":
        """Return the cases of both heats, for the entries of the later."""
        both = (
            {e: np.r_[old[e], new[e]] for e in new}
            for old, new in zip(self[:2], later[:2], strict=True)
        )
        return Heat(next(both), next(both), np.r_[self.instances, later.instances])


class Tournament:
    """`budgets` has that of a whole search of each instance, and `spent` counts in those."""

    def __init__(
        self,
        spread: Spread,
        budgets: Sequence[Budget],
        sizes: Sequence[int],
        rng: np.random.Generator,
        time_limit: float | None,
        advance: Advance,
    ) -> None:
        self.spread, self.budgets, self.rng, self.advance = spread, list(budgets), rng, advance
        self.deadline = time.monotonic() + (time_limit or math.inf)
        self.sizes, self.spent = sizes, 0.0
        self.thoroughness = 1.0  # multiplies the cases of every heat
        self.units = self.typical = np.ones(len(budgets))
        self._instances = itertools.cycle(range(len(budgets)))

    def case(self, share: float) -> tuple[int, int, Budget]:
        """Return the instance whose turn it is, a fresh seed, and this share of its budget."""
        instance = next(self._instances)
        whole = self.budgets[instance]
        least = max(LEAST_WORK, A_VARIABLE * self.sizes[instance]) / work_in(whole)
        budget = {name: min(max(share, least), 1) * each for name, each in whole.items()}
        return instance, int(self.rng.integers(2**62)), budget

    def run(self, task: Callable[..., Any], jobs: Sequence[Any], more: float = 0) -> list[Any]:
        """Run tasks whose arguments end with a case. Each costs its search, and so much `more`."""
        results = []
        with contextlib.ExitStack() as stack:
            running = self.spread(task, jobs)
            stack.callback(getattr(running, "close", list))  # which halts the rest
            for result, (*_, instance, _, budget) in zip(running, jobs, strict=True):
                share = work_in(budget) / work_in(self.budgets[instance]) + more
                results.append(result)
                self.spent += share
                self.advance(share)
                if time.monotonic() > self.deadline:
                    raise OutOfTimeError
        return results

    def measure_spreads(self, typical: Sequence[float]) -> Array:
        """Set each instance's unit to the naive moves' deviation over seeds.

        Return those deviations, in typical changes of the score.
        """
        count = len(self.budgets)
        cases = sorted(
            (self.case(SPREAD_SHARE) for _ in range(SPREAD_SEEDS * count)), key=_instance
        )
        found = self.run(run_entry, [(Entry(), *each) for each in cases])
        self.typical = np.array(typical)
        spreads: Array = np.reshape([each.score for each in found], (count, -1)).std(1, ddof=1)
        least = max(LEAST_SPREAD, EVENLY * float(np.median(spreads / self.typical)))
        self.units = np.maximum(spreads, least * self.typical)
        relative: Array = spreads / self.typical
        return relative

    def heat(self, entries: Sequence[Entry], share: float, usual: float) -> Heat:
        """Run every entry on the same fresh cases, at this share of the budget."""
        count = max(round(usual * self.thoroughness), 2)
        entries, cases = list(dict.fromkeys(entries)), [self.case(share) for _ in range(count)]
        jobs = [(entry, *case) for case in cases for entry in entries]
        found: list[Outcome] = self.run(run_entry, jobs)
        score, broken = np.reshape(found, (count, len(entries), 2)).T
        at = list(map(_instance, cases))
        spreads = (score - broken * BREACH * self.typical[at]) / self.units[at]
        scores = np.where(broken > 0, np.nan, score)
        by_entry = (dict(zip(entries, each, strict=True)) for each in (spreads, scores))
        return Heat(next(by_entry), next(by_entry), np.array(at))


def _instance(case: tuple[int, int, Budget]) -> int:
    return case[0]
