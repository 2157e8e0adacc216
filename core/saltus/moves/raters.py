"""A step that can be rated on a variable before it is made. Agendas and sweeps use these.

A rating only chooses the arguments: it is always the author's proposer that makes the change.
"""

import math

import numpy as np

from saltus.compiler.struct import Int64Pointer, Struct, python_only, struct
from saltus.factors.adjacency import Adjacency
from saltus.factors.scorer import Mark, Scorer
from saltus.moves.action import Action
from saltus.moves.mapping import Link
from saltus.state.variables import LINKED, Variables

TRIALS = 6  # second arguments to try for a variable, from its strongest factors


class Rater(Struct):
    """The base of a gain table's raters, which add three methods.

    `adjacency()` returns the factor neighbours. `rate(item)` picks the step's best arguments for
    a variable, and returns their gain. `make(item, least)` takes that step, unless it gains less.
    While `source` is a group, only its items are rated, and only for joining the `anchor`.
    """

    step: Action
    scorer: Scorer
    items: Variables
    gathers: bool  # it brings items together, so it is no use on those that have not moved
    source: int
    anchor: int
    _takes_group: bool  # as its first argument

    @python_only
    def bind(self, step: Action, items: Variables) -> None:
        self.step, self.scorer, self.items, self.source = step, step.scorer, items, -1
        self._takes_group = step.move._kinds[0]._members >= 0

    def offset(self, item: int) -> float:
        """Return the part of a rating that may change though no neighbour does."""
        return 0.0

    def carried(self, rating: float, weight: float) -> float:
        """Return a rating after a neighbour has taken the step, or NaN to have it made anew."""
        return math.nan

    def wakes(self, item: int, other: int, weight: float) -> bool:
        """Tell whether a change to `item` may have given its neighbour a gain."""
        return True

    def keep_if(self, least: float, mark: Mark) -> bool:
        """Score what the step did since `mark`, and undo it unless it gains so much."""
        if self.scorer.update() - mark[1] >= least:
            self.scorer.world._catch_up()
            return True
        self.scorer.take_back(mark)
        return False

    def _aim(self, item: int, old: int) -> None:
        """Have the rest of an item's old group follow it, if these are items of a partition."""
        if self.items._linked == LINKED:
            self.source, self.anchor = old, item

    def _admits(self, item: int) -> bool:
        return self.source < 0 or self.items[item] == self.source


@struct
class TrialRater(Rater):
    """For a step that no gain table knows: make it, score it, and undo it."""

    link: Link
    edges: Adjacency
    tried: Int64Pointer  # second arguments
    chosen: int
    generator: Int64Pointer  # as it was for the latest trial, and for the best

    def __init__(self, step: Action, link: Link, edges: Adjacency) -> None:
        self.bind(step, link.items)
        self.link, self.edges, self.gathers = link, edges, len(link.arguments) > 1
        self.tried, self.generator = np.zeros(TRIALS), np.zeros(8)

    def adjacency(self) -> Adjacency:
        return self.edges

    def list_partners(self, item: int) -> int:
        """Fill `tried` with the second arguments worth a trial, and return how many."""
        link, edges, count = self.link, self.edges, 0
        if len(link.arguments) == 1 or self.source >= 0:
            self.tried[0] = link.lift(self.anchor, 1) if len(link.arguments) > 1 else 0
            return 1
        own = link.lift(item, 1)
        for edge in range(edges.start[item], edges.start[item + 1]):
            self.tried[count] = link.lift(edges.other[edge] + 0, 1)
            is_new = self.tried[count] != own
            for earlier in range(count):
                is_new &= self.tried[earlier] != self.tried[count]
            count += is_new
            self.scorer.world.spend(1)
            if count == TRIALS:
                break
        return count

    def set_arguments(self, item: int, partner: int) -> bool:
        link = self.link
        link.arguments[0] = link.lift(item, 0)
        if len(link.arguments) == 1:
            return True
        link.arguments[1] = partner
        return not link.repeats(1)

    def rate(self, item: int) -> float:
        scorer, world, best = self.scorer, self.scorer.world, -math.inf
        mark = scorer.mark()
        for at in range(self.list_partners(item)):
            for word in range(4):
                self.generator[word] = world._generator[word]
            if self.set_arguments(item, self.tried[at]) and self.step.act():
                gain = scorer.update() - mark[1]
                scorer.take_back(mark)
                if gain > best:
                    best, self.chosen = gain, self.tried[at]
                    for word in range(4):
                        self.generator[4 + word] = self.generator[word]
        return best

    def make(self, item: int, least: float) -> bool:
        world = self.scorer.world
        mark = self.scorer.mark()
        self.set_arguments(item, self.chosen)
        world._swap_generator(self.generator)  # so that it draws what it drew in its trial
        acted = self.step.act()
        world._swap_generator(self.generator)
        return acted and self.keep_if(least, mark)
