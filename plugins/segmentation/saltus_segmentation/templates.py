"""The token and transition templates of a linear chain.

A token's features each have a weight for every label. A transition has a weight for its two
labels and, where they differ, each feature of its gap has one for the label that ends there, one
for the label that begins, and one for the boundary itself.
"""

import numpy as np

import saltus
from saltus import Features, World, kernel
from saltus_segmentation.instance import Instance
from saltus_segmentation.words import Array


def token_size(chain: Instance) -> int:
    return int(chain.sizes[0]) * chain.label_count


def transition_size(chain: Instance) -> int:
    return chain.label_count**2 + int(chain.sizes[1]) * (2 * chain.label_count + 1)


@kernel
def _token(chain: Instance, token: int, label: int, sign: float, out: Features) -> None:
    value = sign * chain.emphasis[chain.string[token]]
    for row in chain.token_rows[token]:
        if row >= 0:
            out.add(int(row) * chain.label_count + label, value)


@kernel
def _transition(
    chain: Instance, token: int, last: int, label: int, sign: float, out: Features
) -> None:
    count, value = chain.label_count, sign * chain.emphasis[chain.string[token]]
    out.add(last * count + label, value)
    if last != label:
        for row in chain.gap_rows[token]:
            if row >= 0:
                for column in (last, count + label, 2 * count):
                    out.add(count * count + int(row) * (2 * count + 1) + column, value)


@kernel
def token_features(world: World, chain: Instance, out: Features) -> None:
    for token in range(len(chain.string)):
        _token(chain, token, chain.segments.items[token], 1.0, out)


@kernel
def token_delta(world: World, chain: Instance, out: Features) -> None:
    label = chain.segments.items
    for token in label.changed():
        for value, sign in ((label.before(token), -1.0), (label[token], 1.0)):
            _token(chain, token, value, sign, out)


@kernel
def transition_features(world: World, chain: Instance, out: Features) -> None:
    label = chain.segments.items
    for token in range(len(label)):
        if not chain.segments.opens_row(token):
            _transition(chain, token, label[token - 1], label[token], 1.0, out)


@kernel
def transition_delta(world: World, chain: Instance, out: Features) -> None:
    label = chain.segments.items
    for changed in label.changed():
        for token in (changed + 0, changed + 1):
            # A transition between two changed tokens is counted by the second.
            if chain.segments.opens_row(token) or (
                token > changed and label[token] != label.before(token)
            ):
                continue
            old = label.before(token - 1), label.before(token), -1.0
            for last, value, sign in (old, (label[token - 1], label[token], 1.0)):
                _transition(chain, token, last, value, sign, out)


def prepare_token(chain: Instance, weights: Array) -> None:
    chain.weights["token"] = weights


def prepare_transition(chain: Instance, weights: Array) -> None:
    chain.weights["transition"] = weights


def neighbours(chain: Instance, weights: Array) -> saltus.Edges:
    second = np.flatnonzero(chain.string[1:] == chain.string[:-1]) + 1
    pairs = np.column_stack([second - 1, second])
    return saltus.Edges(chain.segments.items, pairs, np.ones(len(pairs)))
