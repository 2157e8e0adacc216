"""Orders variables for elimination, and leaves out enough of them to keep its tables small."""

import numpy as np

from saltus import Struct, World, kernel, struct
from saltus_strategies.fields import Constant, Int32Pointer, Int64Pointer

WIDTH = 8  # variables in one table, at most
DEGREES = 32  # that are told apart
ARCS = 128  # room for each variable. Its factors get half, and the fill-in needs less.
WAITING, GONE = 0, 1


@struct
class Ordering(Struct):
    """A graph, for the minimum-degree heuristic."""

    count: int
    degree: Int32Pointer
    status: Int32Pointer
    order: Int32Pointer
    kept: int
    head: Int32Pointer  # each variable's arcs, as a linked list
    following: Int32Pointer
    other: Int32Pointer
    arcs: int
    most: Constant
    left: Int32Pointer  # a ring of the variables of each degree, with an anchor from `most` on
    right: Int32Pointer
    near: Int32Pointer
    seen: Int64Pointer
    stamp: int
    reads: int

    def __init__(self, most: int) -> None:
        self.degree, self.status, self.order, self.head, self.near = np.zeros((5, most), np.int32)
        self.following, self.other = np.zeros((2, most * ARCS), np.int32)
        self.left, self.right = np.zeros((2, most + DEGREES), np.int32)
        self.most, self.seen = most, np.zeros(most, np.int64)

    def clear(self) -> None:
        self.count = self.arcs = self.kept = self.reads = 0

    def has_room(self) -> bool:
        return self.count < self.most and self.arcs + 2 * self.count <= self.most * ARCS // 2

    def add(self) -> int:
        """Add a variable, and return its number. It is left marked."""
        at = self.count
        self.degree[at], self.head[at], self.status[at], self.count = 0, -1, WAITING, at + 1
        self.mark(at)
        return at

    def mark(self, at: int) -> None:
        """Stamp a variable and its neighbours, and unlink those that have gone."""
        self.stamp += 1
        self.seen[at], arc, last = self.stamp, self.head[at], -1
        while arc >= 0:
            if self.status[self.other[arc]] == WAITING:
                self.seen[self.other[arc]], last = self.stamp, arc
            elif last < 0:
                self.head[at] = self.following[arc]
            else:
                self.following[last] = self.following[arc]
            arc = self.following[arc]
            self.reads += 1

    def arc(self, source: int, target: int) -> None:
        self.following[self.arcs], self.other[self.arcs] = self.head[source], target
        self.head[source] = self.arcs
        self.arcs += 1
        self.degree[source] += 1

    def is_new(self, at: int) -> bool:
        """Tell whether a variable is no neighbour of the marked one yet, and make it one."""
        is_new: bool = self.seen[at] != self.stamp
        self.seen[at] = self.stamp
        return is_new

    def list_near(self, at: int) -> int:
        arc, count = self.head[at], 0
        while arc >= 0:
            self.near[count] = self.other[arc]
            count += self.status[self.other[arc]] == WAITING
            arc = self.following[arc]
        self.reads += 4 + 4 * count
        return count

    def unlink(self, at: int) -> None:
        self.right[self.left[at]], self.left[self.right[at]] = self.right[at], self.left[at]

    def link(self, at: int) -> None:
        anchor = self.most + min(self.degree[at] + 0, DEGREES - 1)
        self.left[at], self.right[at] = anchor, self.right[anchor]
        self.left[self.right[at]] = self.right[anchor] = at

    def first_from(self, degree: int, step: int) -> int:
        while self.right[self.most + degree] >= self.most:
            degree += step
        first: int = self.right[self.most + degree] + 0
        return first


@kernel
def put_in_order(graph: Ordering, world: World) -> None:
    """Where none fits, leave out the busiest of all or, in other calls, one that is in the way."""
    busiest = world.random() < 0.5
    for anchor in range(graph.most, graph.most + DEGREES):
        graph.left[anchor] = graph.right[anchor] = anchor
    for at in range(graph.count):
        graph.link(at)
    for _ in range(graph.count):
        at = graph.first_from(0, 1)
        fits = graph.degree[at] < WIDTH
        if fits:
            graph.order[graph.kept] = at
            graph.kept += 1
        else:
            at = graph.first_from(DEGREES - 1, -1) if busiest else _in_the_way(graph, world, at)
        graph.status[at] = GONE
        graph.unlink(at)
        count = graph.list_near(at)
        for first in range(count):
            one = graph.near[first] + 0
            graph.unlink(one)
            graph.degree[one] -= 1
            if fits and count > 1:
                graph.mark(one)
                for second in range(count):
                    if graph.is_new(graph.near[second] + 0):
                        graph.arc(one, graph.near[second] + 0)
            graph.link(one)


@kernel
def _in_the_way(graph: Ordering, world: World, at: int) -> int:
    """Return a busy neighbour. Chance has a say, or it would be the same one every time."""
    chosen, most = at, 0.0
    for each in range(graph.list_near(at)):
        claim = graph.degree[graph.near[each]] * (1 + world.random())
        if claim > most:
            chosen, most = graph.near[each] + 0, claim
    return chosen
