"""The variables of one kind."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from saltus.compiler.kernel import rarely
from saltus.compiler.layout import Array
from saltus.compiler.struct import (
    Constant,
    FloatPointer,
    Int8Pointer,
    Int32Array,
    Int64Pointer,
    Struct,
    python_only,
    struct,
)
from saltus.errors import UnlistedValueError
from saltus.state.world import SIGN, VARIABLE, World

LINKED, HELD, LISTED = 1, 2, 3


def _checked_sizes(values: ArrayLike, count: int) -> Array:
    sizes = np.asarray(values)
    is_whole = sizes.dtype.kind in "iu" and sizes.shape in ((), (count,))
    if not (is_whole and ((sizes > 0) & (sizes < SIGN)).all()):
        raise ValueError(
            f"values must be a whole number from 1 up, or one for each variable, not {values!r:.60}"
        )
    return np.full(count, sizes, np.int32)


@struct
class Variables(Struct):
    """`count` integer variables of one kind, all 0 at first.

    Read and write them like a list. Writes go through the journal, so they can be undone.
    `values` promises that each is from 0 to `values` - 1, which lets saltus keep a gain table.
    It is one number for all, or an array with a number for each.
    """

    _world: World
    _first: Constant
    _count: Constant
    _pool: Constant  # cell that counts the live variables, listed after it; -1 if all are live
    _members: Constant  # for groups, the first cell of their items; otherwise -1
    _linked: Constant  # LINKED or LISTED if a structure makes the writes; HELD if they are ignored
    _runs: Constant  # 1 for groups that are runs of equal items
    _opens: Int8Pointer  # for those, whether a row starts at each item
    _listed: Int32Array  # scratch for the lists that methods return
    _declared: bool
    _sizes: Int32Array  # how many values each has; empty if that is not known
    _neighbour_start: Int64Pointer
    _neighbours: Int32Array
    _priorities: FloatPointer  # [priorities, count]: orders in which an agenda may take them
    _priority_count: Constant

    def __init__(
        self, world: World, kind: str, count: int, *, values: ArrayLike | None = None
    ) -> None:
        self._declared = values is not None
        self._sizes = np.zeros(0) if values is None else _checked_sizes(values, count)
        self._pair = 0, 1  # a survey may find that all have the same two values, but not these
        if kind in world._kinds:  # another of the joined domains may have taken the name
            kind = "-".join((*world._scope, kind))
        if kind in world._kinds:
            raise ValueError(f"this world already has variables of the kind '{kind}'")
        self._kind, self._world, self._count = kind, world, count
        self._pool = self._members = -1
        self._first = world._allocate(count, VARIABLE)
        self._listed, self._opens = np.zeros(count), np.zeros(0)
        self._neighbour_start, self._neighbours = np.zeros(count + 1), np.zeros(0)
        self._priorities = np.zeros(0)
        self._adopt: Callable[[Array], object] = self.assign  # sets all, through their structure
        world._kinds[kind] = self

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> int:
        value: int = self._world._cells[self._cell(index)] + 0  # widens, when compiled
        return value

    def __setitem__(self, index: int, value: int) -> None:
        if not self._linked:
            self._set(index, value)
        elif self._linked == LINKED:
            raise TypeError("a Partition changes only by its move, detach and merge")
        elif self._linked == LISTED:
            raise TypeError("Lists change only by their insert, remove and reverse")

    def _set(self, index: int, value: int) -> None:
        cell, world = self._cell(index), self._world
        if not -SIGN <= value | 0 < SIGN:  # `| 0` refuses a float, which numba would truncate
            raise OverflowError("a variable's value must fit in 32 bits")
        if world._cells[cell] != value:
            world._write(cell, value)
            world._touch(cell)

    def before(self, index: int) -> int:
        """Return the value that a variable had before the change being scored."""
        value: int = self._world._before[self._cell(index)] + 0
        return value

    def changed(self) -> Any:
        """Return the indices of the variables that differ from before, each once."""
        world, count = self._world, 0
        for at in range(world._touches):
            cell = world._touched[at]
            if self._holds(cell) and world._cells[cell] != world._before[cell]:
                self._listed[count] = cell - self._first
                count += 1
        return self._listed[:count]

    def can_take(self, index: int, value: int) -> bool:
        """Tell whether a value is among a variable's `values`, or those are not declared."""
        at = self._cell(index) - self._first
        return not self._declared or bool(0 <= value < self._sizes[at])

    def refuse_value(self) -> None:
        """For a gain table: a variable has taken a value that its `choices` do not have."""
        raise UnlistedValueError(
            "A move or a start gave a variable a value outside its `values`, which allow 0 to "
            "`values` - 1. Keep within those, or give the Variables more."
        )

    def live(self) -> int:
        """Return how many variables are in use: for groups, those that have members."""
        count: int = self._count if self._pool < 0 else self._world._cells[self._pool]
        return count

    def draw(self) -> int:
        """Return the index of a live variable, uniformly."""
        return self._live_at(self._world.randint(self.live()))

    def live_at(self, rank: int) -> int:
        """Return the index of one of the `live` variables. Each rank from 0 up gives another."""
        if not 0 <= rank < self.live():
            raise IndexError("there are not so many live variables")
        return self._live_at(rank)

    def _live_at(self, rank: int) -> int:
        index: int = rank if self._pool < 0 else self._world._cells[self._pool + 1 + rank]
        return index

    def neighbours(self, index: int) -> Any:
        """Return the variables that share a factor with this one, the strongest first."""
        at = self._cell(index) - self._first
        return self._neighbours[self._neighbour_start[at] : self._neighbour_start[at + 1]]

    def _group_of(self, items: Any, item: int) -> int:
        """Return which of these groups holds one of their items."""
        value: int = items[item]
        if not self._runs:
            return value
        first = item + 0
        while not self._opens[first] and items[first - 1] == value:
            first -= 1
        return first

    def _cell(self, index: int) -> int:
        if rarely(not 0 <= index < self._count):
            raise IndexError("no variable has this index: they run from 0 to their len() - 1")
        return self._first + index

    def _holds(self, cell: int) -> bool:
        return 0 <= cell - self._first < self._count

    @python_only
    def choices(self) -> tuple[Array, tuple[int, int]]:
        """Return how many values each has, if that is known, and what they are if there are two."""
        return np.asarray(self._sizes), self._pair

    @python_only
    def add_priority(self, keys: ArrayLike) -> None:
        """Offer an order, the largest key first, in which a settling agenda may take these."""
        self._priorities = np.r_[np.asarray(self._priorities), np.broadcast_to(keys, self._count)]
        self._priority_count += 1

    @python_only
    def _suppose(self, pair: tuple[int, int] | None) -> None:
        """Take it that undeclared variables have just these two values, or stop doing so."""
        self._sizes, self._pair = np.full(self._count if pair else 0, 2), pair or (0, 1)

    @python_only
    def hold(self) -> None:
        """Keep these at their start, except in training: moves' writes are ignored."""
        if self._linked in (LINKED, LISTED):
            raise TypeError("the variables of a Partition or of Lists cannot be held")
        self._linked = HELD

    @python_only
    def is_free(self) -> bool:
        """Tell whether a proposer may write each of them by itself."""
        return not self._linked

    @python_only
    def is_held(self) -> bool:
        """Tell whether `hold` was called."""
        return self._linked == HELD

    @python_only
    def _release(self) -> None:
        self._linked = 0 if self.is_held() else self._linked

    @python_only
    def values(self) -> Array:
        """Return a copy of all the values. Not for kernels."""
        self._world._catch_up()
        return np.array(self._world._cells[self._first : self._first + self._count], np.int64)

    @python_only
    def assign(self, values: ArrayLike) -> None:
        """Set all the values, before a search starts. Not for kernels."""
        if self._linked in (LINKED, LISTED):
            raise TypeError("call assign on the Partition or the Lists, not on their variables")
        if np.shape(values) not in ((), (1,), (self._count,)):
            wanted = f"one value, or one for each of the {self._count:,} variables"
            raise ValueError(f"assign takes {wanted}, not the shape {np.shape(values)}")
        given = np.broadcast_to(values, self._count)
        if given.dtype.kind not in "biu" and (given.astype(float) % 1 != 0).any():
            raise TypeError("a variable takes whole numbers only, so round these values first")
        self._world._restore(given, self._first)
