"""Proposers and options bound to a world, ready to run (Singh 2009, 3.5)."""

import math
from typing import Any

from saltus.compiler.kernel import kernel
from saltus.compiler.routine import Routine
from saltus.compiler.struct import Constant, Struct, python_only, struct
from saltus.factors.scorer import Scorer
from saltus.moves.move import Move
from saltus.moves.relations import Relations
from saltus.state.variables import Variables


@struct
class Action(Struct):
    """A proposer or an option, bound to a world. `draw` sets its arguments, and `act` runs it."""

    move: Move
    scorer: Scorer
    is_option: bool
    draws_its_own: bool  # a `draw` or a mapping picks its arguments, and not uniformly
    _propose: Routine
    _choose: Routine
    _is_loop: bool
    _is_drawn: bool  # and not yet run, so the move holds what the draw has set

    def __init__(self, move: Move, scorer: Scorer) -> None:
        self.move, self.scorer = move, scorer
        self.role: str | None = None
        self.changes_one = False
        self._policy: Any = None  # of a loop, or of the one that ends an option

    def draw(self) -> bool:
        """Pick the arguments. Tell whether there are any."""
        self.move._clear()
        self.move.wanted = -1
        self._is_drawn = self._choose.run() != 0 if self.draws_its_own else self.move._draw()
        return self._is_drawn

    def act(self, value: int = -1) -> bool:
        """Run it with the present arguments, and tell whether anything changed.

        `value` is what `move.other_value` is to answer for the first argument, if it is not -1.
        """
        world = self.scorer.world
        world._catch_up()
        mark = world._journal.length
        if not self._is_drawn:
            self.move._clear()
            self.move.wanted = value
        self._is_drawn = False
        self._propose.run()
        if not self.is_option:
            world._calls += 1
            world._reads += world._journal.length - mark
        return world._journal.length > mark or world._held != 0

    def changed_only_its_argument(self) -> bool:
        """Tell whether no other variable than the first argument has been written since scoring."""
        world, cell = self.scorer.world, self.move._kinds[0]._first + self.move.arguments[0]
        return world._touches == 0 or (world._touches == 1 and world._touched[0] == cell)

    @python_only
    def kinds(self) -> list[Variables]:
        """Return the variables that each argument is one of."""
        return list(self.move._kinds)

    @python_only
    def _run_by(self, routine: Routine) -> None:
        self._propose = self._choose = routine  # compiled code may read any field early

    @python_only
    def _draw_by(self, routine: Routine) -> None:
        self._choose, self.draws_its_own = routine, True


@struct
class Origin(Struct):
    """The move's score, its penalties and the work, when an option or an inner one began."""

    total: float
    fines: float
    work: float
    is_wanted: bool


@struct
class Program(Struct):
    """An option's steps. An option is itself an action, and so nests."""

    steps: list[Action]
    length: Constant
    termination: float
    pass_on: bool
    best_prefix: bool
    move: Move
    scorer: Scorer
    relations: Relations
    origin: Origin

    def absorb(self, step: Move, acted: bool) -> None:
        """Add a step's report to the option's. A step that did nothing reports its arguments."""
        if not acted:
            step._clear()
            for position in range(step._arity):
                step.report(step._kinds[position], step.arguments[position])
        self.relations.complete(step._changed)
        self.move.log_q_ratio += step.log_q_ratio
        self.move._extend(step)


@kernel
def run_option(option: Program) -> None:
    scorer, move, world = option.scorer, option.move, option.scorer.world
    kept = scorer.mark() if option.best_prefix else (0, 0.0, 0)
    reported, log_q_ratio, best = 0, 0.0, -math.inf
    if option.origin.is_wanted:
        option.origin.total = scorer.update()
        option.origin.fines = scorer._fines(scorer._violations)
        option.origin.work = world.work()
    for position in range(move._arity):
        option.steps[0].move.arguments[position] = move.arguments[position]
    for at in range(option.length):
        step = option.steps[at]
        stops = at > 0 and option.termination > 0 and world.random() < option.termination
        if stops or (at > 0 and not step.draw()):
            break
        acted = step.act()
        if not (acted or option.pass_on or step._is_loop):
            break
        option.absorb(step.move, acted)
        if acted and option.best_prefix and scorer.update() > best + scorer.tie:
            kept = scorer.mark()
            best, reported, log_q_ratio = kept[1], move._changed.length, move.log_q_ratio
    if option.best_prefix and (world._journal.length > kept[0] or world._held):
        scorer.take_back(kept)
        move._changed.length, move.log_q_ratio = reported, log_q_ratio
