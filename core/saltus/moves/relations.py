"""Completes a move's report by following the relations between kinds."""

import numpy as np

from saltus.compiler.buffer import IntBuffer
from saltus.compiler.struct import Constant, Int8Pointer, Struct, struct
from saltus.state.partition import END, Partition
from saltus.state.relation import Relation
from saltus.state.runs import Runs
from saltus.state.world import World

OWNERS = 4  # whose parts count as changed; a merged group lists its newest members first


@struct
class Relations(Struct):
    partitions: list[Partition]
    count: Constant
    runs: list[Runs]
    run_count: Constant
    ownerships: list[Relation]
    ownership_count: Constant
    seen: Int8Pointer  # by cell; all 0 between calls

    def __init__(self, world: World) -> None:
        self.partitions, self.count = world._relations, len(world._relations)
        self.runs, self.run_count = world._runs, len(world._runs)
        self.ownerships, self.ownership_count = world._ownerships, len(world._ownerships)
        self.seen = np.zeros(len(world._cells))

    def complete(self, changed: IntBuffer) -> None:
        """Add the groups of reported items or, if no item is reported, the groups' members.

        Repeats and emptied groups are dropped. So a reused group index is a new variable: the
        move that fills it always counts as its writer.
        """
        first = 0
        for turn in range(1 + self.ownership_count):  # what an ownership adds has its groups too
            for at in range(self.count):
                self._follow(self.partitions[at], changed, first)
            for at in range(self.run_count):
                self._follow_runs(self.runs[at], changed, first)
            first = changed.length
            if turn < self.ownership_count:
                self._follow_owners(self.ownerships[turn], changed)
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

    def _follow(self, partition: Partition, changed: IntBuffer, first: int) -> None:
        items, groups, cells = partition.items, partition.groups, partition._world._cells
        reported = changed.length
        for at in range(first, reported):
            if items._holds(changed.items[at]):
                changed.push(groups._cell(cells[changed.items[at]]))
        if changed.length > reported:
            return
        for at in range(first, reported):
            if groups._holds(changed.items[at]):
                item = cells[partition._head + changed.items[at] - groups._first]
                while item != END:
                    changed.push(items._first + item)
                    item = cells[partition._next + item]

    def _follow_runs(self, runs: Runs, changed: IntBuffer, first: int) -> None:
        items, groups, reported = runs.items, runs.groups, changed.length
        for at in range(first, reported):
            if items._holds(changed.items[at]):
                changed.push(groups._first + runs.group_of(changed.items[at] - items._first))
        for at in range(first, reported if changed.length == reported else first):
            if groups._holds(changed.items[at]):
                group = changed.items[at] - groups._first
                for item in range(runs.group_of(group), runs.end_of(group)):
                    changed.push(items._first + item)

    def _follow_owners(self, relation: Relation, changed: IntBuffer) -> None:
        parts, owners, reported = relation._parts, relation._owners, changed.length
        for at in range(reported):
            part = changed.items[at] - parts._first
            if parts._holds(changed.items[at]) and relation._owner[part] >= 0:
                changed.push(owners._first + relation._owner[part])
        wanted = OWNERS if changed.length == reported else 0
        for at in range(reported):
            if wanted > 0 and owners._holds(changed.items[at]):
                owner, wanted = changed.items[at] - owners._first, wanted - 1
                for entry in range(relation._start[owner], relation._start[owner + 1]):
                    changed.push(parts._first + relation._owned[entry])

    def _is_empty_group(self, cell: int) -> bool:
        empty = False
        for at in range(self.count):
            groups = self.partitions[at].groups
            empty |= groups._holds(cell) and groups._world._cells[cell] == 0
        return empty
