"""The state of a running agenda: the variables that wait for its step."""

import numpy as np

from saltus.compiler.struct import FloatPointer, Int32Pointer, Int64Pointer, Struct, struct
from saltus.moves.move import Move
from saltus.state.variables import Variables
from saltus.state.world import World

RANKED = 1024  # entries at most, where they are ranked
DONE = -1


@struct
class Frontier(Struct):
    """`queue` lists the waiting variables. Only "follow" ranks them, by the arrays beside it."""

    world: World
    items: Variables
    seeds: Move  # what the option has changed so far
    report: Move  # what this loop changes
    reach: int
    run: int  # counts the runs, so that nothing needs clearing between them
    seen: Int64Pointer  # by variable: the last run that met it
    place: Int32Pointer  # by variable, if this run has met it: its entry, or DONE
    rated: Int64Pointer  # by group: the last run in which it had no gain
    queue: Int32Pointer
    head: int
    length: int
    rating: FloatPointer  # less the rater's offset
    touched: Int32Pointer  # the step at which a neighbour last changed
    steps: int
    stale: int  # steps since the best
    patience: int
    reward: float  # the best score so far, since the proposal began

    def __init__(self, items: Variables, seeds: Move, report: Move, reach: int) -> None:
        self.world, self.items, self.seeds, self.report = items._world, items, seeds, report
        self.reach = reach
        self.seen, self.rated = np.zeros(len(items), np.int64), np.zeros(len(items), np.int64)
        self.place, self.queue = np.zeros(len(items), np.int32), np.zeros(len(items), np.int32)
        self.rating, self.touched = np.zeros((2, RANKED))

    def open(self) -> None:
        self.run += 1
        self.head = self.length = self.steps = 0

    def draw_reach(self) -> int:
        """Draw from 1 to `reach`, evenly on a log scale: no one size suits a whole problem."""
        return int((self.reach + 1.0) ** self.world.random())

    def seed(self, at: int) -> int:
        """Return one of the option's changes as a variable of the agenda's kind, or -1."""
        cell: int = self.seeds._changed.items[at]
        return cell - self.items._first if self.items._holds(cell) else -1

    def written(self, at: int) -> int:
        """Return the same for an entry of the journal."""
        cell: int = self.world._journal.items[at] >> 32
        return cell - self.items._first if self.items._holds(cell) else -1

    def close(self, mark: int) -> None:
        """Report what has changed since the journal had `mark` entries."""
        for at in range(mark, self.world._journal.length):
            if self.written(at) >= 0:
                self.report.report(self.items, self.written(at))

    def finish(self, item: int) -> None:
        """Keep a variable off the agenda for the rest of this run."""
        at = self.place[item]
        if self.seen[item] == self.run and at != DONE:
            last = self.length - 1
            self.queue[at], self.rating[at] = self.queue[last], self.rating[last]
            self.touched[at], self.place[self.queue[at]] = self.touched[last], at
            self.length = last
        self.seen[item], self.place[item] = self.run, DONE

    def push(self, item: int) -> None:
        """Put a variable at the back of the queue, unless this run has `seen` it."""
        if self.seen[item] != self.run:
            at = self.head + self.length
            self.queue[at - len(self.items) if at >= len(self.items) else at] = item
            self.seen[item] = self.run
            self.length += 1

    def push_first(self, item: int) -> None:
        """Do the same at the front."""
        if self.seen[item] != self.run:
            self.head = self.head - 1 if self.head else len(self.items) - 1
            self.queue[self.head], self.seen[item] = item, self.run
            self.length += 1

    def pop(self) -> int:
        item: int = self.queue[self.head] + 0
        self.head = self.head + 1 if self.head + 1 < len(self.items) else 0
        self.length -= 1
        return item
