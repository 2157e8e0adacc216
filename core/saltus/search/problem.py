"""A model applied to one set of data: built once, searched as often as wanted."""

import functools
import logging
import math
import os
import time
from pathlib import Path
from typing import Any

import attrs

from saltus.arguments import check_types
from saltus.compiler.layout import Array
from saltus.compiler.routine import Routine, call_plugin, loading_seconds
from saltus.errors import InputError, PluginError, unknown
from saltus.factors.graph import FactorGraph
from saltus.factors.scorer import TIE, Scorer
from saltus.factors.template import FactorTemplate
from saltus.files.documents import located
from saltus.files.model import Model
from saltus.files.reading import FilePath, note_read, noting_reads
from saltus.hooks.registry import find
from saltus.metrics.metric import Metric
from saltus.moves.binding import Actions
from saltus.moves.mapping import Mapping
from saltus.moves.mix import Mix
from saltus.moves.option import Option, Step, mappings_in, primitives
from saltus.moves.proposer import Proposer
from saltus.parts.domain import Domain, OwnSearch, Settings
from saltus.parts.part import Binder
from saltus.search.budgeted import BudgetedSearch, is_budgeted, strategies
from saltus.search.chain import Chain
from saltus.search.library import borrowed_options
from saltus.search.loop import Loop
from saltus.search.models import as_model
from saltus.search.options_in_use import chosen_options
from saltus.search.preparer import Preparer
from saltus.search.result import Result
from saltus.search.settings import (
    SearchSettings,
    blaming_settings,
    domain_settings,
    search_settings,
)
from saltus.search.starts import start_from
from saltus.search.states import present_state
from saltus.search.steady import SEARCHES, make_loop, run_loop
from saltus.state.partition import Partition
from saltus.state.variables import Variables
from saltus.state.world import World
from saltus.tracebacks import concise

INEXACT = (
    "'%s' is for search only: its forward-backward ratio is unknown, so this chain's states do "
    "not have the model's distribution. For draws or marginals, use saltus.sample."
)


def read_data(domain: Domain, data: Any, settings: Settings) -> Any:
    """Read `data` if it is a path; anything else is taken to have been read."""
    if isinstance(data, str | os.PathLike):
        note_read(data)
        return call_plugin(str(domain), domain.read, Path(data), settings)
    return data


class Problem:
    """`data` is a path, or what the domain's reader returns. `settings` are the domain's.

    `instance` is what the domain built in `world`: `variables` by kind, and any `partitions`.
    `size` counts the variables that are not groups. An empty array of weights stands for zeros.
    """

    @concise
    def __init__(self, model: Model | FilePath, data: Any, **settings: Any) -> None:
        model = as_model(model)
        with located(model.name):
            domain = find(Domain, model.domain)
            self._templates = [find(FactorTemplate, name, domain.name) for name in model.weights]
        self.model, self.domain, self.world = model, domain, World()
        given = domain_settings(domain, model.settings, settings) | {"model": model.name}
        given["templates"] = list(model.weights)
        given.setdefault("weights", model.weights)  # a setting of the domain's own keeps the name
        with blaming_settings(domain, settings), noting_reads() as self._reads:
            data = read_data(domain, data, given)
            self.instance = call_plugin(str(domain), domain.build, self.world, data, given)
        self.size = sum(len(kind) for kind in self.world._kinds.values() if kind._members < 0)
        self.variables: dict[str, Variables] = dict(self.world._kinds)
        self.partitions: list[Partition] = list(self.world._relations)
        if not self.size:
            raise PluginError(f"{domain} built no variables. Refuse empty data with an InputError.")
        if self.instance is None:
            raise PluginError(f"The `build` of {domain} returned nothing. Return the instance.")
        self._binder, self._warned = Binder(self.world, self.instance), False
        self._seed = {name: settings[name] for name in settings.keys() & {"seed"}}
        self._find_metric = functools.cache(lambda name: find(Metric, name, domain.name))
        self._bind_metric = functools.cache(self._binder.bind)
        # A search of the domain's own, or of its shards, needs no factors here. They can wait.
        if not (callable(domain.searches.get(model.search)) or domain.always_shard):
            _ = self._actions

    @functools.cached_property
    def _graph(self) -> FactorGraph:
        graph = FactorGraph(self._binder, list(filter(self._binder.applies, self._templates)))
        graph.load({k: w for k, w in self.model.weights.items() if len(w)}, self.model.name)
        return graph

    @property
    def _scorer(self) -> Scorer:
        return self._graph.scorer

    @functools.cached_property
    def _actions(self) -> Actions:
        domain = self.domain.name
        return Actions(
            self._graph,
            functools.cache(lambda name: find(Proposer, name, domain)),
            functools.cache(lambda name: find(Mapping, name, domain)),
        )

    @functools.cached_property
    def _preparer(self) -> Preparer:
        return Preparer(self._actions, functools.partial(strategies, self.domain.name))

    @concise
    def search(self, **settings: Any) -> Result:
        """Run one search, and leave the world in the best state that it found.

        At a held `temperature` with `keep_best=False` it ends in its last state. That is a draw
        from the model only with exact proposers and no options: `saltus.sample` sees to this.
        """
        goes_on = isinstance(start := settings.get("start"), str) and start == "current"
        search = search_settings(settings if goes_on else self._seed | settings)
        if is_budgeted(search, self.domain, self.model):
            return self._result(**BudgetedSearch(self, search).run([False]))
        for name in (each for each in ("on_better", "heat") if getattr(search, each)):
            raise InputError(
                f"Only a search with a budget heeds '{name}'. Give it seconds or work."
            )
        meant = self._meant(search)
        if not isinstance(meant, str):
            return self._own_search(meant, search)
        search = attrs.evolve(search, search=meant)
        if search.search not in SEARCHES:
            named = [each.name for each in strategies(self.domain.name)]
            raise unknown("search", str(search.search), [*SEARCHES, *self.domain.searches, *named])
        traced = search.trace and self.domain.metric is not None
        aims = search.aims_at_metric(self.domain)
        measured = aims or traced or search.metric not in (None, "score" if search.until else None)
        metric = self._metric(search.metric) if measured else None
        steps = self._steps(search)
        if search.temperature and not (search.keep_best or search.record):
            self._warn_if_inexact(steps)
        chain = self._chain(steps, search, metric, learning=False)
        loop = make_loop(
            chain,
            self._actions.relations,
            self.model.schedule,
            self.size,
            self.domain.patience,
            search,
        )
        loop._metric = self.measure(search.metric) if measured else 0.0
        if aims:
            loop._stopping.metric = float(search.until or 0) - 1e-12
        elif (goal := self._score_goal(search)) < math.inf and search.keep_best:
            loop._stopping.score = goal - self._graph.whole()[0] - self._scorer.tie
        first = self._weigh_constraints(loop)
        seconds, trace = run_loop(loop, search)
        self._preparer.clear()
        polished = self._polish() if search.keep_best and not search.record else 0.0
        moves = [action.move for action in chain._actions]
        return self._result(
            samples=chain.samples,
            calls=self.world._calls,
            accepted=chain.accepted,
            seconds=seconds,
            gain=loop.best_score - first + polished,
            reached=search.until is not None
            and (loop._metric >= loop._stopping.metric or loop.best_score >= loop._stopping.score),
            steps=tuple(map(str, steps)),
            options=tuple(each for each in steps if isinstance(each, Option)),
            trace=trace,
            trajectory=loop._recorder.trajectory(self.world, steps, moves)
            if search.record
            else None,
            work=self.world.work(),
        )

    def _score_goal(self, search: SearchSettings) -> float:
        """Return the score at which a search may stop: the user's, or the domain's bound."""
        is_given = search.until is not None and not search.aims_at_metric(self.domain)
        return min(self._bound(), float(search.until or 0) if is_given else math.inf)

    def _bound(self) -> float:
        own = self.domain.bound if self._has_own_weights else None
        return float(call_plugin(str(self.domain), own, self.instance)) if own else math.inf

    def _weigh_constraints(self, loop: Loop) -> float:
        """Have the loop rank states by what they break, if that has a price. Return its score."""
        if self._graph.penalty == math.inf or not self._graph.has_constraints():
            return 0.0
        self._graph.recount()
        loop._counts_broken = True
        loop.forget()
        loop.note()
        loop._stopping.score += loop.best_score
        return loop.best_score

    def _polish(self) -> float:
        """Let the domain tidy the best state, unless that makes it worse. Return the gain."""
        if not self.domain.polish:
            return 0.0
        before = present_state(self._graph)
        call_plugin(str(self.domain), self.domain.polish, self.instance)
        self.world._commit()
        after = present_state(self._graph)
        if is_worse := before.beats(after, TIE * (abs(before.score) + self._scorer.typical)):
            self.world._restore(before.cells)
        self._graph.reset()
        return 0.0 if is_worse else after.score - before.score

    def _meant(self, search: SearchSettings) -> str | OwnSearch:
        """Return a sampler's name, or a search of the domain's own. No setting goes unheeded."""
        searches, sampling = self.domain.searches, search.for_sampling()
        usual = self.model.search if sampling else self.domain.default_search or self.model.search
        meant = searches.get(search.search or usual, search.search or usual)
        if isinstance(meant, str) or not sampling:
            return meant
        if search.search is None:
            return "metropolis"
        for name in (each for each in sampling if each != "start"):
            raise InputError(
                f"The search '{search.search}' does not sample, so '{name}' has no effect on it. "
                "Leave out one of the two."
            )
        return meant

    @concise
    def chain(self, *, learning: bool = False, **settings: Any) -> Chain:
        """Return a chain at its start, to drive step by step. It takes a search's settings.

        By default it has the model's proposers and options, which are chosen for search. Its
        states have the model's distribution only with exact proposers and no options.
        """
        search = search_settings(settings)
        has_metric = search.metric or self.domain.metric
        metric = self._metric(search.metric) if learning and has_metric else None
        steps = self._steps(search)
        chain = self._chain(steps, search, metric, learning)

        def metropolis(temperature: float) -> bool:
            if temperature > 0:
                self._warn_if_inexact(steps)
                vars(chain).pop("metropolis", None)
            return Chain.metropolis(chain, temperature)

        if not learning:  # only a caller who asks for this rule can be after the distribution
            vars(chain)["metropolis"] = metropolis
        return chain

    def _warn_if_inexact(self, steps: tuple[Step, ...]) -> None:
        inexact = [s for s in steps if not (isinstance(s, str) and self._actions.proposer(s).exact)]
        if inexact and not self._warned:
            self._warned = True
            logging.getLogger("saltus").warning(INEXACT, inexact[-1])

    def features(self) -> Array:
        """Return the present state's features, computed from nothing."""
        return self._graph.whole_features()

    def score(self) -> float:
        """Return the present state's score, computed from nothing."""
        score, broken = self._graph.whole()
        return -math.inf if broken else score

    def measure(self, metric: str | None = None) -> float:
        """Return a metric of the present state: by default, the domain's."""
        check_types(metric=metric)
        part = self._metric(metric)
        return self._bind_metric(part, part.value).run()

    def _metric(self, name: str | None) -> Metric:
        if (name := name or self.domain.metric) is None:
            raise InputError(f"The {self.domain} has no metric of its own. Name one with --metric.")
        part: Metric = self._find_metric(name)
        if not self._binder.applies(part):
            raise InputError(f"The {part} does not apply to this instance. Name another.")
        self._binder.data(part)  # its caches must exist before the state is copied
        return part

    def _steps(self, search: SearchSettings, borrowing: bool = False) -> tuple[Step, ...]:
        """Return the proposers and options of a search. A model's options go with its proposers.

        While `borrowing`, a domain's own weights also bring the library's. A saved model has
        only what it records.
        """
        if search.proposers is None:
            with located(self.model.name):
                proposers = [self._actions.proposer(name).name for name in self.model.proposers]
        else:
            proposers = [self._actions.proposer(name).name for name in search.proposers]
        is_usual = set(proposers) == set(self.model.proposers)
        own = self.model.options if is_usual else ()
        if borrowing and is_usual and search.options is None and self._has_own_weights:
            own += self._borrowed
        options = chosen_options(search, own, self.domain.name)
        named: list[Step] = [*proposers, *options]
        if not (steps := tuple(filter(self._applies, named))):
            raise InputError("A search needs a proposer. Name one with --proposers.")
        return steps

    @property
    def _has_own_weights(self) -> bool:
        return self.model.name == str(self.domain)

    @functools.cached_property
    def _borrowed(self) -> tuple[Option, ...]:
        found = borrowed_options(self.domain, self._actions, self.model.proposers)
        return tuple(each for each in found if self._applies(each) and self._actions.fits(each))

    def _applies(self, step: Step) -> bool:
        mappings = () if isinstance(step, str) else map(self._actions.mapping, mappings_in(step))
        parts = *map(self._actions.proposer, primitives(step)), *mappings
        return all(map(self._binder.applies, parts))

    def _chain(
        self, steps: tuple[Step, ...], search: SearchSettings, metric: Metric | None, learning: bool
    ) -> Chain:
        delta: Routine | None = self._bind_metric(metric, metric.delta) if metric else None
        self._begin(steps, search, metric, learning)
        known = self.domain.weights is not None
        actions = self._actions if learning else self._preparer.prepare(steps, known, False)
        mix = Mix(len(steps), search.mix == "learned")
        self.world._count_anew()
        return Chain(self._scorer, self._graph.weights, list(map(actions.bind, steps)), mix, delta)

    def _begin(
        self, steps: tuple[Step, ...], search: SearchSettings, metric: Metric | None, learning: bool
    ) -> None:
        for name in (each for step in steps for each in primitives(step)):
            self._actions.bind(name)  # its caches must exist before the start
        self._preparer.clear()
        self._graph.record_features(learning)
        self._start(search.start, search.seed if search._reseeds else None, metric)

    def _start(self, start: Any, seed: int | None, metric: Metric | None) -> None:
        self.world._undo(0)
        if seed is not None:
            self.world._seed(seed)
        self._reads |= start_from(start, self.domain, self.instance, self.world, seed)
        self.world._commit()
        if metric and metric.reset:
            self._bind_metric(metric, metric.reset).run()
        self._graph.reset()

    def _own_search(self, decode: OwnSearch, search: SearchSettings) -> Result:
        self.world._undo(0)
        self.world._seed(search.seed)
        if search.start is not None:
            self._start(search.start, search.seed, None)
        began, compiling = time.perf_counter(), loading_seconds()
        counts = call_plugin(str(self.domain), decode, self.world, self.instance)
        self.world._commit()
        seconds = time.perf_counter() - began - (loading_seconds() - compiling)
        return self._result(seconds=seconds, counts=dict(counts or {}))

    def _may_break(self) -> bool:
        """Tell whether a state may break a hard constraint. A domain's own search vouches."""
        is_scored = "_graph" in vars(self)
        return self.domain.weights is not None or (is_scored and self._graph.has_constraints())

    def _result(self, **totals: Any) -> Result:
        values = {name: kind.values() for name, kind in self.variables.items() if not kind._runs}
        return Result(values=values, problem=self, state=self.world._snapshot(), **totals)
