"""Chooses a method of discovery. The paper's own is here."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

import attrs
import numpy as np

from saltus.arguments import check_types, list_of
from saltus.discovery.chains import count_chains
from saltus.discovery.closed_loop import closed_loop, recorded
from saltus.discovery.on_score import OnScore
from saltus.discovery.outcome import Discovery
from saltus.discovery.plan import DISCOVERY_SETTINGS, MAX_LENGTH, METHODS, Plan, usable_mappings
from saltus.discovery.ranking import Candidate, rank
from saltus.errors import InputError, unknown
from saltus.files.documents import located
from saltus.files.model import Model
from saltus.hooks.registry import serving
from saltus.metrics.metric import Metric
from saltus.moves.option import primitives
from saltus.parts.domain import Domain
from saltus.progress import progress
from saltus.search.problem import Problem
from saltus.search.settings import name_list, search_settings
from saltus.search.trajectory import Trajectory
from saltus.search.trajectory_file import load_trajectories

PAPER_RUNS, PAPER_KEEPS = 10, 2  # the paper kept its top two


def rank_options(
    trajectories: Sequence[Trajectory],
    problem: Problem | None = None,
    *,
    mappings: str | Iterable[str] | None = None,
    max_length: int = MAX_LENGTH,
    tail: float = 0.0,
) -> list[Candidate]:
    """Rank the options in trajectories by cognitive savings, as in Singh 2009, 3.4.

    Give the problem that they were recorded on, to let mappings that read the state take part.
    """
    check_types(mappings=mappings, max_length=max_length, tail=tail)
    trajectories = list_of("trajectories", trajectories, Trajectory)
    binder = problem._binder if problem else None
    parts = usable_mappings(name_list(mappings), problem, paper=True)
    return rank(count_chains(trajectories, parts, binder, max_length, tail))


def discover_in(
    model: Model, instances: Sequence[Any], own: dict[str, Any], **settings: Any
) -> Discovery:
    """`own` are the domain's settings. The `instances` have been read."""
    taken = {name: settings.pop(name) for name in DISCOVERY_SETTINGS if name in settings}
    plan = Plan(**taken, uses_library="options" not in settings)
    if plan.method not in METHODS:
        raise unknown("method", plan.method, METHODS)
    problems = [Problem(model, each, **own) for each in instances]
    domain = problems[0].domain
    on_score = plan.method != "paper" and _races_on_score(domain, settings)
    for name in sorted((settings.keys() | taken.keys()) & set(_STEADY if on_score else _BUDGETED)):
        raise InputError(f"'{name}' has no effect on {_RACES[on_score]}. Leave it out.")
    trajectories = _given_trajectories(plan, problems[0])
    if on_score:
        return OnScore(problems, instances, own, plan, settings).run(trajectories)
    if "random" in domain.starts:
        settings.setdefault("start", "random")
    if domain.weights is not None:
        settings.setdefault("search", "metropolis")
    settings.setdefault("options", ())
    with progress("Discovering options"):
        if plan.method == "paper":
            return _paper(problems, plan, trajectories, settings)
        return closed_loop(problems, plan, trajectories, settings)


_STEADY = ("samples", "max_samples", "search", "temperature")
_BUDGETED = ("work", "seconds", "levels", "learner", "effort", "time_limit", "scheduler")
_RACES = ("discovery, unless it races with --metric score", "a race on the score")


def _races_on_score(domain: Domain, settings: dict[str, Any]) -> bool:
    """The metric "score" is the score itself, unless the domain has a metric of that name."""
    if settings.get("metric") == "score" and all(
        m.name != "score" for m in serving(Metric, domain.name)
    ):
        del settings["metric"]
        return True
    return domain.weights is not None and "metric" not in settings


def _given_trajectories(plan: Plan, problem: Problem) -> list[Trajectory]:
    source = plan.trajectories
    if source is None:
        return []
    if isinstance(source, str | os.PathLike):
        trajectories, place = load_trajectories(source), str(source)
    else:
        trajectories, place = list_of("trajectories", source, Trajectory), "the trajectories"
    with located(place):
        for name in {p for each in trajectories for s in each._steps for p in primitives(s)}:
            problem._actions.proposer(name)
    return trajectories


def _paper(
    problems: Sequence[Problem],
    plan: Plan,
    trajectories: list[Trajectory],
    settings: dict[str, Any],
) -> Discovery:
    if len(problems) > 1:
        raise InputError("The paper's method takes one instance. Give one, or leave out --method.")
    problem, seeds = problems[0], np.random.default_rng(search_settings(settings).seed)
    trajectories = trajectories or recorded(
        problem.search(**settings | {"seed": int(seeds.integers(2**62)), "record": True})
        for _ in range(plan.runs or PAPER_RUNS)
    )
    ranked = rank_options(
        trajectories,
        problem,
        mappings=plan.mappings,
        max_length=plan.max_length,
        tail=plan.tail or 0.0,
    )
    for at, each in enumerate(ranked):
        kept = at < PAPER_KEEPS if plan.threshold is None else each.savings >= plan.threshold
        ranked[at] = attrs.evolve(
            each, kept=kept, verdict="kept" if kept else "below the threshold"
        )
    options = tuple(each.option for each in ranked if each.kept)
    return Discovery(problem.domain.name, ranked, options, trajectories)
