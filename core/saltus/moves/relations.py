"""Completes a move's report by following the relations between kinds."""

import numpy as np

from saltus.compiler.buffer import IntBuffer
from saltus.compiler.struct import Constant, Int8Pointer, Struct, struct
from saltus.model.partition import END, Partition
from saltus.model.world import World


@struct
class Relations(Struct):
    partitions: list[Partition]
    count: Constant
    seen: Int8Pointer  # by cell; all 0 between calls

    def __init__(self, world: World) -> None:
        self.partitions, self.count = world._relations, len(world._relations)
        self.seen = np.zeros(len(world._cells))

    def complete(self, changed: IntBuffer) -> None:
        """Add the groups of reported items or, if no item is reported, the groups' members.

        Repeats and emptied groups are dropped. So a reused group index is a new variable: the
        move that fills it always counts as its writer.
        """
        for at in range(self.count):
            self._follow(self.partitions[at], changed)
        kept = 0
        for at in range(changed.length):
            cell = changed.items[at]
            if not self.seen[cell] and not self._is_empty_group(cell):
                self.seen[cell] = 1
                changed.items[kept] = cell
                kept += 1
        changed.length = kept
        for at in range(kept):
            self.seen[changed.items[at]] = 0

    def _follow(self, partition: Partition, changed: IntBuffer) -> None:
        items, groups, cells = partition.items, partition.groups, partition._world._cells
        reported = changed.length
        for at in range(reported):
            if items._holds(changed.items[at]):
                changed.push(groups._cell(cells[changed.items[at]]))
        if changed.length > reported:
            return
        for at in range(reported):
            if groups._holds(changed.items[at]):
                item = cells[partition._head + changed.items[at] - groups._first]
                while item != END:
                    changed.push(items._first + item)
                    item = cells[partition._next + item]

    def _is_empty_group(self, cell: int) -> bool:
        empty = False
        for at in range(self.count):
            groups = self.partitions[at].groups
            empty |= groups._holds(cell) and groups._world._cells[cell] == 0
        return empty
