"""Mean gaps to the best known on a family of public instances, for several settings at once."""

import csv
import sys

import numpy as np

import saltus
from common import SHARED, sized, two_processes
from families import FAMILIES

SECONDS = sized(5, 0.005)
SETTINGS = {"multicut": {"objective": "signed"}, "maxcut": {"objective": "max-cut"}}


def instances(family: str) -> list[dict]:
    path = SHARED / "data/search" / family / "best.csv"
    return list(csv.DictReader(path.read_text().splitlines()))


def problem_of(family: str, name: str) -> saltus.Problem:
    path = SHARED / "data/search" / family / name
    if family == "gap":
        sys.path.insert(0, str(SHARED / "tools"))
        import cp_models

        return saltus.Problem("cp", cp_models.load(path))
    return saltus.Problem(FAMILIES[family].domain, path, **SETTINGS.get(family, {}))


def _of_instance(family: str, row: dict, entrants: list[dict], seconds: float, seeds: int) -> list:
    problem, best = problem_of(family, row["instance"]), float(row["best_known"])
    best, found = best if row.get("sense") == "max" else -best, []
    for each in entrants:
        problem.search(work=sized(1e4, 1), **each)  # so that nothing is compiled on the clock
        runs = [problem.search(seconds=seconds, seed=seed + 1, **each) for seed in range(seeds)]
        score = np.median([run.score for run in runs])
        found.append((best - score) / abs(best))
    return found


def gaps(family: str, entrants: dict[str, dict], seconds: float = SECONDS, seeds: int = 1) -> dict:
    """Return each entrant's gap on each instance, as a median over the seeds, on two cores."""
    given = list(entrants.values()), seconds, seeds
    with two_processes() as pool:
        tasks = [pool.submit(_of_instance, family, row, *given) for row in instances(family)]
        return dict(zip(entrants, np.transpose([each.result() for each in tasks]), strict=True))
