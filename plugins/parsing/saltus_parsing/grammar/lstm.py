"""A bidirectional LSTM over sentences laid end to end, and its gradient.

Both directions step together, through all the sentences that are long enough.
"""

import itertools
from typing import NamedTuple

import numpy as np

from saltus_parsing.arrays import Array, offsets

IN, FORGET, OUT, NEW = range(4)  # the gates, and the new content


class Pass(NamedTuple):
    """Arrays are [direction, word, ...], with the words in the order of their steps."""

    order: Array
    steps: list[tuple[int, int]]  # the words of each
    inputs: Array
    gates: Array
    cells: Array
    states: Array

    def outputs(self) -> Array:
        """Return float[words, 2 * memory], in the words' own order."""
        both = np.empty((self.order.shape[1], 2, self.states.shape[2]), self.states.dtype)
        for direction in range(2):
            both[self.order[direction], direction] = self.states[direction]
        return both.reshape(len(both), -1)


def forward(weights: Array, vectors: Array, before: Array, after: Array) -> Pass:
    """`weights` is float[2, width + memory + 1, 4 * memory]; the last row is the bias."""
    width, memory = vectors.shape[1], weights.shape[2] // 4
    order = np.array([np.lexsort((-(before + after), place)) for place in (before, after)])
    steps = list(itertools.pairwise(offsets(np.bincount(before)).tolist()))
    inputs, recurrent = vectors[order], weights[:, width:-1]
    gates = inputs @ weights[:, :width]
    gates += weights[:, -1:]
    cells, states = np.empty((2, 2, len(vectors), memory), vectors.dtype)
    for (past, _), (first, end) in zip([(0, 0), *steps], steps, strict=False):
        own, earlier = gates[:, first:end], slice(past, past + end - first)
        if first:
            own += states[:, earlier] @ recurrent
        np.tanh(own, out=own)
        # A sigmoid is a shifted tanh.
        opened = (0.5 * own[..., : NEW * memory] + 0.5).reshape(2, -1, NEW, memory)
        cell = np.multiply(opened[:, :, IN], own[..., NEW * memory :], out=cells[:, first:end])
        if first:
            cell += opened[:, :, FORGET] * cells[:, earlier]
        np.multiply(opened[:, :, OUT], np.tanh(cell), out=states[:, first:end])
    return Pass(order, steps, inputs, gates, cells, states)


def backward(weights: Array, done: Pass, error: Array) -> tuple[Array, Array]:
    """From the gradient for the outputs, return those for the vectors and the weights."""
    (_, count, width), memory, steps = done.inputs.shape, done.cells.shape[2], done.steps
    to_states = np.array([error.reshape(count, 2, -1)[done.order[at], at] for at in range(2)])
    # Each word's predecessor. The first words have none.
    earlier = np.arange(steps[0][1], count) - np.repeat(*_sizes(steps))
    raw = done.gates.reshape(2, count, 4, memory)
    opened, squashed, slopes = 0.5 * raw[:, :, :NEW] + 0.5, np.tanh(done.cells), 1 - raw**2
    slopes[:, :, IN] *= 0.5 * raw[:, :, NEW]
    slopes[:, : steps[0][1], FORGET] = 0
    slopes[:, steps[0][1] :, FORGET] *= 0.5 * done.cells[:, earlier]
    slopes[:, :, OUT] *= 0.5 * squashed
    slopes[:, :, NEW] *= opened[:, :, IN]
    through, to_cells = opened[:, :, OUT] * (1 - squashed**2), np.zeros_like(done.cells)
    to_gates = slopes.reshape(2, count, -1)
    recurrent = np.ascontiguousarray(weights[:, width:-1].transpose(0, 2, 1))
    for (past, _), (first, end) in reversed(list(zip([(0, 0), *steps], steps, strict=False))):
        own, previous = slice(first, end), slice(past, past + end - first)
        to_cell = to_cells[:, own] + to_states[:, own] * through[:, own]
        to_out = slopes[:, own, OUT] * to_states[:, own]
        slopes[:, own] *= to_cell[:, :, None]
        slopes[:, own, OUT] = to_out
        if first:
            to_cells[:, previous] = to_cell * opened[:, own, FORGET]
            to_states[:, previous] += to_gates[:, own] @ recurrent
    parts = (
        done.inputs.transpose(0, 2, 1) @ to_gates,
        done.states[:, earlier].transpose(0, 2, 1) @ to_gates[:, steps[0][1] :],
        to_gates.sum(axis=1, keepdims=True),
    )
    to_inputs = to_gates @ weights[:, :width].transpose(0, 2, 1)
    to_vectors = np.empty_like(to_inputs[0])
    to_vectors[done.order[0]] = to_inputs[0]
    to_vectors[done.order[1]] += to_inputs[1]
    return to_vectors, np.concatenate(parts, axis=1)


def _sizes(steps: list[tuple[int, int]]) -> tuple[Array, Array]:
    sizes = np.array([end - first for first, end in steps])
    return sizes[:-1], sizes[1:]
