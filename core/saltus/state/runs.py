"""Items in rows, grouped into runs of equal value."""

import numpy as np
from numpy.typing import ArrayLike

from saltus.compiler.struct import Int8Pointer, Struct, struct
from saltus.state.variables import Variables
from saltus.state.world import World


@struct
class Runs(Struct):
    """Rows of items, end to end. Adjacent items of a row that have one value are a group.

    The groups follow from the `items`, so they need no upkeep. A group is named by its first
    item, and any other item's index stands for the group that holds it.
    """

    items: Variables
    groups: Variables
    _opens: Int8Pointer  # for each item, and one past the last: whether a row starts here

    def __init__(self, world: World, item_kind: str, group_kind: str, lengths: ArrayLike) -> None:
        start = np.r_[0, np.cumsum(lengths, dtype=np.int64)]
        self.items = Variables(world, item_kind, int(start[-1]))
        self.groups = Variables(world, group_kind, int(start[-1]))
        self._opens = self.groups._opens = np.bincount(start) > 0
        self.groups._members, self.groups._linked, self.groups._runs = self.items._first, 1, 1
        world._runs.append(self)

    def opens_row(self, item: int) -> bool:
        """Tell whether a row starts at this item. One does just past the last."""
        if not 0 <= item <= len(self.items):
            raise IndexError("no variable has this index")
        return bool(self._opens[item])

    def group_of(self, item: int) -> int:
        """Return the first item of the run that holds this one."""
        return self.groups._group_of(self.items, item)

    def end_of(self, item: int) -> int:
        """Return the index just past the run that holds this item."""
        value, end = self.items[item], item + 1
        while not self._opens[end] and self.items[end] == value:
            end += 1
        return end
