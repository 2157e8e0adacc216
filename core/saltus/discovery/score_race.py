"""Races sets of options on the score that they reach with equal work, and keeps those that win."""

import math
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from saltus.compiler.layout import Array
from saltus.discovery.race import Options
from saltus.discovery.ranking import Candidate
from saltus.inference.problem import Problem
from saltus.moves.option import Option, interleave

WORK, LEAST_WORK, MOST_WORK = 500, 3e5, 6e6  # of a search: for each variable, and its bounds
EASIEST = 2e4  # where every seed reaches the same score, the work is cut, but no further
BUDGET = 220  # searches of each instance, after which no new candidate is tried
PLAIN = 6  # seeds that measure the spread without options
HEATS = ((1, 8), (3, 3))  # seeds each, and how many candidates go through
FINAL, LEAST_SEEDS = 12, 4  # searches for each side of a final: in all, and of each instance
LONGER = 4  # times the work, at which a winner must not lose
CONFIDENCE = 2.0  # standard errors
WIDEST = 25.0  # spreads that one search can count for
BREACH = 100.0  # typical changes in score that a broken constraint counts as


class ScoreRace:
    """Scores are in *spreads*: standard deviations over seeds, on that instance, with no option."""

    def __init__(self, problems: Sequence[Problem], settings: dict[str, Any], seed: int) -> None:
        self.problems, self.settings, self.seed = problems, dict(settings), seed
        given, self.searches = self.settings.pop("work", None), 0.0
        self._scores: dict[tuple[Options, int, int, float], float] = {}
        self.work = [
            given or float(np.clip(WORK * p.size, LEAST_WORK, MOST_WORK)) for p in problems
        ]
        self.mean, self.spread = np.zeros((2, len(problems)))
        for at, problem in enumerate(problems):
            while True:
                plain = [self._score((), at, run, 1) for run in range(PLAIN)]
                if np.ptp(plain) > 1e-9 * abs(plain[0]) or given or self.work[at] < EASIEST:
                    break
                self.work[at] /= 4
            self.mean[at] = np.mean(plain)
            self.spread[at] = max(float(np.std(plain, ddof=1)), 0.01 * problem._scorer.typical)

    def _score(self, options: Options, at: int, run: int, times: float) -> float:
        key, problem = (options, at, run, times * self.work[at]), self.problems[at]
        if key not in self._scores:
            seed = int(np.random.default_rng([self.seed, run]).integers(2**62))
            result = problem.search(options=options, seed=seed, work=key[3], **self.settings)
            score, broken = result._whole
            self._scores[key] = score - broken * BREACH * problem._scorer.typical
            self.searches += times / len(self.problems)
        return self._scores[key]

    def scores(self, options: Options, runs: range, times: float = 1) -> Array:
        """Return float[instance, run]."""
        found = [[self._score(options, at, r, times) for r in runs] for at in range(len(self.work))]
        spreads: Array = (np.array(found) - self.mean[:, None]) / self.spread[:, None]
        return spreads

    def lead(self, entry: Options, without: Options, runs: range, times: float = 1) -> Array:
        """Return each instance's mean lead, and its standard error, as two rows."""
        mine, theirs = (self.scores(each, runs, times) for each in (entry, without))
        error = np.sqrt((mine.var(axis=1, ddof=1) + theirs.var(axis=1, ddof=1)) / len(runs))
        return np.array([mine.mean(axis=1) - theirs.mean(axis=1), error])


def _overall(lead: Array) -> tuple[float, float]:
    return float(lead[0].mean()), float(np.linalg.norm(lead[1]) / lead.shape[1])


class ScoreSelection:
    """`kept` is the set so far, and `leaders` the best of the latest round, kept or not."""

    def __init__(self, race: ScoreRace) -> None:
        self.race, self.round = race, 0
        self.kept: Options = ()
        self.leaders: list[Option] = []
        self.candidates: dict[Option, Candidate] = {}
        # Finals have seeds of their own, or the luck that won a heat would win them too.
        self.final = range(PLAIN, PLAIN + max(math.ceil(FINAL / len(race.work)), LEAST_SEEDS))

    @property
    def exhausted(self) -> bool:
        return self.race.searches > BUDGET

    def consider(self, candidates: Sequence[Candidate]) -> bool:
        """Race candidates against the kept set. Tell whether that set has changed."""
        before, self.round = self.kept, self.round + 1
        for each in candidates:
            untried = attrs.evolve(each, round=self.round, verdict="not tried")
            self.candidates.setdefault(each.option, untried)
        self.leaders = [each.option for each in candidates if each.option not in self.kept]
        incumbent = self.race.scores(self.kept, range(PLAIN)).mean(axis=1, keepdims=True)
        for seeds, places in HEATS:
            gains = {}
            for option in self.leaders:
                lead = self.race.scores(self._with(option), range(seeds)) - incumbent
                gains[option] = gain = float(np.clip(lead, -WIDEST, WIDEST**2).mean())
                self._note(option, gain, "outrun" if gain > 0 else "no gain")
            self.leaders = sorted(gains, key=gains.__getitem__, reverse=True)[:places]
        for option in self.leaders:
            if gains[option] > 0:
                self._final(option)
        return self.kept != before

    def _with(self, option: Option) -> Options:
        """An option takes the place of one that it carries on from, or is a variant of."""
        shape = _shape(option)
        return (*(e for e in self.kept if _shape(e) != shape[: len(_shape(e))]), option)

    def _note(self, option: Option, gain: float | None, verdict: str) -> None:
        word: dict[str, Any] = {
            "round": self.round,
            "kept": option in self.kept,
            "verdict": verdict,
        }
        self.candidates[option] = attrs.evolve(self.candidates[option], gain=gain, **word)

    def _final(self, option: Option) -> None:
        entry = self._with(option)
        gain, error = _overall(self.race.lead(entry, self.kept, self.final))
        if gain <= CONFIDENCE * error + 1e-6:
            return self._note(option, gain, "unproven" if gain > 0 else "no gain")
        longer = self.race.lead(entry, self.kept, self.final[:LEAST_SEEDS], LONGER)
        overall, error = _overall(longer)
        if overall < -error - 1e-6 or (longer[0] < -(1 + CONFIDENCE) * longer[1] - 1e-6).any():
            return self._note(option, gain, "ends worse")
        replaced, self.kept = [each for each in self.kept if each not in entry], entry
        self._note(option, gain, "kept")
        for each in replaced:
            self._note(each, self.candidates[each].gain, "built on")
        return None

    def gain(self) -> float:
        return _overall(self.race.lead(self.kept, (), self.final))[0] if self.kept else 0.0


def _shape(option: Option) -> list[Any]:
    return interleave(option.steps, [m if isinstance(m, str) else m.kind for m in option.mappings])
