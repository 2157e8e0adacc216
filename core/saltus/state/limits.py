"""What the hard constraints on Lists rule out at a glance, so that a mapping need not offer it."""

import numpy as np

from saltus.compiler.layout import Array
from saltus.compiler.struct import Constant, FloatPointer, Int64Pointer, Struct, python_only, struct
from saltus.state.caches import FloatCache
from saltus.state.world import World


@struct
class Limits(Struct):
    """It reads the caches of the templates on loads and on windows, by their offsets."""

    world: World
    loads: Constant
    amount: FloatPointer  # [items, loads]
    room: Int64Pointer  # by load
    has_windows: Constant
    opens: FloatPointer  # by place
    closes: FloatPointer
    earliest: Constant
    latest: Constant

    def __init__(self, world: World) -> None:
        self.world, self._loads = world, dict[int, Array]()
        self.amount = self.room = self.opens = self.closes = np.zeros(0)

    def has_room(self, item: int, number: int) -> bool:
        fits = True
        for at in range(self.loads):
            room = self.world._floats[self.room[at] + number]
            fits &= self.amount[item * self.loads + at] <= room
        return fits

    def is_timely(self, item: int, before: int, after: int) -> bool:
        """Tell whether an item's window overlaps the time between two places, travel apart."""
        if not self.has_windows:
            return True
        floats = self.world._floats
        in_time = floats[self.earliest + before] <= self.closes[item]
        return bool(in_time & (self.opens[item] <= floats[self.latest + after]))

    @python_only
    def set_load(self, amount: Array, room: FloatCache, is_hard: bool) -> None:
        self._loads.pop(room._first // 2, None)
        self._loads |= {room._first // 2: amount} if is_hard else {}
        self.loads, self.room = len(self._loads), list(self._loads)
        self.amount = np.ravel(list(self._loads.values()), order="F")

    @python_only
    def set_windows(self, windows: tuple[Array, Array], *times: FloatCache, is_hard: bool) -> None:
        if is_hard:
            self.opens, self.closes = windows
            self.earliest, self.latest = (each._first // 2 for each in times)
        if self.earliest == times[0]._first // 2:
            self.has_windows = is_hard
