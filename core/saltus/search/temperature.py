"""Fits a temperature to the losses that moves would make, so that a score's scale plays no part."""

import numpy as np

from saltus.compiler.layout import Array

ENOUGH = 8  # losses
MOST = 4096


def temperature_for(gains: Array, acceptance: float, tie: float) -> float | None:
    """Return the temperature at which this share of the losses among `gains` would be accepted."""
    losses = -gains[np.isfinite(gains) & (gains < -tie)]
    if len(losses) < min(ENOUGH, max(len(gains) // 2, 1)):
        return None
    losses = losses[:: 1 + len(losses) // MOST]
    low, high = losses.min() / 50, losses.max() * 50
    for _ in range(24):
        middle = low * np.sqrt(high / low)
        low, high = (
            (middle, high) if np.exp(-losses / middle).mean() < acceptance else (low, middle)
        )
    return float(low)
