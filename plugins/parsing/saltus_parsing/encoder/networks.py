"""Trains the two networks that know words beyond their treebank, by way of an encoder.

One runs the encoder on every sentence. The other keeps only its table of word pieces, which
becomes part of its own embedding, so it needs no encoder once it is trained.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

import saltus
from saltus_parsing.arrays import Array, offsets
from saltus_parsing.grammar.pieces import WordPieces
from saltus_parsing.grammar.symbols import Symbols
from saltus_parsing.grammar.tagger import Tagger
from saltus_parsing.grammar.tagger_training import SMALL, Lessons, Plan, train_tagger

if TYPE_CHECKING:
    from saltus_parsing.encoder.pretrained import Encoder

OVER_ENCODER = Plan(192, 192, 192, layers=1, cues=2000, epochs=8, rate=0.002, dropout=0.2)
BATCH = 500  # sentences that are encoded together
STEPS = 24  # to a standard deviation, when features are kept as bytes


class Encoded:
    """The encoder's vectors for every word of some sentences, standardised, at a byte each."""

    def __init__(self, encoder: "Encoder", sentences: Sequence[Sequence[str]]) -> None:
        sample = encoder(sentences[:: len(sentences) // BATCH + 1])
        self.mean, self.spread = sample.mean(axis=0), sample.std(axis=0) + 1e-3
        first = offsets([len(words) for words in sentences])
        self.rounded = np.empty((first[-1], len(self.mean)), np.int8)
        with saltus.progress("Encoding", len(sentences)) as advance:
            for at in range(0, len(sentences), BATCH):
                batch = sentences[at : at + BATCH]
                steps = np.rint((encoder(batch) - self.mean) * (STEPS / self.spread))
                self.rounded[first[at] : first[at + len(batch)]] = steps.clip(-127, 127)
                advance(len(batch))

    def __call__(self, words: Array) -> Array:
        return self.rounded[words] * np.float32(1 / STEPS)


def _before_standardising(projection: Array, mean: Array, spread: Array) -> Array:
    """Return the projection that does to raw features what this one does to standard ones."""
    weights = projection[:-1] / spread[:, None]
    return np.vstack([weights, projection[-1] - mean @ weights])


def over_encoder(
    encoded: Encoded,
    lessons: Lessons,
    symbols: Symbols,
    seed: int,
    plan: Plan = OVER_ENCODER,
    start: Tagger | None = None,
) -> Tagger:
    """The network that it returns takes the encoder's own vectors, and so does `start`."""
    mean, spread = encoded.mean, encoded.spread
    if start is not None:
        standard = _before_standardising(start.projection, -mean / spread, 1 / spread)
        start = start._replace(projection=standard)
    tagger = train_tagger(lessons._replace(features=encoded), symbols, seed, plan, start)
    return tagger._replace(projection=_before_standardising(tagger.projection, mean, spread))


def with_pieces(
    encoder: "Encoder", lessons: Lessons, symbols: Symbols, seed: int, plan: Plan = SMALL
) -> Tagger:
    cut = WordPieces(encoder.pieces)
    ends_of = {word: cut.ends(word) for word in set(lessons.tokens)}
    ends = np.array([ends_of[token] for token in lessons.tokens], np.int32)
    table = encoder.table - encoder.table.mean(axis=0)
    table /= 2 * table.std(axis=1, keepdims=True) + 1e-6  # A word has two, which are added.

    def features(words: Array) -> Array:
        both: Array = table[ends[words, 0]] + table[ends[words, 1]]
        return both

    tagger = train_tagger(lessons._replace(features=features), symbols, seed, plan)
    rows = (table @ tagger.projection[:-1]).astype(np.float16)
    return tagger._replace(
        pieces=encoder.pieces,
        embedding=np.vstack([tagger.embedding, rows]),
        projection=tagger.projection[-1:],
    )
