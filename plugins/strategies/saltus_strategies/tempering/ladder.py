"""Spaces the rungs so that every swap is rejected equally often (Syed et al. 2022)."""

import math

import numpy as np

from saltus_strategies.fields import Array

# A gap's barrier is its rate of rejection, as long as that is small.
USUAL_GAP, WIDEST_GAP = 0.5, 0.8
SATURATED = 0.8  # a rate of rejection that no longer tells how wide a gap is
WIDEST_MEASURED = 3.0  # beyond it, the barrier may all lie at one end of the gap


def barriers_from_scores(betas: Array, mean_scores: Array) -> Array:
    """Return each gap's barrier, were the scores normal: sqrt(d beta * d score / pi)."""
    barriers: Array = np.sqrt(np.maximum(np.diff(betas) * np.diff(mean_scores), 0) / math.pi)
    return barriers


class Ladder:
    """The barrier from the model's own rung to each of some falling `betas`, down to 0."""

    def __init__(self, betas: Array, barriers: Array) -> None:
        self.betas, self.barrier = betas, _cumulative(barriers)

    def measure(self, betas: Array, rejection: Array, mean_scores: Array) -> None:
        """Take in a round's results. What is known of hotter rungs than these stays."""
        wide = np.clip(barriers_from_scores(betas, mean_scores), rejection, WIDEST_MEASURED)
        barrier = _cumulative(np.where(rejection < SATURATED, rejection, wide))
        hotter = self.betas < betas[-1]
        beyond = self.barrier[hotter] - np.interp(-betas[-1], -self.betas, self.barrier)
        self.betas = np.r_[betas, self.betas[hotter]]
        self.barrier = np.r_[barrier, barrier[-1] + beyond]

    def rungs_wanted(self) -> int:
        return math.ceil(float(self.barrier[-1]) / USUAL_GAP) + 1

    def spaced(self, rungs: int) -> Array:
        """Return the betas of so many rungs. Too few to reach 0 stop short of it."""
        reach = min(self.barrier[-1], (rungs - 1) * WIDEST_GAP)
        betas: Array = np.interp(np.linspace(0, reach, rungs), self.barrier, self.betas)
        return betas


def _cumulative(barriers: Array) -> Array:
    """It rises strictly, so that it has an inverse."""
    total: Array = np.r_[0, np.cumsum(barriers + 1e-3)]
    return total
