"""The best labelling of a string, exactly: as a search, a start and a move."""

from typing import NamedTuple

import numpy as np

from saltus import Move, World, execute, kernel
from saltus_segmentation import templates
from saltus_segmentation.instance import Instance
from saltus_segmentation.words import Array

PENALTY = 2.0  # a token, at most; about the margin that SampleRank asks for


class Decoder(NamedTuple):
    chain: Instance
    token: Array  # float[features, labels]
    pair: Array  # float[labels, labels]
    gap: Array  # float[features, 2 * labels + 1]
    best: Array  # int64[tokens], filled for the string last decoded
    score: Array  # float[2, labels], scratch: of paths to the previous token, and to this one
    boundary: Array  # float[2 * labels + 1], scratch
    back: Array  # int64[longest string, labels], scratch


def decoder(world: World | None, chain: Instance) -> Decoder:
    """A template that the model lacks scores nothing."""
    count, longest = chain.label_count, int(np.diff(chain.start).max())
    token = chain.weights.get("token", np.zeros(templates.token_size(chain)))
    transition = chain.weights.get("transition", np.zeros(templates.transition_size(chain)))
    return Decoder(
        chain,
        token.reshape(-1, count),
        transition[: count**2].reshape(count, count),
        transition[count**2 :].reshape(-1, 2 * count + 1),
        np.zeros(len(chain.string), np.int64),
        np.zeros((2, count)),
        np.zeros(2 * count + 1),
        np.zeros((longest, count), np.int64),
    )


@kernel
def _add_rows(total: Array, weights: Array, rows: Array) -> None:
    for row in rows:
        if row >= 0:
            each = weights[row]
            for at in range(min(len(total), len(each))):  # so the index checks compile away
                total[at] += each[at]


@kernel
def _step(decoder: Decoder, token: int, back: Array) -> None:
    """Extend the best paths over the gap before a token."""
    previous, score, boundary = decoder.score[0], decoder.score[1], decoder.boundary
    count = len(score)
    boundary[:] = 0.0
    _add_rows(boundary, decoder.gap, decoder.chain.gap_rows[token])
    for label in range(count):
        previous[label] = score[label] + boundary[label] + boundary[2 * count]
    for label in range(count):
        best, origin = score[label] + decoder.pair[label, label] - boundary[count + label], label
        for last in range(count):
            total = previous[last] + decoder.pair[last, label]
            if total > best and last != label:
                best, origin = total, last
        score[label], back[label] = best + boundary[count + label], origin


@kernel
def _decode(decoder: Decoder, first: int, end: int, penalty: float) -> None:
    """Fill `best` for one string. Each token that keeps its present label costs `penalty`."""
    chain, score = decoder.chain, decoder.score[1]
    score[:] = 0.0
    for token in range(first, end):
        if token > first:
            _step(decoder, token, decoder.back[token - first])
        _add_rows(score, decoder.token, chain.token_rows[token])
        score[chain.segments.items[token]] -= penalty
    label = 0
    for other in range(len(score)):
        label = other if score[other] > score[label] else label
    for token in range(end - 1, first - 1, -1):
        decoder.best[token] = label
        label = decoder.back[token - first, label]


@kernel
def _decode_all(decoder: Decoder) -> None:
    for string in range(len(decoder.chain.start) - 1):
        _decode(decoder, decoder.chain.start[string], decoder.chain.start[string + 1], 0.0)


def search(world: World | None, chain: Instance) -> None:
    made = decoder(world, chain)
    execute(_decode_all, made)
    chain.segments.items.assign(made.best)


def start(chain: Instance, rng: np.random.Generator) -> None:
    search(None, chain)


@kernel
def retag(world: World, decoder: Decoder, move: Move) -> None:
    """Give a token's string the best labelling, after a random penalty on the present one.

    From the truth this finds the strongest rival, which is what a margin must beat.
    """
    chain, label = decoder.chain, decoder.chain.segments.items
    string = chain.string[move.arguments[0]]
    first, end = chain.start[string], chain.start[string + 1]
    _decode(decoder, first, end, PENALTY * world.random())
    for token in range(first, end):
        if label[token] != decoder.best[token]:
            label[token] = decoder.best[token]
            move.report(label, token)
