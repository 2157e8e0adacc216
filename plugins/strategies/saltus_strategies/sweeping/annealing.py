"""Spends a budget: descend, fit the temperature, try a few plans, and give the best the rest."""

import math

import numpy as np

from saltus import Search, State, temperature_for
from saltus_strategies.sweeping.rounds import WARMED, cool
from saltus_strategies.sweeping.walker import Plan, Walker, swept_raters

ACCEPTANCE = 0.3  # of the losses at a local optimum, at the hot end
REHEATS = (1.0, 2.0, 1.0, 0.5)  # of the hot end, in successive rounds
DESCENT = 0.003  # the descent ends when a step adds less than this share to its gain
HARDER, HARDEST = 4.0, 2.0**20  # times the penalty: a raise, and the repair of a broken state
# Shares of the budget.
SETTLING = 0.06  # the most for a descent with the options
REPAIRING = 0.02  # is kept back where there are hard constraints
UNPROVEN = 0.1  # the most for a round, until one has met them
# In steps.
FEW = 2  # the least for a trial
GRAINS = 600  # whose visits to variables fit into the budget's work, at least
# In sweeps.
ROUND, ROUND_PER_VARIABLE = 25_000, 50  # at most in a round
GRAIN, VISITS = 100, 40_000  # at most in a step, and their visits to variables


def can_sweep(search: Search) -> bool:
    """A table of part of the model will do, if it has the constraints and joins variables."""
    if search.table is None or not hasattr(search.table, "edges") or not swept_raters(search):
        return False
    if search.ban:  # a sweep does not go through the loop, which keeps it
        return False
    rest = search.untabled()
    return not rest or (len(search.table.edges.other) > 0 and not any(rest.values()))


class Annealer:
    """The strategy `sweeps`. Those with levels and with a crossover build on it."""

    trials = 0.24  # share of the budget, for all the plans' trials

    def __init__(self, search: Search) -> None:
        self.search, self.budget, self.walker = search, search.budget, self.make_walker(search)
        self.is_unproven = self.is_hard = search.has_constraints()
        self.harder, self.hot = 1.0, 0.0
        # With many alike values, order sets in at a lower temperature, and takes longer.
        self.alike: int = getattr(search.table, "alike", 1)
        self.step: dict[bool, float] = {}  # its share of the budget, with levels and without

    def make_walker(self, search: Search) -> Walker:
        return Walker(search)

    def run(self) -> None:
        self._set_grain()
        self.step = dict.fromkeys((True, False), self.descend(False, 1.0))
        if self.budget.spent() < 1:
            self.finish(self._race(self.plans()), 1 - REPAIRING * self.is_hard)

    def _set_grain(self) -> None:
        """Make a step long enough to hide Python's part in it, and short against the budget."""
        visits = min(VISITS, self.budget.likely_work() / GRAINS)
        self.walker.grain = int(min(max(visits / self.walker.size, 1), GRAIN))

    def keep(self) -> State:
        """Take stock of the present state, repaired if it breaks a constraint."""
        state = self.search.present()
        if state.broken and self.budget.spent() < 1:
            state = self._repaired(state)
        self.search.offer(state)
        return state

    def penalise(self, times: float) -> None:
        self.search.penalise(times)
        self.walker = self.make_walker(self.search)

    def _repaired(self, state: State) -> State:
        """If a huge penalty mends anything at once, the usual one was too small."""
        self.penalise(HARDEST)
        self.walker.step(Plan(False, True, 0.0), 0.0)
        repaired = self.search.present()
        # The opening descent sticks whatever the penalty, so it is no guide to a later round.
        if repaired.broken < state.broken and self.step:
            self.harder = min(self.harder * HARDER, HARDEST)
        self.penalise(self.harder)
        self._set_grain()
        self.is_hard = self.is_unproven = True
        return max(state, repaired, key=lambda each: each.rank)

    def descend(self, options: bool, end: float, levels: bool = False) -> float:
        """Take only gains, while they are large. Return a step's share of the budget."""
        loop, began, steps, gain = self.walker.loop, self.budget.spent(), 0, math.inf
        first, tie = loop.score, self.search.scorer.tie
        while self.budget.spent() < end and gain > DESCENT * (loop.score - first) + tie:
            before, steps = loop.score, steps + 1
            self.walker.step(Plan(levels, options, 0.0), 0.0)
            gain = loop.score - before
        share = (min(self.budget.spent(), 1) - min(began, 1)) / max(steps, 1)
        self._set_grain()
        self.keep()
        return share

    def temperatures(self, listens: bool = True) -> tuple[float, float]:
        """Return the hot end for the primitives, and one for the options that is no higher."""
        if self.search.temperature is not None:
            return self.search.temperature, self.search.temperature
        scorer, options = self.search.scorer, self.walker.option_gains() if listens else []
        # This is no local optimum to an option, so its gains show the scale as well as its losses.
        fitted = (temperature_for(-abs(each), ACCEPTANCE, scorer.tie) for each in options)
        own = list(filter(None, fitted))
        hot = temperature_for(self.walker.best_gains(), ACCEPTANCE, scorer.tie)
        hot = (hot or max(own, default=scorer.typical)) / max(math.log(self.alike), 1)
        heat = self.search.heat
        return heat * hot, heat * min(float(np.median(own or [hot])), hot)

    def plans(self) -> list[Plan]:
        """List the plans worth a trial. Without one, or in a tie, the earlier wins.

        Where strong factors bind variables together, what matters is on the options' scale.
        """
        has_options, (hot, cooler) = bool(self.walker.is_option.any()), self.temperatures()
        if has_options and cooler >= hot / 2:
            # The options' first gains are large, and a descent with them gets past those.
            self.descend(True, min(self.budget.spent() + SETTLING, 1))
            cooler = self.temperatures()[1]
        self.hot = hot
        plans = [
            (Plan(False, has_options, cooler), cooler < hot / 2),
            (Plan(False, has_options, hot), True),
            (Plan(False, False, hot), has_options and self.search.learned),
        ]
        return [plan for plan, is_apt in plans if is_apt]

    def _race(self, plans: list[Plan]) -> Plan:
        """Return the plan that does best from the same state."""
        start, share = self.search.best, self.trials / len(plans)
        if len(plans) == 1 or share < FEW * self.step[plans[0].levels]:
            return plans[0]
        return max(plans, key=lambda p: self.spend(p, min(self.budget.spent() + share, 1), start))

    def finish(self, plan: Plan, end: float) -> None:
        self.spend(plan, end)

    def longest_round(self, plan: Plan, steps: float) -> float:
        """Return the most steps for a round, where there is time for so many."""
        sweeps = min(ROUND, ROUND_PER_VARIABLE * self.walker.size) * self.alike
        return max(sweeps / self.walker.grain, WARMED)

    def spend(self, plan: Plan, end: float, start: State | None = None) -> tuple[int, float]:
        """Make rounds until `end`, from `start` or else the best state. Return their best rank."""
        ranks = [(-(2**62), -math.inf)]
        while (left := end - (began := self.budget.spent())) > 0:
            steps = left / max(self.step[plan.levels], 1e-12)
            share = left / math.ceil(steps / self.longest_round(plan, steps))
            reheated = plan._replace(hot=plan.hot * REHEATS[(len(ranks) - 1) % len(REHEATS)])
            self.search.restore(start or self.search.best)
            self.round(reheated, began + min(share, UNPROVEN if self.is_unproven else 1), steps)
            self.is_unproven = False
            ranks.append(self.keep().rank)
        return max(ranks)

    def round(self, plan: Plan, end: float, steps: float = 0) -> None:
        began = self.budget.spent()
        count = cool(self.walker, plan, end)
        self.step[plan.levels] = (min(self.budget.spent(), 1) - began) / count
