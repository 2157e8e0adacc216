"""Chooses the strategy that spends a budget, and runs it."""

import logging
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from saltus.compiler.routine import call_plugin
from saltus.errors import InputError, UnlistedValueError
from saltus.files.model import Model
from saltus.hooks.registry import serving
from saltus.moves.option import Option, primitives
from saltus.parts.domain import Domain
from saltus.parts.strategy import Strategy
from saltus.progress import progress
from saltus.search.annealing import ANNEAL
from saltus.search.budget import Budget
from saltus.search.options_in_use import settings_in_file
from saltus.search.search import Search
from saltus.search.settings import SearchSettings
from saltus.search.slices import undoing
from saltus.search.steady import OUT_OF_TIME

if TYPE_CHECKING:
    from saltus.search.problem import Problem

TRACED = ("samples", "calls", "accepted", "seconds", "score")
# With no budget, the work is so much for each variable, within these bounds.
DEFAULT_WORK, LEAST_WORK, MOST_WORK, PER_LARGE = 20_000, 2e5, 5e7, 500


def default_work(size: int) -> float:
    return max(min(max(DEFAULT_WORK * size, LEAST_WORK), MOST_WORK), PER_LARGE * size)


def strategies(domain: str, samples: bool = False) -> list[Strategy]:
    """Return those that serve a domain, the highest rank first."""
    own = [each for each in (*serving(Strategy, domain), ANNEAL) if each.samples == samples]
    return sorted(own, key=lambda each: -each.rank)


def is_budgeted(settings: SearchSettings, domain: Domain, model: Model) -> bool:
    """A known objective has a budget by default, unless a setting asks for steady sampling."""
    steady = settings.for_steady_sampling()
    is_named = settings.search is not None and settings.search not in domain.searches
    if is_named and settings.search in [each.name for each in strategies(domain.name)]:
        steady.remove("search")
    elif settings.seconds is settings.work is None:
        usual = domain.default_search is None and model.search == "metropolis"
        is_held = settings.temperature is not None or settings.aims_at_metric(domain)
        return domain.weights is not None and usual and not (steady or is_held)
    for name in steady:
        names = ", ".join(each.name for each in strategies(domain.name))
        fix = f"Or choose a strategy: {names}." * (name == "search")
        raise InputError(
            f"A search with a budget in seconds or work plans its own course, so '{name}' has no "
            f"effect on it. Leave out one of the two. {fix}".rstrip()
        )
    return True


class BudgetedSearch:
    """Making one binds and compiles all that it needs. The budget starts with `run`."""

    def __init__(self, problem: "Problem", settings: SearchSettings) -> None:
        settings = attrs.evolve(settings, **settings_in_file(settings, problem.model))
        self.problem, self.settings = problem, settings
        self.steps = problem._steps(settings, borrowing=True)
        self._metric = (
            problem._metric(settings.metric) if settings.aims_at_metric(problem.domain) else None
        )
        problem._begin(self.steps, settings, self._metric, learning=False)
        self.budget = Budget(problem.world.work)
        self._plan()
        self.first = self.search.best.score

    def _plan(self) -> None:
        problem, settings = self.problem, self.settings
        # The domain vouches only for its own proposers to read nothing but the partition.
        own = {problem._actions.proposer(name).name for name in problem.domain.proposers}
        levels = problem.domain.levels and all(own >= set(primitives(s)) for s in self.steps)
        is_resumed = settings.is_resumed(problem.domain)
        given = levels, problem.size, is_resumed, self.budget
        self.search = search = Search(problem._preparer, self.steps, settings, *given)
        search.bound(min(problem._bound(), problem._preparer.bound()))
        search._stop_at(problem._score_goal(settings))
        if self._metric:
            until = float(settings.until or 0) - 1e-12
            search._is_good_enough = lambda: problem.measure(settings.metric) >= until
        for each in strategies(problem.domain.name):
            if settings.search in (None, each.name):
                self._spend: Callable[[], Any] | None = call_plugin(str(each), each.plan, search)
                if self._spend:
                    self.strategy = each
                    return
        raise InputError(
            f"The strategy '{settings.search}' does not apply to this problem. Leave out --search."
        )

    def run(self, halt: Any) -> dict[str, Any]:
        """Search, leave the world in the best state, and return the totals of a Result."""
        settings, world = self.settings, self.problem.world
        is_open = settings.seconds is settings.work is None
        work = default_work(self.problem.size) if is_open else settings.work
        world._count_anew()
        with undoing(self.search.scorer), progress("Searching", 1.0) as advance:
            self.budget._start(settings.seconds, work, settings.time_limit, halt, advance)
            self._run_strategy()
        search, paths = self.search, self.problem._graph.paths()
        self.problem._preparer.clear()
        if (polished := self.problem._polish()) > search.scorer.tie:
            search._trace(search.best.score + polished)
        if (seconds := self.budget.elapsed()) >= self.budget._limit:
            logging.getLogger("saltus").warning(OUT_OF_TIME)
        trace = dict(zip(TRACED, map(np.array, zip(*search._rows, strict=True)), strict=True))
        return {
            "samples": world._samples,
            "calls": world._calls,
            "accepted": world._accepted,
            "seconds": seconds,
            "work": world.work(),
            "gain": search.best.score - self.first + polished,
            "reached": settings.until is not None and self._has_reached(polished),
            "steps": tuple(map(str, self.steps)),
            "options": tuple(each for each in self.steps if isinstance(each, Option)),
            "trace": trace | {"score": trace["score"] - self.first} if settings.trace else {},
            "bound": search._bound,
            "strategy": self.strategy.name,
            "paths": paths,
        }

    def _has_reached(self, polished: float) -> bool:
        search, until = self.search, self.settings.until or 0
        if search._is_good_enough:
            return search._is_good_enough()
        return not search.best.broken and search.best.score + polished >= until - search.scorer.tie

    def _run_strategy(self) -> None:
        search = self.search
        assert self._spend
        try:
            search.offer(search.best)  # the start may be good enough
            call_plugin(str(self.strategy), self._spend)
        except UnlistedValueError:
            if search.table is None or search.table.items._declared:
                raise
        else:
            return
        finally:
            search.world._undo(0)
            search.world._restore(search.best.cells)
        # The survey met only two values, and there are more.
        self.problem._preparer.infers = False
        self._plan()
        self.search._rows = search._rows
        self._run_strategy()
