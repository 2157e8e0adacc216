"""What one run of a set of options is worth: its work to reach a metric, or its score."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from saltus.compiler.layout import Array
from saltus.discovery.plan import Plan
from saltus.moves.option import Option
from saltus.racing.racer import Racer, Run, standard_error
from saltus.search.problem import Problem
from saltus.search.result import Result
from saltus.search.settings import search_settings

Options = tuple[Option, ...]
FEW, MOST_RUNS = 3, 24  # the seeds that show a typical run, and the most runs of one comparison
BUDGETED = ("work", "levels", "learner")  # the settings that only a race on the score heeds

LONG_RUN, MIN_LONG_RUN = 300, 100_000  # samples to find a metric's limit: a variable, and in all
STUCK = 20  # a run is stuck once it has had this many times the typical run's samples

WORK, LEAST_WORK, MOST_WORK = 500, 3e5, 6e6  # of a search: for each variable, and its bounds
EASIEST = 2e4  # where every seed reaches the same score, the work is cut, but no further
PLAIN = 6  # seeds that measure the spread without options
FINAL_RUNS, SEARCHES = 12, 220  # for each side of a final, and of each instance in the whole race
LONGER, LONGER_SEEDS = 4, 4  # times the work at which a winner must not lose, and on how many seeds
CLEARLY = 3.0  # standard errors behind, at which one instance decides against an option
BREACH = 100.0  # typical changes in score that a broken constraint counts as
RECORDED, WARMTH = 60_000, 0.25  # recorded samples, and their temperature in typical changes


class Measure(ABC):
    """Cost is counted in work and never in time, so the same seed gives the same race."""

    least_gain: float  # that is worth another option
    harm: str  # the verdict on an option that fails the safeguard
    final_work: float  # for each side of a final
    budget: float  # work, after which no new candidate is tried
    chains: int | None = None  # the most candidates without a loop in a round
    targets: Array | None = None  # of the metric, by instance

    def __init__(self, problems: Sequence[Problem], plan: Plan, settings: dict[str, Any]) -> None:
        self.problems = problems
        self.plan = plan
        self.settings = {k: v for k, v in settings.items() if k not in ("seed", "options")}
        self.seed = int(np.random.default_rng(search_settings(settings).seed).integers(2**62))
        self.spent = 0.0
        self.racer = Racer(self.run, len(problems), self.seed)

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

    @abstractmethod
    def run(self, options: Options, instance: int, seed: int, cap: float) -> Run: ...

    @abstractmethod
    def harms(self, entry: Options, kept: Options) -> bool:
        """The safeguard: tell whether the entry does harm that its mean lead would hide."""

    @abstractmethod
    def record(self, kept: Options, round_: int) -> dict[Problem, list[Result]]:
        """Return the recorded searches, if any, from which a round proposes its candidates."""

    @abstractmethod
    def report(self, lead: float) -> dict[str, Any]:
        """Return a lead as the field of a Candidate or a Discovery that shows it."""


class WorkToTarget(Measure):
    """A run's value is minus its log work. One that was given up counts as half done."""

    least_gain = 0.05
    harm = "leaves runs stuck"
    final_work = 1.5e6
    budget = 8e8
    targets: Array

    def __init__(self, problems: Sequence[Problem], plan: Plan, settings: dict[str, Any]) -> None:
        super().__init__(problems, plan, settings)
        for each in problems:
            each._metric(settings.get("metric"))  # A missing truth is reported before any search.
            each._preparer.meters = True
        self.longest = max(LONG_RUN * max(each.size for each in problems), MIN_LONG_RUN)
        self.targets = self._targets_of(())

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

    def report(self, lead: float) -> dict[str, Any]:
        return {"effect": math.exp(-lead)}


class ScoreAtEqualWork(Measure):
    """A run's value is its score in *spreads*: standard deviations over seeds with no option."""

    least_gain = 1e-6
    harm = "ends worse"
    chains = 8

    def __init__(self, problems: Sequence[Problem], plan: Plan, settings: dict[str, Any]) -> None:
        super().__init__(problems, plan, settings)
        given = settings.get("work")
        self.work = [given or min(max(WORK * p.size, LEAST_WORK), MOST_WORK) for p in problems]
        for at, problem in enumerate(problems):
            while True:
                plain = [self.racer.run((), at, seed).value for seed in range(PLAIN)]
                if np.ptp(plain) > 1e-9 * abs(plain[0]) or given or self.work[at] < EASIEST:
                    break
                self.work[at] /= 4
                self.racer.known.clear()
            spread = float(np.std(plain, ddof=1))
            self.racer.units[at] = max(spread, 0.01 * problem._scorer.typical)
        self.final_work = FINAL_RUNS * float(np.median(self.work))
        self.budget = self.spent + SEARCHES * sum(self.work)
        self.longer = Racer(partial(self.run, times=LONGER), len(problems), self.seed)
        self.longer.units = self.racer.units

    def run(self, options: Options, instance: int, seed: int, cap: float, times: int = 1) -> Run:
        result = self.search(options, instance, seed, work=times * self.work[instance])
        score, broken = result._whole
        penalty = broken * BREACH * self.problems[instance]._scorer.typical
        return Run(score - penalty, self.work[instance], result.samples)

    def harms(self, entry: Options, kept: Options) -> bool:
        """Tell whether more work puts the entry behind overall, or clearly on one instance."""
        behind = self.longer.leads(kept, entry, range(LONGER_SEEDS)) - self.least_gain
        clearly = any(each.mean() > CLEARLY * standard_error(each) for each in behind)
        return clearly or behind.mean() > standard_error(behind)

    def record(self, kept: Options, round_: int) -> dict[Problem, list[Result]]:
        """A search with a budget keeps no record, so plain moves are recorded once, kept warm."""
        steady = {name: value for name, value in self.settings.items() if name not in BUDGETED}
        steady |= {"options": (), "samples": RECORDED, "record": True}
        seeds = range(self.seed, self.seed + (self.plan.runs or 1))
        return {
            p: [p.search(**steady, temperature=WARMTH * p._scorer.typical, seed=s) for s in seeds]
            for p in self.problems
            if round_ == 1
        }

    def report(self, lead: float) -> dict[str, Any]:
        return {"gain": lead}
