"""Plugins that were written from the manual, against the short searches that they replace.

Usage: outside_plugins.py [gap] [qap] [colour]
"""

import csv
import importlib
import sys
import time
from collections.abc import Callable

import numpy as np

import saltus
from common import SHARED, plugin_in, print_header, print_row, read_packed, sized
from solvers import SECONDS, SEEDS

sys.path.append(str(SHARED / "peers"))
sys.dont_write_bytecode = True
hand_written = importlib.import_module("hand_written")
COLOURS = sized(28, 2)


def by_hand(search: Callable[[int, int], float], trial: int) -> float:
    """It counts in iterations, so a trial finds how many of those the seconds allow."""
    search(10, 0)
    trial = sized(trial, 10)
    began = time.process_time()
    search(trial, 0)
    iterations = int(trial * SECONDS / max(time.process_time() - began, 1e-3))
    return float(np.median([search(iterations, seed + 1) for seed in SEEDS]))


def ours(problem: saltus.Problem) -> float:
    problem.search(work=sized(1e5, 1))
    return float(np.median([-problem.search(seconds=SECONDS, seed=seed).score for seed in SEEDS]))


def against_annealer(family: str, plugin) -> None:
    print_header(family, "Gap", "By hand", "Our cost over its")
    folder, rows = SHARED / "data/search" / family, []
    anneal = getattr(hand_written, f"{family}_anneal")
    for row in csv.DictReader((folder / "best.csv").read_text().splitlines()):
        data, best = read_packed(plugin, folder / row["instance"]), float(row["best_known"])
        if family == "qap" and any((each != each.T).any() for each in data):
            continue  # the plugin and the annealer both assume symmetry
        own = ours(saltus.Problem(family, data))
        theirs = by_hand(lambda count, seed, data=data: anneal(*data, count, seed), 3_000_000)
        rows.append([own / best - 1, theirs / best - 1, own / theirs - 1])
        print_row(row["instance"].partition(".")[0], *(f"{each:.2%}" for each in rows[-1]))
    print_row("Mean", *(f"{each:.2%}" for each in np.mean(rows, 0)))


def against_tabucol(family: str, plugin) -> None:
    edges = read_packed(plugin, SHARED / "data/search/colouring/DSJC250.5.col.gz")
    arcs = np.unique(np.r_[edges, edges[:, ::-1]], axis=0)
    first, others = np.r_[0, np.bincount(arcs[:, 0]).cumsum()], arcs[:, 1].copy()
    own = ours(saltus.Problem(family, edges, k=COLOURS))
    theirs = by_hand(lambda n, seed: hand_written.tabucol(first, others, COLOURS, n, seed), 100_000)
    print_header("Colouring", "Clashes", "TabuCol")
    print_row(f"DSJC250.5, {COLOURS} colours", f"{own:g}", f"{theirs:g}")


if __name__ == "__main__":
    for name in sys.argv[1:] or ("gap", "qap", "colour"):
        with plugin_in(SHARED / "cases/plugins", f"or_{name}") as module:
            (against_tabucol if name == "colour" else against_annealer)(name, module)
