"""Moves each hard constraint's penalty to where it is broken only for a while at a time."""

import math

from saltus.factors.graph import FactorGraph
from saltus.factors.scorer import BoundTemplate
from saltus.search.loop import Loop

# The share of a round's stages that are to end with a constraint broken. Primitives need to cross
# broken states, so a loose round starts RELAXED and is priced back, if it has the time. Options
# mend what they break, and only lose by a penalty that falls.
LOOSE, SHORT, STRICT, RELAXED = 0.9, 0.2, 0.0, 0.01
LOOSENED = 200  # stages, from which a round has that time
RISING, CLOSING = 0.5, 0.9  # shares of a round: until when it rises slowly, and may be broken
PACE, LARGEST_STEP = 40.0, 0.5  # in the log of a penalty: over a whole round, and in one stage
STREAK = 0.05  # share of a round; a longer push one way shows that the scale is wrong
WIDEST = 1e6  # times its first value, either way


class Penalties:
    def __init__(self, graph: FactorGraph, loop: Loop) -> None:
        self.graph, self.loop, self._broken = graph, loop, STRICT
        self._streaks = dict[int, float]()

    @property
    def templates(self) -> list[BoundTemplate]:
        """A constraint of infinite features shows itself only once it is broken."""
        found = list(filter(self.graph.is_hard, self.graph.templates))
        self.loop._counts_broken = bool(found)
        return found

    def harden(self) -> None:
        """Raise the penalty of each constraint that is broken now."""
        for each in filter(self._is_broken, self.templates):
            self._scale(each, math.exp(LARGEST_STEP))

    def open_round(self, by_options: bool, stages: float) -> None:
        self._broken = STRICT if by_options else LOOSE if stages >= LOOSENED else SHORT
        for each in self.templates if self._broken == LOOSE else ():
            self._scale(each, RELAXED)

    def adapt(self, began: float, done: float) -> None:
        """Follow the stage that took a round from the share `began` to `done`."""
        broken = self._broken * min((1 - done) / (1 - CLOSING), 1)
        for each in self.templates:
            push = 1 - broken if self._is_broken(each) else -broken
            streak = self._streaks.get(each.index, 0.0)
            streak = math.copysign(done - began, push) + (streak if streak * push > 0 else 0.0)
            self._streaks[each.index] = streak
            is_slow = self._broken == LOOSE and push > 0 and done < RISING
            haste = 1.0 if is_slow else max(abs(streak) / STREAK, 1) ** 2
            self._scale(each, math.exp(min(PACE * (done - began) * haste, LARGEST_STEP) * push))

    def _is_broken(self, each: BoundTemplate) -> bool:
        return self.graph.scorer._violations[each.index] > 0

    def _scale(self, each: BoundTemplate, times: float) -> None:
        old, first = each.features._penalty, self.graph.penalty / each.unit
        each.features._penalty = new = min(max(old * times, first / WIDEST), first * WIDEST)
        self.loop.score -= self.graph.scorer._violations[each.index] * (new - old)
