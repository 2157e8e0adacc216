"""CPMpy models: saltus against CP-SAT and HiGHS, and what its option adds.

Usage: cp.py [gap] [cover] [colouring] [qap] [kinds] [options]. It needs ortools and highspy.
"""

import csv
import json
import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from common import IS_TOY, SHARED, print_header, print_row, sized
from cp_kinds import KINDS

sys.path.insert(0, str(SHARED / "tools"))
import cp_models

SECONDS, PATIENCE = sized(5, 0.02), 45  # for a search, and for a peer's whole run
PEERS = sized(("ortools", "ortools-8", "highs"), ["ortools"])
SEEDS = sized((1, 2, 3), [1])
UNFIT = {"qap": PEERS, "colouring": ("highs",)}  # those take minutes to build their models


def outcome(name: str, solver: str, seed: int) -> dict:
    """Each run has a process of its own, so its time to build includes importing the solver."""
    if IS_TOY:  # starting a process takes longer than a toy run
        return one(name, solver, str(seed))
    command = [sys.executable, __file__, "--one", name, solver, str(seed)]
    try:
        done = subprocess.run(command, capture_output=True, check=True, timeout=PATIENCE)
    except (subprocess.TimeoutExpired, subprocess.CalledProcessError):
        if solver == "saltus":
            raise
        return {"objective": None}
    return json.loads(done.stdout.splitlines()[-1])


def model_of(name: str):
    kinds = {each.__name__: each for each in KINDS}
    if name in kinds:
        return kinds[name](np.random.default_rng(0), *sized([], [6]))
    return cp_models.load(SHARED / "data/search" / name)


def side_by_side(name: str, unfit=()) -> tuple[list[dict], dict[str, dict]]:
    """Run three seeds of saltus on one core, and meanwhile each peer once on the other."""
    with ThreadPoolExecutor(2) as pool:
        peers = [each for each in PEERS if each not in unfit]
        theirs = pool.submit(lambda: {each: outcome(name, each, 1) for each in peers})
        return [outcome(name, "saltus", seed) for seed in SEEDS], theirs.result()


def cost(run: dict, sign: int = 1) -> float:
    return math.inf if run["objective"] is None else sign * run["objective"]


def cells(ours: list[dict], theirs: dict[str, dict], sign: int = 1) -> list[str]:
    sat = [cost(theirs[each], sign) for each in PEERS[:2] if each in theirs]
    highs = [cost(theirs["highs"], sign)] if "highs" in theirs else []
    found = [[np.median([cost(each, sign) for each in ours])], sat, highs]
    shown = [
        "" if not e else "none" if min(e) == math.inf else f"{sign * min(e):,.0f}" for e in found
    ]
    built = np.median([each["build_seconds"] for each in ours])
    peer = theirs.get("ortools", {}).get("build_seconds")
    used = np.median([each["cpu_seconds"] for each in ours])
    return [*shown, f"{built / peer:.2f}" if peer else "", f"{used:.1f}"]


COLUMNS = ("saltus", "CP-SAT", "HiGHS", "Building, over CP-SAT's", "CPU seconds")


def instances(family: str) -> dict[str, int]:
    rows = csv.DictReader((SHARED / "data/search" / family / "best.csv").read_text().splitlines())
    return {f"{family}/{row['instance']}": int(row["best_known"]) for row in rows}


def against_the_best_known(family: str) -> None:
    print_header(family, "Best known", "Gap", *COLUMNS)
    gaps = []
    for name, best in instances(family).items():
        ours, theirs = side_by_side(name, UNFIT.get(family, ()))
        gaps.append(np.median(list(map(cost, ours))) / best - 1)
        short = name.partition("/")[2].removesuffix(".gz").rpartition(".")[0]
        print_row(short, f"{best:,}", f"{gaps[-1]:.2%}", *cells(ours, theirs))
    print_row("Mean", "", f"{np.mean(gaps):.2%}", *[""] * len(COLUMNS))


def kinds() -> None:
    print_header("Model", *COLUMNS)
    for name in (each.__name__ for each in KINDS):
        sign = -1 if model_of(name).objective_is_min is False else 1
        print_row(name, *cells(*side_by_side(name), sign))


def options() -> None:
    print_header("Model", "With the option", "Without")
    for name in (*sized(instances("gap"), []), "knapsack", "roster"):
        with ThreadPoolExecutor(2) as pool:
            both = pool.map(outcome, [name] * 2, ["saltus", "saltus-plain"], [1, 1])
            print_row(name, *(each["objective"] for each in both))


def one(name: str, solver: str, seed: str) -> dict:
    if solver != "saltus-plain":
        return cp_models.solve(model_of(name), SECONDS, solver, int(seed))
    from saltus_cp import CPM_saltus

    own = CPM_saltus(model_of(name))
    own.solve(time_limit=SECONDS, seed=int(seed), options="none")
    return {"objective": own.objective_value()}


if __name__ == "__main__":
    if sys.argv[1:2] == ["--one"]:
        print(json.dumps(one(*sys.argv[2:])))
        sys.exit()
    special = {"kinds": kinds, "options": options}
    for each in sys.argv[1:] or ("gap", "cover", "colouring", "qap", *special):
        special[each]() if each in special else against_the_best_known(each)
