"""What the races against specialist solvers share. `SALTUS_PEERS` names a Python that has them."""

import csv
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import saltus
from common import SHARED, sized, tool

PEERS = os.environ.get("SALTUS_PEERS", sys.executable)
SECONDS, SEEDS = sized(5.0, 0.005), range(sized(3, 1))


def instances(family: str) -> list[tuple[Path, float, int]]:
    """Return each file, its best known score, and its variables."""
    folder = SHARED / "data/search" / family
    rows = csv.DictReader((folder / "best.csv").read_text().splitlines())
    return [(folder / r["instance"], float(r["best_known"]), int(r["variables"])) for r in rows]


def judged(family: str, path: Path, result: saltus.Result) -> float:
    """Return the independent scorer's figure. No solution has an infinite energy."""
    if result.broken:
        return math.inf
    with tempfile.TemporaryDirectory() as folder:
        result.write(output := Path(folder, "ours.csv"))
        return json.loads(tool("score_solution.py", family, path, output))["objective"]


def side_by_side(family: str, problem: saltus.Problem, path: Path, seed: int) -> list[float]:
    """Return each one's score, by the independent scorer, and CPU seconds."""
    with tempfile.TemporaryDirectory() as folder:
        given = [family, path, "--seconds", SECONDS, "--seed", seed, "-o", Path(folder, "peer")]
        command = [PEERS, "-B", SHARED / "peers/run_solver.py", *map(str, given)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as peer:
            began = time.process_time()
            result = problem.search(seconds=SECONDS, seed=seed)
            seconds = time.process_time() - began
            theirs = json.loads(peer.communicate()[0])
    score = math.inf if theirs["objective"] is None else theirs["objective"]
    return [judged(family, path, result), score, seconds, theirs["cpu_seconds"]]
