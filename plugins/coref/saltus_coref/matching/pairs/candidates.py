"""What can be known of a table before any weights: its candidate pairs, and what is rare in it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from saltus_coref.matching.arrays import Array, codes_of, in_chunks, pairs_of
from saltus_coref.matching.pairs.blocking import (
    candidate_pairs,
    effort_for,
    find_nearest,
    likeness_of,
    shares_of,
)
from saltus_coref.matching.pairs.comparison import compare
from saltus_coref.matching.pairs.features import FIELD_WIDTH, GRAM_COVER, RECORD_WIDTH, SCALE
from saltus_coref.matching.pairs.sketches import sketch
from saltus_coref.matching.records.column import Column
from saltus_coref.matching.records.prepared import Records, prepare
from saltus_coref.matching.text.rarity import Rarity, count_terms, rarity_of, table_size
from saltus_formats import Table

CHUNK = 8192  # pairs
FEW = 25  # records, too few to learn what a pair that is no candidate is worth


class CandidatePairs(NamedTuple):
    records: Records
    rarity: Rarity
    pairs: Array  # sorted int32[pairs, 2], the lower record first
    likeness: Array  # uint8[pairs], by blocking's measure
    shares: Array | None = None  # float[records]: how much each counted in `rarity`

    def taken(self, records: Array) -> "CandidatePairs":
        """Return these records, for comparing, with no pairs."""
        texts = self.records.texts
        word = texts._replace(letters=self.rarity.word).take(records).letters
        value = self.rarity.value.reshape(-1, texts.fields)[records].ravel()
        rarity = self.rarity._replace(word=word, value=value)
        return CandidatePairs(self.records.take(records), rarity, self.pairs[:0], self.likeness[:0])

    def with_copies(self, originals: Array) -> "CandidatePairs":
        """Append a copy of each of these records. It has its original's pairs, and one with it."""
        count = self.records.texts.records
        near = np.flatnonzero(np.isin(self.pairs, originals).any(axis=1))
        pairs, likeness, ends = [self.pairs], [self.likeness], self.pairs[near]
        for copy, original in enumerate(originals.tolist(), count):
            at, side = np.nonzero(ends == original)
            others = np.r_[ends[at, 1 - side], original]
            pairs.append(np.column_stack([others, np.full(len(others), copy)]))
            likeness.append(np.r_[self.likeness[near[at]], SCALE].astype(np.uint8))
        codes = codes_of(np.vstack(pairs))
        order, both = np.argsort(codes), self.taken(np.r_[np.arange(count), originals])
        return both._replace(pairs=pairs_of(codes[order]), likeness=np.concatenate(likeness)[order])


def candidates_of(
    table: Table, columns: Sequence[Column], source: str | None, workers: int
) -> CandidatePairs:
    return find_candidates(prepare(table, columns, source, workers), columns, workers)


def find_candidates(records: Records, columns: Sequence[Column], workers: int) -> CandidatePairs:
    texts, count = records.texts, records.texts.records
    effort = effort_for(count, len(texts.letters) / max(count, 1), columns)
    size, names = table_size(len(texts.letters)), np.arange(count)
    counts = count_terms(texts, np.ones(count), size, workers)
    sketches = sketch(texts, columns, counts, effort.words, effort.keys, workers)
    found = find_nearest(sketches, effort, names, workers)
    bits, shares = sketches.bits, shares_of(found)
    del sketches, counts
    pairs = candidate_pairs(found, names, workers)
    del found
    if count <= FEW:
        filled = np.flatnonzero(np.diff(texts.start[:: texts.fields]))
        pairs = filled[np.column_stack(np.triu_indices(len(filled), 1))].astype(np.int32)
    likeness = likeness_of(bits, pairs, workers)
    del bits
    rarity = rarity_of(texts, count_terms(texts, shares, size, workers), workers)
    return CandidatePairs(records, rarity, pairs, likeness, shares)


def compare_all(candidates: CandidatePairs, pairs: Array, workers: int) -> Array:
    def part(first: int, last: int) -> Array:
        return compare(candidates.records, candidates.rarity, pairs[first:last])

    return np.concatenate(in_chunks(part, len(pairs), CHUNK, workers))


def linear_features(candidates: CandidatePairs, pairs: Array, workers: int) -> Array:
    """Return a constant, the comparisons, and how a pair stands beside each record's best."""
    rows = compare_all(candidates, pairs, workers)
    fields = candidates.records.texts.fields
    rows = rows[:, : RECORD_WIDTH + FIELD_WIDTH * fields * (fields > 1)]
    alike = rows[:, GRAM_COVER : GRAM_COVER + 2].mean(axis=1)
    best = np.ones(candidates.records.texts.records)
    for side in pairs.T:
        np.maximum.at(best, side, alike)
    beside = SCALE * alike[:, None] / np.sort(best[pairs], axis=1)
    return np.column_stack([np.full(len(rows), SCALE, np.uint8), beside.astype(np.uint8), rows])
