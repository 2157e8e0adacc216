"""Keeps the candidates that measurably help, and retracts those that stop doing so."""

import math
from collections.abc import Sequence

import attrs
import numpy as np

from saltus.discovery.measures import Options, WorkToTarget
from saltus.discovery.ranking import Candidate
from saltus.moves.option import Option, shape
from saltus.racing.racer import standard_error

FIRST_HEAT, SECOND_HEAT = (1, 10), (3, 3)  # seeds each, and how many candidates go through
CHEAP, MORE = 0.1, 5  # runs below this share of a final's work are repeated, up to so many times
HEAT_SEED = 1000  # Heats have seeds of their own, or the luck that won one would win the final too.
SLACK = 6  # a run is given up at this many times the typical samples of its rival
SLOW = 50  # samples a variable, above which the first heat gives up sooner
WIDEST = 25.0  # the most that one bad run can count for in a heat
CONFIDENCE, LEAST_SEEDS = 2.0, 4  # a lead must show by so many standard errors, on so many seeds


class Selection:
    """`kept` is the set so far, and `leaders` the best of the latest round, kept or not."""

    def __init__(self, measure: WorkToTarget) -> None:
        self.measure = measure
        self.racer = measure.racer
        self.round = 0
        self.kept: Options = ()
        self.leaders: dict[Option, float] = {}
        self.candidates: dict[Option, Candidate] = {}

    def consider(self, candidates: Sequence[Candidate]) -> bool:
        """Race candidates against the kept set. Tell whether that set has changed."""
        before = self.kept
        self.round += 1
        for each in candidates:
            untried = attrs.evolve(each, round=self.round, verdict="not tried")
            self.candidates.setdefault(each.option, untried)
        self.leaders = self._heats([c.option for c in candidates if c.option not in self.kept])
        for option, gain in self.leaders.items():
            if gain > 0:
                self._final(option)
        return self.kept != before

    def _heats(self, options: list[Option]) -> dict[Option, float]:
        """Successive halving. Return the gains of the finalists, the best first."""
        typical = self.measure.typical_samples(self.kept)
        is_slow = typical > SLOW * max(each.size for each in self.measure.problems)
        # Most candidates lose, so a slow race raises its cap only until some candidate finishes.
        for times in (1 / 16, 1 / 4, 1, 2) if is_slow else (SLACK,):
            cap = times * typical + 10
            if gains := self._heat(options, self.kept, cap, is_first=True):
                return self._heat(list(gains), self._with(next(iter(gains))), 4 * cap, False)
        return {}

    def _heat(
        self, options: list[Option], best: Options, cap: float, is_first: bool
    ) -> dict[Option, float]:
        """The cheaper the runs of the `best` set so far, the more seeds a heat can afford."""
        measure = self.measure
        count, places = FIRST_HEAT if is_first else SECOND_HEAT
        repeats = measure.affordable(best, CHEAP * measure.final_work, 1, MORE)
        seeds = range(HEAT_SEED, HEAT_SEED + count * repeats)
        incumbent = self.racer.values(self.kept, *self._terms(self.kept)).mean(1, keepdims=True)
        gains = {}
        for option in options:
            finished = [run.finished for run in self.racer.runs(self._with(option), seeds, cap)]
            if any(finished) if is_first else all(finished):
                leads = self.racer.values(self._with(option), seeds, cap) - incumbent
                gains[option] = gain = float(np.maximum(leads, -WIDEST).mean())
                self._note(option, gain, "outrun" if gain > measure.least_gain else "no gain")
            else:
                self._note(option, None, "outrun" if is_first else measure.harm)
            if is_first and measure.spent > measure.budget:
                break
        return {each: gains[each] for each in sorted(gains, key=lambda o: -gains[o])[:places]}

    def _with(self, option: Option) -> Options:
        """An option takes the place of one that it carries on from, or is a variant of."""
        whole = shape(option)
        return (*(e for e in self.kept if shape(e) != whole[: len(shape(e))]), option)

    def _terms(self, rival: Options) -> tuple[range, float]:
        """Return the seeds of a final against a rival, and the samples at which a run gives up."""
        seeds = range(self.measure.affordable(rival, self.measure.final_work, LEAST_SEEDS))
        return seeds, SLACK * self.measure.typical_samples(rival) + 100

    def _final(self, option: Option) -> None:
        entry = self._with(option)
        least = self.measure.least_gain
        seeds, cap = self._terms(self.kept)
        leads = self.racer.leads(entry, self.kept, seeds[: len(seeds) // 2], cap)
        if leads.mean() > 0:  # One that trails at half time will hardly win clearly.
            leads = self.racer.leads(entry, self.kept, seeds, cap)
        gain = float(leads.mean())
        if gain <= max(least, CONFIDENCE * standard_error(leads)):
            return self._note(option, gain, "unproven" if gain > least else "no gain")
        for each in entry[:-1]:  # The newcomer may leave an older option with nothing to do.
            rest = tuple(other for other in entry if other != each)
            if self.racer.leads(entry, rest, *self._terms(entry)).mean() < least / 2:
                entry = rest
        if self.measure.harms(entry, self.kept):
            return self._note(option, gain, self.measure.harm)
        for each in set(self.kept) - set(entry):
            is_part = each in option.steps or each not in self._with(option)
            verdict = "built on" if is_part else "retracted"
            self.candidates[each] = attrs.evolve(self.candidates[each], kept=False, verdict=verdict)
        self.kept = entry
        return self._note(option, gain, "kept")

    def _note(self, option: Option, gain: float | None, verdict: str) -> None:
        effect = None if gain is None else math.exp(-gain)
        latest = attrs.evolve(
            self.candidates[option], round=self.round, verdict=verdict, effect=effect
        )
        self.candidates[option] = attrs.evolve(latest, kept=option in self.kept)

    def lead(self) -> float:
        """Return the mean lead of the kept set over no options."""
        return float(self.racer.leads(self.kept, (), *self._terms(())).mean())

    def ranked(self) -> list[Candidate]:
        """Return the kept candidates first, then those that were measured, the best first."""
        return sorted(self.candidates.values(), key=_rank)


def _rank(each: Candidate) -> tuple[bool, float, float]:
    return not each.kept, each.effect or math.inf, -each.savings
