"""Looks for what R-hat cannot see: states that matter, but that no chain has reached."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import attrs
import numpy as np

from saltus_strategies.fields import (
    Array,
)
from saltus_strategies.tables.value_table import ValueTable
from saltus_strategies.tempering.history import stacked
from saltus_strategies.tempering.tempered_chain import TemperedChain

OFFERS = 8  # of each value in all, after which a likely one has almost surely been drawn
LOOKED_AT = 8  # draws of each chain whose conditional distributions are worked out
LIKELY = 0.05  # a probability that cannot go unseen by chance
SCOUTS, SCOUT_DRAWS = 12, 20  # with 4 chains, two equal modes are then missed once in 30,000
SCOUT_WARMUP = 0.8
FAR_BELOW = 5.0  # nats under the least likely draw, from which a mode is passed over


class BlindSpots:
    """`spare()` builds one more chain, so that looking disturbs none of the others."""

    def __init__(self, chains: Sequence[TemperedChain], spare: Callable[[], TemperedChain]) -> None:
        self._chains, self._spare = chains, functools.cache(spare)

    def find(self, marginals: Sequence[Any], draws: dict[str, Array]) -> str | None:
        """Return a sentence on the first that is found."""
        still = {name: (each == each[:1, :1]).all(axis=(0, 1)) for name, each in draws.items()}
        for own in marginals:
            if found := self._unseen_value(own, draws[own.kind.name], still[own.kind.name].any()):
                return found
        has_crossed = all(each.crosses_ladder for each in self._chains)
        if not has_crossed and any(each.any() for each in still.values()):
            return self._other_mode(draws, still)
        return None

    def _unseen_value(self, own: Any, draws: Array, has_still: bool) -> str | None:
        """A value that is likely, given the other variables' draws, must have been drawn."""
        kind, chains = own.kind, self._chains
        if kind.variables.is_held():
            return None
        sweeps = sum(each.record.count for each in chains) * chains[0].plan.thin
        is_wide = kind.sizes is not None and OFFERS * int(kind.sizes.max()) > sweeps
        table = self._table() if kind.sizes is not None and (is_wide or has_still) else None
        if (
            table is None
            or table.items is not self._spare().sampling.variables[chains[0].kinds.index(kind)]
        ):
            if not any(each.replicas.accepted for each in chains):
                return "The chains never moved, so the marginals show only their start."
            if is_wide:
                return f"The chains were too short to try each value of a {kind.name}."
            return None
        picked = draws[:, np.linspace(0, draws.shape[1] - 1, LOOKED_AT).astype(int)]
        states = picked.reshape(-1, draws.shape[2])
        chance = sum(_conditionals(table, each, chains[0].plan.temperature) for each in states)
        unseen = np.where(own.probability == 0, chance / len(states), 0)
        if unseen[at := int(unseen.argmax())] < LIKELY:
            return None
        variable = int(own.variable[at])
        return (
            f"No chain gave {kind.called(variable)} the value "
            f"{own.value_name(variable, int(own.value[at]))!s:.60}, though its probability is "
            f"about {unseen[at]:.2f}, so the marginals cannot be trusted."
        )

    def _table(self) -> ValueTable | None:
        table = self._spare().sampling.table()
        return table if isinstance(table, ValueTable) else None

    def _other_mode(self, draws: dict[str, Array], still: dict[str, Array]) -> str | None:
        """A variable that never moved may be certain, or every chain may be stuck in one mode.

        Short chains from fresh starts look for another. One that finds it gets a full chain's
        budget, in which it leaves a mode that is merely a trap.
        """
        first, scout = self._chains[0], self._spare()
        brief = attrs.evolve(
            first.plan,
            seconds=None,
            draws=SCOUT_DRAWS,
            warmup=SCOUT_WARMUP,
            thin=1,
            rungs=1,
            start=None,
            draws_only=True,
        )
        drawn = stacked([each.record.scores for each in self._chains])[0]
        scores = {}
        for seed in range(first.seed + 1, first.seed + 1 + SCOUTS):
            _explore(scout, brief, seed)
            if any(_dissent(scout, draws, still)):
                scores[seed] = stacked([scout.record.scores])[0].max()
        if not scores or max(scores.values()) < drawn.min() - FAR_BELOW * brief.temperature:
            return None
        _explore(scout, brief, max(scores, key=scores.__getitem__))
        full = attrs.evolve(first.plan, seconds=None, draws=first.record.count, draws_only=True)
        scout.go_on(attrs.evolve(full, rungs=first.replicas.rungs))
        scout.run(None, [False], lambda _: None)
        for name in _dissent(scout, draws, still):
            return (
                f"The chains never moved {name}, and one from another start keeps it at another "
                "value, so the marginals cannot be trusted."
            )
        return None


def _conditionals(table: ValueTable, state: Array, temperature: float) -> Array:
    """Return each value's probability, given the other variables of a state."""
    table.items.assign(state)
    table.load()
    row, scores = np.asarray(table.row), np.asarray(table.field) / temperature
    sizes = np.diff(row)
    weights = np.exp(scores - np.repeat(np.maximum.reduceat(scores, row[:-1]), sizes))
    chances: Array = weights / np.repeat(np.add.reduceat(weights, row[:-1]), sizes)
    return chances


def _explore(scout: TemperedChain, plan: Any, seed: int) -> None:
    scout.seed = seed
    scout.start(plan)
    scout.run(None, [False], lambda _: None)


def _dissent(
    scout: TemperedChain, draws: dict[str, Array], still: dict[str, Array]
) -> Iterator[str]:
    """Name the variables that never moved in `draws`, and mostly differ in the scout's."""
    for kind, history in zip(scout.kinds, scout.record.draws, strict=True):
        if history.length and not kind.variables.is_held():
            differs = (stacked([history])[0][0] != draws[kind.name][0, 0]).mean(axis=0) > 0.5
            yield from map(kind.called, np.flatnonzero(differs & still[kind.name])[:1])
