"""Strategies: the ways in which a budget is spent."""

from collections.abc import Callable
from typing import Any, ClassVar

import attrs

from saltus.parts.part import Part


@attrs.frozen
class Strategy(Part):
    """`plan(search)` returns a function that spends the budget, or None if it does not apply.

    Of those that apply, the highest `rank` is used. `tabulate(world, gains)` may return a gain
    table for the gains that the templates offer, and `rater(table, action)` a Rater that reads it.
    With `samples`, it serves the verb `sample`: `plan` then gets a Sampling, and its function
    returns the Posterior.
    """

    kind: ClassVar[str] = "strategy"
    plan: Callable[[Any], Callable[[], Any] | None]
    rank: float = attrs.field(default=1.0, kw_only=True)
    tabulate: Callable[[Any, Any], Any] | None = attrs.field(default=None, kw_only=True)
    rater: Callable[[Any, Any], Any] | None = attrs.field(default=None, kw_only=True)
    samples: bool = attrs.field(default=False, kw_only=True)
