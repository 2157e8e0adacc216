"""A small network that reads a sentence once, before the search: convolutions, then an LSTM.

For each word it gives log probabilities: of each symbol covering just that word, and of each
phrase or part of several words beginning there, and ending there. The tags' feed the lexicon,
and the others are features of the learned priorities. It also gives two vectors, from which a
span that begins or ends there is scored.

A word goes in as the sum of some vectors: those of its spelling, of its word pieces if the network
has a table of them, and of a pretrained encoder if it was trained over one.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from saltus_parsing.arrays import Array, ranks
from saltus_parsing.grammar import lstm
from saltus_parsing.grammar.pieces import WordPieces
from saltus_parsing.grammar.spelling import cues_of

DILATIONS = (1, 1, 2, 4)
EDGE = 4  # words from either end of a sentence that know their distance to it
FIRST_CUE = 1 + 2 * (EDGE + 1)  # after a row for unknown cues, and the rows for those distances


class Tagger(NamedTuple):
    """`width` is the length of a word's vector, `memory` of the LSTM's, `hidden` of a span's."""

    cues: Sequence[str]
    pieces: Sequence[str]  # a WordPiece vocabulary, or none
    embedding: Array  # float[FIRST_CUE + cues + pieces, width]
    filters: Array  # float[layers, 3 * width + 1, width]; the last row is the bias
    output: Array  # float[width + 2 * memory + 1, symbols + 2 * first tag + 2 * hidden]
    recurrent: Array  # the LSTM's weights
    # float[hidden + 1, first tag + 1]: the log odds of each symbol over a span that is a node of
    # the binarised tree and, last, of its being one
    spans: Array
    projection: Array  # float[features + 1, width], with no features if it needs no encoder


class Vocabulary:
    """Finds the rows of a network's embedding that add up to a word. The word's own is first."""

    def __init__(self, tagger: Tagger) -> None:
        self._cues = {cue: at for at, cue in enumerate(tagger.cues, FIRST_CUE)}
        self._pieces = WordPieces(tagger.pieces) if tagger.pieces else None
        self._first_piece = FIRST_CUE + len(tagger.cues)

    def rows(self, word: str) -> list[int]:
        ends = self._pieces.ends(word) if self._pieces else ()
        cues = [self._cues.get(cue, 0) for cue in cues_of(word)]
        return cues + [self._first_piece + each for each in ends]


class Text(NamedTuple):
    """Sentences laid end to end. Each array has an item a word."""

    rows: Array  # int[words, cues]: of the embedding
    before: Array  # words before it in its sentence
    after: Array
    features: Array  # float[words, features]: from an encoder


def text_of(cues: Array, lengths: Array, features: Array) -> Text:
    before = ranks(lengths)
    after = np.repeat(lengths, lengths) - 1 - before
    edges = [1 + np.minimum(before, EDGE), 2 + EDGE + np.minimum(after, EDGE)]
    return Text(np.column_stack([cues, *edges]), before, after, features)


def embed(tagger: Tagger, text: Text) -> Array:
    vectors: Array = text.features @ tagger.projection[:-1] + tagger.projection[-1]
    for column in text.rows.T:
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


def log_chances(scores: Array, tags: slice) -> Array:
    """The tags compete, and every other output stands alone."""
    scores = np.clip(scores, -40, 40)
    chances: Array = -np.log(1 + np.exp(-scores))
    chances[:, tags] = scores[:, tags] - np.log(np.exp(scores[:, tags]).sum(axis=1, keepdims=True))
    return chances


def outputs(tagger: Tagger, vectors: Array, tags: slice) -> tuple[Array, Array]:
    """Return the log chances, and float[words, 2, hidden] for a span's first and last word."""
    scores, count = vectors @ tagger.output[:-1] + tagger.output[-1], tags.stop + 2 * tags.start
    ends = np.ascontiguousarray(scores[:, count:]).reshape(len(scores), 2, -1)
    return log_chances(scores[:, :count], tags), ends


def read(tagger: Tagger, text: Text, tags: slice) -> tuple[Array, Array]:
    vectors = embed(tagger, text)
    for step, weights in zip(DILATIONS, tagger.filters, strict=False):
        vectors += np.maximum(window(vectors, text, step) @ weights, 0)
    states = lstm.forward(tagger.recurrent, vectors, text.before, text.after).outputs()
    return outputs(tagger, np.hstack([vectors, states]), tags)
