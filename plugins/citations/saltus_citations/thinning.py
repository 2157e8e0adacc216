"""Chooses the pairs that carry the bridges, so that a move costs little however large its cluster.

Each citation keeps its closest candidates. Of the rest a few are drawn, and each stands for those
passed over, so the score is on average what it would be with all of them.
"""

import numpy as np

from saltus_citations.alignment import Array

CLOSEST, DRAWN = 4, 8  # pairs of a citation


def thin(pairs: Array, likeness: Array) -> tuple[Array, Array]:
    """Return the indices of the pairs kept, and how many pairs each stands for."""
    rng = np.random.default_rng(0)  # the same data always make the same graph
    ends, chance = pairs.ravel(), rng.random(len(pairs))
    degree = np.bincount(ends)
    order = np.lexsort((np.repeat(rng.random(len(pairs)), 2), -np.repeat(likeness, 2), ends))
    rank = np.empty(len(ends), np.int64)
    rank[order] = np.arange(len(ends)) - np.repeat(np.cumsum(degree) - degree, degree)
    is_close = rank.reshape(-1, 2).min(axis=1) < CLOSEST
    stride = np.where(is_close, 1, np.maximum(degree[pairs].min(axis=1) // DRAWN, 1))
    kept = np.flatnonzero(chance * stride < 1)
    return kept, stride[kept]
