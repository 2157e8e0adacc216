"""One search, cut into independent shards that an executor or threads run."""

import logging
import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, cast

import attrs
import numpy as np

from saltus.compiler.layout import Array
from saltus.compiler.routine import call_plugin
from saltus.errors import InputError, PluginError
from saltus.files.model import Model
from saltus.hooks.connecting import connect
from saltus.parts.domain import Domain
from saltus.progress import progress
from saltus.search.options_in_use import chosen_options
from saltus.search.problem import Problem
from saltus.search.result import Result
from saltus.search.settings import search_settings
from saltus.search.steady import OUT_OF_TIME
from saltus.threads import in_parallel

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
    whole = InputError(
        f"The {domain} cannot be cut into shards. Leave out --scheduler, or give --seconds to "
        "run a chain on each worker."
    )
    if domain.shards is None:
        raise whole
    for name in _following(search):
        raise InputError(f"'{name}' follows one whole search. Leave out it or --scheduler.")
    search = with_options_read(search, domain)
    with connect(address, needs_of(model, search)) as executor:
        problem, began = build(), time.perf_counter()
        if (shards := _cut(problem)) is None:
            raise whole
        # As a task's result, the model reaches each worker once.
        shared = executor.submit(attrs.evolve, model)
        jobs = _jobs(shards, settings | {"workers": settings.get("workers") or 1}, search)
        tasks = [executor.submit(_search_one, shared, *job) for job in jobs]
        found = _gathered(map(executor.result, tasks), len(tasks))
    return problem, _joined(problem, found, began, search)


def search_apart(
    problem: Problem, settings: dict[str, Any], search: dict[str, Any]
) -> Result | None:
    """Search the shards on threads, if the domain asks for that and the settings allow it."""
    if not problem.domain.always_shard or _following(search) or search.get("start") is not None:
        return None
    began = time.perf_counter()
    if (shards := _cut(problem)) is None:
        return None
    search = with_options_read(search, problem.domain)
    jobs = _jobs(shards, settings | {"workers": 1}, search)
    workers = settings.get("workers") or os.cpu_count() or 1
    answers = in_parallel(lambda job: _search_one(problem.model, *job), jobs, workers)
    return _joined(problem, _gathered(answers, len(jobs)), began, search)


def _following(search: dict[str, Any]) -> list[str]:
    """Return the settings that follow one whole search."""
    return [name for name in ("trace", "record", "until") if search.get(name, False) is not False]


def _cut(problem: Problem) -> list[Any] | None:
    def cut() -> list[Any] | None:
        assert problem.domain.shards
        shards = problem.domain.shards(problem.instance)
        return None if shards is None else list(shards)

    return cast(list[Any] | None, call_plugin(str(problem.domain), cut))


def _joined(problem: Problem, found: list[Any], began: float, search: dict[str, Any]) -> Result:
    _join(problem, [values for values, _, _ in found])
    seconds, counts = time.perf_counter() - began, Counter[str]()
    for _, _, own in found:
        counts.update(own)
    if (limit := search.get("time_limit")) is not None and seconds > limit:
        logging.getLogger("saltus").warning(OUT_OF_TIME)
    totals = {name: sum(each[name] for _, each, _ in found) for name in TOTALS}
    return problem._result(seconds=seconds, counts=dict(counts), **totals)


def with_options_read(search: dict[str, Any], domain: Domain) -> dict[str, Any]:
    """Workers may not see an options file."""
    checked = search_settings(search)
    if checked.options in (None, "none"):
        return search
    return search | {"options": chosen_options(checked, (), domain.name)}


def needs_of(model: Model, search: dict[str, Any]) -> list[str]:
    proposers = search_settings(search).proposers or model.proposers
    return [model.domain, *model.weights, *(f"{model.domain}.{name}" for name in proposers)]


def _jobs(shards: Sequence[Any], settings: dict[str, Any], search: dict[str, Any]) -> list[Any]:
    """Return the arguments of each shard's search, after the model. They share the budget."""
    limit, budgets = search.get("time_limit"), search.keys() & {"samples", "max_samples"}
    deadline = None if limit is None else time.time() + limit
    return [
        (shard, settings, search | {n: (search[n] + at) // len(shards) for n in budgets}, deadline)
        for at, shard in enumerate(shards)
    ]


def _gathered(answers: Iterable[Any], count: int) -> list[Any]:
    found = []
    with progress("Searching shards", count) as advance:
        for each in answers:
            found.append(each)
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
    partitions = {each.items._kind for each in problem.partitions}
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
        apart = list(map(np.add, parts, firsts)) if kind in partitions else parts
        variables._adopt(np.concatenate(apart))
