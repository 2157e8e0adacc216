"""Learners: how a factor graph's weights are fitted."""

from collections.abc import Callable
from typing import Any, ClassVar

import attrs

from saltus.compiler.layout import Array
from saltus.model.part import Part


@attrs.frozen
class Learner(Part):
    """`fit(training)` returns the weights. `search` names the search that decodes them.

    `budget` multiplies the default number of training samples.
    """

    kind: ClassVar[str] = "learner"
    fit: Callable[[Any], Array]
    search: str = attrs.field(default="metropolis", kw_only=True)
    budget: float = attrs.field(default=1.0, kw_only=True)
