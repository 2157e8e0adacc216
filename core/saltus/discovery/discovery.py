"""The two methods of discovery: the paper's, and the closed loop."""

import functools
import math
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import attrs
import numpy as np

from saltus.discovery.chains import Counts, count_chains, count_links
from saltus.discovery.proposals import pooled, propose, propose_jointly
from saltus.discovery.race import Race
from saltus.discovery.ranking import Candidate, rank
from saltus.discovery.selection import Selection
from saltus.discovery.transfer import save_options
from saltus.errors import InputError, unknown
from saltus.files.documents import located
from saltus.files.reading import FilePath
from saltus.hooks.registry import find, serving
from saltus.inference.problem import Problem
from saltus.inference.settings import name_list, search_settings
from saltus.inference.trajectory import Trajectory
from saltus.inference.trajectory_file import load_trajectories
from saltus.moves.mapping import Mapping
from saltus.moves.option import Option, Step, primitives
from saltus.progress import progress

METHODS = ("closed-loop", "paper")
MAX_LENGTH = 4
PAPER_RUNS, PAPER_KEEPS = 10, 2  # the paper kept its top two
ROUND_RUNS, ROUNDS = 3, 4


def _at_least(least: float) -> Any:
    def check(_: Any, field: Any, value: float | None) -> None:
        if value is not None and not least <= value < math.inf:
            raise InputError(f"{field.name} must be a number from {least} up, not {value}.")

    return check


@attrs.frozen(kw_only=True)
class _Plan:
    method: str = "closed-loop"
    mappings: tuple[str, ...] | None = attrs.field(default=None, converter=name_list)
    trajectories: FilePath | Sequence[Trajectory] | None = None
    runs: int | None = attrs.field(default=None, validator=_at_least(1))
    rounds: int = attrs.field(default=ROUNDS, validator=_at_least(1))
    max_length: int = attrs.field(default=MAX_LENGTH, validator=_at_least(2))
    tail: float | None = attrs.field(default=None, validator=_at_least(0))
    threshold: float | None = attrs.field(default=None, validator=_at_least(0))
    target: float = attrs.field(default=0.95, validator=_at_least(0))


DISCOVERY_SETTINGS = tuple(attrs.fields_dict(_Plan))


@attrs.frozen(eq=False)
class Discovery:
    """Every candidate, the kept ones first, and the trajectories that they came from.

    `effect` is the work to reach the target with the kept options over the work without them.
    `target` is that value of the metric. The paper's method measures neither.
    """

    domain: str
    candidates: list[Candidate] = attrs.field(repr=False)
    options: tuple[Option, ...]
    trajectories: list[Trajectory] = attrs.field(repr=False)
    effect: float | None = None
    target: float | None = None

    def save(self, path: FilePath) -> None:
        """Write the kept options as an options file."""
        save_options(path, self.options, self.domain)


def _mappings(names: Iterable[str] | None, domain: str | None, paper: bool) -> list[Mapping]:
    if names is not None:
        return sorted((find(Mapping, name, domain) for name in names), key=lambda m: m.name)
    return [each for each in serving(Mapping, domain) if each.paper or not paper]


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
    domain, binder = (problem.domain.name, problem._binder) if problem else (None, None)
    parts = _mappings(name_list(mappings), domain, paper=True)
    return rank(count_chains(trajectories, parts, binder, max_length, tail))


def discover_in(problem: Problem, **settings: Any) -> Discovery:
    plan = _Plan(**{name: settings.pop(name) for name in DISCOVERY_SETTINGS if name in settings})
    if plan.method not in METHODS:
        raise unknown("method", plan.method, METHODS)
    if "random" in problem.domain.starts:
        settings.setdefault("start", "random")
    settings.setdefault("options", ())
    given = _given_trajectories(plan, problem)
    method = _paper if plan.method == "paper" else _closed_loop
    with progress("Discovering options"):
        return method(problem, plan, given, settings)


def _given_trajectories(plan: _Plan, problem: Problem) -> list[Trajectory]:
    source = plan.trajectories
    if source is None:
        return []
    if isinstance(source, str | os.PathLike):
        trajectories, place = load_trajectories(source), str(source)
    else:
        trajectories, place = list(source), "the trajectories"
    with located(place):
        for name in {p for each in trajectories for s in each._steps for p in primitives(s)}:
            problem._actions.proposer(name)
    return trajectories


def _recorded(results: Iterable[Any]) -> list[Trajectory]:
    trajectories = [result.trajectory for result in results]
    if None in trajectories:
        raise InputError("This search makes no moves to learn from. Use --search metropolis.")
    return trajectories


def _paper(
    problem: Problem, plan: _Plan, trajectories: list[Trajectory], settings: dict[str, Any]
) -> Discovery:
    seeds = np.random.default_rng(search_settings(settings).seed)
    trajectories = trajectories or _recorded(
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


def _views(problem: Problem) -> list[Callable[[Step], bool] | None]:
    """Look at each joined domain's moves by themselves, and then at all moves.

    Among all moves, another domain's come between two of its own, and hide their link.
    """

    def within(domain: str, step: Step) -> bool:
        origins = (problem._actions.proposer(name)._origin for name in primitives(step))
        return all(origin[:1] == (domain,) for origin in origins)

    return [*(functools.partial(within, each.name) for each in problem.domain._joins), None]


def _closed_loop(
    problem: Problem, plan: _Plan, trajectories: list[Trajectory], settings: dict[str, Any]
) -> Discovery:
    search = search_settings(settings)
    problem._metric(search.metric)
    mappings = _mappings(plan.mappings, problem.domain.name, paper=False)
    offered = [step for step in problem._steps(search) if isinstance(step, Option)]
    shared = {name: value for name, value in settings.items() if name not in ("seed", "options")}
    race = Race(problem, shared, plan.target, search.seed)
    selection, tail = Selection(race), 1.0 if plan.tail is None else plan.tail
    if offered:
        selection.consider([Candidate(option, 0, 0.0) for option in offered])
    views = _views(problem)
    links: list[Counts] = [{} for _ in views]
    latest, trajectories = trajectories, []
    for _ in range(plan.rounds):
        # Going on past the target shows which moves pay near the end.
        samples = min(int(2 * race.typical_samples(selection.kept)), race.longest)
        latest = latest or _recorded(
            race.search(selection.kept, run, samples=samples, record=True)
            for run in range(plan.runs or ROUND_RUNS)
        )
        links = [
            pooled(earlier, count_links(latest, mappings, problem._binder, tail, among))
            for earlier, among in zip(links, views, strict=True)
        ]
        if problem.domain._joins:
            candidates = propose_jointly(links, selection.kept)
        else:
            chains = count_chains(latest, mappings, problem._binder, plan.max_length, tail)
            candidates = propose(links[0], chains, selection.kept)
        trajectories, latest = trajectories + latest, []
        changed = selection.consider([c for c in candidates if c.savings >= (plan.threshold or 0)])
        if not changed or selection.exhausted:
            break
        if selection.round == 1:
            race.aim_higher(selection.kept)
    effect = math.exp(selection.saving(selection.kept, ())[0])
    ranked = sorted(
        selection.candidates.values(), key=lambda c: (not c.kept, c.effect or math.inf, -c.savings)
    )
    return Discovery(problem.domain.name, ranked, selection.kept, trajectories, effect, race.target)
