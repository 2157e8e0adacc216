"""A small neural network from bytes to log odds, and its training by Adam."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from saltus_coref.matching.arrays import Array, sigmoid

BATCH, CHUNK = 256, 1024


class Network(NamedTuple):
    """Rectified layers. A layer's last row is its bias."""

    layers: tuple[Array, ...]  # float32[inputs + 1, outputs]

    def log_odds(self, features: Array) -> Array:
        return mean_log_odds((self,), features)


def mean_log_odds(networks: Sequence[Network], features: Array, plain: float = math.inf) -> Array:
    """Where the first network's log odds are beyond `plain`, either way, it decides alone."""
    out, used = np.empty(len(features), np.float32), np.flatnonzero(features.max(axis=0, initial=0))
    first, *others = ((each.layers[0][np.r_[used, -1]], *each.layers[1:]) for each in networks)
    for at in range(0, len(features), CHUNK):
        inputs = features[at : at + CHUNK].take(used, axis=1).astype(np.float32)  # most are 0
        own = _forward(first, inputs)[-1][:, 0]
        if others:
            inputs = inputs[unsure := np.flatnonzero(np.abs(own) < plain)]
            own[unsure] += sum(_forward(each, inputs)[-1][:, 0] for each in others)
            own[unsure] /= len(networks)
        out[at : at + CHUNK] = own
    return out


class Hyperparameters(NamedTuple):
    hidden: Sequence[int]
    steps: int
    decay: float  # the penalty on squared weights, against the mean loss
    rate: float = 0.005
    dropout: float = 0.0  # of the inputs


class TrainingSet(NamedTuple):
    """Pairs to learn from. The network learns what to add to `log_odds`."""

    features: Array  # uint8[pairs, features]
    log_odds: Array
    matches: Array  # from 0 to 1
    weight: Array

    def take(self, rows: Array) -> "TrainingSet":
        return TrainingSet(*(each[rows] for each in self))


def _forward(layers: Sequence[Array], inputs: Array) -> list[Array]:
    values = [inputs]
    for at, layer in enumerate(layers, 1):
        out = values[-1] @ layer[:-1]
        out += layer[-1]
        values.append(np.maximum(out, 0, out=out) if at < len(layers) else out)
    return values


def _gradients(layers: Sequence[Array], values: list[Array], error: Array) -> list[Array]:
    gradients = []
    for layer, inputs in zip(layers[::-1], values[-2::-1], strict=True):
        gradients.append(np.vstack([inputs.T @ error, error.sum(axis=0)]))
        if inputs is not values[0]:
            error = error @ layer[:-1].T * (inputs > 0)
    return gradients[::-1]


def fit_network(
    training: TrainingSet, hyper: Hyperparameters, seed: int, guide: Array | None = None
) -> Network:
    """Minimise the weighted log loss. With nothing to learn from, the network says 0.

    `guide` has odds that tell the easy pairs from the hard, if the set's own do not.
    """
    used = np.flatnonzero(training.features.max(axis=0, initial=0))
    first, *rest = _fit(training, used, hyper, seed, guide)
    whole = np.zeros((training.features.shape[1] + 1, first.shape[1]), np.float32)
    whole[np.r_[used, -1]] = first
    return Network((whole, *rest))


def _fit(
    training: TrainingSet, used: Array, hyper: Hyperparameters, seed: int, guide: Array | None
) -> list[Array]:
    rng, sizes = np.random.default_rng(seed), [len(used), *hyper.hidden, 1]
    layers = [
        (rng.normal(size=(n + 1, m)) * (m > 1) / np.sqrt(n or 1)).astype(np.float32)
        for n, m in itertools.pairwise(sizes)
    ]
    if not training.weight.sum():
        return layers
    # Easy pairs are many, so they are drawn less often and count for more.
    guess = sigmoid(training.log_odds if guide is None else guide)
    focus = np.clip(4 * np.abs(training.matches - guess), 0.05, 1)
    chance = np.cumsum(training.weight * focus, dtype=float)
    drawn = np.searchsorted(chance, np.sort(rng.random(hyper.steps * BATCH)) * chance[-1])
    drawn = rng.permutation(drawn).reshape(-1, BATCH)
    weight = (chance[-1] / training.weight.sum() / focus / BATCH).astype(np.float32)
    seen = training.features[drawn[:40].ravel()][:, used].astype(np.float32)
    mean, scale = seen.mean(axis=0), 1 / (seen.std(axis=0) + 25)
    moments = [np.zeros((2, *layer.shape), np.float32) for layer in layers]
    for step, rows in enumerate(drawn, 1):
        inputs = (training.features[rows].take(used, axis=1) - mean) * scale
        if hyper.dropout:
            kept = rng.integers(256, size=inputs.shape, dtype=np.uint8) >= 256 * hyper.dropout
            inputs *= kept / np.float32(1 - hyper.dropout)
        values = _forward(layers, inputs)
        error = (
            sigmoid(values[-1][:, 0] + training.log_odds[rows]) - training.matches[rows]
        ) * weight[rows]
        gradients = _gradients(layers, values, error.astype(np.float32)[:, None])
        rate = hyper.rate * min(step / 30, 2 * (1 - step / (hyper.steps + 1)), 1)
        for layer, gradient, (first, second) in zip(layers, gradients, moments, strict=True):
            gradient += hyper.decay * layer
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient * gradient - second)
            layer -= rate * first / (np.sqrt(second / (1 - 0.99**step)) + 1e-7)
    layers[0][:-1] *= scale[:, None]
    layers[0][-1] -= mean @ layers[0][:-1]
    for layer in layers:
        layer[np.abs(layer) < 1e-12] = 0  # denormal numbers are slow
    return layers
