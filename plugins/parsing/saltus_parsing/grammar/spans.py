"""Scores a span from the network's vectors for its first and last word, and gives the gradient."""

import math
from typing import NamedTuple

import numpy as np

from saltus import execute, unchecked_kernel
from saltus_parsing.arrays import Array

LONGEST = 60  # words of a false span that is learned from
SETTLED = 0.002  # an error too small to be worth its gradient


class SpanScorer(NamedTuple):
    ends: Array  # float[words, 2, hidden]
    symbol_weights: Array
    node_weights: Array


@unchecked_kernel
def node_log_odds(ends: Array, weights: Array, first: int, last: int, hidden: Array) -> float:
    """Return the log odds that a span is a node, and leave its hidden layer in `hidden`.

    `weights` is the last column of the network's `spans`.
    """
    total = weights[len(hidden)]
    for at in range(len(hidden)):
        hidden[at] = value = max(ends[first, 0, at] + ends[last, 1, at], np.float32(0))
        total += value * weights[at]
    return float(total)


@unchecked_kernel
def symbol_log_odds(spans: Array, hidden: Array, out: Array) -> None:
    for symbol in range(len(out)):
        out[symbol] = spans[len(hidden), symbol]
    for at in range(len(hidden)):
        value = hidden[at]
        if value > 0:
            for symbol in range(len(out)):
                out[symbol] += value * spans[at, symbol]


@unchecked_kernel
def _add_node_errors(
    ends: Array,
    weights: Array,
    is_node: Array,
    after: Array,
    to_ends: Array,
    to_weights: Array,
    hidden: Array,
) -> None:
    for first in range(len(after)):
        for more in range(1, min(after[first] + 1, is_node.shape[1])):
            last = first + more
            log_odds = node_log_odds(ends, weights, first, last, hidden)
            error = np.float32(1 / (1 + math.exp(min(-log_odds, 50.0))) - is_node[first, more])
            if abs(error) > SETTLED:
                to_weights[len(hidden)] += error
                for at in range(len(hidden)):
                    to_weights[at] += error * hidden[at]
                    hidden[at] = error * weights[at] if hidden[at] > 0 else np.float32(0)
                for at in range(len(hidden)):
                    to_ends[first, 0, at] += hidden[at]
                for at in range(len(hidden)):
                    to_ends[last, 1, at] += hidden[at]


def gradients(spans: Array, ends: Array, after: Array, nodes: Array) -> tuple[Array, Array]:
    """Return the log loss's gradients for `ends` and `spans`.

    `nodes` has the first word, the last word and the symbol of each true step. A tag's is -1.
    """
    codes, node = np.unique(nodes[:, 0] * len(ends) + nodes[:, 1], return_inverse=True)
    first, last = np.divmod(codes, len(ends))
    hidden = np.maximum(ends[first, 0] + ends[last, 1], 0)
    error = 0.5 + 0.5 * np.tanh((hidden @ spans[:-1, :-1] + spans[-1, :-1]) / 2)
    error[node[nodes[:, 2] >= 0], nodes[nodes[:, 2] >= 0, 2]] -= 1
    to_ends, back = np.zeros_like(ends), error @ spans[:-1, :-1].T * (hidden > 0)
    for side, words in enumerate((first, last)):
        execute(add_rows, to_ends.reshape(2 * len(ends), -1), 2 * words + side, back)
    is_node, near = np.zeros((len(ends), LONGEST), np.float32), last - first < LONGEST
    is_node[first[near], (last - first)[near]] = 1
    weights, to_weights = spans[:, -1].copy(), np.zeros_like(spans[:, -1])
    execute(_add_node_errors, ends, weights, is_node, after, to_ends, to_weights, 0 * weights[1:])
    return to_ends, np.column_stack([np.vstack([hidden.T @ error, error.sum(axis=0)]), to_weights])


@unchecked_kernel
def add_rows(total: Array, rows: Array, values: Array) -> None:
    for at in range(len(rows)):
        row = rows[at]
        for column in range(values.shape[1]):
            total[row, column] += values[at, column]
