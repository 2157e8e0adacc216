"""Improves a state at a given temperature, by sweeps and by the other moves."""

import math
from typing import NamedTuple

import numpy as np

from saltus import Option, Rater, Routine, Search
from saltus_strategies.fields import Array
from saltus_strategies.sweeping.sweep import Sweeps, sweep
from saltus_strategies.tables.raters import MOVE, GroupRater

# In work, unless they say otherwise.
LISTENING, HEARD = 5e4, 256  # at most, for sampling the gains of one option; and those samples
QUENCH = 50  # sweeps at a temperature of 0, at most
OVERHEAD = 15_000  # reads that take as long as Python does over a step
LEAST, MOST = 0.03, 8.0  # of the other moves, for each unit of the sweeps'
MEMORY = 0.8  # share of the record of movement that outlasts a step
UNSWEPT = 0.1  # such a proposer's prior share, where an option's is 1


class Plan(NamedTuple):
    """How a round searches."""

    levels: bool
    options: bool
    hot: float  # the temperature at its start
    mostly: bool = False  # the options do nearly all the work


def swept_raters(search: Search) -> dict[str | Option, Rater]:
    """Return the raters of the proposers that give one variable any other value."""
    raters = {step: search.rater(step) for step in search.steps}
    return {
        step: rater
        for step, rater in raters.items()
        if rater is not None and not (isinstance(rater, GroupRater) and rater.effect != MOVE)
    }


class Walker:
    def __init__(self, search: Search) -> None:
        self.search, self.world, self.scorer = search, search.world, search.scorer
        self.raters = swept_raters(search)
        # A sweep is blind to what the table does not hold, so drawn moves must make up for it.
        self._is_partial = bool(search.untabled())
        others = [step for step in search.steps if self._is_partial or step not in self.raters]
        self.loop = search.loop(others)
        self.loop.keeping = False
        self.sweeps = Sweeps(self.loop)
        self.is_option = np.array([isinstance(step, Option) for step in others], bool)
        self._routines = [Routine(sweep, self.sweeps, rater) for rater in self.raters.values()]
        self._movement = np.zeros((2, 2))  # of the sweeps and the other moves: change, and work
        self._overrun = 0.0
        self.grain = 1  # sweeps in a step

    @property
    def size(self) -> int:
        """Count the variables of the present level."""
        return int(self.search.table.edges.count)

    def is_over(self) -> bool:
        return self.search.budget.spent() >= 1

    def step(self, plan: Plan, temperature: float) -> None:
        """Search a little."""
        sweeps = (1 if plan.mostly else self.grain) if temperature else 0
        self.improve(plan, temperature, sweeps, quench=not temperature)
        self.look()

    def look(self) -> None:
        self.search.look()

    def improve(self, plan: Plan, temperature: float, sweeps: int, quench: bool) -> None:
        loop, world = self.loop, self.world
        marks = [(loop.movement, world.work())]
        self.sweeps.drawn = plan.levels  # a long anneal of dense factors does better without
        self._sweep(temperature, sweeps, afresh=True)
        self._sweep(0.0, QUENCH * quench, afresh=not sweeps)
        marks.append((loop.movement, world.work()))
        swept = marks[1][1] - marks[0][1]
        work = self.others_work(plan, temperature, swept, sweeps)
        work = max(work, swept, self.size * sweeps) if self._is_partial else work
        prior = np.where(self.is_option, float(plan.options), 1.0 if self._is_partial else UNSWEPT)
        self._try_others(temperature, work, prior)
        world.spend(OVERHEAD)
        marks.append((loop.movement, world.work()))
        self._movement = MEMORY * self._movement + np.diff(marks, axis=0)

    def others_work(self, plan: Plan, temperature: float, swept: float, sweeps: int) -> float:
        """Return the work for the other moves, after so much for so many sweeps."""
        if plan.mostly:
            return max(self.size * self.grain / 2, MOST * swept * bool(temperature))
        nominal = max(swept, self.size * sweeps)  # frozen sweeps cost next to nothing
        return nominal * self._ratio() if plan.options else swept * LEAST

    def _ratio(self) -> float:
        """Return the other moves' work over the sweeps', from how much each moves the score.

        A loss counts as much as a gain. So options take over where the sweeps have frozen.
        """
        sweeps, others = (self._movement[:, 0] + self.scorer.tie) / (self._movement[:, 1] + 1)
        ratio = min(max(math.sqrt(others / sweeps), LEAST), MOST)
        return ratio if self.search.learned else 1.0

    def _sweep(self, temperature: float, count: int, afresh: bool) -> None:
        sweeps, self.loop.temperature = self.sweeps, temperature
        for routine in self._routines:
            sweeps.left, sweeps.cursor = count, -1 if afresh else 0
            while sweeps.left and not self.is_over():
                sweeps.until = self.world.work() + self.search.budget.slice()
                routine.run()

    def _try_others(self, temperature: float, work: float, prior: Array) -> None:
        """An attempt that overran is made up for here, so that a costly move keeps to its share."""
        world, end = self.world, self.world.work() + work - self._overrun
        self.loop.temperature = temperature
        while prior.any() and world.work() < end and not self.is_over():
            self.loop.run(min(end - world.work(), self.search.budget.slice()), prior)
        self._overrun = max(world.work() - end, 0.0)

    def best_gains(self) -> Array:
        """Return the most that each variable can gain by itself."""
        self.sweeps.listening, self.sweeps.gains = True, np.full(self.size, np.nan)
        self._sweep(0.0, 1, afresh=True)
        self.sweeps.listening = False
        return np.array(self.sweeps.gains)

    def option_gains(self) -> list[Array]:
        """Return a sample of each option's gains."""
        work = min(100 * self.size, LISTENING, self.search.budget.slice())
        return [self.loop.listen(int(at), HEARD, work)[1] for at in np.flatnonzero(self.is_option)]
