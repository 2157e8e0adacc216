"""Items in groups: the relation between two kinds of variable."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from saltus.compiler.native import native
from saltus.compiler.struct import Constant, Struct, python_only, struct
from saltus.state.variables import Variables
from saltus.state.world import CACHE, World

END = -1


@struct
class Partition(Struct):
    """`count` items, each in one group, and at first alone.

    An item's value is its group, and a group's value is its size. Change them with `move`,
    `detach` and `merge`. Mappings follow a partition from items to their groups and back.
    """

    items: Variables
    groups: Variables
    _world: World
    # First cells of blocks. Each group is a doubly linked list. `groups._pool` lists the groups,
    # those with members first, and `_position` is its inverse.
    _head: Constant
    _next: Constant
    _previous: Constant
    _position: Constant

    def __init__(self, world: World, item_kind: str, group_kind: str, count: int) -> None:
        self._world = world
        self.items = Variables(world, item_kind, count)
        self.groups = Variables(world, group_kind, count)
        self.groups._pool = world._allocate(count + 1, CACHE)
        self.items._linked = self.groups._linked = 1
        self.groups._members = self.items._first
        self._head, self._next, self._previous, self._position = (
            world._allocate(count, CACHE) for _ in range(4)
        )
        self.items._adopt = self.assign
        world._relations.append(self)
        self.assign(np.arange(count))

    def group_of(self, item: int) -> int:
        """Return the group that an item is in."""
        return self.items[item]

    def size(self, group: int) -> int:
        """Return how many items a group has."""
        return self.groups[group]

    def members(self, group: int) -> Any:
        """Return a new array of a group's items."""
        members = np.empty(self.groups[group], np.int64)
        cells = self._world._cells
        item = cells[self._head + group]
        for at in range(len(members)):
            members[at] = self.items._cell(item) - self.items._first
            item = cells[self._next + item]
        return members

    @native
    def detach(self, item: int) -> int:
        """Give an item a group of its own, unless it has one. Return that group."""
        if self.groups[self.items[item]] > 1:
            self.move(item, self.spare())
        return self.items[item]

    @native
    def move(self, item: int, group: int) -> int:
        """Put an item in a group, and return the group that it was in."""
        old, size = self.items[item], self.groups[group]
        if old == group:
            return old
        world = self._world
        cells, write = world._cells, world._write
        previous, following = cells[self._previous + item], cells[self._next + item]
        write(self._head + old if previous == END else self._next + previous, following)
        if following != END:
            write(self._previous + following, previous)
        self._prepend(item, item, group)
        write(self._previous + item, END)
        self.items._set(item, group)
        self._resize(group, size + 1)
        self._resize(old, self.groups[old] - 1)
        return old

    @native
    def merge(self, first: int, second: int) -> int:
        """Move the smaller group's items into the larger group, and return that one."""
        if first == second:
            return first
        larger = self.groups[first] >= self.groups[second]
        kept, emptied = (first, second) if larger else (second, first)
        if self.groups[emptied] > 0:
            cells = self._world._cells
            head = tail = item = cells[self._head + emptied]
            while item != END:
                self.items._set(item, kept)
                tail, item = item, cells[self._next + item]
            self._prepend(head, tail, kept)
            self._world._write(self._head + emptied, END)
            self._resize(kept, self.groups[kept] + self.groups[emptied])
            self._resize(emptied, 0)
        return kept

    def first_member(self, group: int) -> int:
        """Return one of a group's items, or -1. `next_member` leads on to the rest."""
        item: int = self._world._cells[self._head + self.groups._cell(group) - self.groups._first]
        return item + 0

    def next_member(self, item: int) -> int:
        """Return the next item of the same group, or -1 after the last."""
        other: int = self._world._cells[self._next + self.items._cell(item) - self.items._first]
        return other + 0

    def regroup(self, labels: Any, groups: int) -> None:
        """Do what `assign` does, in a kernel, for labels that use every number below `groups`."""
        world, count = self._world, len(self.items)
        cells, pool, sizes = world._cells, self.groups._pool, self.groups._first
        cells[pool] = groups
        world._jumps += 1
        for group in range(count):
            cells[pool + 1 + group] = cells[self._position + group] = group
            cells[self._head + group], cells[sizes + group] = END, 0
        for item in range(count):
            group = self.groups._cell(labels[item]) - sizes
            head = cells[self._head + group]
            cells[self._next + item], cells[self._previous + item] = head, END
            if head != END:
                cells[self._previous + head] = item
            cells[self._head + group] = item
            cells[self.items._first + item] = world._before[self.items._first + item] = group
            cells[sizes + group] += 1
        for group in range(count):
            world._before[sizes + group] = cells[sizes + group]

    def spare(self) -> int:
        """Return the empty group that `detach` would fill. There is one unless all are alone."""
        cells, pool = self._world._cells, self.groups._pool
        group: int = cells[pool + 1 + cells[pool]] + 0
        return group

    def _prepend(self, head: int, tail: int, group: int) -> None:
        world = self._world
        old_head = world._cells[self._head + group]
        world._write(self._next + tail, old_head)
        if old_head != END:
            world._write(self._previous + old_head, tail)
        world._write(self._head + group, head)

    def _resize(self, group: int, size: int) -> None:
        old = self.groups[group]
        self.groups._set(group, size)
        if old > 0 and size > 0:
            return
        # The group crosses the line between the live groups and the empty ones.
        world, pool = self._world, self.groups._pool
        live = world._cells[pool]
        edge = live if size > 0 else live - 1
        at, other = world._cells[self._position + group], world._cells[pool + 1 + edge]
        if at != edge:
            world._write(pool + 1 + at, other)
            world._write(self._position + other, at)
            world._write(pool + 1 + edge, group)
            world._write(self._position + group, edge)
        world._write(pool, live + 1 if size > 0 else live - 1)

    @python_only
    def assign(self, labels: ArrayLike) -> None:
        """Group the items that have equal labels, before a search starts. Not for kernels."""
        count = len(self.items)
        distinct, group = np.unique(np.broadcast_to(labels, count), return_inverse=True)
        order = np.argsort(group, kind="stable")
        linked = group[order[1:]] == group[order[:-1]]
        head, following, previous = np.full((3, count), END)
        following[order[:-1][linked]] = order[1:][linked]
        previous[order[1:][linked]] = order[:-1][linked]
        head[group[previous == END]] = np.flatnonzero(previous == END)
        restore = self._world._restore
        restore(group, self.items._first)
        restore(np.bincount(group, minlength=count), self.groups._first)
        restore(head, self._head)
        restore(following, self._next)
        restore(previous, self._previous)
        restore(np.arange(count), self._position)
        restore(np.r_[len(distinct), np.arange(count)], self.groups._pool)
