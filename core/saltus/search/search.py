"""One chain's search under a budget, as a strategy sees it."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from saltus.factors.adjacency import Adjacency
from saltus.moves.action import Action
from saltus.moves.mix import Mix
from saltus.moves.option import Option, Step
from saltus.moves.raters import Rater
from saltus.search.budget import Budget
from saltus.search.chain import Chain
from saltus.search.loop import Loop
from saltus.search.preparer import Preparer
from saltus.search.settings import SearchSettings
from saltus.search.states import State, present_state
from saltus.state.partition import Partition
from saltus.state.variables import Variables

LOOKING = 10  # work for each variable, between two looks at whether the goal is reached


class Search:
    """A strategy changes the `world` by its `steps`, and calls `offer` with each good state.

    It returns once the `budget` is spent. `best` is the best state offered, at first the start.
    `temperature` is the user's, or None, and `heat` multiplies one that is fitted. `learned`,
    `levels` and `ban` are the settings of those
    names, and `is_resumed` tells whether the start is an earlier solution.
    """

    def __init__(
        self,
        preparer: Preparer,
        steps: Sequence[Step],
        settings: SearchSettings,
        levels: bool,
        size: int,
        is_resumed: bool,
        budget: Budget,
    ) -> None:
        self._preparer, self._graph = preparer, preparer.graph
        self.world, self.scorer = self._graph.world, self._graph.scorer
        self.steps, self.size, self.levels = tuple(steps), size, levels and settings.levels
        self.temperature, self.is_resumed = settings.temperature, is_resumed
        self.heat = settings.heat or 1.0
        self.learned = settings.mix == "learned" or "mix" not in settings._given
        self.budget, self.ban, self._on_better = budget, settings.ban, settings.on_better
        for each in self._graph.templates:
            each.features._has_broken = each.whole_features._has_broken = False
        self._actions = preparer.prepare(steps, True, True)
        self._graph.recount()
        self._loop: Loop | None = None
        self._finest: Any = None
        self.best = self.present()
        self._rows = [(0, 0, 0, 0.0, self.best.score)]
        self._traced = self.best.rank
        self._bound = self._enough = math.inf
        self._looked = 0.0
        self._announced = -math.inf
        self._is_good_enough: Callable[[], bool] | None = None

    @property
    def table(self) -> Any:
        """The gain table in use, or None."""
        return self._graph.table

    @property
    def goal(self) -> float:
        """The score at which a feasible state ends the search."""
        return self._enough - self.scorer.tie

    def untabled(self) -> dict[str, bool]:
        """Return the templates that the table does not hold, and whether each is a constraint."""
        return {each.part.name: self._graph.is_hard(each) for each in self._graph.untabled()}

    def templates(self) -> dict[str, Any]:
        """Return the data of each template, by its name."""
        return {each.part.name: each.data for each in self._graph.templates}

    def waive(self, name: str) -> bool:
        """Drop the penalty on a template's constraints, so that only its own charges count.

        Tell whether that could be done. A weight of minus infinity needs the penalty.
        """
        (template,) = (each for each in self._graph.templates if each.part.name == name)
        if can_waive := not self._graph._has_hard(template):
            template.features._penalty = 0.0
        return can_waive

    def has_constraints(self) -> bool:
        """Tell whether the model has a hard constraint, as far as is known yet."""
        return self._graph.has_constraints()

    def action(self, step: Step) -> Action:
        """Return a proposer or an option, bound to the world."""
        return self._actions.bind(step)

    def rater(self, step: Step) -> Rater | None:
        """Return the gain table's rater of a step, if it has one."""
        return self._actions.tabled(step)

    def loop(self, steps: Sequence[Step]) -> Loop:
        """Return the loop over some of the steps. It takes the place of any earlier one."""
        self._loop = loop = Loop(self._chain(steps), self._actions.relations, ban=self.ban)
        loop._weights = np.array([e.weight if isinstance(e, Option) else 1.0 for e in steps])
        loop._counts_broken = any(self.untabled().values())
        loop._stopping.score = self.goal
        self._resume(self._graph.whole()[0])
        loop.forget()
        return loop

    def _chain(self, steps: Sequence[Step]) -> Chain:
        mix, bound = Mix(len(steps), self.learned, by_work=True), list(map(self.action, steps))
        return Chain(self.scorer, self._graph.weights, bound, mix, None)

    def present(self) -> State:
        """Return the present state, scored from nothing."""
        return present_state(self._graph)

    def restore(self, state: State) -> None:
        """Go back to a state."""
        self.world._restore(state.cells)
        if self.table is not None:
            self.table.load()
        self.world.spend(self.size if self.table is None else len(self.table.items))
        self._resume(state.score)

    def restore_noted(self) -> None:
        """Go back to the best state that the loop has noted."""
        assert self._loop
        self._loop.keeping = True
        self._loop.note()
        self.restore(State(self._loop.best_score, 0, np.asarray(self._loop._best.cells)))

    def _resume(self, score: float) -> None:
        if loop := self._loop:
            scorer = self.scorer
            loop.score = score - scorer._fines(scorer._violations) - scorer._charged[0]
            loop._best.is_lost = True

    def offer(self, state: State) -> bool:
        """Make a state the `best`, if it is better. Tell whether it was."""
        if is_better := state.beats(self.best, self.scorer.tie):
            self.best = state
            self._trace_if_better(state.score, state.broken)
        self.budget._is_ended |= not self.best.broken and self.best.score >= self.goal
        if self._on_better and not self.best.broken and self.best.score > self._announced:
            self._announced = self.best.score
            kinds = self.world._kinds.items()
            values = {name: self.best.values(kind).astype(np.int64) for name, kind in kinds}
            self._on_better(values, self.best.score)
        return is_better

    def adopt(self, variables: Variables, values: ArrayLike) -> State:
        """Give some variables these values, and return the state that this makes."""
        variables.assign(values)
        self._graph.reset()
        self._graph.recount()
        self.restore(state := self.present())
        return state

    def bound(self, score: float) -> None:
        """Say that no state scores more than this. The search ends if one reaches it."""
        self._bound = min(self._bound, score)
        self._stop_at(score)

    def _stop_at(self, score: float) -> None:
        self._enough = min(self._enough, score)
        if self._loop:
            self._loop._stopping.score = self.goal

    def look(self) -> None:
        """End the search if the present state is good enough. It is cheap, so call it often."""
        is_due = self.world.work() > self._looked + LOOKING * self.size
        if self._loop and self._loop.score >= self.goal and (is_due or self._loop._done):
            self._looked = self.world.work()
            self.offer(self.present())
        if self._is_good_enough and is_due and not self.budget._is_ended:
            self._looked = self.world.work()
            if self._is_good_enough() and not (state := self.present()).broken:
                self.best, self.budget._is_ended = state, True
                self._trace(state.score)

    def penalise(self, times: float) -> None:
        """Make the penalties so many times their first. Steps and loops must be bound anew."""
        counts = self.world._samples, self.world._calls, self.world._reads
        self._actions = self._preparer.prepare(self.steps, True, True, times)
        self._graph.recount()
        self.world._samples, self.world._calls, self.world._reads = counts

    def table_at(self, times: float) -> Any:
        """Return a new gain table, in which the penalties are so many times their present."""
        penalty = self._graph.penalty
        self._graph.penalise(times * penalty)
        table = self._preparer.tabulate(afresh=True)[0]
        self._graph.penalise(penalty)
        return table

    def show_level(self, partition: Partition, edges: Adjacency | None) -> None:
        """Let a partition's first items stand for the nodes of `edges` or, with None, stop that."""
        items, trials = partition.items, self._actions.trials
        if self._finest is None:
            self._finest = len(items), items._neighbour_start, items._neighbours
        shown = (edges.count, edges.start, edges.other) if edges else self._finest
        items._count, items._neighbour_start, items._neighbours = shown
        partition.groups._count = items._count
        for rater in trials:
            rater.edges = edges or self._actions.edges(items)
        self.world._undo(0)

    def _trace_if_better(self, score: float, broken: int = 0) -> None:
        if (-broken, score) > self._traced:
            self._traced = -broken, score + self.scorer.tie
            self._trace(score)

    def _trace(self, score: float) -> None:
        world = self.world
        self._rows.append(
            (world._samples, world._calls, world._accepted, self.budget.elapsed(), score)
        )
