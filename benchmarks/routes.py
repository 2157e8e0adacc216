"""Routes against PyVRP, tours against their optima, and how a tour's search grows with its size.

Usage: routes.py [cvrp] [vrptw] [tsp] [minute] [scale]. `SALTUS_PEERS` names a Python with PyVRP.
"""

import csv
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import saltus
from common import SHARED, print_header, print_row, sized, tool
from saltus_routing import examples
from solvers import PEERS, SECONDS, SEEDS

# In a unit square, the shortest tour of n random cities is near BEARDWOOD * √n + BORDER.
BEARDWOOD, BORDER = 0.7124, 0.55


def judged(path: Path, result: saltus.Result) -> float:
    with tempfile.TemporaryDirectory() as folder:
        result.write(output := Path(folder, "routes.csv"))
        return json.loads(tool("score_routes.py", path, output))["objective"]


def side_by_side(problem: saltus.Problem, path: Path, seconds: float, seed: int) -> list[float]:
    """Return our cost, the peer's, and our CPU seconds. PyVRP is no peer for tours."""
    command = [PEERS, "-B", SHARED / "peers/run_router.py", path, str(seconds), str(seed)]
    peer = None if ".tsp" in path.suffixes else subprocess.Popen(command, stdout=subprocess.PIPE)
    began = time.process_time()
    result = problem.search(seconds=seconds, seed=seed)
    used = time.process_time() - began
    theirs = json.loads(peer.communicate()[0])["objective"] if peer else None
    return [judged(path, result), np.nan if theirs is None else theirs, used]


def shown(gaps: list[float]) -> list[str]:
    return ["" if np.isnan(each) else f"{each:.2%}" for each in gaps]


def gaps(family: str, seconds: float = SECONDS, seeds: range = SEEDS) -> None:
    print_header(f"{family}, {seconds:g} s", "Gap", "PyVRP", "CPU seconds")
    folder, rows = SHARED / "data/search" / family, []
    for row in csv.DictReader((folder / "best.csv").read_text().splitlines()):
        path, best = folder / row["instance"], float(row["best_known"])
        problem = saltus.Problem("routing", path)
        problem.search(work=1e5)
        *costs, used = np.median([side_by_side(problem, path, seconds, s + 1) for s in seeds], 0)
        rows.append([cost / best - 1 for cost in costs])
        print_row(path.name.partition(".")[0], *shown(rows[-1]), f"{used:.1f}")
    print_row("Mean", *shown(np.mean(rows, 0)), "")


def scale() -> None:
    print_header("Cities", "Building, s", "To 3% over the optimum, s", "Peak memory, GiB")
    saltus.run("routing", examples.tour(1000, np.random.default_rng(0)), work=1e5)
    for size in sized((10_000, 100_000), [100]):
        times = []
        for seed in SEEDS:
            stops, began = examples.tour(size, np.random.default_rng(seed)), time.process_time()
            problem = saltus.Problem("routing", stops)
            built = time.process_time()
            optimum = np.ptp(stops.points) * (BEARDWOOD * size**0.5 + BORDER)
            result = problem.search(seconds=size / 2000, until=-1.03 * optimum, seed=seed)
            times.append([built - began, time.process_time() - built if result.reached else np.inf])
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print_row(f"{size:,}", *(f"{each:.2f}" for each in np.median(times, 0)), f"{peak:.2f}")


if __name__ == "__main__":
    special = {"minute": lambda: gaps("cvrp", 12 * SECONDS, range(1)), "scale": scale}
    for name in sys.argv[1:] or ("scale", "cvrp", "vrptw", "tsp", "minute"):
        special[name]() if name in special else gaps(name)
