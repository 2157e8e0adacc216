"""Proposers: the naive moves that an author supplies (Singh 2009, 3.1)."""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar

import attrs

from saltus.moves.move import Move
from saltus.parts.part import KernelPart, check_name
from saltus.state.world import World


def _as_kinds(kinds: Any) -> tuple[str, ...]:
    if not isinstance(kinds, Iterable):
        raise TypeError("a Proposer takes its name, a list of its arguments' kinds, and a function")
    return (kinds,) if isinstance(kinds, str) else tuple(kinds)


@attrs.frozen
class Proposer(KernelPart):
    """`propose` changes the world, given arguments of the kinds in `arguments`.

    It declines by changing nothing. Arguments are drawn uniformly, unless `draw` sets them;
    `draw` returns False if it finds none. `role`, any word, lets options carry over to other
    domains.
    `exact` claims that `move.log_q_ratio` is right, so that the chain has the model's
    distribution.
    """

    kind: ClassVar[str] = "proposer"
    arguments: tuple[str, ...] = attrs.field(converter=_as_kinds)
    propose: Callable[[World, Any, Move], object]
    role: str | None = attrs.field(
        default=None, kw_only=True, validator=attrs.validators.optional(check_name)
    )
    draw: Callable[[World, Any, Move], bool] | None = attrs.field(default=None, kw_only=True)
    exact: bool = attrs.field(default=False, kw_only=True)
