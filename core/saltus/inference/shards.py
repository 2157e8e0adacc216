"""One search, cut into independent shards that an executor runs."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import attrs
import numpy as np

from saltus.compiler.layout import Array
from saltus.compiler.routine import call_plugin
from saltus.errors import InputError, PluginError
from saltus.files.model import Model
from saltus.hooks.connecting import connect
from saltus.inference.options_in_use import chosen_options
from saltus.inference.problem import Problem
from saltus.inference.result import Result
from saltus.inference.search import OUT_OF_TIME
from saltus.inference.settings import search_settings
from saltus.parts.domain import Domain
from saltus.parts.executor import Executor
from saltus.progress import progress

Values = dict[str, Array]
TOTALS = ("samples", "calls", "accepted", "gain", "work")


def search_shards(
    address: str,
    domain: Domain,
    model: Model,
    build: Callable[[], Problem],
    settings: dict[str, Any],
    search: dict[str, Any],
) -> tuple[Problem, Result]:
    """Build the whole problem here, search its shards there, and put their states together."""
    checked = search_settings(search)
    if (cut := domain.shards) is None:
        raise InputError(
            f"The {domain} cannot be cut into shards. Leave out --scheduler, or give --seconds to "
            "run a chain on each worker."
        )
    for name in ("trace", "record", "until"):
        if search.get(name, False) is not False:
            raise InputError(f"'{name}' follows one whole search. Leave out it or --scheduler.")
    search = with_options_read(search, domain)
    with connect(address, needs_of(model, search)) as executor:
        problem, began = build(), time.perf_counter()
        shards = call_plugin(str(domain), lambda: list(cut(problem.instance)))
        found = _search_all(executor, model, shards, settings, search)
    _join(problem, [values for values, _, _ in found])
    seconds, counts = time.perf_counter() - began, Counter[str]()
    for _, _, own in found:
        counts.update(own)
    if checked.time_limit is not None and seconds > checked.time_limit:
        logging.getLogger("saltus").warning(OUT_OF_TIME)
    totals = {name: sum(each[name] for _, each, _ in found) for name in TOTALS}
    return problem, problem._result(seconds=seconds, counts=dict(counts), **totals)


def with_options_read(search: dict[str, Any], domain: Domain) -> dict[str, Any]:
    """Workers may not see an options file."""
    checked = search_settings(search)
    if checked.options in (None, "none"):
        return search
    return search | {"options": chosen_options(checked, (), domain.name)}


def needs_of(model: Model, search: dict[str, Any]) -> list[str]:
    proposers = search_settings(search).proposers or model.proposers
    return [model.domain, *model.weights, *(f"{model.domain}.{name}" for name in proposers)]


def _search_all(
    executor: Executor,
    model: Model,
    shards: Sequence[Any],
    settings: dict[str, Any],
    search: dict[str, Any],
) -> list[Any]:
    limit = search.get("time_limit")
    deadline = None if limit is None else time.time() + limit
    # As a task's result, the model reaches each worker once.
    shared, tasks = executor.submit(attrs.evolve, model), []
    own = settings | {"workers": settings.get("workers") or 1}
    for at, shard in enumerate(shards):
        budgets = search.keys() & {"samples", "max_samples"}
        share = search | {name: (search[name] + at) // len(shards) for name in budgets}
        tasks.append(executor.submit(_search_one, shared, shard, own, share, deadline))
    found = []
    with progress("Searching shards", len(tasks)) as advance:
        for task in tasks:
            found.append(executor.result(task))
            advance(1)
    return found


def _search_one(
    model: Model,
    data: Any,
    settings: dict[str, Any],
    search: dict[str, Any],
    deadline: float | None,
) -> tuple[Values, dict[str, float], dict[str, int]]:
    left = {"time_limit": None if deadline is None else max(deadline - time.time(), 0.0)}
    result = Problem(model, data, **settings | left).search(**search | left)
    return result.values, {name: getattr(result, name) for name in TOTALS}, result.counts


def _join(problem: Problem, found: list[Values]) -> None:
    domain = problem.domain
    if domain.join_shards:
        call_plugin(str(domain), domain.join_shards, problem.instance, found)
    else:
        lay_end_to_end(problem, found)
    problem.world._commit()


def lay_end_to_end(problem: Problem, found: list[Values]) -> None:
    partitions = {each.items._kind: each for each in problem.partitions}
    for kind, variables in problem.variables.items():
        if variables._members >= 0:  # groups follow from their items
            continue
        parts = [values.get(kind, np.zeros(0)) for values in found]
        firsts = np.cumsum([0, *map(len, parts)])
        if firsts[-1] != len(variables):
            raise PluginError(
                f"The shards of {problem.domain} have {firsts[-1]} variables of the kind '{kind}', "
                f"and the whole has {len(variables)}. Mend `shards`, or give it `join_shards`."
            )
        if kind in partitions:
            partitions[kind].assign(np.concatenate(list(map(np.add, parts, firsts))))
        else:
            variables.assign(np.concatenate(parts))
