"""Finds the records that an entity came closest to taking in, or that a label keeps out."""

from collections import defaultdict

import numpy as np

from saltus_coref.deduplication.inputs.coding import combined
from saltus_coref.deduplication.outputs.close_pairs import NEAR_MISS, close_pairs
from saltus_coref.deduplication.outputs.outcome import Outcome
from saltus_coref.matching.arrays import Array, occurrences

MOST, MOST_LABELLED = 3, 10  # for an entity


def near_misses(outcome: Outcome, entities: Array, largest: int) -> dict[int, list[int]]:
    """Return, by entity, the likeliest row of each of the nearest others, up to a size."""
    entity, (labelled, same, _) = outcome.resolution.entity, outcome.resolution.answers
    near = defaultdict(list)
    for pairs, most in (
        (close_pairs(outcome, NEAR_MISS, each_once=False), MOST),
        (labelled[~same], MOST_LABELLED),
    ):
        pairs = np.stack([pairs, pairs[:, ::-1]], axis=1).reshape(-1, 2)
        pairs = pairs[np.isin(entity[pairs[:, 0]], entities)]
        pairs = pairs[outcome.sizes[entity[pairs[:, 1]]] <= largest]
        pairs = pairs[occurrences(combined(*entity[pairs].T)) == 0]
        pairs = pairs[occurrences(entity[pairs[:, 0]]) < most]
        for own, row in zip(entity[pairs[:, 0]].tolist(), pairs[:, 1].tolist(), strict=True):
            near[own].append(row)
    return near
