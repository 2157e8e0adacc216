"""Learns from a table with no labels."""

import math
from collections.abc import Sequence

import attrs
import numpy as np

from saltus_coref.matching.arrays import Array, in_chunks, sigmoid
from saltus_coref.matching.pairs.candidates import CHUNK
from saltus_coref.matching.pairs.features import (
    IDENTICAL,
    RARITY,
    SCALE,
    buckets_of,
    field_start,
)
from saltus_coref.matching.records.column import Column, naming_column
from saltus_coref.matching.scoring import storage
from saltus_coref.matching.scoring.bounds import NEVER
from saltus_coref.matching.scoring.evidence import (
    DIFFERENT,
    EQUAL,
    Evidence,
    Tally,
    estimate,
    levels_of,
    plausible,
)
from saltus_coref.matching.scoring.matcher import LIKELY, MANY, Matcher, PairClassifier, above
from saltus_coref.matching.scoring.sample import Sample
from saltus_coref.matching.scoring.siblings import Rows, Siblings, decide_rows, is_anchored
from saltus_coref.matching.scoring.summary import agreeing_log_odds
from saltus_coref.matching.text.rarity import NAT

ROUNDS = 4
# The log odds from which a pair counts as a match, while the weights are learned. In a tidy table,
# doubtful pairs would let near misses teach their own kind. In a messy one, and more so across
# sources, leaving them out would teach that duplicates are tidier than they are.
TIDY, MESSY, ACROSS = 1.0, -0.5, -1.0
HOPELESS = -7.0  # the log odds from which a pair takes no further part
MIN_RECORDS = 50  # to learn from
LOST = 0.004  # the share of matches that a large table's skipped candidates may hold
# The threshold rises until decoys are at most this share of the pairs in a band just above it.
BY_CHANCE, BAND, SHIFTS = 0.5, 2.0, np.arange(0, 8, 0.1)
# It starts lower in a table that is known to be messy, since the prior allows for tidy ones too.
BOLDER = 0.75
# It also rises where matches are few, and most are doubtful: the tail of the related pairs.
SURE, TAIL = 2.5, 1.5  # log odds
FEW, HANDFUL = 0.15, 5  # matches for each record; doubtful pairs that may be luck
MARGIN = 1.5  # times the namesakes that are expected across sources


def usual_evidence(random: Tally, columns: Sequence[Column]) -> Evidence:
    return estimate(random.emptied(), random.emptied(), random, columns, 0)


def clean_buckets(source: Array, clean: Array) -> list[int]:
    """Return the buckets of the sources whose records are all of one clean source."""
    bucket = buckets_of(source)
    own = ((at, clean[bucket == at]) for at in np.unique(bucket[bucket > 0]).tolist())
    return [at for at, numbers in own if numbers.min() == numbers.max() >= 0]


def learn_unlabelled(
    sample: Sample,
    columns: Sequence[Column],
    clean: Sequence[int] = (),
    classifiers: tuple[PairClassifier, PairClassifier] | None = None,
    row_kind: str = "",
) -> Matcher:
    """EM, in which the prior network judges the pairs and their levels are then counted again.

    A pair that is no match, though its agreements alone would make it one, counts as related.
    `clean` has the buckets of the sources that are known to hold no duplicates.
    """
    random = sample.chance.random
    evidence = usual_evidence(random, columns)
    matcher = Matcher(tuple(columns), evidence, *(classifiers or storage.prior()))
    usual = _judged(matcher, sample.rows, sample.log_entity_count)[0]
    decided = decide_rows(
        sample, (usual > LIKELY) & ~np.isin(sample.rows[:, -1], clean), columns, row_kind
    )
    matcher = attrs.evolve(matcher, rows=decided)
    if sample.records < MIN_RECORDS or not len(sample.rows):
        return matcher
    rows, likeness, each = sample.rows, sample.likeness, sample.candidates / len(sample.rows)
    levels, proven, naming = levels_of(rows), np.zeros(len(rows), bool), naming_column(columns)
    even_within = TIDY + (MESSY - TIDY) * matcher.rows.messy_within
    even_across = TIDY + (ACROSS - TIDY) * matcher.rows.messy
    for turn in range(ROUNDS):
        log_odds, agreeing = _judged(matcher, rows, sample.log_entity_count)
        if turn == 0 and naming is not None:
            proven = _surplus(rows, levels, log_odds, random, naming)
        log_odds[np.isin(rows[:, -1], clean)] = 2 * HOPELESS
        kept = (log_odds > HOPELESS) | (agreeing > -2) | proven
        rows, levels, likeness, proven = (each[kept] for each in (rows, levels, likeness, proven))
        log_odds, agreeing = log_odds[kept], agreeing[kept]
        if turn % 2:
            shift = _shift(matcher, sample, log_odds + matcher.shift, levels[:, -1] == DIFFERENT)
            log_odds += matcher.shift - shift
            matcher = attrs.evolve(matcher, shift=shift)
        log_odds[proven] = np.maximum(log_odds[proven], SURE)
        even = np.where(levels[:, -1] == DIFFERENT, even_across, even_within)
        same = plausible(sigmoid(2 * (log_odds - even)), levels, columns)
        related = sigmoid(-2 * (log_odds - even + TIDY)) * sigmoid(2 * agreeing)
        tallies = Tally.of(rows, same * each, levels), Tally.of(rows, related * each, levels)
        matcher = attrs.evolve(
            matcher, evidence=estimate(*tallies, random, columns, sample.records)
        )
    return attrs.evolve(matcher, floor=floor_of(likeness, sigmoid(log_odds), sample.candidates))


def _judged(matcher: Matcher, rows: Array, log_entity_count: float) -> Array:
    """Return the pairs' log odds, and those by their agreements alone.

    In chunks, which holds BLAS to one thread, so the weights do not depend on the cores.
    """

    def part(first: int, last: int) -> Array:
        summary = matcher.summary(rows[first:last], log_entity_count)
        return np.array([matcher.decide(rows[first:last], summary), agreeing_log_odds(summary)])

    return np.hstack(in_chunks(part, len(rows), CHUNK, 1)).astype(float)


def _shift(matcher: Matcher, sample: Sample, log_odds: Array, across: Array) -> float:
    """Return how far the threshold must rise, for most matches near it to be more than chance."""
    (rows, weight), each = sample.chance.decoys, sample.candidates / len(sample.rows)
    decoys = _judged(matcher, rows, sample.log_entity_count)[0] + matcher.shift
    weight = weight * (rows[:, IDENTICAL] == 0)  # such rows were never candidates
    for shift in SHIFTS - BOLDER * matcher.rows.messy:
        by_chance = weight[np.abs(decoys - shift - BAND / 2) < BAND / 2].sum()
        found = each * np.count_nonzero(np.abs(log_odds - shift - BAND / 2) < BAND / 2)
        if by_chance <= BY_CHANCE * found + 1:
            break
    sure = int(np.sum(log_odds > SURE))
    doubtful = int(np.sum((log_odds > 0) & (log_odds <= SURE) & ~across))
    few = np.interp(each * (sure + doubtful) / sample.records, (FEW, 1.5 * FEW), (1, 0))
    tail = np.interp(doubtful / max(sure, HANDFUL), (1.0, 1.5), (0, TAIL)) * few
    if matcher.rows.keys and matcher.rows.kind != "person":
        return float(shift)  # the related pairs are vetoed, and only persons have namesakes
    return float(max(shift, tail - (TAIL + BOLDER) * matcher.rows.messy))


def _surplus(rows: Array, levels: Array, log_odds: Array, random: Tally, field: int) -> Array:
    """Flag the likeliest pairs across sources, as many as their equal names prove to match.

    Namesakes are as common within a source as across two, so any surplus across is of matches.
    This starts EM where the sources have little else in common.
    """
    proven, (within, across) = np.zeros(len(levels), bool), random.levels[-1, [EQUAL, DIFFERENT]]
    # By rarity, or the many pairs of a few common names would hide the rest.
    equal = np.flatnonzero(levels[:, field] == EQUAL)
    rarity = rows[equal, field_start(field) + RARITY] // (NAT / 2)
    for band in np.unique(rarity) if within >= MIN_RECORDS else ():
        pairs = equal[rarity == band]
        sources = levels[pairs, -1]
        own = pairs[sources == DIFFERENT]
        surplus = len(own) - MARGIN * across / within * (np.sum(sources == EQUAL) + 3)
        proven[own[np.argsort(-log_odds[own], kind="stable")[: max(int(surplus), 0)]]] = True
    return proven & (log_odds > NEVER / 2)


def chance_matches(matcher: Matcher, sample: Sample) -> float:
    """Return how many pairs would match if the columns were shuffled."""
    rows, weight = sample.chance.decoys
    matches = above(_judged(matcher, rows, sample.log_entity_count)[0], matcher.threshold) > 0
    matches &= len(matcher.columns) > 1  # one column, shuffled, still holds its true matches
    # Records that share common values pass for near copies, which understates the entities.
    counted, identical = math.exp(sample.log_entity_count), rows[:, IDENTICAL] > 0
    entities = distinct = max(sample.records / (1 + 2 * matcher.evidence.rate), counted)
    for _ in range(ROUNDS):  # and so do the entities whose rows are identical by chance
        entities = distinct + weight[identical].sum() * (entities / counted) ** 2
    return float(weight[matches | identical].sum() * (entities / counted) ** 2)


def siblings_of(matcher: Matcher, sample: Sample, is_inferred: bool) -> Siblings:
    """Count the siblings that are left apart, and those that a flag or a saved model merges.

    They are found by the usual weights, since those that were learned speak against them too.
    """
    columns, decided = matcher.columns, matcher.rows
    # With a phone or a DOI to go by, clean rows that agree in it are no siblings.
    is_trusted = is_inferred or not decided.kind or is_anchored(decided.kind, columns)
    if is_trusted and not decided.keys:
        return Siblings()
    usual = usual_evidence(sample.chance.random, columns)
    plain = attrs.evolve(matcher, evidence=usual, shift=0.0, rows=Rows())
    log_odds = _judged(plain, sample.rows, sample.log_entity_count)[0]
    each = sample.candidates / max(len(sample.rows), 1)
    found = Siblings.of(decided.parts(sample.rows[log_odds > 0], columns), decided.keys, each)
    if is_trusted:
        return found
    matches = sample.rows[_judged(matcher, sample.rows, sample.log_entity_count)[0] > 0]
    merged = decide_rows(sample, log_odds > LIKELY, columns).parts(matches, columns).any(axis=1)
    return found._replace(merged=float(merged.sum() / max(len(matches), 1)))


def floor_of(likeness: Array, chance: Array, candidates: int) -> float:
    """Return the likeness below which a large table's candidates are not worth comparing."""
    if candidates < MANY or chance.sum() < 1000:
        return 0.0
    below = np.cumsum(np.bincount(likeness, chance))
    return float(np.searchsorted(below, LOST * below[-1]) / SCALE)
