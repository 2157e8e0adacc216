"""Pairwise F1 over three folds, through the command line, by the independent scorer.

Usage: python benchmarks/accuracy.py [SET[:LEARNER]...]
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import print_header, print_row, split, tool

RUNS = (
    "cora1295",
    "cora1295:q-lambda",
    "cora1295:samplerank-paper",
    "cora",
    "cora1295/fields",
    "cora/fields",
    "citeseer",
    "affiliations",
    "restaurants",
)


def one_fold(name: str, learner: str, fold: int) -> tuple[float, float]:
    """Return the F1, and the seconds that training and running took as whole processes."""
    with tempfile.TemporaryDirectory() as folder:
        split(name, fold, Path(folder))
        began = time.perf_counter()
        for line in (
            f"train train.csv --id id --truth cluster --learner {learner} -o model",
            "run test.csv --id id --model model -o out.csv",
        ):
            command = [sys.executable, "-m", "saltus", "coref", *line.split()]
            subprocess.run(command, cwd=folder, check=True)
        seconds = time.perf_counter() - began
        scores = tool("score_clusters.py", Path(folder, "truth.csv"), Path(folder, "out.csv"))
    return json.loads(scores)["f1"], seconds


def main() -> None:
    one_fold("restaurants", "samplerank", 0)  # warms the cache
    print_header("Set", "Learner", "Mean F1", "By fold", "Seconds a fold")
    for run in sys.argv[1:] or RUNS:
        name, _, learner = run.partition(":")
        learner = learner or "samplerank"
        scores, seconds = zip(*(one_fold(name, learner, fold) for fold in range(3)), strict=True)
        folds = ", ".join(f"{each:.3f}" for each in scores)
        mean = statistics.mean(scores)
        print_row(name, learner, f"{mean:.3f}", folds, f"{statistics.median(seconds):.1f}")


if __name__ == "__main__":
    main()
