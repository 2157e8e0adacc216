"""A short ban on undoing a move, as in tabu search (Glover 1986)."""

import numpy as np

from saltus.compiler.struct import Int64Pointer, Struct, struct
from saltus.state.world import entry_of

SLOTS = 1 << 14  # of a hash table. A clash only ends an older ban early.


@struct
class Ban(Struct):
    """Remembers for a few turns which values some variables may not go back to."""

    turn: int  # add 1 to it after each move
    _keys: Int64Pointer
    _ends: Int64Pointer

    def __init__(self) -> None:
        self._keys, self._ends = np.zeros((2, SLOTS), np.int64)

    def forbid(self, index: int, value: int, turns: int) -> None:
        """Keep a variable from a value for the rest of this turn, and for so many more."""
        slot = self._slot(index, value)
        self._keys[slot], self._ends[slot] = entry_of(index, value), self.turn + turns + 1

    def allows(self, index: int, value: int) -> bool:
        """Tell whether a variable may take a value."""
        slot = self._slot(index, value)
        return bool(self._ends[slot] <= self.turn or self._keys[slot] != entry_of(index, value))

    def _slot(self, index: int, value: int) -> int:
        return (index * 10_007 + value * 6_151) & (SLOTS - 1)
