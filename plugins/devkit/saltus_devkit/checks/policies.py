"""A decision process for checking policy learners: one of each step's actions is good."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from saltus import DecisionProcess, Episode

CASES, STEPS, ACTIONS = 30, 3, 4
GOOD = 1


def choices() -> DecisionProcess:
    """The first feature marks the good action, the second is noise, and play starts wrong."""
    features = np.random.default_rng(0).normal(size=(CASES, STEPS, ACTIONS, 2))
    features[..., 0] = np.arange(ACTIONS) == GOOD

    def play(weights: NDArray[np.float64], cases: Sequence[int]) -> NDArray[np.float64]:
        return np.array(((features[cases] @ weights).argmax(axis=-1) == GOOD).mean(axis=-1))

    def explore(weights: NDArray[np.float64], case: int, oracle: float, seed: int) -> Episode:
        rng, priority = np.random.default_rng(seed), features[case] @ weights
        chance = np.exp(priority - priority.max(axis=1, keepdims=True))
        chance /= chance.sum(axis=1, keepdims=True)
        taken = [GOOD if rng.random() < oracle else rng.choice(ACTIONS, p=row) for row in chance]
        expected = np.einsum("sa,saf->sf", chance, features[case])
        shaped = np.equal(taken, GOOD) / STEPS
        return Episode(shaped.sum(), shaped, features[case, range(STEPS), taken] - expected)

    return DecisionProcess(
        weights=np.array([0.0, 1.0]), scale=np.ones(2), cases=CASES, play=play, explore=explore
    )
