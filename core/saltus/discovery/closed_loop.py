"""The closed loop: propose candidates and race them, on the metric or on the score."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import attrs
import numpy as np

from saltus.discovery.casting import Casting
from saltus.discovery.outcome import Discovery
from saltus.discovery.plan import Plan, usable_mappings
from saltus.discovery.policies import fit_priority, follows
from saltus.discovery.race import Race
from saltus.discovery.ranking import Candidate
from saltus.discovery.score_race import ScoreRace, ScoreSelection
from saltus.discovery.selection import Selection
from saltus.errors import InputError
from saltus.hooks.registry import find
from saltus.inference.problem import Problem
from saltus.inference.settings import search_settings
from saltus.inference.trajectory import Trajectory
from saltus.moves.option import Option
from saltus.parts.learner import Learner

ROUND_RUNS = 3
CHAINS = 8  # candidates without a loop, in a round of a race on the score
RECORDED, WARMTH = 60_000, 0.25  # its recorded samples, and their temperature in typical changes
BUDGETED = ("work", "levels", "learner")  # the settings that only such a race heeds


def recorded(results: Iterable[Any]) -> list[Trajectory]:
    trajectories = [result.trajectory for result in results]
    if None in trajectories:
        raise InputError("This search makes no moves to learn from. Use --search metropolis.")
    return trajectories


def _casting(problem: Problem, plan: Plan, settings: dict[str, Any]) -> Casting:
    """Naming the mappings confines discovery to chains of them."""
    return Casting(
        problem,
        search_settings(settings),
        usable_mappings(plan.mappings, problem.domain.name, paper=False),
        loops=plan.mappings is None,
        max_length=plan.max_length,
        tail=1.0 if plan.tail is None else plan.tail,
    )


def _offered(problem: Problem, settings: dict[str, Any]) -> list[Candidate]:
    steps = problem._steps(search_settings(settings))
    return [Candidate(step, 0, 0.0) for step in steps if isinstance(step, Option)]


def _shared(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name not in ("seed", "options")}


def by_metric(
    problems: Sequence[Problem],
    plan: Plan,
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
        latest = latest or recorded(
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


def by_score(
    problems: Sequence[Problem],
    plan: Plan,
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
    steady = {k: v for k, v in shared.items() if k not in BUDGETED} | {
        "options": (),
        "record": True,
    }
    for each in () if trajectories else problems:
        steady |= {"samples": RECORDED, "temperature": WARMTH * each._scorer.typical}
        runs = recorded(each.search(**steady, seed=seed + run) for run in range(plan.runs or 1))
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
