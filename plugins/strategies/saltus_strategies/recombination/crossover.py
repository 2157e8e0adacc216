"""Makes one state of two, where the variables have a gain table of values."""

import math

import numpy as np

from saltus import Routine, State, Struct, kernel, python_only, struct
from saltus_strategies.fields import Int32Pointer
from saltus_strategies.recombination.block import Block, optimise
from saltus_strategies.tables.raters import ValueRater


@struct
class Crossover(Struct):
    """Works on the variables where the two differ.

    No factor joins two connected parts of those, so each part comes from the state that scores
    more on it. Elimination then finds the best choice for each variable within the parts.
    """

    rater: ValueRater
    block: Block
    mine: Int32Pointer  # the codes of the two states
    theirs: Int32Pointer
    queue: Int32Pointer  # the variables that differ, part by part
    length: int
    is_met: Int32Pointer

    def __init__(self, rater: ValueRater) -> None:
        self.rater, self.block = rater, Block(rater.table)
        self.mine, self.theirs, self.queue, self.is_met = np.zeros((4, len(rater.items)), np.int32)
        self._cross = Routine(_cross, self)

    @python_only
    def take_from(self, state: State) -> float:
        """Improve the present state with the values of another, and return the gain."""
        np.asarray(self.theirs)[:] = state.values(self.rater.items)
        return self._cross.run()

    def meet(self, item: int) -> None:
        if not self.is_met[item]:
            self.queue[self.length], self.is_met[item] = item, 1
            self.length += 1

    def switch(self, item: int) -> bool:
        """Have the proposer give a variable the value of the other state."""
        return self.rater.give(item, self.untaken(item), -math.inf, True)

    def untaken(self, item: int) -> int:
        code: int = self.mine[item] + self.theirs[item] - self.rater.table.code[item] + 0
        return code

    def keep_a_gain(self, is_whole: bool) -> float:
        scorer, gain = self.rater.scorer, 0.0
        if is_whole and scorer.total > scorer.tie:
            gain = scorer.total
            scorer.accept()
        scorer.reject()
        scorer.total = 0.0
        return gain


@kernel
def _cross(both: Crossover) -> float:
    table, scorer = both.rater.table, both.rater.scorer
    for item in range(table.edges.count):
        both.mine[item], both.theirs[item] = (
            table.code[item],
            table.code_of(item, both.theirs[item]),
        )
        both.is_met[item] = both.mine[item] == both.theirs[item]
    scorer.world.spend(2 * table.edges.count)
    scorer.total, both.length = 0.0, 0
    return _by_parts(both) + _by_elimination(both)


@kernel
def _by_parts(both: Crossover) -> float:
    edges, done, gain = both.rater.table.edges, 0, 0.0
    for seed in range(edges.count):
        if both.is_met[seed]:
            continue
        both.meet(seed)
        is_whole = True
        while done < both.length:
            item, done = both.queue[done] + 0, done + 1
            is_whole = is_whole and both.switch(item)
            for edge in range(edges.start[item], edges.start[item + 1]):
                both.meet(edges.other[edge] + 0)
        gain += both.keep_a_gain(is_whole)
    return gain


@kernel
def _by_elimination(both: Crossover) -> float:
    block, done, gain = both.block, 0, 0.0
    while done < both.length:
        block.clear()
        while done < both.length and block.ordering.has_room():
            item, done = both.queue[done] + 0, done + 1
            block.join(item, both.untaken(item))
        optimise(block)
        is_whole = True
        for rank in range(block.ordering.kept):
            if is_whole and block.buckets.chosen[rank]:
                is_whole = both.switch(block.ranked(rank))
        gain += both.keep_a_gain(is_whole)
    return gain
