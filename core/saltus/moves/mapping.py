"""Mappings: from what one move changed to the next move's arguments (Singh 2009, 3.1)."""

from collections.abc import Callable
from typing import Any, ClassVar

import attrs

from saltus.compiler.struct import Int64Array, Struct, struct
from saltus.moves.move import Move
from saltus.parts.part import KernelPart
from saltus.state.variables import Variables
from saltus.state.world import World


@struct
class Link(Struct):
    """What a mapping sees: the previous move's changes, and the next move's `arguments`.

    `items` is the kind that factors join: the last argument's, or its members' if it is a group.
    """

    arguments: Int64Array
    items: Variables
    _previous: Move
    _next: Move

    def __init__(self, world: World, previous: Move, following: Move) -> None:
        self._previous, self._next, self.arguments = previous, following, following.arguments
        last = following._kinds[-1] if following._kinds else next(iter(world._kinds.values()))
        groupings = world._relations + world._runs
        self.items = next((each.items for each in groupings if each.groups is last), last)

    def variables(self, position: int) -> Variables:
        """Return the variables that an argument is one of."""
        if not 0 <= position < self._next._arity:
            raise IndexError("the next proposer has no such argument")
        return self._next._kinds[position]

    def takes(self, position: int, variables: Variables) -> bool:
        """Tell whether an argument is one of these variables."""
        return self.variables(position)._first == variables._first

    def changed(self, variables: Variables) -> Any:
        """Return the indices of those of `variables` that the previous move changed."""
        cells, count = self._previous._changed, 0
        for at in range(cells.length):
            if variables._holds(cells.items[at]):
                variables._listed[count] = cells.items[at] - variables._first
                count += 1
        return variables._listed[:count]

    def was_changed(self, position: int) -> bool:
        """Tell whether an argument is a variable that the previous move changed."""
        cell = self.variables(position)._first + self.arguments[position]
        cells = self._previous._changed
        at = 0
        while at < cells.length and cells.items[at] != cell:
            at += 1
        return at < cells.length

    def repeats(self, position: int) -> bool:
        """Tell whether an argument is the same variable as an earlier one."""
        self.variables(position)
        return self._next._repeats(position)

    def lift(self, item: int, position: int) -> int:
        """Return what one of `items` is as an argument: itself, its group, or -1 if neither."""
        if self.takes(position, self.items):
            return item
        kind = self.variables(position)
        return kind._group_of(self.items, item) if kind._members == self.items._first else -1


@attrs.frozen
class Mapping(KernelPart):
    """`choose` sets `link.arguments` and returns True, or returns False if it cannot.

    `explain` returns how many choices `choose` had, if `link.arguments` was one of them, and
    otherwise 0. A `stateless` mapping explains from the changed variables alone, so it also works
    on trajectories from a file. One with `paper=False` stays out of the paper's method.
    """

    kind: ClassVar[str] = "mapping"
    choose: Callable[[World, Any, Link], bool]
    explain: Callable[[World, Any, Link], int]
    stateless: bool = attrs.field(default=False, kw_only=True)
    paper: bool = attrs.field(default=True, kw_only=True)
