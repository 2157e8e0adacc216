"""Tries each proposer a few times, to learn what it does and how large its effects are."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from saltus.factors.precision import Magnitudes
from saltus.inference.slices import undoing
from saltus.moves.binding import Actions

TRIES = 64


class Survey(NamedTuple):
    single: frozenset[str]  # the proposers that changed nothing but their one argument
    seen: dict[str, set[int]]  # the values that each plain kind of variable took
    typical: float  # change in score, hard constraints apart; 1 if there was none
    largest: float
    magnitudes: Magnitudes


def survey(actions: Actions, proposers: Iterable[str]) -> Survey:
    """Walk away from the present state and come back. The generator is left as it was."""
    scorer, world = actions.scorer, actions.scorer.world
    plain = {name: kind for name, kind in world._kinds.items() if not kind._linked}
    seen = {name: set(np.unique(kind.values())[:3].tolist()) for name, kind in plain.items()}
    generator, single, changes = np.array(world._generator), set(), []
    scorer.penalise(0.0)
    for name in proposers:
        action, alone = actions.bind(name), []
        with undoing(scorer):
            for _ in range(TRIES):
                if not (action.begin() and action.act(scorer, scorer.effort)):
                    continue
                touched, move = world._touched[: world._touches].tolist(), action.move
                alone.append(
                    move._arity == 1 and touched == [move._kinds[0]._cell(move.arguments[0])]
                )
                for kind, variables in plain.items():
                    seen[kind] |= {world._cells[c] for c in touched[:TRIES] if variables._holds(c)}
                scorer.total = 0.0
                changes.append(abs(scorer.update()))
        single |= {name} if alone and all(alone) else set()
    np.asarray(world._generator)[:] = generator
    sizes = [each for each in changes if 0 < each < np.inf] or [1.0]
    magnitudes = Magnitudes().including([np.array(changes)])
    return Survey(frozenset(single), seen, float(np.median(sizes)), max(sizes), magnitudes)
