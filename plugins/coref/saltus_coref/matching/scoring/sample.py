"""The comparisons that a table's weights are learned from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from saltus_coref.matching.arrays import Array
from saltus_coref.matching.pairs.candidates import CandidatePairs, compare_all
from saltus_coref.matching.pairs.features import GRAM_COVER, SCALE
from saltus_coref.matching.records.column import Column
from saltus_coref.matching.scoring.decoys import Decoys, draw_decoys, leaders
from saltus_coref.matching.scoring.evidence import Tally, levels_of

SAMPLE, RANDOM, ENOUGH = 50_000, 16_000, 500  # pairs
COPY = 0.7  # the share of trigrams from which a random pair is taken for a match


class Chance(NamedTuple):
    """How records agree that have nothing to do with each other."""

    random: Tally
    decoys: Decoys


class Sample(NamedTuple):
    rows: Array  # the comparisons of some of the candidates
    likeness: Array  # of each, by blocking's measure
    candidates: int  # in the whole table
    records: int
    log_entity_count: float
    chance: Chance


def chance_of(
    candidates: CandidatePairs, columns: Sequence[Column], rng: np.random.Generator, workers: int
) -> Chance:
    count = candidates.records.texts.records
    pairs = rng.integers(max(count, 1), size=(min(RANDOM, 10 * count), 2))
    pairs[:, 0] = pairs[np.arange(len(pairs)) // 4, 0]  # a first record is read once for several
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    rows = compare_all(candidates, pairs, workers)
    levels = levels_of(rows)
    leader = leaders(levels, columns)
    # Or a much-repeated entity would make its own agreement look like chance.
    unlike = rows[:, GRAM_COVER] < COPY * SCALE
    of_others = np.isin(pairs, pairs[~unlike]).sum(axis=1) == 0
    if of_others.sum() >= ENOUGH:
        unlike = of_others
    rows, pairs, levels = rows[unlike], pairs[unlike], levels[unlike]
    decoys = draw_decoys(candidates, columns, pairs, levels, leader, rng, workers)
    return Chance(Tally.of(rows, None, levels), decoys)


def sample_of(
    candidates: CandidatePairs, columns: Sequence[Column], seed: int, workers: int
) -> Sample:
    rng, count = np.random.default_rng(seed), len(candidates.pairs)
    chosen = np.sort(rng.choice(count, min(count, SAMPLE), replace=False))
    return Sample(
        compare_all(candidates, candidates.pairs[chosen], workers),
        candidates.likeness[chosen],
        count,
        candidates.records.texts.records,
        candidates.rarity.log_entity_count,
        chance_of(candidates, columns, rng, workers),
    )
