"""Rank-normalised split R-hat and bulk effective sample size (Vehtari et al. 2021)."""

import math
from statistics import NormalDist

import numpy as np

from saltus_strategies.fields import Array
from saltus_strategies.tempering.tallies import Counts

FEWEST_DRAWS = 4


def rhat_and_ess(draws: Array) -> tuple[float, float]:
    """Diagnose one quantity, given as [chain, draw]. Both are NaN if the draws are too few.

    A constant has an R-hat of 1. Chains that each stay at a value of their own have infinity.
    """
    if (half := draws.shape[1] // 2) < FEWEST_DRAWS // 2:
        return math.nan, math.nan
    halves = np.concatenate([draws[:, :half], draws[:, -half:]])
    if halves.min() == halves.max():
        return 1.0, float(halves.size)
    values, place, counts = _distinct(halves)
    bulk = _normal_scores(counts)[place]
    # The distance from the median shows chains that differ in spread alone.
    _, folded = np.unique(np.abs(values - np.median(halves)), return_inverse=True)
    tail = _normal_scores(np.bincount(folded, counts))[folded][place]
    return max(_rhat(bulk), _rhat(tail)), _ess(bulk)


def _distinct(draws: Array) -> tuple[Array, Array, Array]:
    values, counts = np.unique(draws, return_counts=True)
    return values, np.searchsorted(values, draws), counts


def _normal_scores(counts: Array) -> Array:
    """Return the normal quantile of each value's mean rank, with Blom's offset."""
    ranks = np.cumsum(counts) - (counts - 1) / 2
    shares = (ranks - 3 / 8) / (counts.sum() + 1 / 4)
    return np.fromiter(map(NormalDist().inv_cdf, shares.tolist()), float)


def _rhat(chains: Array) -> float:
    if (chains == chains[:, :1]).all():
        return math.inf if np.ptp(chains) else 0.0
    within, between = chains.var(axis=1, ddof=1).mean(), chains.mean(axis=1).var(ddof=1)
    return math.sqrt(1 - 1 / chains.shape[1] + between / within)


def _ess(chains: Array) -> float:
    """Sum the autocorrelations in pairs, by Geyer's initial monotone sequence."""
    length, means = chains.shape[1], chains.mean(axis=1)
    padded = 1 << (2 * length - 1).bit_length()
    spectrum = np.fft.rfft(chains - means[:, None], padded)
    power = (spectrum.real**2 + spectrum.imag**2).mean(axis=0)
    covariance = np.fft.irfft(power, padded)[:length] / length
    within, total = covariance[0] * length / (length - 1), covariance[0] + means.var(ddof=1)
    correlation = np.r_[1, 1 - (within - covariance[1:]) / total]
    pairs = correlation[: 2 * max((length - 1) // 2, 1)].reshape(-1, 2).sum(axis=1)
    end = int(np.argmax(np.r_[pairs[:-1] <= 0, True]))
    time = 2 * np.minimum.accumulate(pairs[:end]).sum() - 1 + max(correlation[2 * end], 0)
    return float(chains.size / max(time, 1 / math.log10(chains.size)))


def rhat_from_counts(counts: Counts, draws: Array, variables: int) -> Array:
    """Return the classic R-hat of each variable's worst value, which needs no history."""
    if len(draws) < 2 or draws.min() < FEWEST_DRAWS:
        return np.full(variables, math.nan)
    shares = counts.by_chain / draws[:, None]
    between, within = shares.var(axis=0, ddof=1), (shares * (1 - shares)).mean(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.where(between > 0, between / within, 0)
    worst = np.zeros(variables)
    np.maximum.at(worst, counts.variable, ratio)
    rhat: Array = np.sqrt(1 + worst * (1 - 1 / draws.mean()))
    return rhat
