"""Proposers and options bound to a world, ready to run (Singh 2009, 3.5)."""

import math
from collections.abc import Callable

from saltus.compiler.kernel import kernel
from saltus.compiler.routine import Routine
from saltus.compiler.struct import Constant, Struct, struct
from saltus.errors import PluginError
from saltus.factors.scorer import Scorer
from saltus.moves.mapping import Link, Mapping
from saltus.moves.move import Move
from saltus.moves.option import Option, Step
from saltus.moves.proposer import Proposer
from saltus.moves.relations import Relations
from saltus.state.variables import Variables

TIE = 1e-9  # scores closer than this are equal


@struct
class Effort(Struct):
    """Counts the work of a search, so that nothing needs to read a clock."""

    calls: int  # runs of a primitive proposer
    writes: int  # journal entries that those runs made


@struct
class Action(Struct):
    """A primitive or an option. Inside an option, `choose` is the mapping that feeds it."""

    move: Move
    propose: Routine
    choose: Routine
    has_choose: bool
    is_option: bool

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
            effort.writes += journal.length - mark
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
        if not acted and not option.pass_on:
            break
        option.absorb(step.move, acted)
        if acted and option.best_prefix:
            total = scorer.update()
            if total > best + TIE:
                best, mark, features = total, world._journal.length, scorer.log.indices.length
                reported, log_q_ratio = move._changed.length, move.log_q_ratio
    if option.best_prefix and world._journal.length > mark:
        world._undo(mark)
        scorer.log.truncate(features)
        scorer.total = best if mark > start else base
        move._changed.length, move.log_q_ratio = reported, log_q_ratio


class Actions:
    """Binds proposers and options, which it finds by name, to one scorer's world."""

    def __init__(
        self,
        scorer: Scorer,
        proposer: Callable[[str], Proposer],
        mapping: Callable[[str], Mapping],
    ) -> None:
        self.scorer, self.binder, self.proposer, self.mapping = (
            scorer,
            scorer.binder,
            proposer,
            mapping,
        )
        self.relations, self.effort = Relations(scorer.world), Effort()

    def kinds(self, step: Step) -> list[Variables]:
        """Return the kinds of a step's arguments: for an option, those of its first step."""
        if isinstance(step, Option):
            return self.kinds(step.steps[0])
        part, world = self.proposer(step), self.scorer.world
        kinds = {name: world._kind(name, part._origin) for name in part.arguments}
        if missing := [name for name, kind in kinds.items() if kind is None]:
            known = ", ".join(world._kinds)
            raise PluginError(
                f"{part} takes a '{missing[0]}', but the domain's kinds are: {known}."
            )
        return [kinds[name] for name in part.arguments]

    def bind(self, step: Step) -> Action:
        """Return an action that draws its own arguments."""
        action, first = self._body(step), step
        while isinstance(first, Option):
            first = first.steps[0]
        part = self.proposer(first)
        if part.draw is not None:
            action.choose, action.has_choose = self.binder.bind(part, part.draw, action.move), True
        return action

    def _body(self, step: Step) -> Action:
        action = Action()
        action.move, action.is_option = Move(self.kinds(step)), isinstance(step, Option)
        if isinstance(step, Option):
            action.propose = Routine(run_option, self._program(step, action.move))
        else:
            part = self.proposer(step)
            action.propose = self.binder.bind(part, part.propose, action.move)
        action.choose = action.propose  # never called, but compiled code may read any field early
        return action

    def _program(self, option: Option, move: Move) -> Program:
        steps = [self._body(step) for step in option.steps]
        for previous, name, step in zip(steps, option.mappings, steps[1:], strict=False):
            part, link = self.mapping(name), Link(self.scorer.world, previous.move, step.move)
            step.choose, step.has_choose = self.binder.bind(part, part.choose, link), True
        program = Program()
        program.steps, program.length, program.move = steps, len(steps), move
        program.termination = option.termination
        program.pass_on, program.best_prefix = option.pass_on, option.best_prefix
        program.scorer, program.relations, program.effort = self.scorer, self.relations, self.effort
        return program
