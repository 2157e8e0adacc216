"""Measures the work that a set of options takes to reach a target."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from saltus.compiler.layout import Array
from saltus.inference.problem import Problem
from saltus.inference.result import Result
from saltus.moves.option import Option

SEEDS = 24
LONG_RUN = 300  # samples a variable, after which a search for the limit is cut short
MIN_LONG_RUN = 100_000
SLACK = 20  # a run is stuck once it has had this many times the typical run's samples
Options = tuple[Option, ...]


class Run(NamedTuple):
    samples: int
    work: float
    reached: bool


class Race:
    """Runs are seeded and remembered, and their cost is counted, so a race always ends alike.

    Successive runs take the instances in turn.
    """

    def __init__(
        self, problems: Sequence[Problem], settings: dict[str, Any], share: float, seed: int
    ) -> None:
        self.problems, self.settings, self.share, self.spent = problems, settings, share, 0.0
        self.seeds = np.random.default_rng(seed).integers(2**62, size=SEEDS).tolist()
        self.size = max(each.size for each in problems)
        self.longest = max(LONG_RUN * self.size, MIN_LONG_RUN)
        self._runs: dict[tuple[Options, int], Run] = {}
        for each in problems:
            each._preparer.meters = True
        self.targets = self._targets_of(())

    def _targets_of(self, options: Options) -> Array:
        limits, most = [], self.settings.get("max_samples", self.longest)
        for run, problem in enumerate([*self.problems] * 3):
            self.search(options, run, max_samples=most)
            limits.append(problem.measure(self.settings.get("metric")))
        limit = np.median(np.reshape(limits, (3, -1)), axis=0)
        targets: Array = limit - (1 - self.share) * abs(limit)
        return targets

    def aim_higher(self, options: Options) -> None:
        """Raise a target if the options show that the plain searches were cut short."""
        targets = self._targets_of(options)
        if (higher := targets > self.targets + 0.01 * abs(self.targets)).any():
            self.targets = np.where(higher, targets, self.targets)
            self._runs.clear()

    def search(self, options: Sequence[Option], run: int, **settings: Any) -> Result:
        problem, given = self.problems[run % len(self.problems)], self.settings | settings
        result = problem.search(options=options, seed=self.seeds[run % SEEDS], **given)
        self.spent += _work_of(result)
        return result

    def _to_target(self, options: Options, run: int, samples: int) -> Result:
        target = float(self.targets[run % len(self.problems)])
        return self.search(options, run, samples=samples, until=target)

    def runs(self, options: Options, count: int, cap: float = math.inf) -> list[Run]:
        """Return the first `count` runs, each given up after `cap` samples."""
        samples = int(min(cap, 2 * self.longest))
        for at in range(count):
            known = self._runs.get((options, at))
            if known is None or not (known.reached or known.samples >= samples):
                result = self._to_target(options, at, samples)
                self._runs[options, at] = Run(result.samples, _work_of(result), result.reached)
        return [self._runs[options, at] for at in range(count)]

    def log_work(self, options: Options, count: int, cap: float = math.inf) -> Array:
        """Return each run's log work. One that was given up counts as half done."""
        runs = self.runs(options, count, cap)
        logs: Array = np.log([run.work * (1 if run.reached else 2) for run in runs])
        return logs

    def typical_samples(self, options: Options) -> float:
        return float(np.median([run.samples for run in self.runs(options, 3)]))

    def affordable_runs(self, options: Options, budget: float, cap: float = math.inf) -> int:
        """Return how many runs, from 3 to SEEDS, fit in so much work."""
        return int(np.clip(budget / np.exp(self.log_work(options, 3, cap).mean()), 3, SEEDS))

    def stuck(self, options: Options, count: int) -> bool:
        """Tell whether the options leave a run below the target that arrives without them."""
        cap = max(SLACK * self.typical_samples(options), 2 * self.typical_samples(()))
        failed = (at for at, run in enumerate(self.runs(options, count, cap)) if not run.reached)
        plain = (self._to_target((), at, int(cap)) for at in failed)
        return any(result.reached for result in plain)


def _work_of(result: Result) -> float:
    return 1 + result.work
