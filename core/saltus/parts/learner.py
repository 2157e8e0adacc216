"""Learners: how the weights of a factor graph, or of a policy, are fitted."""

from collections.abc import Callable
from typing import Any, ClassVar

import attrs

from saltus.compiler.layout import Array
from saltus.parts.part import Part


@attrs.frozen
class Learner(Part):
    """`fit(training)` returns the weights. `search` names the search that decodes them.

    `budget` multiplies the default number of training samples. With `policy`, `fit` gets a
    DecisionProcess instead, and the domain chooses the search.
    """

    kind: ClassVar[str] = "learner"
    fit: Callable[[Any], Array]
    search: str = attrs.field(default="metropolis", kw_only=True)
    budget: float = attrs.field(default=1.0, kw_only=True)
    policy: bool = attrs.field(default=False, kw_only=True)
