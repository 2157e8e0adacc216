"""Proposers and options bound to a world, ready to run (Singh 2009, 3.5)."""

import math

from saltus.compiler.kernel import kernel
from saltus.compiler.routine import Routine
from saltus.compiler.struct import Constant, Struct, struct
from saltus.factors.scorer import Scorer
from saltus.moves.move import Move
from saltus.moves.relations import Relations
from saltus.state.effort import Effort


@struct
class Action(Struct):
    """A primitive or an option. Inside an option, `choose` is the mapping that feeds it."""

    move: Move
    propose: Routine
    choose: Routine
    has_choose: bool
    is_option: bool
    is_loop: bool

    def begin(self) -> bool:
        """Pick the arguments; tell whether there are any."""
        self.move._clear()
        return self.choose.run() != 0 if self.has_choose else self.move._draw()

    def act(self, scorer: Scorer, effort: Effort) -> bool:
        """Run with the arguments picked; tell whether anything changed."""
        journal = scorer.world._journal
        mark = journal.length
        self.propose.run()
        if not self.is_option:
            effort.calls += 1
            effort.accesses += journal.length - mark
        return journal.length > mark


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
    effort: Effort

    def absorb(self, step: Move, acted: bool) -> None:
        """Add a step's report to the option's. A step that did nothing reports its arguments."""
        if not acted:
            step._clear()
            for position in range(step._arity):
                step.report(step._kinds[position], step.arguments[position])
        self.relations.complete(step._changed)
        self.move.log_q_ratio += step.log_q_ratio
        for at in range(step._changed.length):
            self.move._changed.push(step._changed.items[at])


@kernel
def run_option(option: Program) -> None:
    scorer, move, world = option.scorer, option.move, option.scorer.world
    base = scorer.update() if option.best_prefix else 0.0
    start = mark = world._journal.length
    features, reported, log_q_ratio, best = scorer.log.indices.length, 0, 0.0, -math.inf
    first = option.steps[0].move
    first._clear()
    for position in range(move._arity):
        first.arguments[position] = move.arguments[position]
    for at in range(option.length):
        step = option.steps[at]
        stops = at > 0 and option.termination > 0 and world.random() < option.termination
        if stops or (at > 0 and not step.begin()):
            break
        acted = step.act(scorer, option.effort)
        if not (acted or option.pass_on or step.is_loop):
            break
        option.absorb(step.move, acted)
        if acted and option.best_prefix:
            total = scorer.update()
            if total > best + scorer.tie:
                best, mark, features = total, world._journal.length, scorer.log.indices.length
                reported, log_q_ratio = move._changed.length, move.log_q_ratio
    if option.best_prefix and world._journal.length > mark:
        scorer.undo(mark)
        scorer.log.truncate(features)
        scorer.total = best if mark > start else base
        move._changed.length, move.log_q_ratio = reported, log_q_ratio
