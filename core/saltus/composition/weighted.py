"""A metric that is a weighted sum of others."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from saltus.compiler.kernel import kernel
from saltus.compiler.routine import Routine
from saltus.compiler.struct import Constant, FloatPointer, Struct, struct
from saltus.hooks.registry import find
from saltus.metrics.metric import Metric
from saltus.parts.part import Binder
from saltus.state.world import World


@struct
class _Terms(Struct):
    count: Constant
    weights: FloatPointer
    deltas: list[Routine]

    def __init__(self, binder: Binder, parts: list[Metric], weights: list[float]) -> None:
        self.count, self.weights = len(parts), np.array(weights)
        self.deltas = [binder.bind(part, part.delta) for part in parts]
        self.values = [binder.bind(part, part.value) for part in parts]
        self.resets = [binder.bind(part, part.reset) for part in parts if part.reset]


def _value(world: World, terms: _Terms) -> float:
    return float(np.dot(terms.weights, [each.run() for each in terms.values]))


@kernel
def _delta(world: World, terms: _Terms) -> float:
    total = 0.0
    for at in range(terms.count):
        total += terms.weights[at] * terms.deltas[at].run()
    return total


def _reset(world: World, terms: _Terms) -> None:
    for each in terms.resets:
        each.run()


def weighted_metric(name: str, domain: str, weights: Mapping[str, float]) -> Metric:
    """`weights` is keyed by the names of the domain's other metrics."""

    def make(world: World, instance: Any) -> _Terms:
        parts = [find(Metric, each, domain) for each in weights]
        return _Terms(Binder(world, instance), parts, list(weights.values()))

    return Metric(name, _value, _delta, reset=_reset, data=make, domain=domain)
