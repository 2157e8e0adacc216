"""Spends a budget: descend, fit the temperature, try a few plans, and give the best the rest."""

import itertools
import math
from collections.abc import Callable

import numpy as np

from saltus.compiler.layout import Array
from saltus.inference.budget import Budget
from saltus.inference.rounds import WARMED, Rounds
from saltus.inference.states import State
from saltus.inference.temperature import temperature_for
from saltus.inference.thermal_cycling import ThermalCycling
from saltus.inference.walker import Plan, Walker

ACCEPTANCE = 0.3  # of the losses at a local optimum, at the hot end
COOLER = 0.4  # of the hot end: with levels, whose sweeps are quenched, or where nothing is swept
COLDER = 0.1  # of the hot end, which blind moves overrate, as most of them lose heavily
GLASSY = 0.55  # of the hot end: for a long round from a state that has been annealed
REHEATS = (1.0, 2.0, 1.0, 0.5)  # of the hot end, in successive rounds
DESCENT = 0.003  # the descent ends when a step adds less than this share to its gain
ELITE = 4  # states kept for the last fusion
HARDER, HARDEST = 4.0, 2.0**20  # times the penalty: a raise, and the repair of a broken state
# Shares of the budget.
TRIALS = 0.24  # for all the plans' trials
SETTLING = 0.06  # the most for a descent with the options
BRIEF_TRIALS = 0.09  # the same, before thermal cycling, which goes on comparing
LONG, AGAIN = 0.45, 0.04  # the most for the round before thermal cycling, and for a later one
LATE = 0.8  # from here on, thermal cycling works on the best state alone
FUSING = 0.05  # fuses the rounds of a plan without levels
REPAIRING = 0.02  # is kept back where there are hard constraints
DOUBTING = 0.1  # the most for a round, until one has met them
# In steps.
FEW = 2  # the least for a trial
FUSED, EPOCH = 40, 250  # least and most for a fusion
GRAINS = 600  # whose visits to variables fit into the budget's work, at least
# In sweeps.
ROUND, ROUND_PER_VARIABLE = 25_000, 50  # at most in a round
GRAIN, VISITS = 100, 40_000  # at most in a step, and their visits to variables


class Annealer:
    """`penalised(times)` returns a walker for which a broken constraint costs so much more."""

    def __init__(
        self,
        walker: Walker,
        budget: Budget,
        penalised: Callable[[float], Walker],
        improved: Callable[[State], None],
    ) -> None:
        self.budget, self._penalised, self._improved = budget, penalised, improved
        self._use(walker)
        self.best, self._harder = State.present(self.walker.scorer), 1.0
        self._doubts = self._is_hard = walker.scorer.has_constraints() or self.best.kept < 0
        self._step: dict[bool, float] = {}  # its share of the budget, with levels and without
        self._hot = 0.0
        self._elite: list[tuple[float, Array]] = []

    def _use(self, walker: Walker) -> None:
        """Make a step long enough to hide Python's part in it, and short against the budget."""
        self.walker, self.rounds = walker, Rounds(walker, self.budget)
        walker.slice = self.budget.slice
        visits = min(VISITS, self.budget.likely_work() / GRAINS)
        walker.grain = int(min(max(visits / walker.size, 1), GRAIN))

    def run(self) -> None:
        """Leave the world in the best state found."""
        try:
            step = self._descend(not self.walker.sweeps, 1.0)
            self._step = dict.fromkeys((True, False), step)
            if self.budget.spent() < 1:
                self._finish(self._race(self._plans()))
        finally:
            self.walker.world._undo(0)
            self.walker.world._restore(self.best.cells)

    def _keep(self) -> State:
        """Take stock of the present state, repaired if it breaks a constraint."""
        state, earlier = State.present(self.walker.scorer), self.best
        if state.kept < 0 and self.budget.spent() < 1:
            state = self._repaired(state)
        self._offer(state)
        if self.walker.crossover and self._step:
            self._price(None)
            if self.walker.crossover.take_from(earlier.cells):
                self._offer(State.present(self.walker.scorer))
            self._price(1.0)
        if self.walker.levels and all(score != state.score for score, _ in self._elite):
            self._elite.append((state.score, self.walker.levels.labels()))
            self._elite = sorted(self._elite, key=lambda each: -each[0])[:ELITE]
        return state

    def _offer(self, state: State) -> None:
        if state.beats(self.best, self.walker.scorer.tie):
            self.best = state
            self._improved(state)

    def _price(self, times: float | None) -> None:
        """Only where there is a crossover, whose table takes a new penalty in place."""
        if self._is_hard:
            self._penalised(HARDEST if times is None else times * self._harder)

    def _repaired(self, state: State) -> State:
        """If a huge penalty mends anything at once, the usual one was too small."""
        walker = self._penalised(HARDEST)
        walker.step(Plan(False, True, 0.0), 0.0)
        repaired = State.present(self.walker.scorer)
        # The opening descent sticks whatever the penalty, so it is no guide to a later round.
        if repaired.kept > state.kept and (self._step or not walker.sweeps):
            self._harder = min(self._harder * HARDER, HARDEST)
        self._use(self._penalised(self._harder))
        self._is_hard = self._doubts = True
        return max(state, repaired, key=lambda each: each[:2])

    def _descend(self, options: bool, end: float) -> float:
        """Take only gains, while they are large. Return a step's share of the budget."""
        walker, walk, steps, gain = self.walker, self.walker.walk, 0, math.inf
        plan, began, first = (
            Plan(bool(walker.levels), options, 0.0),
            self.budget.spent(),
            walk.score,
        )
        while (
            self.budget.spent() < end and gain > DESCENT * (walk.score - first) + walker.scorer.tie
        ):
            before, steps = walk.score, steps + 1
            walker.step(plan, 0.0)
            gain = walk.score - before
        share = (min(self.budget.spent(), 1) - min(began, 1)) / max(steps, 1)
        self._use(walker)
        self._keep()
        return share

    def _temperatures(self) -> tuple[float, float]:
        """Return the hot end for the primitives, and one for the options that is no higher."""
        walker, (naive, options) = (
            self.walker,
            self.walker.listen(),
        )
        tie = walker.scorer.tie
        # This is no local optimum to an option, so its gains show the scale as well as its losses.
        own = list(filter(None, (temperature_for(-abs(each), ACCEPTANCE, tie) for each in options)))
        hot = temperature_for(naive, ACCEPTANCE, tie) or max(own, default=walker.scorer.typical)
        return hot, min(float(np.median(own or [hot])), hot if walker.sweeps else COOLER * hot)

    def _plans(self) -> list[Plan]:
        """List the plans worth a trial. Without one, or in a tie, the earlier wins.

        Where strong factors bind variables together, what matters is on the options' scale.
        """
        has, (hot, cooler) = bool(self.walker.is_option.any()), self._temperatures()
        if has and cooler >= hot / 2 and not self.walker.levels:
            # Their first large gains may hide that scale.
            self._descend(True, min(self.budget.spent() + SETTLING, 1))
            cooler = self._temperatures()[1]
        walker, self._hot = self.walker, hot
        plans = [
            (Plan(True, has, COOLER * hot), walker.levels),
            (Plan(False, has, cooler), cooler < hot / 2),
            (Plan(False, has, hot), True),
            (Plan(False, has, COLDER * hot), not walker.sweeps),
            (Plan(False, False, hot), has and walker.walk.shares.learned and not walker.levels),
        ]
        return [plan for plan, is_apt in plans if is_apt]

    def _race(self, plans: list[Plan]) -> Plan:
        """Return the plan that does best from the same state."""
        start = self.best.cells
        share = (BRIEF_TRIALS if self.walker.crossover else TRIALS) / len(plans)
        if len(plans) == 1 or share < FEW * self._step[plans[0].levels]:
            return plans[0]
        return max(plans, key=lambda p: self._spend(p, min(self.budget.spent() + share, 1), start))

    def _finish(self, plan: Plan) -> None:
        if self.walker.crossover:
            self._cycle(plan, 1 - REPAIRING * self._is_hard)
            return
        fuses = bool(self.walker.levels) and not plan.levels
        self._spend(plan, 1 - FUSING * fuses - REPAIRING * self._is_hard)
        if fuses and self.budget.spent() < 1:
            self.walker.restore(self.best.cells)
            elite = [labels for _, labels in self._elite]
            plan = plan._replace(levels=True, hot=COOLER * plan.hot)
            self.rounds.fuse(plan, 1 - REPAIRING * self._is_hard, elite)
            self._keep()

    def _cycle(self, plan: Plan, end: float) -> None:
        """Anneal and then cycle. Where that stalls, melt the state and do so again."""
        walker, rounds, spent = self.walker, self.rounds, self.budget.spent
        cycling, reheats = ThermalCycling(rounds, self._hot, self._price), itertools.cycle(REHEATS)
        plan = plan._replace(hot=GLASSY * plan.hot)
        sweeps, share = min(ROUND, ROUND_PER_VARIABLE * walker.size), LONG
        walker.restore(self.best.cells)
        while (began := spent()) < end:
            most = min(share, DOUBTING if self._doubts else 1)
            count = rounds.cool(plan, rounds.ending(most, sweeps, self._step[False], end))
            self._step[False] = (min(spent(), 1) - began) / count
            state, self._doubts = self._keep(), False
            state = self.best if share == LONG or spent() > LATE else state
            walker.restore(cycling.improve(state, end, self._step[False]).cells)
            self._keep()
            share, melting = AGAIN, Plan(False, False, self._hot * next(reheats))
            rounds.cool(melting, rounds.ending(AGAIN / 10, 0, self._step[False], end))

    def _spend(self, plan: Plan, end: float, start: Array | None = None) -> tuple[int, float]:
        """Make rounds until `end`, from `start` or else the best state. Return their best."""
        results = [(-(2**62), -math.inf)]
        while (left := end - (began := self.budget.spent())) > 0:
            steps = left / max(self._step[plan.levels], 1e-12)
            fuses = plan.levels and steps > FUSED
            sweeps = min(ROUND, ROUND_PER_VARIABLE * self.walker.size) * self.walker.sweep_cost()
            most = EPOCH if fuses else max(sweeps / self.walker.grain, WARMED)
            until = began + min(left / math.ceil(steps / most), DOUBTING if self._doubts else 1)
            hot = plan.hot * REHEATS[(len(results) - 1) % len(REHEATS)]
            hot *= min(steps / WARMED, 1) if plan.levels else 1
            self.walker.restore(self.best.cells if start is None else start)
            if fuses:
                self.rounds.fuse(plan._replace(hot=hot), until)
            else:
                count = self.rounds.cool(plan._replace(hot=hot), until)
                self._step[plan.levels] = (min(self.budget.spent(), 1) - began) / count
            self._doubts = False
            results.append(self._keep()[:2])
        return max(results)
