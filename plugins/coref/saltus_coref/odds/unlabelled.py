"""Learns from a table with no labels, or with a few labelled pairs."""

from collections.abc import Sequence
from typing import NamedTuple

import attrs
import numpy as np

from saltus_coref.arrays import Array, among, codes_of, in_chunks, sigmoid
from saltus_coref.odds import storage
from saltus_coref.odds.evidence import Evidence, estimate, levels_of, tally
from saltus_coref.odds.matcher import MANY, Judge, Matcher, Scored
from saltus_coref.odds.network import Lesson, Recipe, fit_network
from saltus_coref.pairs import comparison
from saltus_coref.pairs.survey import CHUNK, Survey, compare_all
from saltus_coref.text.columns import Column

SAMPLE, RANDOM = 50_000, 16_000  # pairs
ROUNDS = 4
CAUTION = 1.0  # in log odds. Counting doubtful pairs would let near misses teach their own kind.
MIN_RECORDS = 50  # to learn from
LOST = 0.002  # the share of matches that a large table's skipped candidates may hold
ANSWERS = Recipe(hidden=(), steps=150, decay=0.8, rate=0.02)


class Sample(NamedTuple):
    """Comparisons of some of a table's candidates, and of random pairs."""

    rows: Array
    likeness: Array  # of each, by blocking's measure
    candidates: int  # in the whole table
    records: int
    most: float  # the log of the number of entities
    random: Array  # the tally of the random pairs' levels


def random_tally(survey: Survey, rng: np.random.Generator, workers: int) -> Array:
    count = survey.records.texts.records
    pairs = rng.integers(max(count, 1), size=(min(RANDOM, 10 * count), 2))
    pairs[:, 0] = pairs[np.arange(len(pairs)) // 4, 0]  # a first record is read once for several
    return tally(levels_of(compare_all(survey, pairs[pairs[:, 0] != pairs[:, 1]], workers)))


def sample_of(survey: Survey, seed: int, workers: int) -> Sample:
    rng, count = np.random.default_rng(seed), len(survey.pairs)
    chosen = np.sort(rng.choice(count, min(count, SAMPLE), replace=False))
    rows, records = compare_all(survey, survey.pairs[chosen], workers), survey.records.texts.records
    random = random_tally(survey, rng, workers)
    return Sample(rows, survey.likeness[chosen], count, records, survey.rarity.most, random)


def usual_evidence(random: Array) -> Evidence:
    return estimate(np.zeros_like(random), random, 0, 0)


def learn_unlabelled(
    sample: Sample, columns: Sequence[Column], judges: tuple[Judge, Judge] | None = None
) -> Matcher:
    """EM, in which the prior network judges the pairs and their levels are then counted again."""
    matcher = Matcher(tuple(columns), usual_evidence(sample.random), *(judges or storage.prior()))
    if sample.records < MIN_RECORDS or not len(sample.rows):
        return matcher
    rows, likeness, each = sample.rows, sample.likeness, sample.candidates / len(sample.rows)
    for _ in range(ROUNDS):
        odds = _judged(matcher, rows, sample.most)
        rows, likeness, odds = (array[odds > -7] for array in (rows, likeness, odds))
        sure = sigmoid(2 * (odds - CAUTION))
        matched = tally(levels_of(rows), sure)
        evidence = estimate(matched, sample.random, sample.records, sure.sum() * each)
        matcher = attrs.evolve(matcher, evidence=evidence)
    return attrs.evolve(matcher, floor=floor_of(likeness, sigmoid(odds), sample.candidates))


def _judged(matcher: Matcher, rows: Array, most: float) -> Array:
    """In chunks, which holds BLAS to one thread, so the weights do not depend on the cores."""
    parts = in_chunks(
        lambda first, last: matcher.judge(rows[first:last], most), len(rows), CHUNK, 1
    )
    return np.concatenate(parts).astype(float)


def floor_of(likeness: Array, chance: Array, candidates: int) -> float:
    """Return the likeness below which a large table's candidates are not worth comparing."""
    if candidates < MANY or chance.sum() < 1000:
        return 0.0
    below = np.cumsum(np.bincount(likeness, chance))
    return float(np.searchsorted(below, LOST * below[-1]) / comparison.SCALE)


def learn_answers(
    matcher: Matcher, survey: Survey, before: Scored, pairs: Array, same: Array, seed: int
) -> Matcher:
    """Add a linear correction that fits some labelled pairs, held near 0 while they are few.

    It corrects the odds `before`, which have their context, so it learns only what that missed.
    """
    odds, features = matcher.features(compare_all(survey, pairs, 1), survey.rarity.most)
    codes, listed = codes_of(pairs), codes_of(before.pairs)
    found = among(codes, listed)
    odds[found] = before.odds[np.searchsorted(listed, codes[found])]
    # A label far beyond doubt is an exception, which the constraint takes care of.
    lesson = Lesson(features, odds, same.astype(float), np.where(np.abs(odds) < 6, 1.0, 0.0))
    recipe = ANSWERS._replace(decay=ANSWERS.decay * 10 / max(lesson.weight.sum(), 1))
    trained = (fit_network(lesson, recipe, seed),)
    return attrs.evolve(matcher, alone=matcher.alone._replace(trained=trained))
