"""Binds proposers and options to a world."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from saltus.compiler.kernel import kernel
from saltus.compiler.routine import Routine
from saltus.errors import InputError, PluginError
from saltus.factors.adjacency import Adjacency
from saltus.factors.gains import checked_indices
from saltus.factors.graph import FactorGraph
from saltus.moves import choice_loops, loops
from saltus.moves.action import Action, Origin, Program, run_option
from saltus.moves.agenda import Agenda
from saltus.moves.choices import Choices, draw_choices, holding
from saltus.moves.frontier import Frontier
from saltus.moves.mapping import Link, Mapping
from saltus.moves.move import Move
from saltus.moves.option import Option, Step, nested
from saltus.moves.priority import Priority
from saltus.moves.proposer import Proposer
from saltus.moves.raters import Rater, TrialRater
from saltus.moves.relations import Relations
from saltus.moves.repeat import repeat
from saltus.state.variables import Variables

UNGUIDED = 0.1  # share of the draws that stay uniform, so that every state can be reached
TRIES = 8  # factors to try for one that leads out of a group


class Manner(NamedTuple):
    """What a search knows beyond the parts themselves."""

    table: Any = None  # a gain table
    rater: Any = None  # returns its rater of an action, or None
    single: frozenset[str] = frozenset()  # the proposers that change only their own argument
    guided: bool = False  # two arguments are drawn from the two ends of a factor


@kernel
def _draw_along_a_factor(link: Link) -> bool:
    items = link.items
    if items._world.random() < UNGUIDED:
        return link._next._draw()
    for _ in range(TRIES):
        item = items.draw()
        near = items.neighbours(item)
        if len(near):
            other = near[items._world.randint(len(near))] + 0
            link.arguments[0], link.arguments[1] = link.lift(item, 0), link.lift(other, 1)
            if link.lift(item, 1) != link.arguments[1] and not link.repeats(1):
                return True
    return False


class Actions:
    """Binds proposers and options, which it finds by name, to one factor graph."""

    def __init__(
        self,
        graph: FactorGraph,
        proposer: Callable[[str], Proposer],
        mapping: Callable[[str], Mapping],
        manner: Manner | None = None,
    ) -> None:
        self.graph, self.scorer, self.binder = graph, graph.scorer, graph.binder
        self.proposer, self.mapping, self.manner = proposer, mapping, manner or Manner()
        self.relations = Relations(graph.world)
        self.trials: list[TrialRater] = []
        self._bound: dict[Step, Action] = {}
        self._edges: dict[int, Adjacency] = {}

    def kinds(self, step: Step) -> list[Variables]:
        """Return the kinds of a step's arguments: for an option, those of its first step."""
        if isinstance(step, Option):
            return self.kinds(step.steps[0])
        part, world = self.proposer(step), self.scorer.world
        kinds = {name: world._kind(name, part._origin) for name in part.arguments}
        if missing := [name for name, kind in kinds.items() if kind is None]:
            known = ", ".join(world._kinds)
            raise PluginError(
                f"{part} takes a '{missing[0]}', but the domain's kinds are: {known}. "
                "Name a kind as `build` does."
            )
        return [kinds[name] for name in part.arguments]

    def bind(self, step: Step) -> Action:
        """Return an action that draws its own arguments."""
        if step not in self._bound:
            self._bound[step] = self._drawn(step)
        return self._bound[step]

    def forget_options(self) -> None:
        """Free the memory of the options that are bound. No search may be using them."""
        self._bound = {step: each for step, each in self._bound.items() if isinstance(step, str)}
        self.trials = []

    def _drawn(self, step: Step) -> Action:
        action, first = self._body(step), step
        while isinstance(first, Option):
            first = first.steps[0]
        part = self.proposer(first)
        if part.draw is not None:
            action._draw_by(self.binder.bind(part, part.draw, action.move))
        elif self.manner.guided and (link := self._along_factors(action)):
            action._draw_by(Routine(_draw_along_a_factor, link))
        return action

    def _along_factors(self, action: Action) -> Link | None:
        """Return a link that lifts variables to a step's arguments, if it takes two of theirs."""
        link = self._link(action)
        return link if link and action.move._arity == 2 and len(link.items._neighbours) else None

    def _link(self, action: Action) -> Link | None:
        link = Link(self.scorer.world, action.move, action.move)
        kinds, items = action.move._kinds, link.items
        lifts = all(each is items or each._members == items._first for each in kinds)
        return link if lifts and 1 <= len(kinds) <= 2 else None

    def can_repeat(self, step: Step) -> bool:
        return self._link(self._body(step)) is not None

    def fits(self, option: Option) -> bool:
        """Tell whether each loop in an option can take its step's arguments."""
        for each in nested(option):
            for link, step in zip(each.mappings, each.steps[1:], strict=True):
                is_rated = isinstance(link, Agenda) and link.kind != "repeat"
                if is_rated and not 1 <= len(self.kinds(step)) <= 2:
                    return False
                if is_rated and not getattr(link, "over", None) and not self.can_repeat(step):
                    return False
        return True

    def tabled(self, step: Step) -> Rater | None:
        """Return the gain table's rater of a proposer, if the table knows what that does."""
        table, action = self.manner.table, self._body(step)
        link = self._link(action)
        if not isinstance(step, str) or table is None or not link or table.items is not link.items:
            return None
        part = self.proposer(step)
        # A proposer's own draw may keep it from some variables, which a rater would not.
        action.role, action.changes_one = part.role, step in self.manner.single and not part.draw
        rater: Rater | None = self.manner.rater and self.manner.rater(table, action)
        return rater

    def _rater(self, step: Step) -> Rater:
        """Return a step bound for rating: from the gain table, if that holds the whole model."""
        action = self._body(step)
        if (link := self._link(action)) is None:
            raise InputError(
                f"An agenda cannot repeat '{step}'. Its step must take one or two variables of one "
                "kind, or their groups."
            )
        if not self.scorer._made_count and (rater := self.tabled(step)) is not None:
            return rater
        self.trials.append(TrialRater(action, link, self.edges(link.items)))
        return self.trials[-1]

    def edges(self, items: Variables) -> Adjacency:
        """Return the variables' factor neighbours, the strongest first, or else their nearest."""
        if id(items) in self._edges:
            return self._edges[id(items)]
        if own := [each for each in self.graph.edges(joint=True) if each.variables is items]:
            pairs = np.concatenate([np.reshape(each.pairs, (-1, 2)) for each in own])
            strength = np.concatenate([each.strength for each in own])
            order = np.argsort(-strength, kind="stable")
            found = Adjacency.of(len(items), checked_indices(pairs, items)[order], strength[order])
        else:
            near = items._neighbours
            found = Adjacency(items._neighbour_start, near, np.ones(len(near)))
        return self._edges.setdefault(id(items), found)

    def _loop(self, agenda: Agenda, step: Step, option: Program, previous: Move) -> Action:
        """`option.move` has all that the option has changed, and `previous` its last step's."""
        action, changes = Action(Move([]), self.scorer), option.move
        action.is_option = action._is_loop = True
        policy = Priority(agenda.policy, option.origin, self.scorer)
        option.origin.is_wanted |= policy.is_learned
        action._policy = policy
        if agenda.kind == "repeat":
            tried = self._fed(step, str(agenda.over), changes) if agenda.over else self._drawn(step)
            action._run_by(Routine(repeat, tried, agenda.reach, policy, action.move))
        elif agenda.over is None:
            rater = self._rater(step)
            frontier = Frontier(rater.items, changes, action.move, agenda.reach)
            action._run_by(Routine(loops.LOOPS[agenda.kind], frontier, rater))
        elif agenda.kind == "settle":
            repeats = isinstance(agenda.over, Agenda)
            each = agenda.over if isinstance(agenda.over, Agenda) else agenda
            if repeats and each.kind == "settle":
                raise InputError("An agenda that settles cannot be over another that does.")
            inner, path = self._over_choices(each, step, Move([]), Move([]))
            frontier = Frontier(path.choices.link.items, changes, action.move, agenda.reach)
            action._run_by(Routine(choice_loops.settle, frontier, path, inner, repeats, policy))
        else:
            action._run_by(self._over_choices(agenda, step, previous, action.move)[0])
        return action

    def _over_choices(
        self, agenda: Agenda, step: Step, seeds: Move, report: Move
    ) -> tuple[Routine, choice_loops.Path]:
        path = choice_loops.Path(agenda, self._choices(str(agenda.over), step), seeds, report)
        return Routine(choice_loops.LOOPS[agenda.kind], path), path

    def _choices(self, name: str, step: Step) -> Choices:
        part, action = self.mapping(name), self._body(step)
        if not 1 <= action.move._arity <= 2:
            raise InputError(
                f"An agenda cannot repeat '{step}': it must take one or two variables."
            )
        link = Link(self.scorer.world, Move([]), action.move)
        choices = Choices(link, action, part.ranked)
        if part.choices:
            choices._list = self.binder.bind(part, part.choices, link)
        else:
            choices._list = Routine(draw_choices, link, self.binder.bind(part, part.choose, link))
        if isinstance(step, Option):
            choices._hold_each = Routine(holding(), self.scorer.world, action, choices)
        else:
            proposer = self.proposer(step)
            choices._hold_each = self.binder.bind(proposer, holding(proposer.propose), choices)
        return choices

    def _body(self, step: Step) -> Action:
        action = Action(Move(self.kinds(step)), self.scorer)
        if isinstance(step, Option):
            action.is_option = True
            program = self._program(step, action.move)
            action._policy = program.steps[-1]._policy
            action._run_by(Routine(run_option, program))
        else:
            part = self.proposer(step)
            action._run_by(self.binder.bind(part, part.propose, action.move))
        return action

    def _fed(self, step: Step, mapping: str, previous: Move) -> Action:
        """Return a step whose arguments a mapping finds, from what another move has changed."""
        part, action = self.mapping(mapping), self._body(step)
        link = Link(self.scorer.world, previous, action.move)
        action._draw_by(self.binder.bind(part, part.choose, link))
        return action

    def _program(self, option: Option, move: Move) -> Program:
        program, steps = Program(), [self._body(option.steps[0])]
        program.move, program.origin = move, Origin()
        for link, following in zip(option.mappings, option.steps[1:], strict=True):
            if isinstance(link, Agenda):
                steps.append(self._loop(link, following, program, steps[-1].move))
            else:
                steps.append(self._fed(following, link, steps[-1].move))
        program.steps, program.length = steps, len(steps)
        program.termination = option.termination
        program.pass_on, program.best_prefix = option.pass_on, option.best_prefix
        program.scorer, program.relations = self.scorer, self.relations
        return program
