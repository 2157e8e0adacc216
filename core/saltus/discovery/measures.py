"""What one run of a set of options is worth: its work to reach a metric."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from saltus.compiler.layout import Array
from saltus.discovery.plan import Plan
from saltus.moves.option import Option
from saltus.racing.racer import Racer, Run
from saltus.search.problem import Problem
from saltus.search.result import Result
from saltus.search.settings import search_settings

Options = tuple[Option, ...]
FEW, MOST_RUNS = 3, 24  # the seeds that show a typical run, and the most runs of one comparison

LONG_RUN, MIN_LONG_RUN = 300, 100_000  # samples to find a metric's limit: a variable, and in all
STUCK = 20  # a run is stuck once it has had this many times the typical run's samples


class WorkToTarget:
    """A run's value is minus its log work. One that was given up counts as half done.

    Cost is counted in work and never in time, so the same seed gives the same race.
    """

    least_gain = 0.05  # that is worth another option
    harm = "leaves runs stuck"  # the verdict on an option that fails the safeguard
    final_work = 1.5e6  # for each side of a final
    budget = 8e8  # work, after which no new candidate is tried

    def __init__(self, problems: Sequence[Problem], plan: Plan, settings: dict[str, Any]) -> None:
        self.problems = problems
        self.plan = plan
        self.settings = {k: v for k, v in settings.items() if k not in ("seed", "options")}
        self.seed = int(np.random.default_rng(search_settings(settings).seed).integers(2**62))
        self.spent = 0.0
        self.racer = Racer(self.run, len(problems), self.seed)
        for each in problems:
            each._metric(settings.get("metric"))  # A missing truth is reported before any search.
            each._preparer.meters = True
        self.longest = max(LONG_RUN * max(each.size for each in problems), MIN_LONG_RUN)
        self.targets = self._targets_of(())

    def search(self, options: Options, instance: int, seed: int, **own: Any) -> Result:
        result = self.problems[instance].search(options=options, seed=seed, **self.settings | own)
        self.spent += result.work
        return result

    def typical_samples(self, options: Options) -> float:
        return float(np.median([run.samples for run in self.racer.runs(options, range(FEW))]))

    def affordable(self, options: Options, work: float, least: int, most: int = MOST_RUNS) -> int:
        """Return the seeds of each instance that fit in so much work, with `most` runs in all."""
        each = np.median([run.work for run in self.racer.runs(options, range(FEW))])
        return max(int(min(work / each, most) / len(self.problems)), least)

    def _targets_of(self, options: Options) -> Array:
        most = self.settings.get("max_samples", self.longest)
        limits = np.zeros((len(self.problems), FEW))
        for at, seed in np.ndindex(limits.shape):
            self.search(options, at, self.seed + seed, max_samples=most)
            limits[at, seed] = self.problems[at].measure(self.settings.get("metric"))
        limit: Array = np.median(limits, axis=1)
        return limit - (1 - self.plan.target) * abs(limit)

    def run(self, options: Options, instance: int, seed: int, cap: float) -> Run:
        samples = int(min(cap, 2 * self.longest))
        result = self.search(options, instance, seed, samples=samples, until=self.targets[instance])
        work = (1 + result.work) * (1 if result.reached else 2)
        return Run(-math.log(work), work, result.samples, result.reached)

    def harms(self, entry: Options, kept: Options) -> bool:
        """Tell whether the entry leaves a run below the target that arrives without options."""
        cap = max(STUCK * self.typical_samples(entry), 2 * self.typical_samples(()))
        seeds = self.affordable(entry, 2 * self.final_work, FEW)
        starts = np.ndindex(len(self.problems), seeds)
        failed = ((at, s) for at, s in starts if not self.racer.run(entry, at, s, cap).finished)
        plain = (self.racer.run((), at, seed, cap) for at, seed in failed)
        # A remembered run may have arrived only because it had a higher cap.
        return any(run.finished and run.samples <= cap for run in plain)

    def record(self, kept: Options, round_: int) -> dict[Problem, list[Result]]:
        if round_ == 2:  # The first options may show that the plain searches were cut short.
            targets = self._targets_of(kept)
            if (higher := targets > self.targets + 0.01 * abs(self.targets)).any():
                self.targets = np.where(higher, targets, self.targets)
                self.racer.known.clear()
        # Going on past the target shows which moves pay near the end.
        samples = min(int(2 * self.typical_samples(kept)), self.longest)
        seeds = range(self.seed, self.seed + (self.plan.runs or FEW))
        results = [self.search(kept, 0, seed, samples=samples, record=True) for seed in seeds]
        return {self.problems[0]: results}
