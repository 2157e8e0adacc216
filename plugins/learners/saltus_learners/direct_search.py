"""Searches for a policy's weights directly, on the reward of the policy as it will be used."""

import numpy as np

import saltus
from saltus import DecisionProcess
from saltus_learners.policy_gradient import JUDGED, Vector

EPISODES = 40_000
POPULATION = 16
BATCH = 50  # cases that a generation shares, so that its members are compared fairly


def fit(process: DecisionProcess) -> Vector:
    """Run CMA-ES, an evolution strategy, from the weights that the process starts with."""
    from cmaes import CMA  # type: ignore[import-untyped]

    episodes = EPISODES if process.episodes is None else process.episodes
    start = np.array(process.weights)
    rng, generations = np.random.default_rng(process.seed), episodes // (POPULATION * BATCH)
    strategy = CMA(
        np.zeros(len(start)), 1.0, population_size=POPULATION, seed=int(rng.integers(2**31))
    )
    means = [strategy.mean]
    with saltus.progress("Searching for the policy", generations) as advance:
        for _ in range(generations):
            cases = rng.permutation(process.cases)[:BATCH].tolist()
            trials = [strategy.ask() for _ in range(POPULATION)]
            losses = [-process.play(start + process.scale * t, cases).mean() for t in trials]
            strategy.tell(list(zip(trials, losses, strict=True)))
            means.append(strategy.mean)
            advance(1)
    # Small batches make the mean wander, which averaging its late course undoes.
    ends = [np.mean(means[len(means) * part // 4 :], axis=0) for part in (3, 2)]
    judged = rng.permutation(process.cases)[: 2 * JUDGED].tolist()
    candidates = [*(start + process.scale * end for end in ends), start]
    return max(candidates, key=lambda weights: process.play(weights, judged).mean())
