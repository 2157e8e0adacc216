"""One chain's search under a budget, from its settings to its totals."""

import logging
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from saltus.errors import InputError
from saltus.factors.pricing import Pricing
from saltus.factors.value_table import UnlistedValueError, ValueTable
from saltus.files.model import Model
from saltus.inference.annealing import Annealer
from saltus.inference.budget import Budget
from saltus.inference.preparer import Preparer
from saltus.inference.search import OUT_OF_TIME
from saltus.inference.settings import Search
from saltus.inference.slices import undoing
from saltus.inference.states import State
from saltus.inference.walker import Walker
from saltus.moves.option import Step
from saltus.parts.domain import Domain
from saltus.progress import progress

TRACED = ("samples", "calls", "accepted", "seconds", "score")
# With no budget, the work is so much for each variable, within these bounds.
DEFAULT_WORK, LEAST_WORK, MOST_WORK, PER_LARGE = 20_000, 2e5, 5e7, 500


def default_work(size: int) -> float:
    return max(min(max(DEFAULT_WORK * size, LEAST_WORK), MOST_WORK), PER_LARGE * size)


def is_budgeted(search: Search, domain: Domain, model: Model) -> bool:
    """A known objective has a budget by default, unless a setting asks for steady sampling."""
    steady = search.for_steady_sampling()
    if search.seconds is search.work is None:
        usual = domain.default_search is None and model.search == "metropolis"
        return domain.weights is not None and usual and not steady
    for name in steady:
        raise InputError(
            f"A search with a budget in seconds or work plans its own course, so '{name}' has no "
            "effect on it. Leave out one of the two."
        )
    return True


class BudgetedSearch:
    """Making one binds and compiles all that it needs. The budget starts with `run`."""

    def __init__(
        self,
        preparer: Preparer,
        steps: Sequence[Step],
        search: Search,
        levels: bool,
        size: int,
        polish: Callable[[], float],
    ) -> None:
        self.preparer, self.steps, self.search, self.size = preparer, steps, search, size
        self.levels, self.harder, self._rows = levels and search.levels, 1.0, list[Any]()
        self._polish = polish
        self.learned = search.mix == "learned" or "mix" not in search._given
        for each in preparer.plain.scorer.templates:
            each.features._infinite = 0
        self.walker = self._walker()
        self._pricing: Pricing | None = None
        self.first = self.walker.scorer.whole()[0]

    def _walker(self, old: Walker | None = None) -> Walker:
        """A new one carries on the old one's counts."""
        effort = self.preparer.plain.effort
        counts = effort.calls, effort.accesses
        actions = self.preparer.prepare(self.steps, True, True, self.harder)
        self.walker = Walker(actions, self.steps, self.levels, self.learned)
        if old:
            chain = self.walker.chain
            chain.samples, chain.accepted = old.chain.samples, old.chain.accepted
            (effort.calls, effort.accesses), self.walker.is_over = counts, old.is_over
        return self.walker

    def _penalised(self, harder: float) -> Walker:
        scorer = self.walker.scorer
        if not isinstance(scorer.table, ValueTable):
            self.harder = harder
            return self._walker(self.walker)
        if self._pricing is None or self._pricing.table is not scorer.table:
            self._pricing = Pricing(scorer, scorer.table)
        self._pricing.scale(harder / self.harder)
        return self.walker

    def run(self, halt: Any) -> dict[str, Any]:
        """Search, leave the world in the best state, and return the totals of a Result."""
        search, scorer = self.search, self.walker.scorer
        scorer.effort.calls = scorer.effort.accesses = 0
        work = default_work(self.size) if search.seconds is search.work is None else search.work
        budget = Budget(search.seconds, work, lambda: self.walker.walk.work(), halt)
        budget.time_limit = math.inf if search.time_limit is None else search.time_limit
        with undoing(scorer), progress("Searching", 1.0) as advance:
            self.walker.is_over = _watching(budget, advance)
            best = self._anneal(budget)
        self.preparer.clear()
        gain = best.score - self.first + (polished := self._polish())
        if polished > scorer.tie:
            self._rows.append((*self._rows[-1][:3], budget.elapsed(), gain))
        seconds, chain = budget.elapsed(), self.walker.chain
        if seconds >= budget.time_limit:
            logging.getLogger("saltus").warning(OUT_OF_TIME)
        columns = zip(TRACED, map(np.array, zip(*self._rows, strict=True)), strict=False)
        return {
            "samples": chain.samples,
            "calls": scorer.effort.calls,
            "accepted": chain.accepted,
            "seconds": seconds,
            "work": self.walker.walk.work(),
            "gain": gain,
            "steps": tuple(map(str, self.steps)),
            "trace": dict(columns) if search.trace else {},
        }

    def _anneal(self, budget: Budget) -> State:
        def improved(state: State) -> None:
            chain = self.walker.chain
            counts = chain.samples, chain._effort.calls, chain.accepted
            self._rows.append((*counts, budget.elapsed(), state.score - self.first))

        annealer = Annealer(self.walker, budget, self._penalised, improved)
        improved(annealer.best)
        try:
            annealer.run()
        except UnlistedValueError:
            table = self.walker.scorer.table
            if table is None or table.items._declared:
                raise
            # The survey met only two values, and there are more.
            self.preparer.infers = False
            self._walker(self.walker)
            return self._anneal(budget)
        return annealer.best


def _watching(budget: Budget, advance: Callable[[float], None]) -> Callable[[], bool]:
    shown = 0.0

    def is_over() -> bool:
        nonlocal shown
        spent = min(budget.spent(), 1.0)
        if spent > shown + 0.005:
            advance(spent - shown)
            shown = spent
        return spent == 1

    return is_over
