"""Finds the records that an entity came closest to taking in."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from saltus_coref.deduplication.inputs.coding import combined
from saltus_coref.deduplication.outputs.close_pairs import NEAR_MISS, close_pairs
from saltus_coref.deduplication.outputs.outcome import Outcome
from saltus_coref.matching.arrays import occurrences

MOST = 3  # for an entity


class NearMiss(NamedTuple):
    partner: int  # the row inside the entity
    row: int


def near_misses(outcome: Outcome, rows: list[int]) -> dict[int, list[NearMiss]]:
    """Return, by entity, the likeliest pair from `rows` to each of the nearest other entities."""
    found, pairs = outcome.resolution, close_pairs(outcome, NEAR_MISS, each_once=False)
    pairs = np.stack([pairs, pairs[:, ::-1]], axis=1).reshape(-1, 2)
    pairs = pairs[np.isin(pairs[:, 0], rows)]
    pairs = pairs[occurrences(combined(*found.entity[pairs].T)) == 0]
    pairs = pairs[occurrences(found.entity[pairs[:, 0]]) < MOST]
    near = defaultdict(list)
    for pair, entities in zip(pairs.tolist(), found.entity[pairs].tolist(), strict=True):
        near[entities[0]].append(NearMiss(*pair))
    return near
