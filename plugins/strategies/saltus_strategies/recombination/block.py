"""The best choice for a block of variables, each of which may take one other value."""

import numpy as np

from saltus import Struct, kernel, struct
from saltus_strategies.fields import Int32Pointer
from saltus_strategies.recombination.buckets import Buckets, maximise
from saltus_strategies.recombination.ordering import Ordering, put_in_order
from saltus_strategies.tables.value_table import ValueTable

MEMBERS = 8192  # at most


@struct
class Block(Struct):
    """Call `clear`, `join` while the `ordering` has room, and `optimise`.

    Its *members* are numbered as they join, and *ranked* in the order of their elimination.
    """

    table: ValueTable
    ordering: Ordering
    buckets: Buckets
    item: Int32Pointer  # by member
    step: Int32Pointer  # by member: its other code, less its present one
    member: Int32Pointer  # by variable, and -1 outside the block
    rank: Int32Pointer  # the same

    def __init__(self, table: ValueTable) -> None:
        count, ends, scopes = table.edges.count, len(table.edges.other), table.scopes
        self.table, self.ordering = table, Ordering(most := min(MEMBERS, count))
        # Room for every factor, of which little is ever touched.
        self.buckets = Buckets(most, ends + len(scopes.variable), 2 * ends + len(scopes.scores))
        self.item, self.step = np.zeros((2, most), np.int32)
        self.member, self.rank = np.full((2, count), -1, np.int32)

    def clear(self) -> None:
        for member in range(self.ordering.count):
            self.member[self.item[member]] = -1
        self.ordering.clear()

    def join(self, item: int, code: int) -> None:
        """Add a variable and its other code, which must not be its present one."""
        graph, edges, member = self.ordering, self.table.edges, self.ordering.add()
        self.member[item], self.item[member] = member, item
        self.step[member] = code - self.table.code[item]
        for edge in range(edges.start[item], edges.start[item + 1]):
            other = self.member[edges.other[edge]] + 0
            if other >= 0 and graph.is_new(other):
                graph.arc(member, other)
                graph.arc(other, member)
        graph.reads += 10 + edges.start[item + 1] - edges.start[item]

    def ranked(self, rank: int) -> int:
        item: int = self.item[self.ordering.order[rank]] + 0
        return item

    def step_of(self, item: int) -> int:
        step: int = self.step[self.member[item]] + 0
        return step


@kernel
def optimise(block: Block) -> None:
    """Leave in `buckets.chosen`, by rank, whether each variable is to take its other value."""
    ordering, buckets, table = block.ordering, block.buckets, block.table
    put_in_order(ordering, table.world)
    buckets.clear(ordering.kept)
    for rank in range(ordering.kept):
        block.rank[block.ranked(rank)] = rank
    for rank in range(ordering.kept):
        _add_factors(block, rank, block.ranked(rank))
    maximise(buckets)
    for rank in range(ordering.kept):
        block.rank[block.ranked(rank)] = -1
    table.world.spend(ordering.reads + buckets.reads)


@kernel
def _coupling(block: Block, edge: int, item: int, other: int) -> float:
    """Return what an edge adds when both its ends switch, beyond their own gains."""
    table, step, its_step = block.table, block.step_of(item), block.step_of(other)
    if table.binary:
        return float(table.edges.weight[edge] * step * its_step)
    apart = table.code[other] - table.code[item]
    times = (
        int(apart == 0)
        + int(apart == step - its_step)
        - int(apart == step)
        - int(apart == -its_step)
    )
    return float(table.equal[edge] * times)


@kernel
def _add_factors(block: Block, rank: int, item: int) -> None:
    """A variable's gain stands for its factors, but for those that it shares within the block."""
    table, buckets, step = block.table, block.buckets, block.step_of(item)
    edges, scopes, present = table.edges, table.scopes, table.first(item) + table.code[item]
    buckets.lead[rank] = table.field[present + step] - table.field[present]
    is_coupled = table.binary or table.has_equals
    for edge in range(edges.start[item], edges.start[item + 1] if is_coupled else 0):
        other = edges.other[edge] + 0
        buckets.reads += 2
        both = _coupling(block, edge, item, other) if block.rank[other] > rank else 0.0
        if both != 0:
            buckets.place(rank)
            buckets.place(block.rank[other] + 0)
            at = buckets.close()
            buckets.scores[at] = buckets.scores[at + 1] = buckets.scores[at + 2] = 0.0
            buckets.scores[at + 3] = both
    for at in range(scopes.own_start[item], scopes.own_start[item + 1]):
        own = scopes.own[at]
        factor, inside, leads = scopes.factor[own] + 0, 0, True
        for place in range(scopes.start[factor], scopes.start[factor + 1]):
            other = block.rank[scopes.variable[place]] + 0
            inside, leads = inside + (other >= 0), leads and not 0 <= other < rank
            buckets.reads += 2
        if inside > 1:
            entry = scopes.entry[factor]
            moved = entry + step * scopes.stride[own]
            buckets.lead[rank] -= scopes.scores[moved] - scopes.scores[entry]
        if inside > 1 and leads:
            _copy_factor(block, factor)


@kernel
def _copy_factor(block: Block, factor: int) -> None:
    scopes, buckets, entries = block.table.scopes, block.buckets, 1
    buckets.index[0] = scopes.entry[factor]
    for place in range(scopes.start[factor], scopes.start[factor + 1]):
        item = scopes.variable[place] + 0
        if block.rank[item] >= 0:
            buckets.place(block.rank[item] + 0)
            entries = buckets.double(entries, block.step_of(item) * scopes.stride[place])
    first = buckets.close()
    for entry in range(entries):
        buckets.scores[first + entry] = scopes.scores[buckets.index[entry]]
    buckets.reads += 10 + entries
