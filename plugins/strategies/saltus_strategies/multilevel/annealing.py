"""The strategy `levels`: each step climbs the levels, and good states are fused."""

from collections.abc import Sequence

import numpy as np

from saltus import Search, State
from saltus_strategies.fields import Array
from saltus_strategies.multilevel.levels import Levels
from saltus_strategies.sweeping.annealing import Annealer
from saltus_strategies.sweeping.rounds import WARMED, cool
from saltus_strategies.sweeping.walker import Plan, Walker

COOLER = 0.4  # of the hot end, since the sweeps of each level are quenched
WARM = 2  # sweeps on a level at the temperature
WARM_SHARE, COLD_SHARE = 0.3, 1.5  # of the other moves on a level, for each unit of the sweeps'
ELITE = 4  # states kept for the last fusion
FUSING = 0.05  # share of the budget that fuses the rounds of a plan without levels
FUSED, EPOCH = 40, 250  # least and most steps for a fusion
MEMBERS = 4  # states that are made afresh for each fusion
DEPTH = 3  # fusions within a fusion
MAKING, POLISHING = 0.45, 0.15  # shares of a fusion's budget, and of what is then left


class Climber(Walker):
    def __init__(self, search: Search) -> None:
        super().__init__(search)
        self.levels = Levels(search)

    def step(self, plan: Plan, temperature: float) -> None:
        """Search a little, on this level and, if the plan says so, on all those above it."""
        if not plan.levels:
            return super().step(plan, temperature)
        loop, depth, keeping = self.loop, len(self.levels.finer), self.loop.keeping
        try:
            while True:
                self.improve(plan, temperature, WARM if temperature else 0, quench=True)
                loop.keeping = False
                if self.is_over() or not self.levels.coarsen():
                    break
        finally:
            self.levels.refine(depth)
            loop.keeping = keeping
        loop.note()
        return self.look()

    def look(self) -> None:
        if not self.levels.finer:
            self.search.look()

    def others_work(self, plan: Plan, temperature: float, swept: float, sweeps: int) -> float:
        if not plan.levels:
            return super().others_work(plan, temperature, swept, sweeps)
        return plan.options * swept * (WARM_SHARE if temperature else COLD_SHARE)


class MultilevelAnnealer(Annealer):
    walker: Climber

    def __init__(self, search: Search) -> None:
        super().__init__(search)
        self._elite: list[tuple[float, Array]] = []

    def make_walker(self, search: Search) -> Climber:
        return Climber(search)

    def descend(self, options: bool, end: float, levels: bool = True) -> float:
        return super().descend(options, end, levels)

    def keep(self) -> State:
        state = super().keep()
        if all(score != state.score for score, _ in self._elite):
            self._elite.append((state.score, self.walker.levels.labels()))
            self._elite = sorted(self._elite, key=lambda each: -each[0])[:ELITE]
        return state

    def plans(self) -> list[Plan]:
        has_options, hot = bool(self.walker.is_option.any()), self.temperatures(listens=False)[0]
        return [Plan(True, has_options, COOLER * hot), Plan(False, has_options, hot)]

    def longest_round(self, plan: Plan, steps: float) -> float:
        return EPOCH if plan.levels and steps > FUSED else super().longest_round(plan, steps)

    def round(self, plan: Plan, end: float, steps: float = 0) -> None:
        if plan.levels and steps > FUSED:
            self.fuse(plan, end)
        else:
            warmed = min(steps / WARMED, 1) if plan.levels else 1
            super().round(plan._replace(hot=warmed * plan.hot), end)

    def finish(self, plan: Plan, end: float) -> None:
        self.spend(plan, end if plan.levels else end - FUSING)
        if not plan.levels and self.budget.spent() < 1:
            self.search.restore(self.search.best)
            elite = [labels for _, labels in self._elite]
            self.fuse(plan._replace(levels=True, hot=COOLER * plan.hot), end, elite)
            self.keep()

    def _after(self, share: float, end: float) -> float:
        """Return the point that lies this share of the way to `end`."""
        now = min(self.budget.spent(), end)
        return now + share * (end - now)

    def fuse(self, plan: Plan, end: float, others: Sequence[Array] = (), depth: int = 0) -> None:
        """Search the level whose items are what several states all keep together.

        The states are the present one and the `others` or, failing those, new ones. The result
        is no worse than the best of them.
        """
        walker, loop, levels = self.walker, self.walker.loop, self.walker.levels
        states, making = [(loop.score, levels.labels())], self._after(MAKING, end)
        for labels in others:
            loop.score += levels.assign(labels)
            states.append((loop.score, labels))
        for left in range(0 if others else MEMBERS, 0, -1):
            loop.score += levels.assign(np.arange(walker.size))
            cool(walker, plan, self._after(1 / left, making))
            states.append((loop.score, levels.labels()))
        loop.score += levels.assign(max(states, key=lambda each: each[0])[1])
        overlay, below = states[0][1], len(levels.finer)
        for _, labels in states[1:]:
            overlay = np.unique(overlay.astype(np.int64) << 32 | labels, return_inverse=True)[1]
        if depth < DEPTH and self.budget.spent() < end and levels.coarsen(overlay):
            try:
                inner = self._after(1 - POLISHING, end)
                self.fuse(plan._replace(levels=True), inner, (), depth + 1)
            finally:
                levels.refine(below)
        cool(walker, plan._replace(options=True, hot=0.0), end)
