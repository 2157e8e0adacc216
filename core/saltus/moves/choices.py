"""Rates all of a mapping's choices for a step, side by side and without making them."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from saltus.compiler.kernel import is_kernel, kernel
from saltus.compiler.routine import Routine
from saltus.compiler.struct import Constant, FloatPointer, Struct, struct
from saltus.factors.scorer import Scorer
from saltus.moves.action import Action
from saltus.moves.mapping import Link
from saltus.state.edits import ROOM
from saltus.state.world import World

DRAWS = 4  # of a mapping that lists nothing, and only chooses
BLINK = 0.01  # chance of overlooking a choice, so that a step is not the same every time


@struct
class Choices(Struct):
    """The link's offers from `first` on are the present choices. Earlier ones are a chain's."""

    link: Link
    step: Action
    scorer: Scorer
    is_ranked: bool
    first: int
    gain: FloatPointer  # of each present choice, once they are rated
    arity: Constant
    _list: Routine
    _hold_each: Routine  # runs the step on each choice, and keeps its edit or else its gain
    _rate: Routine

    def __init__(self, link: Link, step: Action, is_ranked: bool) -> None:
        self.link, self.step, self.scorer, self.is_ranked = link, step, step.scorer, is_ranked
        self.gain, self.arity = np.zeros(ROOM), step.move._arity
        self._rate = Routine(_rate, self)

    def list(self, first: int) -> int:
        """Ask the mapping, and return how many choices it has."""
        offers = self.link._offers
        self.first = offers.length = first
        self._list.run()
        offers.length = min(offers.length, first + ROOM)
        self.scorer.world.spend(10 + 2 * (offers.length - first))
        return offers.length - first

    def rate(self) -> None:
        self._rate.run()

    def best(self, count: int, blinks: bool) -> int:
        """Return the rank of the rated choice that gains most, or -1 if none changes anything."""
        chosen, most = -1, -math.inf
        for rank in range(count):
            if self.gain[rank] > most and not (blinks and self.scorer.world.random() < BLINK):
                chosen, most = rank, self.gain[rank]
        return chosen

    def take(self, at: int) -> bool:
        """Take the step with one of the link's offers."""
        return self.step.act(self.link._take(at))


@kernel
def draw_choices(link: Link, choose: Routine) -> None:
    for _ in range(DRAWS):
        if choose.run():
            link.offer(link.arguments[0], link.arguments[1] if len(link.arguments) > 1 else -1)


@kernel
def _run_option(world: World, step: Action, move: Any) -> None:
    step._propose.run()


@functools.cache
def holding(propose: Callable[..., Any] = _run_option) -> Callable[..., None]:
    """Return a loop over the choices that has the proposer compiled into it."""

    def hold_each(world: World, data: Any, choices: Choices) -> None:
        scorer, link, move = choices.scorer, choices.link, choices.step.move
        mark, count = scorer.mark(), link._offers.length - choices.first
        for rank in range(count):
            move._clear()
            move.wanted = link._take(choices.first + rank)
            propose(world, data, move)
            choices.gain[rank] = -math.inf
            if world._journal.length > mark[0] or scorer._must_make():
                choices.gain[rank] = scorer.update() - mark[1]
                world.spend(10 + world._journal.length - mark[0])
                scorer.take_back(mark)
            elif world._held:
                edits, world._held = scorer._edits[world._held - 1], 0
                edits._choice[edits._count], edits._gain[edits._count] = rank, 0.0
                edits._count += 1
        world.spend(2 * count)

    return kernel(hold_each) if is_kernel(propose) else hold_each


@kernel
def _rate(choices: Choices) -> None:
    scorer = choices.scorer
    choices._hold_each.run()
    for number in range(1, scorer._structures + 1):
        edits = scorer._edits[number - 1]
        edits.start, edits.stop, edits._count = 0, edits._count, 0
        for at in range(scorer._count if edits.stop else 0):
            template = scorer._templates[at]
            if template.structure == number:
                scorer._rate_all(template)
                scorer.world.spend(edits.stop)
        for row in range(edits.stop):
            choices.gain[edits._choice[row]] = edits._gain[row]
