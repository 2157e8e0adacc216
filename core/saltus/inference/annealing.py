"""Spends a budget: descend, fit the temperature, race a few plans, and give the best the rest."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from saltus.compiler.layout import Array
from saltus.inference.budget import Budget
from saltus.inference.rounds import Rounds
from saltus.inference.temperature import temperature_for
from saltus.inference.walker import Plan, Walker

ACCEPTANCE = 0.3  # of the losses at a local optimum, at the hot end
COOLER = 0.4  # the hot end with levels, whose sweeps are quenched, and of a plan that keeps order
RACE = 0.24  # share of the budget that the plans' trials have between them
DESCENT = 0.003  # the descent ends when a step adds less than this share to its gain
# In steps.
FEW = 2  # the least for a trial
WARMED, FUSED = 20, 40  # the least for levels at full heat, and for a fusion
EPOCH = 250  # the most in one fusion
ROUND = 25_000  # sweeps at most in one round
VISITS, MOST_SWEEPS = 40_000, 100  # of variables, and sweeps, at most in a step
GRAINS = 600  # times that a step's visits fit into the budget's work, at least
REHEATS = (1.0, 2.0, 1.0, 0.5)  # of the hot end, in successive rounds
FUSING = 0.05  # share of the budget that fuses the rounds of a plan without levels


class State(NamedTuple):
    """States compare by their first two fields."""

    kept: int  # minus the hard constraints that it breaks
    score: float
    cells: Array


class Annealer:
    """`harden` raises the penalty of broken constraints, and returns the walker for that."""

    def __init__(
        self,
        walker: Walker,
        budget: Budget,
        races_options: bool,
        harden: Callable[[], Walker],
        improved: Callable[[State], None],
    ) -> None:
        self.budget, self.races_options, self._harden, self._improved = (
            budget,
            races_options,
            harden,
            improved,
        )
        self.rounds = Rounds(walker, budget)
        self.best = self._present()
        self._set_grain()
        self.plan = Plan(bool(walker.levels), bool(walker.is_option.any()), 0.0)
        self._step: dict[bool, float] = {}  # its share of the budget, with levels and without
        self._elite: list[tuple[float, Array]] = []

    @property
    def walker(self) -> Walker:
        return self.rounds.walker

    def _set_grain(self) -> None:
        """Make a step long enough to hide Python's part in it, and short against the budget."""
        visits = min(VISITS, self.budget.likely_work() / GRAINS)
        self.walker.grain = int(min(max(visits / self.walker.size, 1), MOST_SWEEPS))

    def _present(self) -> State:
        score, broken = self.walker.scorer.whole()
        return State(-broken, score, self.walker.world._snapshot())

    def _keep(self) -> State:
        state = self._present()
        if state[:2] > (self.best.kept, self.best.score + self.walker.scorer.tie):
            self.best = state
            self._improved(state)
        if self.walker.levels and all(score != state.score for score, _ in self._elite):
            self._elite.append((state.score, self.walker.levels.labels()))
            self._elite = sorted(self._elite, key=lambda each: -each[0])[:4]
        if self.best.kept < 0 and self.budget.spent() < 1:
            self.rounds.walker = self._harden()
            self._set_grain()
        return state

    def run(self) -> None:
        """Leave the world in the best state found."""
        try:
            self._descend()
            if self.budget.spent() < 1:
                self._finish(self._race(self._plans()))
        finally:
            self.walker.world._undo(0)
            self.walker.world._restore(self.best.cells)

    def _descend(self) -> None:
        """Take only gains, while they are large."""
        walker, walk, steps = self.walker, self.walker.walk, 0
        plan, gain = self.plan._replace(options=not walker.sweeps), math.inf
        while self.budget.spent() < 1 and gain > DESCENT * walk.score + walker.scorer.tie:
            before, steps = walk.score, steps + 1
            walker.step(plan, 0.0)
            gain = walk.score - before
        self._keep()
        self._step = dict.fromkeys((True, False), self.budget.spent() / max(steps, 1))

    def _plans(self) -> list[Plan]:
        """List the plans worth a trial. In a tie the earlier wins."""
        walker, (naive, options) = self.walker, self.walker.listen()
        tie, has = walker.scorer.tie, bool(options)
        # This is no local optimum to an option, so its gains show the scale as well as its losses.
        own = list(filter(None, (temperature_for(-abs(each), ACCEPTANCE, tie) for each in options)))
        hot = temperature_for(naive, ACCEPTANCE, tie) or max(own, default=walker.scorer.typical)
        # Where strong factors bind variables together, what matters is on the options' scale.
        cooler = min(float(np.median(own or [hot])), hot if walker.sweeps else COOLER * hot)
        plans = [
            (Plan(True, has, COOLER * hot), walker.levels),
            (Plan(False, has, cooler), cooler < hot / 2),
            (Plan(False, has, hot), True),
            (Plan(False, False, hot), has and self.races_options and not walker.levels),
        ]
        return [plan for plan, is_apt in plans if is_apt]

    def _race(self, plans: list[Plan]) -> Plan:
        """Return the plan that does best from the same state."""
        start, results = self.best.cells, {}
        share = RACE / len(plans)
        if len(plans) == 1 or share < FEW * self._step[plans[0].levels]:
            return plans[0]
        for plan in plans:
            results[plan] = self._spend(plan, min(self.budget.spent() + share, 1), start)
        return max(plans, key=results.__getitem__)

    def _finish(self, plan: Plan) -> None:
        fuses = self.walker.levels and not plan.levels
        self._spend(plan, 1 - FUSING if fuses else 1.0)
        if fuses and self.budget.spent() < 1:
            self.walker.restore(self.best.cells)
            elite = [labels for _, labels in self._elite]
            self.rounds.fuse(plan._replace(levels=True, hot=COOLER * plan.hot), 1.0, elite)
            self._keep()

    def _spend(self, plan: Plan, end: float, start: Array | None = None) -> tuple[int, float]:
        """Make rounds until `end`, from `start` or else the best state. Return their best."""
        rounds, results = self.rounds, [(-(2**62), -math.inf)]
        while (left := end - (began := self.budget.spent())) > 0:
            steps = left / max(self._step[plan.levels], 1e-12)
            fuses = plan.levels and steps > FUSED
            until = rounds.after(
                1 / math.ceil(steps / (EPOCH if fuses else ROUND / self.walker.grain)), end
            )
            hot = plan.hot * REHEATS[(len(results) - 1) % len(REHEATS)]
            if plan.levels and not fuses:
                hot *= min(steps / WARMED, 1)
            self.walker.restore(self.best.cells if start is None else start)
            if fuses:
                rounds.fuse(plan._replace(hot=hot), until)
            else:
                count = rounds.cool(plan._replace(hot=hot), until)
                self._step[plan.levels] = (until - began) / count
            results.append(self._keep()[:2])
        return max(results)
