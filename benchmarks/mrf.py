"""The mrf domain beside the specialists, on one thread each.

Usage: python benchmarks/mrf.py maxcut|uai|outsider
`SALTUS_PEERS` names a Python that has the packages of peers/solvers.txt.
"""

import os
import sys
import time
from pathlib import Path
from typing import NamedTuple

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # before numpy loads

import numba
import numpy as np

import saltus
from common import print_header, print_row, sized
from solvers import SECONDS, SEEDS, instances, judged, side_by_side

FLIPS = sized(20_000_000, 2000)  # that the hand-written annealer tries
TIMED = range(sized(5, 1))  # seeds
SETTINGS = {"maxcut": {"objective": "max-cut"}, "uai": {}}


def short(path: Path) -> str:
    return path.name.split(".")[0]


def against_the_peer(family: str) -> None:
    columns = "saltus", "No options", "Peer", "Best known", "CPU s", "Peer's"
    print_header("Instance", "Variables", *columns)
    form, rows, worst = ",.0f" if family == "maxcut" else ",.3f", [], []
    for path, best, size in instances(family):
        problem = saltus.Problem("mrf", path, **SETTINGS[family])
        problem.search(seconds=0.05)  # loads the kernels
        runs = np.array([side_by_side(family, problem, path, seed) for seed in SEEDS])
        plain = (problem.search(seconds=SECONDS, seed=seed, options=()) for seed in SEEDS)
        naive = [judged(family, path, each) for each in plain]
        ours, theirs, *seconds = np.median(runs, axis=0)
        rows.append([ours, np.median(naive), theirs, best])
        worst.append([runs[:, 0].max(), max(naive), runs[:, 1].max()])
        scores = ("none" if each == np.inf else format(each, form) for each in rows[-1])
        print_row(short(path), f"{size:,}", *scores, *(f"{each:.1f}" for each in seconds))
    *scores, best = np.transpose(rows)
    if family == "maxcut":
        print("\nMean gaps:", *(f"{np.mean(1 - each / best):.3%}" for each in scores))
        return
    close = [(each - scores[2] <= 1e-3 * np.abs(each)) & (each < np.inf) for each in scores[:2]]
    print("\nWithin 0.1% of the peer, or ahead:", *np.sum(close, axis=1))
    print("Feasible with every seed:", *np.isfinite(worst).sum(axis=0))


@numba.njit(fastmath=True)
def by_hand(start, other, weight, sweeps, hot, cold, seed):
    """Sweeps in order with a gain table, no draw for a hopeless flip, and a cheap generator."""
    count, state = len(start) - 1, np.uint64(88172645463325252 + seed)
    np.random.seed(seed)
    spin, gain = np.where(np.random.random(count) < 0.5, 1.0, -1.0), np.zeros(count)
    for node in range(count):
        for edge in range(start[node], start[node + 1]):
            gain[node] += weight[edge] * spin[node] * spin[other[edge]]
    for sweep in range(sweeps):
        temperature = hot + (cold - hot) * sweep / sweeps
        for node in range(count):
            if gain[node] < -12 * temperature:
                continue
            if gain[node] < 0:
                state ^= state << np.uint64(13)
                state ^= state >> np.uint64(7)
                state ^= state << np.uint64(17)
                if (state >> np.uint64(11)) * 2.0**-53 >= np.exp(gain[node] / temperature):
                    continue
            spin[node], gain[node] = -spin[node], -gain[node]
            for edge in range(start[node], start[node + 1]):
                gain[other[edge]] += 2 * weight[edge] * spin[node] * spin[other[edge]]
    return spin


class Cut(NamedTuple):
    side: saltus.Variables
    edges: np.ndarray
    weights: np.ndarray


@saltus.kernel
def flip(world, cut, move):
    cut.side[move.arguments[0]] = 1 - cut.side[move.arguments[0]]
    move.report(cut.side, move.arguments[0])


@saltus.kernel
def crossing(cut, edge, left, right, out):
    if left != right:
        out.add(0, cut.weights[edge])


OUTSIDER = [
    saltus.Domain(
        "maxcut",
        "Max-Cut, as the manual has it.",
        read=lambda path, settings: np.loadtxt(path, int, skiprows=1),
        build=lambda world, rows, _: Cut(
            saltus.Variables(world, "side", rows[:, :2].max()), rows[:, :2] - 1, 1.0 * rows[:, 2]
        ),
        write=lambda cut, path: np.savetxt(path, cut.side.values(), "%d"),
        starts={"random": lambda cut, rng: cut.side.assign(rng.integers(2, size=len(cut.side)))},
        proposers=["flip"],
        templates=["cut"],
        weights={"cut": [1.0]},
    ),
    saltus.Proposer("flip", ["side"], flip, role="relabel", domain="maxcut"),
    saltus.pairwise_factors(
        "cut", 1, crossing, variables=lambda cut: cut.side, edges=lambda cut: cut.edges
    ),
]


def timed(work, seeds=TIMED) -> tuple[float, float]:
    """Return the median result, and the mean CPU seconds."""
    began = time.process_time()
    return np.median([work(seed) for seed in seeds]), (time.process_time() - began) / len(seeds)


def outsider() -> None:
    """The least budget tried at which the median cut is the hand-written annealer's, or more."""
    print_header("Graph", "By hand", "CPU s", "saltus", "CPU s", "Ratio")
    ratios = []
    for path, _, size in instances("maxcut"):
        rows = np.loadtxt(path, int, skiprows=1)
        pairs, weights = rows[:, :2] - 1, 1.0 * rows[:, 2]
        tails, heads = np.r_[pairs, pairs[:, ::-1]].T
        order = np.argsort(tails, kind="stable")
        start = np.searchsorted(tails[order], np.arange(size + 1))
        graph = start, heads[order].astype(np.int32), np.tile(weights, 2)[order]
        schedule = 0.4 * np.sqrt(2 * len(rows) / size), 0.075  # the peer's, in units of the cut

        def anneal(seed, sweeps=FLIPS // size, given=(graph, schedule, pairs, weights)):
            spin = by_hand(*given[0], sweeps, *given[1], seed)
            return given[3][spin[given[2][:, 0]] != spin[given[2][:, 1]]].sum()

        anneal(0, 1)
        goal, seconds = timed(anneal)
        with saltus.using(*OUTSIDER):
            problem = saltus.Problem("maxcut", rows)
            problem.search(seconds=0.05)
            for times in sized((0.25, 0.5, 1, 1.5, 2, 2.8, 4, 8), [1]):
                budget = times * seconds
                cut, ours = timed(lambda s, p=problem, b=budget: p.search(seconds=b, seed=s).score)
                if cut >= goal:
                    break
        ratios.append(ours / seconds)
        ratio = f"{'over ' * bool(cut < goal)}{ratios[-1]:.1f}"
        print_row(
            short(path), f"{goal:,.0f}", f"{seconds:.2f}", f"{cut:,.0f}", f"{ours:.2f}", ratio
        )
    print(f"\nMedian {np.median(ratios):.1f}, geometric mean {np.exp(np.log(ratios).mean()):.1f}")


if __name__ == "__main__":
    if (name := sys.argv[1]) in SETTINGS:
        against_the_peer(name)
    else:
        outsider()
