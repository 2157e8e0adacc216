"""The graph domain beside the specialists, on one thread each.

Usage: python benchmarks/graphs.py modularity|multicut|parts|million
`SALTUS_PEERS` names a Python that has the packages of peers/solvers.txt.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # before numpy loads

import numpy as np

import saltus
from common import print_header, print_row, sized
from solvers import PEERS, SECONDS, SEEDS, instances, side_by_side

OBJECTIVES = {"modularity": "modularity", "multicut": "signed"}
LEIDEN = """
import sys, time, igraph, numpy as np
graph = igraph.Graph(edges=np.loadtxt(sys.argv[1], int))
began = time.process_time()
print(graph.community_leiden("modularity", n_iterations=2).quality, time.process_time() - began)
"""


def against_the_peer(family: str) -> None:
    print_header("Graph", "Nodes", "saltus", "Peer", "Best known", "CPU s", "Peer's")
    form, gaps = ".6f" if family == "modularity" else ",.0f", []
    for path, best, nodes in instances(family):
        problem = saltus.Problem("graph", path, objective=OBJECTIVES[family])
        problem.search(seconds=0.05)  # loads the kernels
        runs = [side_by_side(family, problem, path, seed) for seed in SEEDS]
        ours, theirs, *seconds = np.median(runs, axis=0)
        scores = (format(each, form) for each in (ours, theirs, best))
        print_row(path.name.split(".")[0], f"{nodes:,}", *scores, *(f"{s:.1f}" for s in seconds))
        gaps.append([1 - ours / best, 1 - theirs / best])
    print("\nMean gap to the best known: {:.3%}, and the peer's {:.3%}.".format(*np.mean(gaps, 0)))


def parts() -> None:
    """The least budget, of those tried, at which each median reaches the naive moves' at 5 s."""
    ways = {
        "Options": {"levels": False},
        "Levels": {"options": ()},
        "Both": {},
    }
    print_header("Graph", "Naive", *ways, *(f"{name}: share of the time" for name in ways))
    for path, _, nodes in instances("modularity"):
        if nodes <= sized(4000, 0):
            continue
        problem = saltus.Problem("graph", path)

        def median(seconds, problem=problem, **settings):
            runs = (problem.search(seconds=seconds, seed=seed, **settings) for seed in SEEDS)
            return statistics.median(run.score for run in runs)

        naive, scores, shares = median(SECONDS, levels=False, options=()), [], []
        for settings in ways.values():
            scores.append(median(SECONDS, **settings))
            tried = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
            enough = (each for each in tried if median(each * SECONDS, **settings) >= naive)
            shares.append(next(enough, 1) if scores[-1] >= naive else "never")
        print_row(path.name.split(".")[0], *(f"{each:.6f}" for each in (naive, *scores)), *shares)


def measured(command: list[object]) -> tuple[str, float, float]:
    """Return a process's output, CPU seconds and peak GiB."""
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True)
    output, usage = process.stdout.read(), os.wait4(process.pid, 0)[2]
    return output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20


def million() -> None:
    with tempfile.TemporaryDirectory() as folder:
        edges, stats = Path(folder, "edges.txt"), Path(folder, "stats.json")
        make = "import numpy as np, sys; from saltus_graph.examples import planted; "
        make += f"edges = planted({sized(10**6, 200)}, np.random.default_rng(0), 10.17).pairs; "
        make += "np.savetxt(sys.argv[1], edges, '%d')"
        subprocess.run([sys.executable, "-c", make, edges], check=True)
        output, whole, peak = measured([PEERS, "-c", LEIDEN, edges])
        score, seconds = map(float, output.split())
        print(f"{edges.read_bytes().count(10):,} edges")
        print_header("Solver", "Modularity", "Search s", "Whole process, CPU s", "Peak GiB")
        print_row("Leiden", f"{score:.5f}", f"{seconds:.1f}", f"{whole:.1f}", f"{peak:.2f}")
        for share in sized((0.5, 1.0), [1.0]):
            given = [edges, "--seconds", share * seconds, "--stats", stats, "-o", Path(folder, "o")]
            _, whole, peak = measured([sys.executable, "-m", "saltus", "graph", "run", *given])
            ours = json.loads(stats.read_text())
            figures = (
                f"{ours['score']:.5f}",
                f"{ours['seconds']:.1f}",
                f"{whole:.1f}",
                f"{peak:.2f}",
            )
            print_row("saltus", *figures)


if __name__ == "__main__":
    if (name := sys.argv[1]) in OBJECTIVES:
        against_the_peer(name)
    else:
        {"parts": parts, "million": million}[name]()
