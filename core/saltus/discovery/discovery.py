"""The two methods of discovery: the paper's, and the closed loop."""

import math
import os
from collections.abc import Iterable, Sequence
from typing import Any

import attrs
import numpy as np

from saltus.discovery.casting import Casting
from saltus.discovery.chains import count_chains
from saltus.discovery.policies import fit_priority, follows
from saltus.discovery.race import Race
from saltus.discovery.ranking import Candidate, rank
from saltus.discovery.score_race import ScoreRace, ScoreSelection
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
from saltus.metrics.metric import Metric
from saltus.moves.mapping import Mapping
from saltus.moves.option import Option, primitives
from saltus.parts.domain import Domain
from saltus.parts.learner import Learner
from saltus.progress import progress

METHODS = ("closed-loop", "paper")
MAX_LENGTH = 4
PAPER_RUNS, PAPER_KEEPS = 10, 2  # the paper kept its top two
ROUND_RUNS, ROUNDS = 3, 4
CHAINS = 8  # candidates without a loop, in a round of a race on the score
RECORDED, WARMTH = 60_000, 0.25  # its recorded samples, and their temperature in typical changes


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
    learner: str | None = None
    more: Sequence[Any] | None = None


DISCOVERY_SETTINGS = tuple(attrs.fields_dict(_Plan))


@attrs.frozen(eq=False)
class Discovery:
    """Every candidate, the kept ones first, and the trajectories that they came from.

    `effect` is the work to reach the target with the kept options over the work without them.
    `target` is that value of the metric. A race on the score gives the `gain` instead, in
    spreads over seeds. The paper's method measures none of these.
    """

    domain: str
    candidates: list[Candidate] = attrs.field(repr=False)
    options: tuple[Option, ...]
    trajectories: list[Trajectory] = attrs.field(repr=False)
    effect: float | None = None
    target: float | None = None
    gain: float | None = None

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


def discover_in(problems: Sequence[Problem], **settings: Any) -> Discovery:
    plan = _Plan(**{name: settings.pop(name) for name in DISCOVERY_SETTINGS if name in settings})
    if plan.method not in METHODS:
        raise unknown("method", plan.method, METHODS)
    domain, method = problems[0].domain, _paper if plan.method == "paper" else _by_metric
    if method is _by_metric and _races_on_score(domain, settings):
        method = _by_score
    elif "random" in domain.starts:
        settings.setdefault("start", "random")
    given = settings.keys() | ({"learner"} if plan.learner else set())
    for name in sorted(given & set(_STEADY if method is _by_score else _BUDGETED)):
        raise InputError(f"'{name}' has no effect on {_RACES[method is _by_score]}. Leave it out.")
    if domain.weights is not None and method is not _by_score:
        settings.setdefault("search", "metropolis")
    settings.setdefault("options", ())
    with progress("Discovering options"):
        return method(problems, plan, _given_trajectories(plan, problems[0]), settings)


_STEADY, _BUDGETED = (
    ("samples", "max_samples", "search", "temperature"),
    ("work", "levels", "learner"),
)
_RACES = ("discovery, unless it races with --metric score", "a race on the score")


def _races_on_score(domain: Domain, settings: dict[str, Any]) -> bool:
    """The metric "score" is the score itself, unless the domain has a metric of that name."""
    if settings.get("metric") == "score" and all(
        m.name != "score" for m in serving(Metric, domain.name)
    ):
        del settings["metric"]
        return True
    return domain.weights is not None and "metric" not in settings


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
    problems: Sequence[Problem],
    plan: _Plan,
    trajectories: list[Trajectory],
    settings: dict[str, Any],
) -> Discovery:
    if len(problems) > 1:
        raise InputError("The paper's method takes one instance. Give one, or leave out --method.")
    problem, seeds = problems[0], np.random.default_rng(search_settings(settings).seed)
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


def _casting(problem: Problem, plan: _Plan, settings: dict[str, Any]) -> Casting:
    """Naming the mappings confines discovery to chains of them."""
    return Casting(
        problem,
        search_settings(settings),
        _mappings(plan.mappings, problem.domain.name, paper=False),
        loops=plan.mappings is None,
        max_length=plan.max_length,
        tail=1.0 if plan.tail is None else plan.tail,
    )


def _offered(problem: Problem, settings: dict[str, Any]) -> list[Candidate]:
    steps = problem._steps(search_settings(settings))
    return [Candidate(step, 0, 0.0) for step in steps if isinstance(step, Option)]


def _shared(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name not in ("seed", "options")}


def _by_metric(
    problems: Sequence[Problem],
    plan: _Plan,
    trajectories: list[Trajectory],
    settings: dict[str, Any],
) -> Discovery:
    search, problem = search_settings(settings), problems[0]
    for each in problems:
        each._metric(search.metric)
    casting = _casting(problem, plan, settings)
    race = Race(problems, _shared(settings), plan.target, search.seed)
    selection = Selection(race)
    if offered := _offered(problem, settings):
        selection.consider(offered)
    latest, trajectories = trajectories, []
    for _ in range(plan.rounds):
        # Going on past the target shows which moves pay near the end.
        samples = min(int(2 * race.typical_samples(selection.kept)), race.longest)
        latest = latest or _recorded(
            race.search(selection.kept, run * len(problems), samples=samples, record=True)
            for run in range(plan.runs or ROUND_RUNS)
        )
        casting.add(problem, latest)
        candidates = casting.candidates(selection.kept, selection.kept)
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
    target = float(np.mean(race.targets))
    return Discovery(problem.domain.name, ranked, selection.kept, trajectories, effect, target)


def _by_score(
    problems: Sequence[Problem],
    plan: _Plan,
    trajectories: list[Trajectory],
    settings: dict[str, Any],
) -> Discovery:
    problem, shared, seed = problems[0], _shared(settings), settings.get("seed", 0)
    learner = find(Learner, plan.learner, problem.domain.name) if plan.learner else None
    if learner and not learner.policy:
        raise InputError(f"{learner} fits no policy. Try --learner direct-search.")
    casting = _casting(problem, plan, settings)
    selection = ScoreSelection(ScoreRace(problems, shared, seed))
    if trajectories:
        casting.add(problem, trajectories)
    steady = {k: v for k, v in shared.items() if k not in _BUDGETED} | {
        "options": (),
        "record": True,
    }
    for each in () if trajectories else problems:
        steady |= {"samples": RECORDED, "temperature": WARMTH * each._scorer.typical}
        runs = _recorded(each.search(**steady, seed=seed + run) for run in range(plan.runs or 1))
        casting.add(each, runs)
        trajectories = trajectories + runs
    fresh = _offered(problem, settings)
    for _ in range(plan.rounds):
        found = casting.candidates(selection.kept, [*selection.kept, *selection.leaders], CHAINS)
        fresh += [
            c
            for c in found
            if c.option not in selection.candidates and c.savings >= (plan.threshold or 0)
        ]
        changed, fresh = selection.consider(fresh), []
        if (selection.round > 1 and not changed) or selection.exhausted:
            break
    if learner:
        tried = sorted(selection.candidates.values(), key=_by_gain)
        for best in [each for each in tried if follows(each.option)][:1]:
            option = fit_priority(problems, best.option, learner, shared | {"seed": seed})
            selection.consider([attrs.evolve(best, option=option)])
    ranked = sorted(selection.candidates.values(), key=_by_gain)
    return Discovery(
        problem.domain.name, ranked, selection.kept, trajectories, gain=selection.gain()
    )


def _by_gain(candidate: Candidate) -> tuple[bool, float]:
    return not candidate.kept, math.inf if candidate.gain is None else -candidate.gain
