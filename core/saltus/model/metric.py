"""Metrics: a state's quality against the truth."""

from collections.abc import Callable
from typing import Any, ClassVar

import attrs

from saltus.model.part import KernelPart
from saltus.model.world import World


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
