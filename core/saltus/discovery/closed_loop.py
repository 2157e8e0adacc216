"""The race to a metric: record searches, propose candidates, race them, and go round again."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from saltus.discovery.casting import Casting
from saltus.discovery.measures import WorkToTarget
from saltus.discovery.outcome import Discovery
from saltus.discovery.plan import Plan, usable_mappings
from saltus.discovery.ranking import Candidate
from saltus.discovery.selection import Selection
from saltus.errors import InputError
from saltus.moves.option import Option
from saltus.search.problem import Problem
from saltus.search.settings import search_settings
from saltus.search.trajectory import Trajectory


def recorded(results: Iterable[Any]) -> list[Trajectory]:
    trajectories = [result.trajectory for result in results]
    if None in trajectories:
        raise InputError("This search makes no moves to learn from. Use --search metropolis.")
    return trajectories


def closed_loop(
    problems: Sequence[Problem],
    plan: Plan,
    given: list[Trajectory],
    settings: dict[str, Any],
) -> Discovery:
    """`given` trajectories take the place of those that the first round would record."""
    problem, search = problems[0], search_settings(settings)
    casting = Casting(problem, search, usable_mappings(plan.mappings, problem, paper=False), plan)
    measure = WorkToTarget(problems, plan, settings)
    selection = Selection(measure)
    if offered := [step for step in problem._steps(search) if isinstance(step, Option)]:
        selection.consider([Candidate(option, 0, 0.0) for option in offered])
    trajectories: list[Trajectory] = []
    changed = True
    for round_ in range(1, plan.rounds + 1):
        latest = {problem: given} if given and round_ == 1 else {}
        if changed and not latest:
            latest = {p: recorded(r) for p, r in measure.record(selection.kept, round_).items()}
        for each, runs in latest.items():
            casting.add(each, runs)
            trajectories += runs
        kept = selection.kept
        found = casting.candidates(kept, [*kept, *selection.leaders])
        # A candidate races again only if new recordings propose it.
        fresh = [each for each in found if latest or each.option not in selection.candidates]
        changed = selection.consider([c for c in fresh if c.savings >= (plan.threshold or 0)])
        # The leaders of a first round are carried on from even if none was kept.
        if measure.spent > measure.budget or (round_ > 1 and not changed):
            break
    return Discovery(
        problem.domain.name,
        selection.ranked(),
        selection.kept,
        trajectories,
        target=float(measure.targets.mean()),
        effect=math.exp(-selection.lead()),
    )
