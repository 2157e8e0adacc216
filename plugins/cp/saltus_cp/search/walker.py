"""Gives a walk its turns, and hands its best states to the search."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from saltus import Search, State
from saltus_cp.engine.engine import Engine
from saltus_cp.search.multipliers import Multipliers
from saltus_cp.search.walk import STIFF, Walk

TURN = 0.05  # share of the budget, after which the next manner takes over
# Between two looks at the best state: a share of the budget, and the least work for each node,
# since to offer a state is to work them all out.
STRETCH, LEAST_STRETCH = 0.002, 5
CHEAP = 0.3  # the first price of a typical move's cost, in broken rows


class Manner(NamedTuple):
    """`window` is the share of the gap to the bound that a live choice's regret may be."""

    by_ratio: bool
    rise: float
    memory: float
    tenure: int
    window: float


# Weights that never forget suit covering. Satisfying needs small ones that do, and lowering a
# peak, as in colouring, does best with a still shorter memory. A short ban suits equal costs, but
# lets a walk circle among unequal ones.
LASTING = [Manner(True, 1, math.inf, *each) for each in ((8, 0.1), (1, 0.15), (6, 0.5))]
FLEETING = [Manner(False, 1 / 16, 1, 2, 0.3), Manner(False, 1 / 32, 0.3, 3, 0.1)]
BRIEF = [Manner(False, 1 / 16, 0.1, 2, math.inf), Manner(False, 1 / 8, 0.03, 2, math.inf)]


class Walker:
    """Between its turns it keeps the walk's state, weights and ceilings."""

    def __init__(
        self,
        search: Search,
        engine: Engine,
        manners: Sequence[Manner],
        start: State,
        multipliers: Multipliers | None,
    ) -> None:
        self.search, self.engine, self.multipliers = search, engine, multipliers
        self.walk, self._manners, wiring = (
            Walk(engine),
            itertools.cycle(manners),
            engine.graph.wiring,
        )
        self.walk.tie, self.walk.rater.pick.price = search.scorer.tie, CHEAP / search.scorer.typical
        if multipliers:
            self.walk.plain_regret = multipliers.plain_regret
        self.walk.best = start.values(engine.items).copy()
        self._offered = -wiring.nodes, -math.inf
        weight, unit = np.array(engine.graph.weight), np.asarray(wiring.unit)
        rows = np.arange(wiring.first_row, wiring.first_cost)
        weight[rows] = np.where(rows < wiring.first_ceiling, 1, STIFF) / unit[rows]
        setting, high = np.array(self.walk.best), np.array(wiring.high)
        self._kept = [setting, weight, high, np.zeros(wiring.peaks)]

    @property
    def rank(self) -> tuple[int, float]:
        return -self.walk.best_broken, -self.walk.best_cost

    def spend(self, end: float) -> None:
        while (now := self.search.budget.spent()) < end:
            manner, stop = next(self._manners), min(now + TURN, end)
            while self.search.budget.spent() < stop:
                self._walk(manner, stop)
                if self._leads():
                    self.search.offer(
                        self.search.adopt(self.engine.items, np.array(self.walk.best))
                    )
                    self._offered = self.rank

    def _leads(self) -> bool:
        return self.rank > max(self.search.best.rank, self._offered)

    def _walk(self, manner: Manner, end: float) -> None:
        """Go on until `end`, or until there is a feasible state to offer."""
        walk, graph, budget = self.walk, self.engine.graph, self.search.budget
        arrays = list(map(np.asarray, (graph.setting, graph.weight, graph.high, graph.noted)))
        for array, kept in zip(arrays, self._kept, strict=True):
            array[:] = kept
        graph.recount()
        walk.by_ratio, walk.rise, walk.memory, walk.tenure, _ = manner
        # If the search goes on, rounding has kept a state at the goal from counting.
        is_there = not walk.best_broken and walk.best_cost <= -self.search.goal
        walk.goal = -math.inf if is_there else -self.search.goal
        walk.is_fresh, narrowed = True, math.inf
        while budget.spent() < end and (walk.best_broken or not self._leads()):
            if self.multipliers and not walk.best_broken:
                gap = walk.best_cost - self.multipliers.bound
                if gap < 0.9 * narrowed:
                    self.engine.candidates.narrow(manner.window * gap)
                    narrowed = gap
            work = min(budget.slice(), STRETCH * budget.likely_work() + 1000)
            walk.limit = graph.world.work() + max(work, LEAST_STRETCH * graph.wiring.nodes)
            walk.run.run()
        self._kept = list(map(np.copy, arrays))
        self.engine.rest()
