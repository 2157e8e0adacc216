"""The hashes that have weights: those that training saw often enough."""

import numpy as np

from saltus import execute, kernel
from saltus_segmentation.words import Array

LEAST = 2  # occurrences
BUCKET_SHIFT = 16


def choose(hashes: Array) -> Array:
    """Return the hashes to keep, in order."""
    distinct, counts = np.unique(hashes, return_counts=True)
    return distinct[counts >= min(LEAST, counts.max())]


def look_up(vocabulary: Array, hashes: Array) -> Array:
    """Return int32[tokens, features]: each hash's place in the vocabulary, or -1."""
    buckets = np.arange(2 ** (32 - BUCKET_SHIFT) + 1) << BUCKET_SHIFT
    start = np.searchsorted(vocabulary, buckets)
    rows = np.full(hashes.shape[::-1], -1, np.int32)
    execute(_look_up, vocabulary, start, hashes, rows)
    return rows


@kernel
def _look_up(vocabulary: Array, start: Array, hashes: Array, rows: Array) -> None:
    for token in range(rows.shape[0]):
        for feature in range(rows.shape[1]):
            code = hashes[feature, token]
            bucket = int(code) >> BUCKET_SHIFT
            for at in range(start[bucket], start[bucket + 1]):
                if vocabulary[at] == code:
                    rows[token, feature] = at
