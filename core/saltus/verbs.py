"""The verbs that every domain gets."""

import contextlib
import logging
from collections.abc import Callable, Iterable, Mapping
from typing import Any, cast

import attrs
import numpy as np

from saltus.arguments import check_types
from saltus.compiler.routine import call_plugin
from saltus.discovery.discovery import discover_in
from saltus.discovery.outcome import Discovery
from saltus.discovery.plan import DISCOVERY_SETTINGS
from saltus.errors import InputError, unknown
from saltus.factors.template import FactorTemplate
from saltus.files.documents import located
from saltus.files.model import Model
from saltus.files.reading import FilePath, noting_reads
from saltus.hooks.registry import find, serving
from saltus.learning.fitting import fit_policy, fit_state
from saltus.learning.stages import fit_weights, given_weights
from saltus.metrics.metric import Metric
from saltus.moves.option import Option
from saltus.moves.proposer import Proposer
from saltus.parts.domain import Domain
from saltus.parts.learner import Learner
from saltus.progress import warning_once
from saltus.racing.race import Race, run_race
from saltus.sampling.plan import SAMPLING_SETTINGS, SamplingPlan
from saltus.sampling.posterior import Posterior
from saltus.sampling.sampling import sample_model
from saltus.search.budgeted import is_budgeted
from saltus.search.models import as_model, own_model
from saltus.search.options_in_use import chosen_options
from saltus.search.parallel_chains import search_on_cluster, search_on_threads
from saltus.search.problem import Problem, read_data
from saltus.search.result import Result
from saltus.search.settings import (
    RACING_SETTINGS,
    SEARCH_SETTINGS,
    TRAINING_SETTINGS,
    blaming_settings,
    domain_settings,
    name_list,
    search_settings,
    take_settings,
)
from saltus.search.shards import search_apart, search_shards
from saltus.tracebacks import concise

Names = str | Iterable[str]  # a list, or one string with commas
BROKEN = "The best state found breaks %s. A larger budget may mend that."


@concise
def train(
    domain: str,
    data: Any,
    *,
    learner: str | None = None,
    templates: Names | None = None,
    **settings: Any,
) -> Model:
    """Fit a model to labelled data. The model keeps the proposers and options that it used."""
    check_types(domain=domain, learner=learner, templates=templates)
    owner = find(Domain, domain)
    _workers(settings)
    with blaming_settings(owner, settings):
        return _train(owner, data, learner, templates, settings)


def _train(
    owner: Domain, data: Any, learner: str | None, templates: Names | None, settings: dict[str, Any]
) -> Model:
    domain = owner.name
    if not (owner.metric or owner.training_metric or settings.get("metric")):
        raise InputError(f"The {owner} has its weights, and needs no training. Run it by its name.")
    search = search_settings(take_settings(owner, "train", settings, TRAINING_SETTINGS))
    method = find(Learner, learner or owner.learner, domain)
    usual = (learner and owner.learner_templates) or owner.templates
    parts = [find(FactorTemplate, name, domain) for name in name_list(templates) or usual]
    proposers = tuple(find(Proposer, n, domain).name for n in search.proposers or owner.proposers)
    if method.policy and not owner.fit_policy:
        raise InputError(
            f"{method} fits a policy, and {owner} has none. Use --learner {owner.learner}."
        )
    metric = find(Metric, str(search.metric or owner.training_metric or owner.metric), domain).name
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
    if weights := given_weights(owner, parts):
        return attrs.evolve(model, weights=weights, learner="")  # none ran
    return attrs.evolve(
        model, weights=fit_weights(Problem(model, data, **settings), method, search)
    )


@concise
def shipped_model(domain: str) -> Model:
    """Return the model that comes with a domain, or that of its own weights."""
    return own_model(find(Domain, domain))


def _in_use(model: Model | FilePath, templates: Names | None) -> Model:
    """Load a model if need be, and keep only the templates named."""
    check_types(templates=templates)
    model = as_model(model)
    if (names := name_list(templates)) is None:
        return model
    full = {short: name for name in model.weights for short in (name, name.rpartition(".")[2])}
    for name in set(names) - full.keys():
        raise unknown("template of this model", name, full)
    return attrs.evolve(model, weights={full[name]: model.weights[full[name]] for name in names})


def _domain_of(model: Model) -> Domain:
    with located(model.name):
        return find(Domain, model.domain)


def _workers(settings: dict[str, Any]) -> int | None:
    workers = settings.get("workers")
    if workers is not None and not (hasattr(workers, "__index__") and workers >= 1):
        raise InputError(f"workers must be a whole number from 1 up, not {workers!r}.")
    return workers


def _search(
    verb: str,
    model: Model,
    data: Any,
    scheduler: str | None,
    settings: dict[str, Any],
    then: Callable[[Result], None] | None = None,
) -> tuple[Problem, Result]:
    """`then` comes before any warning, so that the refusal of a broken state stands alone."""
    domain = _domain_of(model)
    search = take_settings(domain, verb, settings, SEARCH_SETTINGS)
    # A search of the domain's own has to keep the time itself.
    checked = search_settings(search)
    settings["time_limit"], settings["seed"] = checked.time_limit, checked.seed
    workers = _workers(settings)
    check_types(scheduler=scheduler)

    def build() -> Problem:
        problem = Problem(model, data, **settings)
        if verb == "evaluate" and (checked.metric or domain.weights is None):
            problem._metric(checked.metric)  # a missing truth is reported before the search
        return problem

    budgeted = is_budgeted(checked, domain, model)
    with blaming_settings(domain, settings):
        if scheduler is not None and budgeted:
            found = search_on_cluster(scheduler, domain, model, data, settings, search)
        elif scheduler is not None:
            found = search_shards(scheduler, domain, model, build, settings, search)
        elif budgeted and (workers or 1) > 1:
            found = search_on_threads(domain, model, data, settings, search)
        else:
            problem = build()
            apart = None if budgeted else search_apart(problem, settings, search)
            found = problem, apart or problem.search(**search)
    if then:
        then(found[1])
    if found[1]._is_infeasible:
        logging.getLogger("saltus").warning(BROKEN, found[1]._breaches)
    return found


@concise
@noting_reads()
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


@concise
@noting_reads()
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


@concise
@noting_reads()
def sample(
    model: Model | FilePath, data: Any, *, templates: Names | None = None, **settings: Any
) -> Posterior:
    """Draw states in proportion to exp(score / temperature), and count their marginals."""
    return _sample(_in_use(model, templates), data, settings)


def _sample(
    model: Model,
    data: Any,
    settings: dict[str, Any],
    then: Callable[[Posterior], None] | None = None,
) -> Posterior:
    """`then` comes before any warning, as in `_search`."""
    domain = _domain_of(model)
    plan = SamplingPlan(**take_settings(domain, "sample", settings, SAMPLING_SETTINGS))
    _workers(settings)
    posterior = sample_model(domain, model, data, settings, plan)
    if then:
        then(posterior)
    for warning in posterior.warnings:
        logging.getLogger("saltus").warning("%s", warning)
    return posterior


@concise
@warning_once()
def race(
    model: Model | FilePath,
    data: Any,
    entrants: Mapping[str, Mapping[str, Any]],
    *,
    seeds: int = 5,
    **settings: Any,
) -> Race:
    """Search `data` with each entrant's settings, on the same seeds and under the same budget.

    `settings` are those that the entrants share. The budget is a second, unless one is given.
    """
    is_named = isinstance(entrants, Mapping) and all(
        isinstance(e, Mapping) for e in entrants.values()
    )
    if not (is_named and entrants):
        raise InputError("entrants must give settings by name, as {'plain': {'options': 'none'}}.")
    if not isinstance(seeds, int) or seeds < 1:
        raise InputError(f"seeds must be a whole number from 1 up, not {seeds!r}.")
    first = search_settings({"seed": settings.pop("seed", None) or 0}).seed

    def entrant(own: Mapping[str, Any]) -> Callable[[int], Result]:
        given = settings | {name: value for name, value in own.items() if value is not None}
        for name in given.keys() & {"seed", "trace"}:
            raise InputError(f"A race sets '{name}' for all its entrants. Leave it out.")
        used = _in_use(given.pop("model", model), given.pop("templates", None))
        search = take_settings(_domain_of(used), "run", given, SEARCH_SETTINGS)
        search |= {} if search.keys() & {"seconds", "work"} else {"seconds": 1.0}
        problem = Problem(used, data, **given)
        # A first, short search compiles, and shows any fault before the long wait.
        problem.search(**search | {"seconds": None, "work": 1})
        return lambda seed: problem.search(**search, seed=seed, trace=True)

    searches = {str(name): entrant(own) for name, own in entrants.items()}
    return run_race(searches, range(first, first + seeds))


@concise
@warning_once()
def discover(
    model: Model | FilePath, data: Any, *, templates: Names | None = None, **settings: Any
) -> Discovery:
    """Find options for a model's proposers, from searches of `data` and any instances in `more`."""
    model = _in_use(model, templates)
    owner = _domain_of(model)
    own = take_settings(owner, "discover", settings, (*RACING_SETTINGS, *DISCOVERY_SETTINGS))
    if not isinstance(more := own.pop("more", ()), list | tuple):
        raise InputError("more must be a list of further instances.")
    _workers(settings)
    given = domain_settings(owner, model.settings, settings)
    with blaming_settings(owner, settings):
        instances = [read_data(owner, each, given) for each in (data, *more)]
    if owner.excerpt:
        instances = [call_plugin(str(owner), owner.excerpt, each, given) for each in instances]
    return discover_in(model, instances, settings, **own)
