"""Fits a problem's weights, a stage at a time."""

from collections.abc import Sequence

import attrs
import numpy as np

from saltus.compiler.layout import Array
from saltus.compiler.routine import call_plugin
from saltus.errors import PluginError
from saltus.factors.template import FactorTemplate
from saltus.hooks.registry import find
from saltus.learning.training import Training
from saltus.parts.domain import Domain
from saltus.parts.learner import Learner
from saltus.parts.stage import Stage
from saltus.progress import progress
from saltus.search.problem import Problem
from saltus.search.settings import SearchSettings

SAMPLE_RANGE = (50_000, 3_000_000)  # of a stage, by default


def given_weights(domain: Domain, templates: Sequence[FactorTemplate]) -> dict[str, Array] | None:
    """Return each template's weights if the domain gives them all, so that none is learned."""
    plan = _plan(domain, templates)
    if any(stage.templates for stage in plan):
        return None
    given = {name: each for stage in plan for name, each in stage.given.items()}
    return {part.full_name: np.array(given[part.name], float) for part in templates}


def fit_weights(problem: Problem, learner: Learner, search: SearchSettings) -> dict[str, Array]:
    """Return each template's weights. One that no stage names is fitted in the last."""
    graph, plan = problem._graph, _plan(problem.domain, problem._templates)
    for variables in problem.variables.values():
        variables._release()
    budgets = [_budget(problem, stage, learner) for stage in plan]
    if search.samples is not None:
        ends = np.cumsum([0, *budgets]).tolist()
        budgets = np.diff([search.samples * end // max(ends[-1], 1) for end in ends]).tolist()
    with progress("Training", sum(budgets)) as advance:
        for stage, samples in zip(plan, budgets, strict=True):
            for name, given in {**dict.fromkeys(stage.templates or (), 0.0), **stage.given}.items():
                graph.weights[graph.slices[name]] = given
            if not stage.templates:
                graph.prepare()
                continue
            kept = graph.weights.copy()
            graph.learn_only(stage.templates or ())
            training = Training(problem, _search_of(stage, search), samples, str(learner), advance)
            training.rate = stage.rate
            weights = np.array(call_plugin(str(learner), learner.fit, training), float)
            if weights.shape != kept.shape or not np.isfinite(weights).all():
                raise PluginError(f"{learner} must return {len(kept)} finite weights.")
            for name in stage.templates or ():
                kept[graph.slices[name]] = stage.scale * weights[graph.slices[name]]
            graph.weights[:] = kept
            graph.prepare()
    return {part.full_name: graph.weights[graph.slices[part.name]] for part in problem._templates}


def _plan(domain: Domain, templates: Sequence[FactorTemplate]) -> list[Stage]:
    """Give each stage those of its templates that the model has, and drop any left with none."""
    present = [part.name for part in templates]

    def own(names: Sequence[str] | None) -> list[str]:
        wanted = (
            present if names is None else [find(FactorTemplate, n, domain.name).name for n in names]
        )
        return [name for name in present if name in wanted]

    lists = [own(stage.templates) for stage in domain.stages]
    given = [
        {n: w for key, w in stage.given.items() for n in own([key])} for stage in domain.stages
    ]
    lists[-1] += [name for name in present if not any(name in each for each in [*lists, *given])]
    return [
        attrs.evolve(stage, templates=[name for name in names if name not in fixed], given=fixed)
        for stage, names, fixed in zip(domain.stages, lists, given, strict=True)
        if names or fixed
    ]


def _budget(problem: Problem, stage: Stage, learner: Learner) -> int:
    size = problem.size
    if not stage.templates:
        return 0
    if stage.proposers is not None:
        kinds = {
            id(kind): kind for name in stage.proposers for kind in problem._actions.kinds(name)
        }
        size = sum(len(kind) for kind in kinds.values() if kind._members < 0) or size
    return int(learner.budget * np.clip(stage.samples * size, *SAMPLE_RANGE))


def _search_of(stage: Stage, search: SearchSettings) -> SearchSettings:
    start, metric = search.start or stage.start, stage.metric or search.metric
    search = attrs.evolve(search, start=start, metric=metric)
    if stage.proposers is None:
        return search
    return attrs.evolve(search, proposers=stage.proposers, options=())
