"""Tries each proposer a few times, to learn what it does and how large its effects are."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from saltus.compiler.kernel import kernel
from saltus.compiler.layout import Array
from saltus.compiler.routine import Routine
from saltus.factors.precision import Magnitudes
from saltus.moves.action import Action
from saltus.moves.binding import Actions
from saltus.search.slices import undoing

TRIES = 64


class Survey(NamedTuple):
    single: frozenset[str]  # the proposers that changed nothing but their one argument
    seen: dict[str, set[int]]  # the values that each plain kind of variable took
    typical: float  # change in score, hard constraints apart; 1 if there was none
    widest: float  # the same, for the proposer whose changes are the largest
    largest: float
    magnitudes: Magnitudes


@kernel
def _tries(action: Action) -> bool:
    return action.draw() and action.act()


def survey(actions: Actions, proposers: Iterable[str]) -> Survey:
    """Walk away from the present state and come back, and set each constraint's unit.

    The generator is left as it was.
    """
    graph, scorer, world = actions.graph, actions.scorer, actions.scorer.world
    plain = {name: kind for name, kind in world._kinds.items() if not kind._linked}
    seen = {name: set(np.unique(kind.values())[:3].tolist()) for name, kind in plain.items()}
    for each in graph.templates:
        each.unit = 0.0  # so that no amount is taken for rounding
    generator, single, changes = np.array(world._generator), set(), list[float]()
    medians = [0.0]
    breaches = list[Array]()
    graph.penalise(0.0)
    for name in proposers:
        action, alone, first = actions.bind(name), [], len(changes)
        violations = scorer._violations._view()  # binding may have moved the cells
        attempt = Routine(_tries, action)
        with undoing(scorer):
            for _ in range(TRIES):
                scorer.begin()
                before = violations.copy()
                if not attempt.run():
                    continue
                touched, move = world._touched[: min(world._touches, TRIES)].tolist(), action.move
                alone.append(
                    move._arity == 1 and touched == [move._kinds[0]._cell(move.arguments[0])]
                )
                for kind, variables in plain.items():
                    seen[kind] |= {world._cells[c] for c in touched if variables._holds(c)}
                changes.append(abs(scorer.mark()[1]))
                breaches.append(violations - before)
        medians.append(np.median([each for each in changes[first:] if 0 < each < np.inf] or 0))
        single |= {name} if alone and all(alone) else set()
    np.asarray(world._generator)[:] = generator
    by_template = np.abs(breaches).reshape(len(breaches), len(graph.templates)).T
    for each, amounts in zip(graph.templates, by_template, strict=True):
        each.unit = _unit(amounts)
    sizes = [each for each in changes if 0 < each < np.inf] or [1.0]
    typical = float(np.median(sizes))
    magnitudes = Magnitudes().including([np.array(changes)])
    return Survey(frozenset(single), seen, typical, max(*medians, typical), max(sizes), magnitudes)


def _unit(amounts: Array) -> float:
    """Return a small breach, so that a penalty for each unit outweighs nearly any gain."""
    breaches = amounts[amounts > 1e-9 * amounts.max(initial=0.0)]
    return float(np.quantile(breaches, 0.1, method="lower")) if len(breaches) else 1.0
