"""Keeps the best state of a search, at a cost that follows the writes and not the world's size."""

import numpy as np

from saltus.compiler.struct import Int8Pointer, Int32Pointer, Struct, struct
from saltus.state.world import World


@struct
class Best(Struct):
    cells: Int32Pointer
    stale: Int32Pointer  # the cells written since the best state
    stale_count: int
    is_stale: Int8Pointer
    is_lost: bool  # the world has changed in ways that were not followed

    def __init__(self, world: World) -> None:
        self.cells = world._snapshot()
        # Zeros of the right type are not copied, so their pages take no memory until written.
        self.stale = np.zeros(len(self.cells), np.int32)
        self.is_stale = np.zeros(len(self.cells), np.int8)

    def follow(self, world: World) -> None:
        """Note the writes of a move that is about to be accepted."""
        journal = world._journal
        for at in range(journal.length):
            cell = journal.items[at] >> 32
            if not self.is_stale[cell]:
                self.is_stale[cell] = 1
                self.stale[self.stale_count] = cell
                self.stale_count += 1

    def keep(self, world: World) -> None:
        """Make the present state the best."""
        if self.is_lost:
            world.save(self.cells, 0)
            self.is_lost = False
        for at in range(self.stale_count):
            cell = self.stale[at]
            self.cells[cell] = world._cells[cell]
            self.is_stale[cell] = 0
        self.stale_count = 0
