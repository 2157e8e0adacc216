"""Rates a proposer from a gain table. It is still the proposer that makes the change."""

import math

import numpy as np

from saltus import Action, Adjacency, Rater, struct
from saltus_strategies.fields import FloatPointer
from saltus_strategies.tables.group_table import GroupTable
from saltus_strategies.tables.value_table import ValueTable

MOVE, DETACH, MERGE = range(3)
EFFECTS = {("move", "ig"): MOVE, ("detach", "i"): DETACH, ("merge", "gg"): MERGE}
DRAWS = 4  # calls, for each value, that a proposer gets to come up with a good one


def rater_of(table: GroupTable | ValueTable, step: Action) -> Rater | None:
    """A proposer's role says what it does to a partition. To values, its deeds do."""
    if isinstance(table, ValueTable):
        return ValueRater(step, table) if step.changes_one else None
    shape = "".join("i" if each is table.items else "g" for each in step.kinds())
    effect = EFFECTS.get((step.role or "", shape))
    return None if effect is None else GroupRater(step, table, effect)


@struct
class GroupRater(Rater):
    """For a proposer whose role says what it does to a partition that has a gain table."""

    table: GroupTable
    effect: int
    known: FloatPointer  # each item's gain when a sweep last rated it, or infinity

    def __init__(self, step: Action, table: GroupTable, effect: int) -> None:
        self.bind(step, table.items)
        self.table, self.effect, self.gathers = table, effect, effect != DETACH
        self.known = np.zeros(len(table.label))

    def adjacency(self) -> Adjacency:
        return self.table.edges

    def rate(self, item: int) -> float:
        table, arguments = self.table, self.step.move.arguments
        own = table.label[item]
        arguments[0] = own if self.effect == MERGE else item
        if self.effect == MERGE:
            gain = table.best_merge(own)
        elif self.effect == MOVE and self.source < 0:
            gain = table.best_move(item)
        else:
            alone = table.partition.size(own) == 1
            if self.effect == DETACH and alone:
                return -math.inf
            group = table.label[self.anchor] if self.effect == MOVE else table.partition.spare()
            gain = table.gain(item, group + 0) if group != own else -math.inf
        if self.effect != DETACH:
            arguments[1] = table.target
        return gain

    def offset(self, item: int) -> float:
        table = self.table
        if self.effect != MOVE or self.source < 0:
            return 0.0
        return table.joining(item, table.label[self.anchor]) - table.staying(item)

    def carried(self, rating: float, weight: float) -> float:
        return rating + 2 * weight if self.effect == MOVE and self.source >= 0 else math.nan

    def wakes(self, item: int, other: int, weight: float) -> bool:
        apart: bool = self.table.label[item] != self.table.label[other]
        return self.effect == DETACH or apart == (weight > 0)

    def make(self, item: int, least: float) -> bool:
        """Make the step that was last rated, unless it gains less than `least`."""
        mark = self.scorer.mark()
        return self.step.act() and self.keep_if(least, mark)

    def ceiling(self, item: int) -> float:
        """Guess cheaply at the most that an item can gain, so that a sweep skips the settled."""
        ceiling: float = self.known[item]
        return ceiling

    def visited(self, item: int, gain: float, moved: bool) -> None:
        edges = self.table.edges
        if self.table.dense:
            return
        self.known[item] = max(self.table.top, 0.0) - gain if moved else self.table.top
        for edge in range(edges.start[item], edges.start[item + 1] if moved else 0):
            if self.wakes(item, edges.other[edge], edges.weight[edge]):
                self.known[edges.other[edge]] = math.inf

    def warm(self, temperature: float) -> None:
        self.table.heat = temperature

    def forget(self) -> None:
        for item in range(self.table.edges.count):
            self.known[item] = math.inf


@struct
class ValueRater(Rater):
    """For a proposer that changes only its own argument, which has a gain table."""

    table: ValueTable

    def __init__(self, step: Action, table: ValueTable) -> None:
        self.bind(step, table.items)
        self.table = table

    def adjacency(self) -> Adjacency:
        return self.table.edges

    def rate(self, item: int) -> float:
        return self.table.best_move(item)

    def make(self, item: int, least: float) -> bool:
        table = self.table
        code = 1 - table.code[item] if table.binary else table.pick(item, least)
        return code >= 0 and self.give(item, code, least, False)

    def give(self, item: int, code: int, least: float, exactly: bool) -> bool:
        """Ask the proposer for a value. Unless `exactly`, any that gains enough will do."""
        table, step = self.table, self.step
        mark, value = self.scorer.mark(), table.value_of(code)
        for _ in range(DRAWS * table.size(item)):
            step.move.arguments[0] = item
            if not step.act(value):
                continue
            given = self.items[item]
            if not step.changed_only_its_argument() or (
                given == value if exactly else table.gain(item, given) >= least
            ):
                return self.keep_if(least, mark)
            self.scorer.take_back(mark)
        return False

    def ceiling(self, item: int) -> float:
        return self.table.best_move(item)

    def visited(self, item: int, gain: float, moved: bool) -> None:
        """The table is always up to date."""

    def warm(self, temperature: float) -> None:
        """The proposer draws the value."""

    def forget(self) -> None:
        """The table is always up to date."""
