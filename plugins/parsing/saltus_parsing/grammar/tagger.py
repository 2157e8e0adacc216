"""A small convolutional network that reads a sentence once, before the search.

For each word it gives log probabilities: of each symbol covering just that word, and of each
phrase or part of several words beginning there, and ending there. The tags' feed the lexicon,
and the others are features of the learned priorities.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from saltus_parsing.arrays import Array, ranks

WIDTH = 96
DILATIONS = (1, 1, 2, 4)
EDGE = 4  # words from either end of a sentence that know their distance to it
FIRST_CUE = 1 + 2 * (EDGE + 1)  # after a row for unknown cues, and the rows for those distances


class Tagger(NamedTuple):
    cues: Sequence[str]
    embedding: Array  # float[FIRST_CUE + cues, WIDTH]
    filters: Array  # float[layers, 3 * WIDTH + 1, WIDTH]; the last row is the bias
    output: Array  # float[WIDTH + 1, symbols + 2 * first tag]


class Text(NamedTuple):
    """Sentences laid end to end. Each array has an item a word."""

    rows: Array  # int[words, cues]: of the embedding
    before: Array  # words before it in its sentence
    after: Array


def text_of(cues: Array, lengths: Array) -> Text:
    before = ranks(lengths)
    after = np.repeat(lengths, lengths) - 1 - before
    edges = [1 + np.minimum(before, EDGE), 2 + EDGE + np.minimum(after, EDGE)]
    return Text(np.column_stack([cues, *edges]), before, after)


def embed(tagger: Tagger, text: Text) -> Array:
    vectors: Array = tagger.embedding[text.rows[:, 0]]
    for column in text.rows.T[1:]:
        vectors += tagger.embedding[column]
    return vectors


def window(vectors: Array, text: Text, step: int) -> Array:
    """Put each word's vector between those `step` words away, and a 1 for the bias."""
    width = vectors.shape[1]
    joined = np.empty((len(vectors), 3 * width + 1), np.float32)
    joined[step:, :width], joined[:-step, 2 * width : -1] = vectors[:-step], vectors[step:]
    joined[text.before < step, :width] = joined[text.after < step, 2 * width : -1] = 0
    joined[:, width : 2 * width], joined[:, -1] = vectors, 1
    return joined


def log_chances(tagger: Tagger, vectors: Array, tags: slice) -> Array:
    """The tags compete, and every other output stands alone."""
    scores = np.clip(vectors @ tagger.output[:-1] + tagger.output[-1], -40, 40)
    chances: Array = -np.log(1 + np.exp(-scores))
    chances[:, tags] = scores[:, tags] - np.log(np.exp(scores[:, tags]).sum(axis=1, keepdims=True))
    return chances


def read(tagger: Tagger, text: Text, tags: slice) -> Array:
    vectors = embed(tagger, text)
    for step, weights in zip(DILATIONS, tagger.filters, strict=True):
        vectors += np.maximum(window(vectors, text, step) @ weights, 0)
    return log_chances(tagger, vectors, tags)
