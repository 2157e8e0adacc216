"""Runs discovery's searches side by side: on threads, or on a cluster's workers."""

import collections
import contextlib
import copy
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from saltus.discovery.budgets import Budget
from saltus.discovery.entries import Entry
from saltus.files.model import Model
from saltus.hooks.connecting import connect
from saltus.search.budgeted import BudgetedSearch
from saltus.search.problem import Problem
from saltus.search.search import Search
from saltus.search.settings import search_settings
from saltus.search.shards import needs_of
from saltus.threads import in_parallel

# Calls `task(bench, halt, *arguments)` for each list of arguments, and yields the results in order.
Spread = Callable[[Callable[..., Any], Sequence[tuple[Any, ...]]], Iterator[Any]]
_binding = threading.Lock()  # a first search compiles, and two threads would do that twice


class Outcome(NamedTuple):
    score: float  # hard constraints apart
    broken: int


class Bench:
    """Keeps the problems that it has built, and lends each to one task at a time.

    `own` are the domain's settings, and `shared` those of every search.
    """

    def __init__(
        self,
        model: Model,
        instances: Sequence[Any],
        own: dict[str, Any],
        shared: dict[str, Any],
        proposers: Sequence[str],
    ) -> None:
        self.model, self.instances, self.own = model, instances, own
        self.shared, self.proposers = shared, proposers
        self.idle: dict[int, list[Problem]] = collections.defaultdict(list)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker builds its own problems."""
        return Bench, (self.model, self.instances, self.own, self.shared, self.proposers)

    @contextlib.contextmanager
    def problem(self, instance: int) -> Iterator[Problem]:
        with _binding:
            idle = self.idle[instance]
            lent = idle.pop() if idle else Problem(self.model, self.instances[instance], **self.own)
        yield lent
        lent._preparer.forget_options()
        idle.append(lent)

    def planned(self, problem: Problem, entry: Entry, **more: Any) -> BudgetedSearch:
        settings = search_settings(self.shared | entry.settings(self.proposers) | more)
        with _binding:
            return BudgetedSearch(problem, settings)

    @contextlib.contextmanager
    def warmed(
        self, halt: Any, entry: Entry, instance: int, seed: int, budget: Budget
    ) -> Iterator[Search]:
        """Yield a search that stands at the state which an entry reaches on this budget."""
        with self.problem(instance) as problem:
            self.planned(problem, entry, seed=seed, **budget).run(halt)
            yield self.planned(problem, entry, seed=seed, start="current", **budget).search
            problem._preparer.clear()


def run_entry(
    bench: Bench, halt: Any, entry: Entry, instance: int, seed: int, budget: Budget
) -> Outcome:
    with bench.problem(instance) as problem:
        bench.planned(problem, entry, seed=seed, **budget).run(halt)
        return Outcome(*problem._graph.whole())


@contextlib.contextmanager
def spreading(bench: Bench, workers: int, scheduler: str | None) -> Iterator[Spread]:
    def on_threads(task: Callable[..., Any], jobs: Sequence[tuple[Any, ...]]) -> Iterator[Any]:
        halt = np.zeros(1, bool)
        return in_parallel(lambda job: task(bench, halt, *job), jobs, workers, halt)

    if scheduler is None:
        yield on_threads
        return
    with connect(scheduler, needs_of(bench.model, {"proposers": bench.proposers})) as executor:
        # As a task's result, the bench reaches each worker once.
        shared, halt = executor.submit(copy.copy, bench), getattr(executor, "halt", [False])
        yield lambda task, jobs: map(
            executor.result, [executor.submit(task, shared, halt, *job) for job in jobs]
        )
