"""Sampling and discovery speed on Cora's first fold, on one core.

Usage: python benchmarks/speed.py
"""

import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import attrs
import numpy as np

import saltus
from common import LABELLED, PRIMITIVES, labelled_test, print_header, print_row, sized, split
from reference_sampler import ReferenceSampler
from saltus_coref.domain.instance import Mentions, Shard
from saltus_coref.matching.pairs.features import GRAM_COVER

SAMPLES = sized(200_000, 200)


def rate(problem: saltus.Problem, **settings: Any) -> float:
    """Return the best of five runs' samples a second."""
    runs = [problem.search(start="random", samples=SAMPLES, **settings) for _ in range(5)]
    return SAMPLES / min(run.seconds for run in runs)


def reference_rate(problem: saltus.Problem) -> float:
    graph = problem.instance.graph
    edges = (slice(*graph.start[at : at + 2]) for at in range(problem.size))
    near = [
        dict(zip(graph.neighbour[e].tolist(), graph.score[e].tolist(), strict=True)) for e in edges
    ]
    sampler, began = ReferenceSampler(near, float(graph.default[0]), 0), time.perf_counter()
    sampler.run(SAMPLES, temperature=0.01)
    return SAMPLES / (time.perf_counter() - began)


def plain_move(world: saltus.World, coref: Any, move: saltus.Move) -> None:
    """Not a kernel. It moves a mention on nearly every call."""
    coref.clusters.move(move.arguments[0], move.arguments[1])
    move.report(coref.clusters.items, move.arguments[0])


@saltus.kernel
def easy_features(coref: Any, edge: int, left: int, right: int, out: saltus.Features) -> None:
    if left == right:
        out.add(0, coref.graph.votes[edge])


class Sparse(NamedTuple):
    label: saltus.Variables
    start: Any
    neighbour: Any
    score: Any


def sparse(world: saltus.World, coref: Any) -> Sparse:
    graph = coref.graph
    score = graph.votes[graph.pair]
    return Sparse(coref.clusters.items, graph.start, graph.neighbour, score)


@saltus.kernel
def written_delta(world: saltus.World, data: Sparse, out: saltus.Features) -> None:
    """The same factors as `easy_features`, by a kernel written for the case."""
    label, total = data.label, 0.0
    for item in label.changed():
        old, new = label.before(item), label[item]
        first, last = data.start[item], data.start[item + 1]
        neighbours, scores = data.neighbour[first:last], data.score[first:last]
        for at in range(len(neighbours)):
            now, before = label[neighbours[at]], label.before(neighbours[at])
            share = 1.0 if now == before else 0.5
            total += scores[at] * (int(now == new) - int(before == old)) * share
    out.add(0, total)


def template_rates(problem: saltus.Problem) -> list[float]:
    graph = problem.instance.graph
    alike = graph.features[:, 3 + GRAM_COVER] / 255
    shard = Shard(graph.pairs, alike - 0.5, Mentions(graph.clean))
    easy = saltus.pairwise_factors(
        "easy", 1, easy_features, variables=lambda c: c.clusters.items, edges=lambda c: c.pairs
    )
    written = saltus.FactorTemplate("written", 1, written_delta, written_delta, data=sparse)
    with saltus.using(easy, written):
        models = [
            attrs.evolve(problem.model, weights={name: np.ones(1)}) for name in ("easy", "written")
        ]
        problems = [saltus.Problem(each, shard) for each in models]
        return [rate(each, proposers=PRIMITIVES) for each in problems]


def discovery(problem: saltus.Problem) -> None:
    given = {
        "proposers": PRIMITIVES,
        "start": "random",
        "samples": sized(30_000, 200),
        "record": True,
    }
    trajectories: list[Any] = []
    print_header("Discovery as printed: moves", "Seconds", "Microseconds a move")
    for wanted in sized((105_000, 315_000, 1_050_000), [20]):
        while (moves := sum(map(len, trajectories))) < wanted:
            trajectories.append(problem.search(seed=len(trajectories), **given).trajectory)
        seconds = []
        for _ in range(3):
            began = time.perf_counter()
            saltus.rank_options(trajectories, problem)
            seconds.append(time.perf_counter() - began)
        print_row(f"{moves:,}", f"{min(seconds):.2f}", f"{1e6 * min(seconds) / moves:.2f}")


def main() -> None:
    print_header("Sampling", "Samples/s", "Against", "Samples/s", "Ratio")

    def compare(what: str, ours: float, other: str, theirs: float) -> None:
        print_row(what, f"{ours:,.0f}", other, f"{theirs:,.0f}", f"{ours / theirs:.2f}")

    for name in ("cora", "cora1295"):
        with tempfile.TemporaryDirectory() as folder:
            split(name, 0, Path(folder))
            model = saltus.train(
                "coref", Path(folder, "train.csv"), learner="samplerank", **LABELLED
            )
            test = labelled_test(Path(folder))
        problem = saltus.Problem(model, test, **LABELLED)
        ours = rate(problem, proposers=PRIMITIVES)
        compare(f"four primitives, {name}", ours, "plain Python", reference_rate(problem))
    kinds = ["mention", "cluster"]
    with saltus.using(saltus.Proposer("plain", kinds, plain_move)):
        plain = rate(problem, proposers="plain")
    with saltus.using(saltus.Proposer("compiled", kinds, saltus.kernel(plain_move))):
        compare("a plain-Python proposer", plain, "compiled", rate(problem, proposers="compiled"))
    easy, written = template_rates(problem)
    compare("the easy pairwise template", easy, "a kernel for the case", written)
    discovery(problem)


if __name__ == "__main__":
    main()
