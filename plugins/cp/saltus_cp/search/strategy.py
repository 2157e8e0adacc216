"""Prices the constraints, races two walks against annealing, and gives the winner the rest."""

import math

import numpy as np

from saltus import Search, State
from saltus_cp.engine.engine import Engine
from saltus_cp.search import enumeration
from saltus_cp.search.annealer import Annealer, Plan, Rank, is_near
from saltus_cp.search.multipliers import Multipliers, can_price
from saltus_cp.search.walker import BRIEF, FLEETING, LASTING, Walker

# Shares of the budget.
ENUMERATING, WALKING, FINAL, SEEKING = 0.5, 0.04, 0.1, 0.08
PRICING = {False: 0.04, True: 0.2}  # by whether the multipliers are still rough
# The share of the variables whose second value's regret is below the temperature. Of booleans,
# most are plainly false.
CONTESTED, CONTESTED_BOOLEANS = 0.15, 0.05
TIED = 0.001  # of a typical change in cost: a smaller regret is only an error in the multipliers
BLIND = 4.0  # a random move's typical change in cost, over the temperature
SATISFYING = 0.3  # the temperature where there is no objective, in broken rows
RESUMED = 0.3  # of the temperature, from an earlier solution


class Weighting:
    def __init__(self, search: Search, engine: Engine) -> None:
        self.search, self.engine, self.budget = search, engine, search.budget
        is_alone, program = len(search.templates()) == 1, engine.program
        self.is_whole = all(each % 1 == 0 for each in engine.graph.price)
        self.is_whole &= all(program.range(each).is_whole for each in program.costs)
        if is_alone and self.is_whole:  # then a gain of 1 counts, however large the costs are
            search.scorer.tie = min(search.scorer.tie, 0.25)
        self.annealer, wiring = Annealer(search, engine), engine.graph.wiring
        # Only then may it set variables by itself: an author's own moves may keep some invariant.
        self.is_direct = is_alone and "set" in search.steps and engine.mirror.source_count == 1
        self.is_direct &= engine.items.is_free()
        has_terms = wiring.member_start[wiring.first_cost] < wiring.member_start[wiring.nodes]
        self.annealer.is_weighed = bool(has_terms or wiring.peaks or not is_alone)
        self.multipliers: Multipliers | None = None
        if is_alone:
            self._bound(math.inf if program.is_impossible else self._cost_range()[0])

    def _cost_range(self) -> tuple[float, float]:
        program, least, most = self.engine.program, 0.0, 0.0
        for price, cost in zip(self.engine.graph.price, program.costs, strict=True):
            ends = [price * each for each in program.range(cost)[:2]]
            least, most = least + min(ends), most + max(ends)
        return least, most

    def _bound(self, cost: float) -> None:
        self.search.bound(-(math.ceil(cost) if self.is_whole and math.isfinite(cost) else cost))

    def run(self) -> None:
        try:
            if self.budget.spent() < 1 and not self._enumerate():
                self._race(self._price())
        finally:
            self.engine.rest()

    def _enumerate(self) -> bool:
        """Tell whether every state has been tried."""
        if not (self.is_direct and enumeration.is_small(self.engine)):
            return False
        own, search = enumeration.Enumeration(self.engine), self.search
        while not own.is_done and self.budget.spent() < ENUMERATING:
            own.limit = search.world.work() + min(
                self.budget.slice(), self.budget.likely_work() / 8 + 100
            )
            own.run.run()
        if math.isfinite(own.best_cost):
            search.offer(search.adopt(self.engine.items, np.array(own.best)))
        if own.is_done:
            self._bound(math.inf if own.best_broken else own.best_cost)
        self.engine.rest()
        return own.is_done

    def _price(self) -> State:
        """Fit the multipliers if the objective allows, and the temperature. Return the start."""
        search, engine, annealer = self.search, self.engine, self.annealer
        start = search.best
        hot = search.scorer.typical / BLIND if annealer.is_weighed else SATISFYING
        if self.is_direct and can_price(engine.graph):
            fitted = Multipliers(engine.graph, self._cost_range()[1])
            began, spent = self.budget.spent(), self.budget.spent
            fitted.fit(search.scorer.typical, lambda is_rough: spent() < began + PRICING[is_rough])
            self._bound(fitted.bound)
            self.multipliers = fitted if fitted.bound < math.inf else None
        if own := self.multipliers:
            np.asarray(engine.candidates.regret)[:] = own.regret()
            np.asarray(engine.mirror.weights.multiplier)[own.rows] = np.abs(own.price)
            if len(margins := own.margins(TIED * search.scorer.typical)):
                is_boolean = np.median(engine.graph.wiring.size) <= 2
                share = CONTESTED_BOOLEANS if is_boolean else CONTESTED
                hot, annealer.is_priced = float(np.quantile(margins, share)), True
            if not search.is_resumed:
                search.offer(start := search.adopt(engine.items, own.setting))
        annealer.plan = Plan(hot * RESUMED if search.is_resumed else hot)
        return start

    def _race(self, start: State) -> None:
        search, annealer, spent = self.search, self.annealer, self.budget.spent
        if search.temperature is not None or search.ban:  # both are settings of the loop
            if search.temperature is not None:  # The weights start from it, so it cannot be 0.
                annealer.plan = Plan(max(search.temperature, search.scorer.tie))
            annealer.spend(1)
            return
        walkers = self._walkers(start)
        for each in walkers:
            each.spend(min(spent() + WALKING, 1))
        rival = max((each.rank for each in walkers), default=annealer.rank)
        annealer.try_plans(start if self.multipliers else search.best, rival)
        arms: list[Walker | Annealer] = [*walkers, annealer, *walkers[:1]]
        while search.best.broken and spent() < 1 and search.goal > -math.inf:
            for arm in arms:
                arm.spend(min(spent() + SEEKING, 1) if search.best.broken else 0)
        if search.goal > -math.inf:
            self._finish(walkers)

    def _finish(self, walkers: list[Walker]) -> None:
        """Give the best arms a longer turn each, and then the winner the rest.

        Under a linear objective the trials often end all but level, and any arm may get stuck.
        So there each that is near the best has its turn, and those that tie share the rest.
        """
        spent, annealer = self.budget.spent, self.annealer
        ranked: list[tuple[Rank, Walker | Annealer]] = [(each.rank, each) for each in walkers]
        ranked += [(rank, annealer) for rank in annealer.ranks.values()]
        ranked.sort(key=lambda each: each[0], reverse=True)
        finalists = list(dict.fromkeys(arm for _, arm in ranked[:2]))
        if self.multipliers and finalists != [annealer]:
            near = (arm for rank, arm in ranked if is_near(rank, ranked[0][0]))
            finalists = list(dict.fromkeys([*finalists, *near]))
        for arm in finalists if len(finalists) > 1 else ():
            arm.spend(min(spent() + FINAL, 1))
        best = max(each.rank for each in finalists)
        winners = [each for each in finalists if each.rank == best]
        winners = winners if self.multipliers else winners[:1]
        for left, arm in zip(range(len(winners), 0, -1), winners, strict=True):
            arm.spend(1 if left == 1 else min(spent() + (1 - min(spent(), 1)) / left, 1))

    def _walkers(self, start: State) -> list[Walker]:
        """The first is the likelier to do well, and wins a tie."""
        wiring = self.engine.graph.wiring
        is_covering = self.multipliers and wiring.first_plain == wiring.first_ceiling
        forgetful = BRIEF if wiring.peaks else FLEETING
        manners = (LASTING, forgetful) if is_covering else (forgetful, LASTING)
        given = self.search, self.engine
        return [Walker(*given, each, start, self.multipliers) for each in manners if self.is_direct]
