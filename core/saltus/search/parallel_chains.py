"""Several chains under one budget, on threads or on a cluster. The best state wins."""

import time
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from saltus.files.model import Model
from saltus.hooks.connecting import connect
from saltus.parts.domain import Domain
from saltus.progress import progress
from saltus.search.budgeted import BudgetedSearch
from saltus.search.options_in_use import settings_in_file
from saltus.search.problem import Problem, read_data
from saltus.search.result import Result
from saltus.search.settings import domain_settings, search_settings
from saltus.search.shards import Values, lay_end_to_end, needs_of
from saltus.threads import in_parallel

SUMMED = ("samples", "calls", "accepted", "work")


def _seeded(search: dict[str, Any], count: int) -> list[dict[str, Any]]:
    """The first chain is the one that a single worker would run."""
    seed = search.get("seed", 0)
    others = np.random.default_rng(seed).integers(2**62, size=count - 1).tolist()
    return [search | {"seed": each} for each in (seed, *others)]


def _totals(found: Sequence[dict[str, Any]], best: int) -> dict[str, Any]:
    summed = {name: sum(each[name] for each in found) for name in SUMMED}
    seconds, bound = max(each["seconds"] for each in found), min(each["bound"] for each in found)
    return found[best] | summed | {"seconds": seconds, "bound": bound}


def _rank(problem: Problem) -> tuple[int, float]:
    score, broken = problem._graph.whole()
    return -broken, score


def search_on_threads(
    domain: Domain, model: Model, data: Any, settings: dict[str, Any], search: dict[str, Any]
) -> tuple[Problem, Result]:
    data = read_data(domain, data, domain_settings(domain, model.settings, settings))
    problems = [Problem(model, data, **settings) for _ in range(settings["workers"])]
    search = search | settings_in_file(search_settings(search), model)
    seeded = map(search_settings, _seeded(search, len(problems)))
    chains = [BudgetedSearch(problem, each) for problem, each in zip(problems, seeded, strict=True)]
    halt = np.zeros(1, bool)
    with progress(f"Searching, in {len(chains)} chains"):
        found = list(in_parallel(lambda chain: chain.run(halt), chains, len(chains), halt))
    best = max(range(len(found)), key=lambda at: _rank(problems[at]))
    return problems[best], problems[best]._result(**_totals(found, best))


def search_on_cluster(
    address: str,
    domain: Domain,
    model: Model,
    data: Any,
    settings: dict[str, Any],
    search: dict[str, Any],
) -> tuple[Problem, Result]:
    """Run a chain on each of the cluster's workers, or as many as `workers` says."""
    search = search | settings_in_file(search_settings(search), model)  # workers may not see it
    with connect(address, needs_of(model, search)) as executor:
        data = read_data(domain, data, domain_settings(domain, model.settings, settings))
        problem = Problem(model, data, **settings)
        count = settings.get("workers") or len(executor.everywhere(time.time))
        # As tasks' results, the model and the data reach each worker once.
        shared = executor.submit(attrs.evolve, model), executor.submit(tuple, (data,))
        own = settings | {"workers": 1}
        halt = getattr(executor, "halt", [False])
        tasks = [executor.submit(_chain, *shared, own, e, halt) for e in _seeded(search, count)]
        with progress(f"Searching, in {count} chains"):
            ranks, values, found = zip(*map(executor.result, tasks), strict=True)
    best = ranks.index(max(ranks))
    lay_end_to_end(problem, [values[best]])
    problem._graph.reset()
    return problem, problem._result(**_totals(found, best))


def _chain(
    model: Model, data: tuple[Any], settings: dict[str, Any], search: dict[str, Any], halt: Any
) -> tuple[tuple[int, float], Values, dict[str, Any]]:
    problem = Problem(model, data[0], **settings)
    totals = BudgetedSearch(problem, search_settings(search)).run(halt)
    return _rank(problem), problem._result(**totals).values, totals
