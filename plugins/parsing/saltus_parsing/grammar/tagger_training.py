"""Trains the tagger by Adam, with dropout."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

import saltus
from saltus_parsing.arrays import Array, offsets, ranks
from saltus_parsing.grammar import lstm, spans
from saltus_parsing.grammar import tagger as network
from saltus_parsing.grammar.forest import Forest
from saltus_parsing.grammar.spelling import cues_of
from saltus_parsing.grammar.symbols import Symbols
from saltus_parsing.grammar.tagger import DILATIONS, FIRST_CUE, HIDDEN, MEMORY, WIDTH, Tagger, Text

EPOCHS = 16
STEPS = (100, 14_000)  # at least, and at most
MAX_CUES = 40_000
BATCH = 24  # sentences
POOL = 4  # batches whose sentences are sorted by length
LAYERS = 2  # of convolutions
RATE = 0.003
DECAY = 0.05  # of the weights at each step, times the rate
DROPOUT = 0.3
WORD_DROPOUT = 2.0  # a word seen n times counts as unknown with chance 2 / (2 + n)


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
    done, width = lstm.forward(tagger.recurrent, vectors * masks[-2], *text[1:]), vectors.shape[1]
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
    return back * masks[0], np.array(filters[::-1]), output, recurrent, to_spans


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


def _untrained(cues: list[str], targets: Array, phrases: int, rng: np.random.Generator) -> Tagger:
    def noise(scale: float, *shape: int) -> Array:
        return rng.normal(0, scale, shape).astype(np.float32)

    inputs = WIDTH + 2 * MEMORY + 1
    output = np.hstack([noise(0.01, inputs, targets.shape[1]), noise(0.05, inputs, 2 * HIDDEN)])
    output[-1, : targets.shape[1]] = np.log((targets.sum(axis=0) + 0.1) / len(targets))
    filters = noise(0.03, LAYERS, 3 * WIDTH + 1, WIDTH)
    recurrent, scorer = (
        noise(0.05, 2, WIDTH + MEMORY + 1, 4 * MEMORY),
        noise(0.05, HIDDEN + 1, phrases + 1),
    )
    scorer[-1] = -2.5
    return Tagger(
        cues, noise(0.05, FIRST_CUE + len(cues), WIDTH), filters, output, recurrent, scorer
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


def _batches(lengths: Array, steps: int, rng: np.random.Generator) -> Array:
    """Sentences of about one length go together, so that the LSTM takes few steps."""
    order = np.concatenate(
        [rng.permutation(len(lengths)) for _ in range(steps * BATCH // len(lengths) + 1)]
    )
    order, pool = order[: steps * BATCH], np.arange(steps * BATCH) // (POOL * BATCH)
    batches: Array = order[np.lexsort((lengths[order], pool))].reshape(steps, BATCH)
    return batches[np.lexsort((rng.random(steps), np.arange(steps) // POOL))]


def train_tagger(tokens: Sequence[str], forest: Forest, symbols: Symbols, seed: int) -> Tagger:
    rng, counts, seen = np.random.default_rng(seed), Counter(tokens), Counter[str]()
    for word, count in counts.items():
        seen.update(dict.fromkeys(cues_of(word), count))
    cues = sorted(cue for cue, count in seen.most_common(MAX_CUES) if count > 1)
    row = {cue: at for at, cue in enumerate(cues, FIRST_CUE)}
    rows_of = {word: [row.get(cue, 0) for cue in cues_of(word)] for word in counts}
    rows = np.array([rows_of[token] for token in tokens], np.int32)
    rarity = WORD_DROPOUT / (WORD_DROPOUT + np.array([counts[token] for token in tokens]))
    targets, lengths = _targets(forest, symbols), np.diff(forest.first_token)
    tags = slice(symbols.first_tag, len(symbols))
    tagger = _untrained(cues, targets, symbols.first_tag, rng)
    embedding, *dense = map(_Adam, tagger[1:])
    steps = int(np.clip(EPOCHS * len(lengths) // BATCH, *STEPS))
    # Windows on one long run of noise are as good as fresh draws, and far cheaper.
    noise = (rng.random(2**20 + BATCH * lengths.max() * 2 * MEMORY) >= DROPOUT) / np.float32(
        1 - DROPOUT
    )

    def mask(words: int, width: int) -> Array:
        drawn: Array = noise[(at := rng.integers(2**20)) : at + words * width]
        return drawn.reshape(words, width)

    with saltus.progress("Training the tagger", steps) as advance:
        for step, batch in enumerate(_batches(lengths, steps, rng)):
            words = np.repeat(forest.first_token[batch], lengths[batch]) + ranks(lengths[batch])
            text = network.text_of(rows[words], lengths[batch])
            text.rows[rng.random(len(words)) < rarity[words], 0] = 0
            masks = [mask(len(words), width) for width in [WIDTH] * (LAYERS + 2) + [2 * MEMORY]]
            nodes = _nodes(forest, batch, symbols.first_tag)
            to_words, *found = gradients(tagger, text, targets[words], nodes, tags, masks)
            rate = RATE * min(1.0, 20 * (step + 1) / steps, 1.5 * (1 - step / steps))
            for each, gradient in zip(dense, found, strict=True):
                each.step(gradient, rate)
            embedding.step(*_by_row(text.rows, to_words, 2 * rate))
            advance(1)
    return tagger._replace(embedding=tagger.embedding.astype(np.float16))


def _by_row(rows: Array, gradient: Array, rate: float) -> tuple[Array, float, Array]:
    used, place = np.unique(rows, return_inverse=True)
    total = np.zeros((len(used), gradient.shape[1]), np.float32)
    for column in place.reshape(rows.shape).T:
        saltus.execute(spans.add_rows, total, column.copy(), gradient)
    return total, rate, used
