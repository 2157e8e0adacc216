"""A ready metric that compares the values of variables with the truth."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from saltus.compiler.kernel import kernel
from saltus.compiler.layout import Array
from saltus.metrics.metric import Metric, Truth, known_truth
from saltus.parts.picks import picking
from saltus.state.variables import Variables
from saltus.state.world import World


class _Labelled(NamedTuple):
    variables: Variables
    truth: Array


@kernel
def _value(world: World, data: _Labelled) -> float:
    right = 0
    for index in range(len(data.truth)):
        right += int(data.variables[index] == data.truth[index])
    return right / len(data.truth)


@kernel
def _delta(world: World, data: _Labelled) -> float:
    gained = 0
    for index in data.variables.changed():
        true = data.truth[index]
        gained += int(data.variables[index] == true) - int(data.variables.before(index) == true)
    return gained / len(data.truth)


@picking
def accuracy_metric(
    name: str = "accuracy",
    *,
    variables: Callable[[Any], Variables],
    truth: Truth,
    domain: str | None = None,
) -> Metric:
    """Return the share of variables that have their true value.

    `truth(instance)` returns one integer for each variable, or None if the data have no labels.
    """

    def make(world: World, instance: Any) -> _Labelled:
        mine = variables(instance)
        return _Labelled(mine, known_truth(truth(instance), len(mine)).astype(np.int64))

    return Metric(name, _value, _delta, data=make, domain=domain)
