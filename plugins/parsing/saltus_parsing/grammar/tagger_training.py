"""Trains the tagger by Adam, with dropout."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

import saltus
from saltus_parsing.arrays import Array, ranks
from saltus_parsing.grammar import tagger as network
from saltus_parsing.grammar.forest import Forest
from saltus_parsing.grammar.spelling import cues_of
from saltus_parsing.grammar.symbols import Symbols
from saltus_parsing.grammar.tagger import DILATIONS, FIRST_CUE, WIDTH, Tagger, Text

EPOCHS = 12
STEPS = (100, 8000)  # at least, and at most
BATCH = 24  # sentences
RATE = 0.004
DROPOUT = 0.25
WORD_DROPOUT = 0.7  # a word seen n times counts as unknown with chance 0.7 / (0.7 + n)


def _targets(forest: Forest, symbols: Symbols) -> Array:
    targets = np.zeros((forest.first_token[-1], len(symbols) + 2 * symbols.first_tag), bool)
    wide = forest.end - forest.start > 1
    targets[forest.start[~wide], forest.symbol[~wide]] = True
    targets[forest.start[wide], len(symbols) + forest.symbol[wide]] = True
    targets[forest.end[wide] - 1, len(symbols) + symbols.first_tag + forest.symbol[wide]] = True
    return targets


def gradients(
    tagger: Tagger, text: Text, targets: Array, tags: slice, masks: Array
) -> tuple[Array, Array, Array]:
    """Return the log loss's gradient for the embedded words, the filters and the output layer."""
    vectors, layers = network.embed(tagger, text) * masks[-1], []
    for step, weights, mask in zip(DILATIONS, tagger.filters, masks, strict=False):
        joined = network.window(vectors, text, step)
        response = joined @ weights
        passed = mask * (response > 0)
        vectors = vectors + response * passed
        layers.append((step, weights, joined, passed))
    error = np.exp(network.log_chances(tagger, vectors, tags)) - targets
    output, filters = np.vstack([vectors.T @ error, error.sum(axis=0)]), []
    back = error @ tagger.output[:-1].T
    for step, weights, joined, passed in reversed(layers):
        through = back * passed
        filters.append(joined.T @ through)
        left, middle, right = np.split(through @ weights[:-1].T, 3, axis=1)
        left[text.before < step] = right[text.after < step] = 0
        back += middle
        back[:-step] += left[step:]
        back[step:] += right[:-step]
    return back * masks[-1], np.array(filters[::-1]), output


class _Adam:
    def __init__(self, weights: Array) -> None:
        self.weights, self.mean, self.square = weights, 0 * weights, 0 * weights

    def step(self, gradient: Array, rate: float, rows: Array | slice = slice(None)) -> None:
        self.mean[rows] = mean = 0.9 * self.mean[rows] + 0.1 * gradient
        self.square[rows] = square = 0.99 * self.square[rows] + 0.01 * gradient**2
        self.weights[rows] -= rate * mean / (np.sqrt(square) + 1e-6)


def _untrained(cues: list[str], targets: Array, rng: np.random.Generator) -> Tagger:
    def noise(scale: float, *shape: int) -> Array:
        return rng.normal(0, scale, shape).astype(np.float32)

    output = noise(0.01, WIDTH + 1, targets.shape[1])
    output[-1] = np.log((targets.sum(axis=0) + 0.1) / len(targets))
    filters = noise(0.03, len(DILATIONS), 3 * WIDTH + 1, WIDTH)
    return Tagger(cues, noise(0.05, FIRST_CUE + len(cues), WIDTH), filters, output)


def train_tagger(tokens: Sequence[str], forest: Forest, symbols: Symbols, seed: int) -> Tagger:
    rng, counts, seen = np.random.default_rng(seed), Counter(tokens), Counter[str]()
    for word, count in counts.items():
        seen.update(dict.fromkeys(cues_of(word), count))
    cues = sorted(cue for cue, count in seen.items() if count > 1)
    row = {cue: at for at, cue in enumerate(cues, FIRST_CUE)}
    rows_of = {word: [row.get(cue, 0) for cue in cues_of(word)] for word in counts}
    rows = np.array([rows_of[token] for token in tokens], np.int32)
    rarity = WORD_DROPOUT / (WORD_DROPOUT + np.array([counts[token] for token in tokens]))
    targets, lengths = _targets(forest, symbols), np.diff(forest.first_token)
    tagger, tags = _untrained(cues, targets, rng), slice(symbols.first_tag, len(symbols))
    embedding, filters, output = map(_Adam, (tagger.embedding, tagger.filters, tagger.output))
    steps = int(np.clip(EPOCHS * len(lengths) // BATCH, *STEPS))
    order = np.concatenate(
        [rng.permutation(len(lengths)) for _ in range(steps * BATCH // len(lengths) + 1)]
    )
    with saltus.progress("Training the tagger", steps) as advance:
        for step, batch in enumerate(order[: steps * BATCH].reshape(steps, BATCH)):
            words = np.repeat(forest.first_token[batch], lengths[batch]) + ranks(lengths[batch])
            text = network.text_of(rows[words], lengths[batch])
            text.rows[rng.random(len(words)) < rarity[words], 0] = 0
            draws = rng.integers(256, size=(len(DILATIONS) + 1, len(words), WIDTH), dtype=np.uint8)
            masks = (draws >= 256 * DROPOUT) / np.float32(1 - DROPOUT)
            to_words, to_filters, to_output = gradients(tagger, text, targets[words], tags, masks)
            rate = RATE * min(1.0, 20 * (step + 1) / steps, 1.5 * (1 - step / steps))
            filters.step(to_filters, rate)
            output.step(to_output, rate)
            embedding.step(*_by_row(text.rows, to_words, 2 * rate))
            advance(1)
    return tagger._replace(embedding=tagger.embedding.astype(np.float16))


def _by_row(rows: Array, gradient: Array, rate: float) -> tuple[Array, float, Array]:
    used, place = np.unique(rows, return_inverse=True)
    uses = np.zeros((len(used), len(rows)), np.float32)
    uses[place, np.arange(len(rows))[:, None]] = 1
    return uses @ gradient, rate, used
