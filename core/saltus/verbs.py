"""The four verbs that every domain gets."""

import contextlib
import os
from collections.abc import Iterable
from typing import Any, cast

import attrs
import numpy as np

from saltus.compiler.routine import call_plugin
from saltus.discovery.discovery import DISCOVERY_SETTINGS, Discovery, discover_in
from saltus.errors import InputError, unknown
from saltus.factors.template import FactorTemplate
from saltus.files.documents import located
from saltus.files.model import Model
from saltus.files.reading import FilePath
from saltus.hooks.registry import find, serving
from saltus.inference.options_in_use import chosen_options
from saltus.inference.problem import Problem, read_data
from saltus.inference.result import Result
from saltus.inference.settings import (
    RACING_SETTINGS,
    SEARCH_SETTINGS,
    TRAINING_SETTINGS,
    domain_settings,
    name_list,
    search_settings,
    take_settings,
)
from saltus.inference.shards import search_shards
from saltus.learning.fitting import fit_policy, fit_state
from saltus.learning.stages import fit_weights, given_weights
from saltus.metrics.metric import Metric
from saltus.moves.option import Option
from saltus.moves.proposer import Proposer
from saltus.parts.domain import Domain
from saltus.parts.learner import Learner

Names = str | Iterable[str]  # a list, or one string with commas


def train(
    domain: str,
    data: Any,
    *,
    learner: str | None = None,
    templates: Names | None = None,
    **settings: Any,
) -> Model:
    """Fit a model to labelled data. The model keeps the proposers and options that it used."""
    owner = find(Domain, domain)
    search = search_settings(take_settings(owner, "train", settings, TRAINING_SETTINGS))
    method = find(Learner, learner or owner.learner, domain)
    usual = (learner and owner.learner_templates) or owner.templates
    parts = [find(FactorTemplate, name, domain) for name in name_list(templates) or usual]
    proposers = tuple(find(Proposer, n, domain).name for n in search.proposers or owner.proposers)
    if method.policy and not owner.fit_policy:
        raise InputError(
            f"{method} fits a policy, and {owner} has none. Use --learner {owner.learner}."
        )
    metric = find(Metric, search.metric or owner.training_metric or owner.metric, domain).name
    given = domain_settings(owner, {}, settings) | {"seed": search.seed, "metric": metric}
    given["templates"] = [part.full_name for part in parts]
    data = read_data(owner, data, given)
    saved = fit_state(owner, data, given)
    own = owner.options if set(proposers) == set(owner.proposers) else ()
    search = attrs.evolve(search, metric=metric, options=chosen_options(search, own, domain))
    model = Model(
        domain,
        {part.full_name: np.zeros(0) for part in parts},
        proposers,
        options=cast(tuple[Option, ...], search.options),
        settings=saved,
        schedule=owner.schedule,
        learner=method.full_name,
        search=method.search,
    )
    if method.policy:
        return fit_policy(model, owner, method, data, given | saved, search)
    weights = given_weights(owner, parts) or fit_weights(
        Problem(model, data, **settings), method, search
    )
    return attrs.evolve(model, weights=weights)


def shipped_model(domain: str) -> Model:
    """Return the model that comes with a domain."""
    if (path := find(Domain, domain).shipped_model) is None:
        raise InputError(f"No model comes with the domain '{domain}'. Train one.")
    return Model.load(path)


def _in_use(model: Model | FilePath, templates: Names | None) -> Model:
    """Load a model if need be, and keep only the templates named."""
    if isinstance(model, str | os.PathLike):
        model = Model.load(model)
    elif not isinstance(model, Model):
        raise InputError(f"Give a Model or its path first, not a {type(model).__name__}.")
    if (names := name_list(templates)) is None:
        return model
    full = {short: name for name in model.weights for short in (name, name.rpartition(".")[2])}
    for name in set(names) - full.keys():
        raise unknown("template of this model", name, full)
    return attrs.evolve(model, weights={full[name]: model.weights[full[name]] for name in names})


def _domain_of(model: Model) -> Domain:
    with located(model.name):
        return find(Domain, model.domain)


def _search(
    verb: str, model: Model, data: Any, scheduler: str | None, settings: dict[str, Any]
) -> tuple[Problem, Result]:
    domain = _domain_of(model)
    search = take_settings(domain, verb, settings, SEARCH_SETTINGS)
    # A search of the domain's own has to keep the time itself.
    settings["time_limit"] = search_settings(search).time_limit

    def build() -> Problem:
        problem = Problem(model, data, **settings)
        if verb == "evaluate":
            problem._metric(search.get("metric"))  # a missing truth is reported before the search
        return problem

    if scheduler is not None:
        return search_shards(scheduler, domain, model, build, settings, search)
    problem = build()
    return problem, problem.search(**search)


def run(
    model: Model | FilePath,
    data: Any,
    *,
    templates: Names | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Result:
    """Search for the best state of new data. `Result.write` saves it."""
    return _search("run", _in_use(model, templates), data, scheduler, settings)[1]


def evaluate(
    model: Model | FilePath,
    data: Any,
    *,
    templates: Names | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Result:
    """Search labelled data, and fill `Result.metrics` with every metric that the domain has."""
    model = _in_use(model, templates)
    problem, result = _search("evaluate", model, data, scheduler, settings)
    for metric in serving(Metric, model.domain):
        with contextlib.suppress(InputError):  # it may need a truth that these data lack
            result.metrics[metric.name] = problem.measure(metric.name)
    return result


def discover(
    model: Model | FilePath, data: Any, *, templates: Names | None = None, **settings: Any
) -> Discovery:
    """Find options for a model's proposers, from searches of `data`."""
    model = _in_use(model, templates)
    owner = _domain_of(model)
    own = take_settings(owner, "discover", settings, (*RACING_SETTINGS, *DISCOVERY_SETTINGS))
    if owner.excerpt:
        given = domain_settings(owner, model.settings, settings)
        data = call_plugin(str(owner), owner.excerpt, read_data(owner, data, given), given)
    return discover_in(Problem(model, data, **settings), **own)
