"""Mappings: from what one move changed to the next move's arguments (Singh 2009, 3.1)."""

from collections.abc import Callable
from typing import Any, ClassVar

import attrs

from saltus.compiler.buffer import IntBuffer
from saltus.compiler.kernel import is_kernel, kernel
from saltus.compiler.struct import Int64Array, Struct, struct
from saltus.moves.agenda import REACH
from saltus.moves.move import Move
from saltus.parts.part import KernelPart
from saltus.state.variables import Variables
from saltus.state.world import World, entry_of, value_in


@struct
class Link(Struct):
    """What a mapping sees: the previous move's changes, and the next move's `arguments`.

    `items` is the kind that factors join: the last argument's, or its members' if it is a group.
    In an agenda, `reach` is how many choices are wanted, `depth` counts the steps that a chain
    has taken, and `taken` is the rank of its latest choice.
    """

    arguments: Int64Array
    items: Variables
    reach: int
    depth: int
    taken: int
    _offers: IntBuffer  # two arguments in each word
    _previous: Move
    _next: Move

    def __init__(self, world: World, previous: Move, following: Move) -> None:
        self._previous, self._next, self.arguments = previous, following, following.arguments
        self._offers, self.reach = IntBuffer(), REACH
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
            # Inside a loop the changes may repeat, and so outnumber the variables.
            if variables._holds(cells.items[at]) and count < len(variables):
                variables._listed[count] = cells.items[at] - variables._first
                count += 1
        return variables._listed[:count]

    def first_changed(self) -> int:
        """Return the first of the `items` that the previous move changed, or -1."""
        cells = self._previous._changed
        for at in range(cells.length):
            if self.items._holds(cells.items[at]):
                return int(cells.items[at] - self.items._first)
        return -1

    def offer(self, first: int, second: int = -1) -> None:
        """In `choices`, list one. After a single argument, `second` may be the value wanted."""
        self._offers.push(entry_of(first, second))

    def _take(self, at: int) -> int:
        """Make a listed choice the arguments. Return the value that it wants, or -1."""
        offer, following = self._offers.items[at], self._next
        self.arguments[0] = following._kinds[0]._cell(offer >> 32) - following._kinds[0]._first
        if following._arity == 1:
            return value_in(offer)
        self.arguments[1] = following._kinds[1]._cell(value_in(offer)) - following._kinds[1]._first
        return -1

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


def _choosing(choices: Any) -> Any:
    def choose(world: World, data: Any, link: Link) -> bool:
        link._offers.length = 0
        if 1 <= len(link.arguments) <= 2:
            choices(world, data, link)
        if link._offers.length:
            link._next.wanted = link._take(world.randint(link._offers.length))
        return link._offers.length > 0

    return kernel(choose) if is_kernel(choices) else choose


def _explaining(choices: Any) -> Any:
    def explain(world: World, data: Any, link: Link) -> int:
        link._offers.length, arity = 0, len(link.arguments)
        if 1 <= arity <= 2:
            choices(world, data, link)
        for at in range(link._offers.length):
            offer = link._offers.items[at]
            if offer >> 32 == link.arguments[0] and (
                arity == 1 or value_in(offer) == link.arguments[1]
            ):
                return link._offers.length
        return 0

    return kernel(explain) if is_kernel(choices) else explain


@attrs.frozen
class Mapping(KernelPart):
    """Finds a step's arguments, from the state and from what the step before it changed.

    `choices` lists them with `link.offer`, the best first if it is `ranked`. Otherwise `choose`
    sets `link.arguments` and returns True, or returns False if it cannot, and `explain` returns
    how many choices `choose` had, if `link.arguments` was one of them, and otherwise 0.

    A `stateless` mapping explains from the changed variables alone, so it also works on
    trajectories from a file. One with `paper=False` stays out of the paper's method.
    `phrase` names its choices in the sentence that explains an option.
    """

    kind: ClassVar[str] = "mapping"
    choose: Callable[[World, Any, Link], bool] = attrs.field(default=None)
    explain: Callable[[World, Any, Link], int] = attrs.field(default=None)
    choices: Callable[[World, Any, Link], object] | None = attrs.field(default=None, kw_only=True)
    ranked: bool = attrs.field(default=False, kw_only=True)
    stateless: bool = attrs.field(default=False, kw_only=True)
    paper: bool = attrs.field(default=True, kw_only=True)
    phrase: str | None = attrs.field(default=None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        for name, derived in (("choose", _choosing), ("explain", _explaining)):
            if getattr(self, name) is None:
                if self.choices is None:
                    raise TypeError(f"{self} needs `choices`, or both `choose` and `explain`")
                object.__setattr__(self, name, derived(self.choices))
