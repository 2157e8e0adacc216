"""The features of candidate pairs, derived from whatever columns the table has."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import JaroWinkler

from saltus_coref import terms
from saltus_coref.blocking import Blocking
from saltus_coref.terms import Array, Overlap, bags_of, overlap

SCALE = 255  # features run from 0 to 1, and are stored in a byte
OPENING = 60  # characters


def pair_features(
    columns: Sequence[Sequence[str]],
    texts: Sequence[str],
    blocking: Blocking,
    sources: Sequence[str] | None,
    workers: int,
) -> Array:
    """Return uint8[pairs, features]. A feature is 0 where a blank leaves it undefined."""
    pairs = blocking.pairs

    def all_features() -> Iterator[Array]:
        yield np.ones(len(pairs))
        yield from _record_features(texts, blocking, workers)
        for column in columns if len(columns) > 1 else ():
            yield from _field_features(column, blocking, workers)
        if sources is not None:
            source = np.unique(sources, return_inverse=True)[1]
            yield (source[pairs[:, 0]] == source[pairs[:, 1]]).astype(float)

    stored = [np.rint(np.nan_to_num(each) * SCALE).astype(np.uint8) for each in all_features()]
    return np.column_stack(stored)


def _record_features(texts: Sequence[str], blocking: Blocking, workers: int) -> Iterator[Array]:
    """Compare whole records, which does not mind text that sits in the wrong column."""
    pairs = blocking.pairs
    grams = overlap(blocking.trigrams, pairs)
    yield from grams
    yield from _overlap(texts, terms.words, blocking)
    yield from _overlap(texts, terms.phrases, blocking)
    yield _fuzzy(texts, pairs, fuzz.ratio, workers) / 100
    # Numbers of one length tend to be one thing, such as years, so they can conflict.
    for digits in (None, 3, 4):
        numbers = _overlap(texts, functools.partial(terms.numbers, digits=digits), blocking)
        yield from (numbers.cosine, numbers.inclusion, 1 - numbers.inclusion)
    # Records tend to open with what names them, and end with details.
    yield _overlap([text[:OPENING] for text in texts], terms.trigrams, blocking).cosine
    endings = [text[len(text) // 2 :] for text in texts]
    yield _overlap(endings, terms.trigrams, blocking).containment
    best = np.full(len(texts), 1e-9)
    for side in pairs.T:
        np.maximum.at(best, side, grams.cosine)
    yield grams.cosine / best[pairs].max(axis=1)
    yield grams.cosine / best[pairs].min(axis=1)
    lengths = np.array([len(text) for text in texts])[pairs]
    yield lengths.min(axis=1) / lengths.max(axis=1)


def _field_features(values: Sequence[str], blocking: Blocking, workers: int) -> Iterator[Array]:
    pairs = blocking.pairs
    grams = _overlap(values, terms.trigrams, blocking)
    present = ~np.isnan(grams.cosine)
    _, value, count = np.unique(np.array(values, object), return_inverse=True, return_counts=True)
    equal = present & (value[pairs[:, 0]] == value[pairs[:, 1]])
    rarity = np.log((len(values) + 1) / count) / np.log(len(values) + 1)
    yield present.astype(float)
    yield equal.astype(float)
    yield equal * rarity[value[pairs[:, 0]]]
    yield grams.cosine
    yield grams.inclusion
    yield present * _fuzzy(values, pairs, JaroWinkler.similarity, workers)
    yield 1 - _overlap(values, terms.numbers, blocking).inclusion


def _overlap(texts: Sequence[str], split: Any, blocking: Blocking) -> Overlap:
    return overlap(bags_of(texts, split, blocking.shares), blocking.pairs)


def _fuzzy(texts: Sequence[str], pairs: Array, scorer: Any, workers: int) -> Array:
    left, right = np.array(texts, object)[pairs.T]
    scores: Array = process.cpdist(left, right, scorer=scorer, workers=workers, dtype=np.float64)
    return scores
