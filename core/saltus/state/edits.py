"""A structure's writes, held back so that they can be scored before they are made."""

from collections.abc import Callable
from typing import Any

import numpy as np

from saltus.compiler.routine import Routine
from saltus.compiler.struct import Constant, FloatPointer, Int32Pointer, Struct, struct
from saltus.state.world import World

ROOM = 512  # edits that are rated side by side, at most


@struct
class Edits(Struct):
    """An edit is three integers: its kind, and two arguments, whose meaning the structure gives.

    The structure calls `hold` in place of writing, and `catch_up` before it reads. saltus calls
    `make(world, data, edits)` once the edit is accepted or read back. Templates rate the edits
    from `start` up to `stop`, each by itself against the present state.
    """

    start: int
    stop: int
    _world: World
    _number: Constant
    _rows: Int32Pointer  # [ROOM + 1, 3]
    _count: int  # rows that wait to be rated. The held edit comes after them.
    _choice: Int32Pointer  # by row: the mapping's choice that it came from
    _gain: FloatPointer  # by row
    _change: FloatPointer  # by row: scratch for a template
    _make: Routine

    def __init__(self, world: World, make: Callable[[World, Any, "Edits"], object], data: Any):
        world._edits.append(self)
        self._world, self._number, self._data = world, len(world._edits), data
        self._scope = world._scope
        self._rows = np.zeros(3 * (ROOM + 1))
        self._choice, self._gain, self._change = np.zeros((3, ROOM + 1))
        self._make = Routine(make, world, data, self)

    def hold(self, kind: int, first: int, second: int) -> None:
        """Note an edit. An earlier one that is still held is made first."""
        world = self._world
        world._catch_up()
        at = 3 * self._count
        self._rows[at], self._rows[at + 1], self._rows[at + 2] = kind, first, second
        world._held, world._rated = self._number, False

    def catch_up(self) -> None:
        """Make the held edit, if there is one, so that the state can be read."""
        self._world._catch_up()

    def __getitem__(self, at: int) -> tuple[int, int, int]:
        if not self.start <= at < self.stop:
            raise IndexError("no edit has this index: they run from start up to stop")
        return self._row(at)

    def _row(self, at: int) -> tuple[int, int, int]:
        return self._rows[3 * at] + 0, self._rows[3 * at + 1] + 0, self._rows[3 * at + 2] + 0

    def _select_held(self) -> None:
        self.start, self.stop = self._count, self._count + 1
