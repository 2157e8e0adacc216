"""Thermal cycling (Möbius et al. 1999): reheat a good state, cool it, and keep its better parts."""

import itertools
from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np

from saltus import Search, State, World
from saltus_strategies.recombination.crossover import Crossover
from saltus_strategies.sweeping.annealing import (
    HARDEST,
    REHEATS,
    ROUND,
    ROUND_PER_VARIABLE,
    UNPROVEN,
    Annealer,
)
from saltus_strategies.sweeping.rounds import cool, ending
from saltus_strategies.sweeping.walker import Plan
from saltus_strategies.tables.pricing import Pricing
from saltus_strategies.tables.raters import ValueRater

HEATS = (10, 0.7, 0.45, 0.3, 0.15, 0.06, 0.02)  # of the hot end; it takes the first to free a hub
MIXES = ((False, False), (True, False), (True, True))  # a plan's `options` and `mostly`
PRICES = (0.125, 0.25, 0.5, 1.0)  # of the usual penalty
SHARE, SWEEPS = 0.01, 1000  # the most for a cycle: of the budget, and in sweeps
PATIENCE = 8  # cycles without a gain
ANNEALED = 0.55  # of the hot end: for a long round from a state that has been annealed
LONG, AGAIN = 0.45, 0.04  # shares of the budget: the most for the first round, and for a later one
LATE = 0.8  # from this share on, it works on the best state alone
MEMORY = 0.85  # share of a setting's record that outlasts its next try

Setting = TypeVar("Setting")


class Bandit(Generic[Setting]):
    """Draws a setting by how often it has lately won."""

    def __init__(self, settings: Sequence[Setting], world: World) -> None:
        self._settings, self._world, self._at = settings, world, 0
        self._wins, self._tries = np.zeros((2, len(settings)))

    def pick(self) -> Setting:
        claims = np.cumsum(((self._wins + 0.5) / (self._tries + 1)) ** 2)
        self._at = int(np.searchsorted(claims, self._world.random() * claims[-1]))
        return self._settings[self._at]

    def reward(self, won: bool) -> None:
        self._wins[self._at] = MEMORY * self._wins[self._at] + won
        self._tries[self._at] = MEMORY * self._tries[self._at] + 1


class ThermalCycling(Annealer):
    """The strategy `crossover`."""

    trials = 0.09  # as the cycles go on comparing

    def __init__(self, search: Search) -> None:
        super().__init__(search)
        rater = next(iter(self.walker.raters.values()))
        assert isinstance(rater, ValueRater)
        self.crossover, self._pricing = Crossover(rater), list[Pricing]()
        self._heat, self._price = Bandit(HEATS, search.world), Bandit(PRICES, search.world)
        self._mix = Bandit(MIXES if self.walker.is_option.any() else MIXES[:1], search.world)

    def penalise(self, times: float) -> None:
        """A table of values takes a new penalty in place."""
        self._pricing = self._pricing or [Pricing(self.search, self.search.table)]
        self._pricing[0].scale(times)

    def price(self, times: float | None) -> None:
        """Scale the usual penalty or, with None, make it huge."""
        if self.is_hard:
            self.penalise(HARDEST if times is None else times * self.harder)

    def keep(self) -> State:
        earlier, state = self.search.best, super().keep()
        if self.step:
            self.price(None)
            if self.crossover.take_from(earlier):
                self.search.offer(self.search.present())
            self.price(1.0)
        return state

    def finish(self, plan: Plan, end: float) -> None:
        """Anneal and then cycle. Where that stalls, melt the state and do so again."""
        walker, search, reheats = self.walker, self.search, itertools.cycle(REHEATS)
        plan = plan._replace(hot=ANNEALED * plan.hot)
        sweeps, share = min(ROUND, ROUND_PER_VARIABLE * walker.size), LONG
        search.restore(search.best)
        while self.budget.spent() < end:
            most = min(share, UNPROVEN if self.is_unproven else 1)
            self.round(plan, ending(walker, most, sweeps, self.step[False], end))
            state, self.is_unproven = self.keep(), False
            state = search.best if share == LONG or self.budget.spent() > LATE else state
            search.restore(self._improve(state, end))
            self.keep()
            share, melting = AGAIN, Plan(False, False, self.hot * next(reheats))
            cool(walker, melting, ending(walker, AGAIN / 10, 0, self.step[False], end))

    def _improve(self, state: State, end: float) -> State:
        """Cycle until that stops paying, or until `end`."""
        tie, stalled = self.search.scorer.tie, 0
        while stalled < PATIENCE and self.budget.spent() < end:
            found = self._cycle(state, ending(self.walker, SHARE, SWEEPS, self.step[False], end))
            gained = found.broken < state.broken if state.broken else found.beats(state, tie)
            stalled = 0 if gained else stalled + 1
            for bandit in (self._heat, self._mix, self._price):
                bandit.reward(gained)
            state = state if state.beats(found, tie) else found  # a tie crosses a plateau
            self.search.offer(state)
        self.price(1.0)
        return state

    def _cycle(self, state: State, end: float) -> State:
        walker, (options, mostly) = self.walker, self._mix.pick()
        self.price(self._price.pick())
        self.search.restore(state)
        cool(walker, Plan(False, options, self.hot * self._heat.pick(), mostly), end)
        self.price(None)
        if self.search.has_constraints() and self.search.present().broken:
            walker.step(Plan(False, True, 0.0, mostly=True), 0.0)
        self.crossover.take_from(state)
        return self.search.present()
