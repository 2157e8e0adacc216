"""Items in order, in one or more lists."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from saltus.compiler.kernel import kernel, rarely
from saltus.compiler.layout import Array
from saltus.compiler.routine import execute
from saltus.compiler.struct import (
    Constant,
    FloatArray,
    Int32Array,
    Int64Pointer,
    Struct,
    python_only,
    struct,
)
from saltus.state.distances import Distances
from saltus.state.edits import Edits
from saltus.state.limits import Limits
from saltus.state.links import NONE, Links
from saltus.state.variables import LISTED, Variables
from saltus.state.world import CACHE, World

TRANSFER, REVERSE = range(2)  # the kinds of edit
# An item's nearest, and how many more in each direction. Several lists compete for an item, so
# it needs to know more of them.
NEAR_IN_ONE, NEAR_IN_MANY = (5, 2), (100, 0)
LONG = 50  # items, from which a single list is quicker to reverse in blocks


@struct
class Lists(Struct):
    """`count` items, each in one of so many `lists` or left out, as they all are at first.

    A list is a cycle through its *head*, which has the index `count` plus the list's number. The
    items and the heads are the *places*. They are the variables `items`, and a place's value is
    the one after it, or -1 if it is left out.

    `insert`, `remove` and `reverse` are held as `edits` until a method reads the lists, so a
    proposer must read by the methods. `distances` say which places are `near` each other.
    Consecutive lists whose heads are no distance apart share one of the `homes`, such as a depot.
    """

    items: Variables
    count: Constant
    lists: Constant
    homes: Constant
    distances: Distances
    edits: Edits
    is_directed: Constant  # some template tells a list from its reverse
    _world: World
    _links: Links
    _limits: Limits
    _list: Constant  # cells by place
    _length: Constant  # cells by list, and then two that count the lists in use and the items
    _vacated: Int64Pointer  # where the latest item to move was: the places before and after
    _home_start: Int64Pointer  # by home, its first list
    _near_start: Int64Pointer
    _near: Int32Array
    _near_distance: FloatArray

    def __init__(
        self,
        world: World,
        kind: str,
        count: int,
        lists: int = 1,
        *,
        distances: Distances | ArrayLike | None = None,
    ) -> None:
        if count < 0 or lists < 1:
            raise ValueError(f"Lists need one list or more, and items: not {lists} and {count}")
        self._world, self.count, self.lists = world, count, lists
        self.items = Variables(world, kind, count + lists)
        self.items._linked, self.items._adopt = LISTED, self._adopt
        self._links = Links(self.items, lists == 1 and count >= LONG)
        self._list = world._allocate(count + lists, CACHE)
        self._length = world._allocate(lists + 2, CACHE)
        self._vacated, self._limits = np.full(2, NONE), Limits(world)
        self._find_near(distances)
        heads = range(count + 1, count + lists)
        firsts = [0, *(head - count for head in heads if self.distances[head - 1, head])]
        self.homes, self._home_start = len(firsts), np.array([*firsts, lists])
        self.edits = Edits(world, _make, self)
        world._lists.append(self)
        self.assign([])

    def list_of(self, place: int) -> int:
        """Return the number of the list that holds a place, or -1 if it is left out."""
        return self._list_of(self._read(place))

    def following(self, place: int) -> int:
        """Return the place after this one, or -1 if it is left out."""
        return self._links.step(self._read(place), 0)

    def preceding(self, place: int) -> int:
        """Return the place before this one, or -1 if it is left out."""
        return self._links.step(place, 1) if self.list_of(place) != NONE else NONE

    def length(self, number: int) -> int:
        """Return how many items a list has."""
        if not 0 <= number < self.lists:
            raise IndexError("no list has this number")
        self._world._catch_up()
        return self._length_of(number)

    def in_use(self) -> int:
        """Return how many lists have items."""
        self._world._catch_up()
        return self._length_of(self.lists)

    def left_out(self) -> int:
        """Return how many items are in no list."""
        self._world._catch_up()
        return self.count - self._length_of(self.lists + 1)

    def vacated(self) -> tuple[int, int]:
        """Return the places that the latest item to move lay between, or -1 if it was out."""
        self._world._catch_up()
        return self._vacated[0], self._vacated[1]

    def near(self, place: int) -> tuple[Any, Any]:
        """Return the places that are near this one, the nearest first, and their distances."""
        at = self.items._cell(place) - self.items._first
        start, stop = self._near_start[at], self._near_start[at + 1]
        return self._near[start:stop], self._near_distance[start:stop]

    def lists_at(self, home: int) -> tuple[int, int]:
        """Return the number of a home's first list, and the number after that of its last."""
        if not 0 <= home < self.homes:
            raise IndexError("no home has this number")
        return self._home_start[home], self._home_start[home + 1]

    def has_room(self, item: int, number: int) -> bool:
        """Tell whether a list can take an item, under the hard limits on its loads."""
        if rarely(not (0 <= item < self.count and 0 <= number < self.lists)):
            raise IndexError("no item or no list has this index")
        self._world._catch_up()
        return self._limits.has_room(item, number) or self._list_of(item) == number

    def is_timely(self, item: int, after: int) -> bool:
        """Tell whether hard windows may allow an item behind a place. If not, they surely don't."""
        if rarely(self.list_of(after) == NONE):
            return False
        return self._limits.is_timely(self._read(item), after, self._links.step(after, 0))

    def insert(self, item: int, after: int) -> bool:
        """Put an item behind a place, from wherever it is. Tell whether that changes anything."""
        is_item = self._read(item) < self.count
        if not is_item or after == item or self.list_of(after) == NONE:
            return False
        if self._links.step(after, 0) == item:
            return False
        self.edits.hold(TRANSFER, item, after)
        return True

    def remove(self, item: int) -> bool:
        """Leave an item out. Tell whether that changes anything."""
        if self.list_of(item) == NONE or item >= self.count:
            return False
        self.edits.hold(TRANSFER, item, NONE)
        return True

    def reverse(self, a: int, b: int) -> bool:
        """Make two places of a list adjacent, and the two after them too, by reversing a stretch.

        Tell whether that changes anything.
        """
        if a == b or self.list_of(a) != self.list_of(b) or self._list_of(a) == NONE:
            return False
        # Only the whole of a plain list lies between its last item and its head.
        limit = self.count + self._links.in_blocks
        if (self._links.step(a, 0) == b and b < limit) or (
            self._links.step(b, 0) == a and a < limit
        ):
            return False
        self.edits.hold(REVERSE, a, b)
        return True

    def in_order(self, a: int, b: int) -> tuple[int, int]:
        """Return two places of one list, the earlier first. It walks from one to the other."""
        if self.list_of(a) != self.list_of(b) or self._list_of(a) == NONE:
            raise ValueError("the two places must be in one list")
        if a >= self.count or b >= self.count:
            return max(a, b), min(a, b)
        from_a, from_b = a, b
        while True:
            from_a, from_b = self._links.step(from_a, 0), self._links.step(from_b, 0)
            self._world.spend(2)
            if from_a == b or from_b >= self.count:
                return a, b
            if from_b == a or from_a >= self.count:
                return b, a

    def _read(self, place: int) -> int:
        self.items._cell(place)
        self._world._catch_up()
        return place

    def _list_of(self, place: int) -> int:
        number: int = self._world._cells[self._list + place] + 0
        return number

    def _length_of(self, number: int) -> int:
        length: int = self._world._cells[self._length + number] + 0
        return length

    def _resize(self, number: int, change: int) -> None:
        length = self._length_of(number)
        self._world._write(self._length + number, length + change)
        self._world._write(self._length + self.lists + 1, self._length_of(self.lists + 1) + change)
        if length == 0 or length + change == 0:
            self._world._write(self._length + self.lists, self._length_of(self.lists) + change)

    @python_only
    def members(self) -> list[Array]:
        """Return each list's items, in order. Not for kernels."""
        order = np.zeros(self.count + self.lists, np.int64)
        order = order[: int(execute(_walk, self, order))]
        return [each[1:] for each in np.split(order, np.flatnonzero(order >= self.count)[1:])]

    @python_only
    def assign(self, members: Iterable[ArrayLike]) -> None:
        """Give the first lists these items, before a search starts. The rest are left out."""
        given = [np.asarray(each, np.int64) for each in members]
        placed = np.concatenate([np.zeros(0, np.int64), *given])
        is_known = ((placed >= 0) & (placed < self.count)).all()
        if len(given) > self.lists or not is_known or len(np.unique(placed)) < len(placed):
            raise ValueError(
                f"give up to {self.lists} lists of items below {self.count}, each once"
            )
        given += [placed[:0]] * (self.lists - len(given))
        following, preceding, number = np.full((3, self.count + self.lists), NONE)
        lengths, restore = np.array([len(each) for each in given], np.int64), self._world._restore
        # Each list is a cycle that starts at its head.
        firsts = np.cumsum(lengths) - lengths
        places = np.insert(placed, firsts, self.count + np.arange(self.lists))
        heads, after = firsts + np.arange(self.lists), np.arange(1, len(places) + 1)
        after[heads + lengths] = heads
        following[places], preceding[places[after]] = places[after], places
        number[places] = np.repeat(np.arange(self.lists), lengths + 1)
        restore(following, self.items._first)
        restore(preceding, self.items._first + self._links.stride)
        restore(number, self._list)
        restore(np.r_[lengths, np.count_nonzero(lengths), len(placed)], self._length)
        self._links.in_blocks, self._vacated[0], self._vacated[1] = 0, NONE, NONE

    @python_only
    def _adopt(self, following: Array) -> None:
        """Take up the values of `items` from another state."""
        members: list[list[int]] = []
        for head in range(self.count, self.count + self.lists):
            members.append([])
            place = following[head]
            while 0 <= place < self.count and len(members[-1]) <= self.count:
                members[-1].append(place)
                place = following[place]
        self.assign(members)

    @python_only
    def _use_blocks(self, wanted: bool) -> None:
        """Blocks hide the values of `items`, so they are only for a search that reads none."""
        if self._links.in_blocks:
            self.assign(self.members())
        if wanted and self._links.blocks and not self.is_directed:
            self._links.cut_into_blocks(np.r_[self.count, self.members()[0]])

    @python_only
    def _rows(self, given: Sequence[Any] | Distances | Array, name: str) -> Array:
        """Return each place's row in an array of the items, and then of one head or of all."""
        if len(given) not in (self.count + 1, self.count + self.lists):
            raise ValueError(
                f"{name} must have a row for each of the {self.count} items, and then one for "
                f"each of the {self.lists} lists or one for all of them. It has {len(given)}."
            )
        return np.minimum(np.arange(self.count + self.lists), len(given) - 1)

    @python_only
    def _by_place(self, given: Distances | ArrayLike, name: str) -> Distances:
        distances = given if isinstance(given, Distances) else Distances(given)
        return distances.take(self._rows(distances, name))

    @python_only
    def _find_near(self, given: Distances | ArrayLike | None) -> None:
        """Without distances all are equally far. The heads of many lists are near nothing."""
        places = self.count + self.lists
        nowhere = Distances(points=np.zeros((places, 2)))
        self.distances = nowhere if given is None else self._by_place(given, "distances")
        known = places if self.lists == 1 else self.count
        among = self.distances.take(np.arange(0 if given is None else known))
        near, far = among.nearest(*NEAR_IN_ONE if self.lists == 1 else NEAR_IN_MANY)
        counts = np.pad((near >= 0).sum(axis=1), (1, places - len(near)))
        self._near_start = self.items._neighbour_start = np.cumsum(counts)
        self._near = self.items._neighbours = near[near >= 0]
        self._near_distance = far[near >= 0]


@kernel
def _make(world: World, lists: Lists, edits: Edits) -> None:
    kind, first, second = edits._row(edits.start)
    links = lists._links
    if kind == REVERSE:
        a, b = (first, second) if links.in_blocks else lists.in_order(first, second)
        links.reverse(a, b)
        return
    lists._vacated[0] = lists._vacated[1] = NONE
    old, new = lists._list_of(first), NONE if second == NONE else lists._list_of(second)
    if old != NONE:
        lists._vacated[0], lists._vacated[1] = links.step(first, 1), links.step(first, 0)
        links.take_out(first)
        lists._resize(old, -1)
    if new != NONE:
        links.put_after(first, second)
        lists._resize(new, 1)
    world._write(lists._list + first, new)


@kernel
def _walk(lists: Lists, order: Array) -> int:
    """List each head and then its items. Return how many places that is."""
    filled = 0
    for number in range(lists.lists):
        place = lists.count + number
        for _ in range(lists.length(number) + 1):
            order[filled] = place
            place = lists._links.step(place, 0)
            filled += 1
    return filled
