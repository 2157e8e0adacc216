"""The budget of each search in a race on the score, and how many of those discovery spends."""

import math
from collections.abc import Sequence

import numpy as np

from saltus.search.budgeted import MOST_WORK, default_work
from saltus.search.problem import Problem
from saltus.search.settings import SearchSettings

Budget = dict[str, float]  # "work" or "seconds"
PACE = 1.5e7  # work in a second, about
LEAST_WORK = 2e4  # below which a strategy has hardly begun
PLAIN_PYTHON = 100  # times slower
EFFORT = 110.0  # whole searches, with the usual number of cases in each heat
# With no budget given, a problem that is not tiny gets up to MOST_EFFORT, within so much work.
MOST_EFFORT, ALL_WORK, TINY = 440.0, 4e9, 2e6


def work_in(budget: Budget) -> float:
    return max(min(budget.get("work", math.inf), PACE * budget.get("seconds", math.inf)), 1.0)


def typical_work(budgets: Sequence[Budget]) -> float:
    return float(np.median(list(map(work_in, budgets))))


def given_budget(search: SearchSettings) -> Budget:
    given = {"seconds": search.seconds, "work": search.work}
    return {name: float(each) for name, each in given.items() if each is not None}


def default_budget(problem: Problem, proposers: Sequence[str]) -> Budget:
    """Return that of `run`, short of what a huge problem gets, or what plain Python can do."""
    bound = [problem._actions.bind(each)._propose for each in proposers if problem._applies(each)]
    bound += [each.delta for each in problem._scorer._made]
    slowness = 1 if all(each.is_compiled for each in bound) else PLAIN_PYTHON
    return {"work": max(min(default_work(problem.size), MOST_WORK) / slowness, LEAST_WORK)}


def default_effort(search: SearchSettings, budgets: Sequence[Budget]) -> float:
    if given_budget(search) or (work := typical_work(budgets)) < TINY:
        return EFFORT
    return min(max(ALL_WORK / work, EFFORT), MOST_EFFORT)
