"""Metrics: a state's quality against the truth."""

from collections.abc import Callable
from typing import Any, ClassVar

import attrs
import numpy as np
from numpy.typing import ArrayLike

from saltus.compiler.layout import Array
from saltus.errors import InputError
from saltus.parts.part import KernelPart
from saltus.state.world import World

Truth = Callable[[Any], ArrayLike | None]


@attrs.frozen
class Metric(KernelPart):
    """Higher is better. `value` measures the whole world, and `delta` the change from `before`.

    `reset` rebuilds any caches before a search. `data` should raise an InputError if the
    instance has no truth.
    """

    kind: ClassVar[str] = "metric"
    value: Callable[[World, Any], float]
    delta: Callable[[World, Any], float]
    reset: Callable[[World, Any], object] | None = attrs.field(default=None, kw_only=True)


def known_truth(labels: ArrayLike | None, count: int) -> Array:
    if labels is None:
        raise InputError("This needs the true labels, and the data have none. Give labelled data.")
    if np.shape(labels) != (count,):
        raise ValueError(f"the truth has the shape {np.shape(labels)}, for {count} variables")
    return np.asarray(labels)
