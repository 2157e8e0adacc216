"""Improves a state at a given temperature: by sweeps, by other moves, and on coarser levels."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from saltus.compiler.layout import Array
from saltus.compiler.routine import Routine
from saltus.factors.group_table import GroupTable
from saltus.inference.chain import Chain
from saltus.inference.crossover import Crossover
from saltus.inference.levels import Levels
from saltus.inference.passes import HEARD, Walk, attempt, sweep
from saltus.moves.binding import Actions
from saltus.moves.mix import Mix
from saltus.moves.option import Option, Step
from saltus.moves.raters import ValueRater
from saltus.moves.shares import Shares

# In work, unless they say otherwise.
LISTENING = 5e4  # at most, for sampling the gains of one action
WARM, QUENCH = 2, 50  # sweeps on a level: at the temperature, and then at most at 0
WARM_SHARE, COLD_SHARE = 0.3, 1.5  # of the other moves on a level, for each unit of the sweeps'
OVERHEAD = 15_000  # reads that take as long as Python does over a step
SAMPLE = 2  # for each variable, in a step that has no sweep
BLIND = 4  # samples that are worth one visit of a sweep, which knows where the gains are
LARGE = 100  # variables; with fewer, many short rounds do better than one long one
LEAST, MOST = 0.03, 8.0  # of the other moves, for each unit of the sweeps'
MEMORY = 0.8  # share of the record of stirring that outlasts a step
UNSWEPT = 0.1  # such a proposer's prior share, where an option's is 1


class Plan(NamedTuple):
    """How a round searches."""

    levels: bool
    options: bool
    hot: float  # the temperature at its start
    mostly: bool = False  # the options do nearly all the work


class Walker:
    """`is_over` is asked between passes, and cuts them short."""

    def __init__(
        self, actions: Actions, steps: Sequence[Step], levels: bool, learned: bool
    ) -> None:
        self.scorer, self.world, table = actions.scorer, actions.scorer.world, actions.manner.table
        swept = {step: rater for step in steps if (rater := actions.swept(step)) is not None}
        others = [step for step in steps if step not in swept]
        self.chain = Chain(actions, list(map(actions.bind, others)), Mix(0, False), None)
        self.walk = Walk(self.chain, Shares(len(others), learned))
        self._stirring = np.zeros((2, 2))  # of the sweeps and the other moves: change, and work
        self.is_option = np.array([isinstance(step, Option) for step in others], bool)
        self.sweeps = [Routine(sweep, self.walk, rater) for rater in swept.values()]
        self._attempt = Routine(attempt, self.walk) if others else None
        own = [Crossover(each) for each in swept.values() if isinstance(each, ValueRater)]
        self.crossover, self.levels = next(iter(own), None), None
        if levels and isinstance(table, GroupTable):
            self.levels = Levels(table, actions.trials)
        self.is_over: Callable[[], bool] = lambda: False
        self.slice: Callable[[], float] = lambda: math.inf  # work, after which it is asked
        self._overrun = 0.0
        self.grain = 1  # sweeps in a step without levels
        self._size = sum(len(kind) for kind in self.world._kinds.values() if kind._members < 0)

    @property
    def size(self) -> int:
        """Count the variables of the present level."""
        return self.scorer.table.edges.count if self.scorer.table else self._size

    def sweep_cost(self) -> float:
        """Count the steps' nominal sweeps that search as much as one sweep of a gain table."""
        if self.sweeps:
            return 1.0
        work = self.walk.work() / max(self.chain.samples, 1)  # of a sample
        return max(BLIND * min(self.size / LARGE, 1) * work / SAMPLE, 1.0)

    def restore(self, state: Array) -> None:
        self.world._restore(state)
        if self.scorer.table:
            self.scorer.table.load()
        self.scorer.effort.accesses += self.size

    def note(self) -> None:
        """Do what a pass does at its end. Python would take long over the copy."""
        walk = self.walk
        if walk.keeping and walk.score > walk.best_score + self.scorer.tie:
            np.asarray(walk.best)[:], walk.best_score = self.world._cells, walk.score

    def step(self, plan: Plan, temperature: float) -> None:
        """Search a little, on this level and, if the plan says so, on all those above it."""
        if not (plan.levels and self.levels):
            sweeps = (1 if plan.mostly else self.grain) if temperature else 0
            self._improve(plan, temperature, sweeps, quench=not temperature)
            return
        walk, depth, keeping = self.walk, len(self.levels.finer), self.walk.keeping
        try:
            while True:
                self._improve(plan, temperature, WARM if temperature else 0, quench=True)
                walk.keeping = False
                if self.is_over() or not self.levels.coarsen():
                    break
        finally:
            self.levels.refine(depth)
            walk.keeping = keeping
        self.note()

    def _improve(self, plan: Plan, temperature: float, sweeps: int, quench: bool) -> None:
        walk, marks = self.walk, [(self.walk.stirred, self.walk.work())]
        walk.drawn = plan.levels  # a long anneal of dense factors does better without
        self._sweep(temperature, sweeps, afresh=True)
        self._sweep(0.0, QUENCH * quench, afresh=not sweeps)
        marks.append((walk.stirred, walk.work()))
        swept = marks[1][1] - marks[0][1]
        if not self.sweeps:
            work = float(SAMPLE * self.size * self.grain)
        elif plan.mostly:
            work = max(self.size * self.grain / 2, MOST * swept * bool(temperature))
        elif plan.levels:
            work = plan.options * swept * (WARM_SHARE if temperature else COLD_SHARE)
        else:
            nominal = max(swept, self.size * sweeps)  # frozen sweeps cost next to nothing
            work = nominal * self._ratio() if plan.options else swept * LEAST
        prior = np.where(self.is_option, float(plan.options), UNSWEPT if self.sweeps else 1.0)
        self._try_others(temperature, work, prior)
        self.scorer.effort.accesses += OVERHEAD
        marks.append((walk.stirred, walk.work()))
        self._stirring = MEMORY * self._stirring + np.diff(marks, axis=0)

    def _ratio(self) -> float:
        """Return the other moves' work over the sweeps', from how much each stirs the score.

        A loss counts as much as a gain. So options take over where the sweeps have frozen.
        """
        sweeps, others = (self._stirring[:, 0] + self.scorer.tie) / (self._stirring[:, 1] + 1)
        ratio = min(max(math.sqrt(others / sweeps), LEAST), MOST)
        return ratio if self.walk.shares.learned else 1.0

    def _sweep(self, temperature: float, count: int, afresh: bool) -> None:
        walk = self.walk
        for routine in self.sweeps:
            walk.temperature, walk.sweeps, walk.cursor = temperature, count, -1 if afresh else 0
            while walk.sweeps and not self.is_over():
                walk.until = walk.work() + self.slice()
                routine.run()

    def _try_others(self, temperature: float, work: float, prior: Array) -> None:
        """An attempt that overran is made up for here, so that a costly move keeps to its share."""
        walk, end = self.walk, self.walk.work() + work - self._overrun
        np.asarray(walk.shares.prior)[:], walk.temperature = prior, temperature
        while self._attempt and prior.any() and walk.work() < end and not self.is_over():
            walk.until = min(end, walk.work() + self.slice())
            self._attempt.run()
        self._overrun = max(walk.work() - end, 0.0)

    def listen(self) -> tuple[Array, list[Array]]:
        """Return the gains that the primitives offer from here, and those of each option."""
        walk, heard = self.walk, []
        walk.listening, walk.temperature = True, 0.0
        for at, is_option in enumerate(self.is_option):
            walk.heard = np.full(HEARD, np.nan)
            if self._attempt and (not self.levels if is_option else not self.sweeps):
                np.asarray(walk.shares.prior)[:] = np.arange(len(self.is_option)) == at
                walk.until = walk.work() + min(100 * self.size, LISTENING, self.slice())
                self._attempt.run()
            heard.append(np.array(walk.heard))
        options = [each for each, is_option in zip(heard, self.is_option, strict=True) if is_option]
        naive = [each for each, option in zip(heard, self.is_option, strict=True) if not option]
        if self.sweeps:
            walk.heard = np.full(self.size, np.nan)
            self._sweep(0.0, 1, afresh=True)
            naive = [np.array(walk.heard)]
        walk.listening = False
        return np.concatenate([np.zeros(0), *naive]), options
