"""Trains the tagger by Adam, with dropout."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

import saltus
from saltus_parsing.arrays import Array, offsets, ranks
from saltus_parsing.grammar import lstm, spans
from saltus_parsing.grammar import tagger as network
from saltus_parsing.grammar.forest import Forest
from saltus_parsing.grammar.spelling import cues_of
from saltus_parsing.grammar.symbols import Symbols
from saltus_parsing.grammar.tagger import DILATIONS, FIRST_CUE, Tagger, Text

LEAST_STEPS = 100
BATCH = 24  # sentences
POOL = 4  # batches whose sentences are sorted by length
DECAY = 0.05  # of the weights at each step, times the rate
WORD_DROPOUT = 2.0  # a word seen n times counts as unknown with chance 2 / (2 + n)
# The share of the rate for each array after the embedding. The projection has many large inputs.
PACES = (1, 1, 1, 1, 0.3)


class Plan(NamedTuple):
    """A network's size, and how long and how hard it is trained."""

    width: int = 96
    memory: int = 96
    hidden: int = 96
    layers: int = 2  # of convolutions
    cues: int = 40_000  # at most
    epochs: int = 16
    most_steps: int = 14_000
    rate: float = 0.003
    dropout: float = 0.3


SMALL = Plan()


def no_features(words: Array) -> Array:
    return np.zeros((len(words), 0), np.float32)


class Lessons(NamedTuple):
    tokens: Sequence[str]
    forest: Forest
    features: Callable[[Array], Array] = no_features  # of some tokens, by their numbers
    times: Array | int = 1  # that each tree is seen in an epoch


def _targets(forest: Forest, symbols: Symbols) -> Array:
    targets = np.zeros((forest.first_token[-1], len(symbols) + 2 * symbols.first_tag), bool)
    wide = forest.end - forest.start > 1
    targets[forest.start[~wide], forest.symbol[~wide]] = True
    targets[forest.start[wide], len(symbols) + forest.symbol[wide]] = True
    targets[forest.end[wide] - 1, len(symbols) + symbols.first_tag + forest.symbol[wide]] = True
    return targets


def gradients(
    tagger: Tagger, text: Text, targets: Array, nodes: Array, tags: slice, masks: Sequence[Array]
) -> tuple[Array, ...]:
    """Return the log loss's gradient for the embedded words, and for each later array of weights.

    Dropout has a mask for the words, each convolution, and the LSTM's input and output.
    """
    vectors, layers = network.embed(tagger, text) * masks[0], []
    for step, weights, mask in zip(DILATIONS, tagger.filters, masks[1:], strict=False):
        joined = network.window(vectors, text, step)
        response = joined @ weights
        passed = mask * (response > 0)
        vectors = vectors + response * passed
        layers.append((step, weights, joined, passed))
    done = lstm.forward(tagger.recurrent, vectors * masks[-2], text.before, text.after)
    width = vectors.shape[1]
    vectors = np.hstack([vectors, done.outputs() * masks[-1]])
    chances, ends = network.outputs(tagger, vectors, tags)
    to_ends, to_spans = spans.gradients(tagger.spans, ends, text.after, nodes)
    error = np.hstack([np.exp(chances) - targets, to_ends.reshape(len(ends), -1)])
    output, filters = np.vstack([vectors.T @ error, error.sum(axis=0)]), []
    back = error @ tagger.output[:-1].T
    to_inputs, recurrent = lstm.backward(tagger.recurrent, done, back[:, width:] * masks[-1])
    back = back[:, :width] + to_inputs * masks[-2]
    for step, weights, joined, passed in reversed(layers):
        through = back * passed
        filters.append(joined.T @ through)
        left, middle, right = np.split(through @ weights[:-1].T, 3, axis=1)
        left[text.before < step] = right[text.after < step] = 0
        back += middle
        back[:-step] += left[step:]
        back[step:] += right[:-step]
    back *= masks[0]
    projection = np.vstack([text.features.T @ back, back.sum(axis=0)])
    return back, np.array(filters[::-1]), output, recurrent, to_spans, projection


@saltus.unchecked_kernel
def _adam(weights: Array, moments: Array, gradient: Array, rows: Array, rate: float) -> None:
    one, step, kept = np.float32(1), np.float32(rate), np.float32(1 - DECAY * rate)
    fast, slow, least = np.float32(0.1), np.float32(0.01), np.float32(1e-6)
    for at in range(len(rows)):
        own, mean, square, new = (
            weights[rows[at]],
            moments[0, rows[at]],
            moments[1, rows[at]],
            gradient[at],
        )
        for column in range(len(own)):
            mean[column] = (one - fast) * mean[column] + fast * new[column]
            square[column] = (one - slow) * square[column] + slow * (
                new[column] * new[column] + least * least
            )
        for column in range(len(own)):
            own[column] = kept * own[column] - step * mean[column] / (
                np.sqrt(square[column]) + least
            )


class _Adam:
    def __init__(self, weights: Array) -> None:
        self.weights = weights.reshape(-1, weights.shape[-1])
        self.moments = np.zeros((2, *self.weights.shape), np.float32)

    def step(self, gradient: Array, rate: float, rows: Array | None = None) -> None:
        rows = np.arange(len(self.weights)) if rows is None else rows
        flat = np.ascontiguousarray(gradient, np.float32).reshape(len(rows), -1)
        saltus.execute(_adam, self.weights, self.moments, flat, rows, rate)


def _untrained(
    cues: list[str], targets: Array, phrases: int, features: int, plan: Plan, rng: Generator
) -> Tagger:
    def noise(scale: float, *shape: int) -> Array:
        return rng.normal(0, scale, shape).astype(np.float32)

    width, memory, hidden = plan.width, plan.memory, plan.hidden
    inputs, unit = width + 2 * memory + 1, 0.5 / width**0.5
    output = np.hstack([noise(unit / 5, inputs, targets.shape[1]), noise(unit, inputs, 2 * hidden)])
    output[-1, : targets.shape[1]] = np.log((targets.sum(axis=0) + 0.1) / len(targets))
    scorer = noise(0.05, hidden + 1, phrases + 1)
    scorer[-1] = -2.5
    return Tagger(
        cues,
        [],
        noise(0.05, FIRST_CUE + len(cues), width),
        noise(0.6 * unit, plan.layers, 3 * width + 1, width),
        output,
        noise(unit, 2, width + memory + 1, 4 * memory),
        scorer,
        noise(0.2 / (features + 16) ** 0.5, features + 1, width),
    )


def _nodes(forest: Forest, batch: Array, phrases: int) -> Array:
    """Return the steps of some trees, with their words counted through the batch."""
    counts, lengths = np.diff(forest.first)[batch], np.diff(forest.first_token)[batch]
    steps = np.repeat(forest.first[batch], counts) + ranks(counts)
    shift, symbol = (
        np.repeat(offsets(lengths)[:-1] - forest.first_token[batch], counts),
        forest.symbol[steps],
    )
    first, last = forest.start[steps] + shift, forest.end[steps] - 1 + shift
    return np.column_stack([first, last, np.where(symbol < phrases, symbol, -1)])


def _batches(lengths: Array, seen: Array, steps: int, rng: Generator) -> Array:
    """Sentences of about one length go together, so that the LSTM takes few steps."""
    order = np.concatenate([rng.permutation(seen) for _ in range(steps * BATCH // len(seen) + 1)])
    order, pool = order[: steps * BATCH], np.arange(steps * BATCH) // (POOL * BATCH)
    batches: Array = order[np.lexsort((lengths[order], pool))].reshape(steps, BATCH)
    return batches[np.lexsort((rng.random(steps), np.arange(steps) // POOL))]


def _commonest_cues(counts: Counter[str], most: int) -> list[str]:
    seen = Counter[str]()
    for word, count in counts.items():
        seen.update(dict.fromkeys(cues_of(word), count))
    return sorted(cue for cue, count in seen.most_common(most) if count > 1)


def train_tagger(
    lessons: Lessons, symbols: Symbols, seed: int, plan: Plan = SMALL, start: Tagger | None = None
) -> Tagger:
    """Train a new network, or go on from `start`."""
    tokens, forest, features, times = lessons
    rng, counts = np.random.default_rng(seed), Counter(tokens)
    targets, lengths = _targets(forest, symbols), np.diff(forest.first_token)
    tags, count = slice(symbols.first_tag, len(symbols)), features(np.arange(1)).shape[1]
    if start is None:
        cues = _commonest_cues(counts, plan.cues)
        tagger = _untrained(cues, targets, symbols.first_tag, count, plan, rng)
    else:
        tagger = Tagger(start.cues, start.pieces, *(each.astype(np.float32) for each in start[2:]))
    vocabulary = network.Vocabulary(tagger)
    rows_of = {word: vocabulary.rows(word) for word in counts}
    rows = np.array([rows_of[token] for token in tokens], np.int32)
    rarity = WORD_DROPOUT / (WORD_DROPOUT + np.array([counts[token] for token in tokens]))
    embedding, *dense = map(_Adam, tagger[2:])
    seen = np.repeat(np.arange(len(lengths)), times)
    steps = int(np.clip(plan.epochs * len(seen) // BATCH, LEAST_STEPS, plan.most_steps))
    widths = [count, *[plan.width] * (plan.layers + 2), 2 * plan.memory]
    # Windows on one long run of noise are as good as fresh draws, and far cheaper.
    kept = rng.random(2**20 + BATCH * lengths.max() * max(widths), np.float32) >= plan.dropout
    noise = kept / np.float32(1 - plan.dropout)

    def mask(words: int, width: int) -> Array:
        drawn: Array = noise[(at := rng.integers(2**20)) : at + words * width]
        return drawn.reshape(words, width)

    with saltus.progress("Training the tagger", steps) as advance:
        for step, batch in enumerate(_batches(lengths, seen, steps, rng)):
            words = np.repeat(forest.first_token[batch], lengths[batch]) + ranks(lengths[batch])
            of_features, *masks = (mask(len(words), width) for width in widths)
            text = network.text_of(rows[words], lengths[batch], features(words) * of_features)
            text.rows[rng.random(len(words)) < rarity[words], 0] = 0
            nodes = _nodes(forest, batch, symbols.first_tag)
            to_words, *found = gradients(tagger, text, targets[words], nodes, tags, masks)
            rate = plan.rate * min(1.0, 20 * (step + 1) / steps, 1.5 * (1 - step / steps))
            for each, gradient, pace in zip(dense, found, PACES, strict=True):
                each.step(gradient, pace * rate)
            embedding.step(*_by_row(text.rows, to_words, 2 * rate))
            advance(1)
    return tagger._replace(embedding=tagger.embedding.astype(np.float16))


def _by_row(rows: Array, gradient: Array, rate: float) -> tuple[Array, float, Array]:
    used, place = np.unique(rows, return_inverse=True)
    total = np.zeros((len(used), gradient.shape[1]), np.float32)
    for column in place.reshape(rows.shape).T:
        saltus.execute(spans.add_rows, total, column.copy(), gradient)
    return total, rate, used
