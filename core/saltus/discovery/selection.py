"""Keeps the candidates that measurably save work, and retracts those that stop doing so."""

import itertools
import math
from collections.abc import Sequence

import attrs
import numpy as np

from saltus.compiler.layout import Array
from saltus.discovery.race import SEEDS, Options, Race
from saltus.discovery.ranking import Candidate
from saltus.moves.option import Option

HEATS = ((1, 10), (3, 5), (5, 3))  # runs each, and how many candidates go through
CHEAP, MORE = 1.5e5, 5  # runs of less work than this are made more often, up to so many times
SLACK = 8  # a run is given up at this many times the kept options' samples
GAIN = 0.05  # the least saving, in log work, that is worth another option
CONFIDENCE = 2.0  # standard errors by which it must show
BUDGET = 8e8  # work, after which no new candidate is tried
FINAL = 1.5e6  # work for each side of a final


class Selection:
    """`kept` is the set so far, and `candidates` holds the latest word on each one considered."""

    def __init__(self, race: Race) -> None:
        self.race, self.round = race, 0
        self.kept: Options = ()
        self.candidates: dict[Option, Candidate] = {}

    @property
    def exhausted(self) -> bool:
        return self.race.spent > BUDGET

    def consider(self, candidates: Sequence[Candidate]) -> bool:
        """Race candidates against the kept set. Tell whether that set has changed."""
        before, self.round = self.kept, self.round + 1
        for each in candidates:
            untried = attrs.evolve(each, round=self.round, verdict="not tried")
            self.candidates.setdefault(each.option, untried)
        for option in self._heats([each.option for each in candidates]):
            self._final(option)
        for option in self.kept:
            if len(self.kept) > 1:
                self._review(option)
        return self.kept != before

    def _note(self, option: Option, log_ratio: float | None, verdict: str) -> None:
        self.candidates[option] = attrs.evolve(
            self.candidates[option],
            effect=None if log_ratio is None else math.exp(log_ratio),
            round=self.round,
            kept=option in self.kept,
            verdict=verdict,
        )

    def _heats(self, options: list[Option]) -> list[Option]:
        """Successive halving. Slow searches start on a short leash, as most candidates lose."""
        race = self.race
        typical = race.typical_samples(self.kept)
        times = int(np.clip(CHEAP / np.exp(self._log_work(self.kept).mean()), 1, MORE))
        cap = typical / 16 if typical > 50 * race.size else (1 + times) * typical + 10
        while not (ratios := self._heat(options, times, cap, True)) and cap < 2 * typical:
            cap = min(4 * cap, 2 * typical)
        for (_, places), (count, _) in itertools.pairwise(HEATS):
            leaders = sorted(ratios, key=ratios.__getitem__)[:places]
            ratios = self._heat(leaders, min(times * count, SEEDS), 4 * cap, False)
        finalists = sorted(ratios, key=ratios.__getitem__)[: HEATS[-1][1]]
        return [each for each in finalists if ratios[each] < 0]

    def _heat(
        self, options: list[Option], count: int, cap: float, first: bool
    ) -> dict[Option, float]:
        """Return the log ratio of work for each option that arrives in all its runs."""
        race, ratios = self.race, {}
        incumbent = self._log_work(self.kept).mean()
        for option in options:
            if self.exhausted and first:
                break
            entry = (*self.kept, option)
            if all(run.reached for run in race.runs(entry, count, cap)):
                ratios[option] = ratio = race.log_work(entry, count, cap).mean() - incumbent
                self._note(option, ratio, "outrun" if ratio < -GAIN else "no gain")
            else:
                self._note(option, None, "outrun" if first else "leaves runs stuck")
        return ratios

    def saving(self, entry: Options, without: Options) -> tuple[float, bool]:
        """Return the mean log ratio of work, and whether it is a clear saving."""
        mine, theirs = (self._log_work(options) for options in (entry, without))
        ratio = float(mine.mean() - theirs.mean())
        error = math.sqrt(sum(np.var(each, ddof=1) / len(each) for each in (mine, theirs)))
        return ratio, ratio < -max(GAIN, CONFIDENCE * error)

    def _log_work(self, options: Options) -> Array:
        race = self.race
        cap = SLACK * race.typical_samples(self.kept) + 100 if options else math.inf
        return race.log_work(options, race.affordable_runs(options, FINAL, cap), cap)

    def _stuck(self, options: Options) -> bool:
        return self.race.stuck(options, self.race.affordable_runs(options, 2 * FINAL))

    def _final(self, option: Option) -> None:
        """Try an option beside the kept ones, and in place of any that it carries on from."""
        beside = (*self.kept, option)
        instead = (*(each for each in self.kept if each not in option.steps), option)
        trials = {entry: self.saving(entry, self.kept) for entry in (beside, instead)}
        entry = min(trials, key=trials.__getitem__)
        ratio, saves = trials[entry]
        if saves and self._stuck(entry):
            self._note(option, ratio, "leaves runs stuck")
            return
        replaced = [each for each in self.kept if saves and each not in entry]
        self.kept = entry if saves else self.kept
        self._note(option, ratio, "kept" if saves else "unproven" if ratio < -GAIN else "no gain")
        for each in replaced:
            self.candidates[each] = attrs.evolve(
                self.candidates[each], kept=False, verdict="built on"
            )

    def _review(self, option: Option) -> None:
        rest = tuple(each for each in self.kept if each != option)
        # A glance is enough when the rest are far slower without it.
        cap = SLACK * self.race.typical_samples(self.kept) + 10
        if not any(run.reached for run in self.race.runs(rest, 3, cap)):
            return
        ratio, _ = self.saving(self.kept, rest)
        if ratio > -GAIN / 2 and not self._stuck(rest):
            self.kept = rest
        self._note(option, ratio, "kept" if option in self.kept else "retracted")
