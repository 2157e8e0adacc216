"""Lets a policy learner fit when an option's last loop gives up, for reward - lambda * work.

A search records the loop as it runs to its end. Stopping only cuts such a record short, so any
policy can be replayed on it exactly, and the oracle is the best stop in hindsight.
"""

import math
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from saltus.compiler.layout import Array
from saltus.compiler.routine import call_plugin
from saltus.discovery.bench import Bench
from saltus.discovery.budgets import Budget
from saltus.discovery.entries import Entry
from saltus.errors import PluginError
from saltus.moves.agenda import PLAIN, Agenda
from saltus.moves.option import Option, manner_of, parts_of
from saltus.moves.priority import FIGURES, STOP, WIDTH
from saltus.parts.learner import Learner
from saltus.parts.process import DecisionProcess, Episode

RECORDED = 4e6  # work of a search that is recorded whole. A longer one skips samples.
CASES, LEAST = 400, 30  # that the samples are dealt into, and the fewest samples to learn from
MOST_ROWS, EPISODES = 150_000, 16_000  # so that a fit takes a second or two
WINDOW = 50  # gains, over which the temperature of a stretch of the search is estimated
LARGEST = 3.0  # temperatures that a change counts for
SHARPNESS = 4.0  # of the Boltzmann policy, so that the plain weights explore only a little
SCALE = 1.0


def last_loop(option: Option) -> Agenda | None:
    """Return the agenda that ends an option, if it can have a policy."""
    link = option.mappings[-1]
    return link if isinstance(link, Agenda) and link._takes_policy else None


def with_policy(option: Option, weights: Any) -> Option:
    parts = parts_of(option)
    parts[-2] = attrs.evolve(parts[-2], policy=weights)
    return Option(*parts, **manner_of(option))


def record(
    bench: Bench, halt: Any, entry: Entry, option: Option, instance: int, seed: int, budget: Budget
) -> Array:
    """Search with an entry, and return a row for each turn of one option's last loop."""
    agenda = last_loop(option)
    assert agenda
    plain = with_policy(option, (*(agenda.policy or PLAIN)[:STOP], *PLAIN[STOP:]))
    with bench.problem(instance) as problem:
        planned = bench.planned(problem, entry.swapping(option, plain), seed=seed, **budget)
        policy = planned.search.action(plain)._policy
        policy.every = math.ceil(budget.get("work", 4 * RECORDED) / RECORDED)
        planned.run(halt)
        rows: Array = policy.log.array().reshape(-1, FIGURES + WIDTH)
        return rows


def _worth(gains: Array, heat: Array) -> Array:
    """An annealer lives on small losses too, so a change counts by its size, if it is accepted."""
    worth: Array = np.minimum(abs(gains) / heat, LARGEST) * np.exp(np.minimum(gains / heat, 0))
    return worth


class Replay:
    """Each sample has a row for each turn at which it could stop, and a last one for its end."""

    def __init__(self, records: Sequence[Array]) -> None:
        rows = np.concatenate(records)
        rows = rows[np.cumsum(rows[:, 0] == 0) % (1 + len(rows) // MOST_ROWS) == 0]
        turn, gain, self.work = rows[:, :FIGURES].T
        self.features, self.first = rows[:, FIGURES:], np.flatnonzero(turn == 0)
        self.last = np.r_[self.first[1:], len(rows)][: len(self.first)] - 1
        gained = np.flatnonzero(gain[self.last] > 1e-9 * abs(gain).max(initial=0))
        self.is_enough = len(self.first) >= LEAST and len(gained) >= 3
        if self.is_enough:
            window = np.ones(min(WINDOW, len(gained)))
            sums = (np.convolve(e, window, "same") for e in (gain[self.last][gained], gained >= 0))
            heat = np.interp(np.arange(len(self.first)), gained, np.divide(*sums))
            heat, final = np.repeat([heat, gain[self.last]], self.last - self.first + 1, axis=1)
            # A loss that the loop would have mended is no move of this option, however small.
            self.worth = _worth(gain, heat) * (gain >= np.minimum(final, 0) - 1e-9 * heat)
            self.cases = min(CASES, len(self.first))
            self.price(np.array(PLAIN))

    def ends(self, weights: Array) -> Array:
        """Return the row at which each sample ends."""
        stops = np.einsum("rf,f->r", self.features, weights) > 0  # BLAS would take every core
        stops[self.last] = True
        rows = np.flatnonzero(stops)
        return rows[rows.searchsorted(self.first)]

    def price(self, weights: Array) -> None:
        """Set lambda to what this policy earns for its work."""
        ends = self.ends(weights)
        worth, work = self.worth[ends].sum(), self.work[ends].sum()
        self.rewards = (self.worth / worth - self.work / work) * self.cases

    def play(self, weights: Array, cases: Sequence[int]) -> Array:
        dealt = np.arange(len(self.first)) % self.cases
        return np.bincount(dealt, self.rewards[self.ends(weights)])[list(cases)]

    def explore(self, weights: Array, case: int, oracle: float, seed: int) -> Episode:
        """Going on is credited with the change in the reward that stopping would bring."""
        rng, total, shaped, gradients = np.random.default_rng(seed), 0.0, [], []
        for first, last in zip(
            self.first[case :: self.cases], self.last[case :: self.cases], strict=True
        ):
            features, rewards = self.features[first:last], self.rewards[first : last + 1]
            chance = 1 / (1 + np.exp(np.minimum(-SHARPNESS * features @ weights, 30)))
            best_later = np.maximum.accumulate(rewards[::-1])[::-1][1:]
            by_oracle, drawn = rng.random((2, len(chance)))
            stops = np.where(by_oracle < oracle, rewards[:-1] >= best_later, drawn < chance)
            end = int(np.r_[stops, True].argmax())
            total += rewards[end]
            shaped.append((np.diff(rewards) * ~stops)[: end + 1])
            gradients.append((SHARPNESS * (stops - chance)[:, None] * features)[: end + 1])
        return Episode(total, np.concatenate(shaped), np.concatenate(gradients))


def fit_policy(
    option: Option, records: Sequence[Array], learner: Learner, seed: int
) -> list[Option]:
    """Return the option with a learned stop, and with a bolder one at the price that this sets."""
    replay, agenda, found = Replay(records), last_loop(option), []
    assert agenda
    weights = np.array(PLAIN)
    for _ in range(2 * replay.is_enough):
        process = DecisionProcess(
            weights=weights,
            scale=np.full(WIDTH, SCALE),
            cases=replay.cases,
            play=replay.play,
            explore=replay.explore,
            episodes=min(EPISODES, 40 * replay.cases),
            seed=seed,
        )
        weights = np.array(call_plugin(str(learner), learner.fit, process), float)
        if weights.shape != (WIDTH,) or not np.isfinite(weights).all():
            raise PluginError(f"{learner} must return {WIDTH} finite weights.")
        if not replay.worth[replay.ends(weights)].any():
            break
        replay.price(weights)
        order = (agenda.policy or PLAIN)[:STOP]
        found.append(with_policy(option, (*order, *weights[STOP:].round(2))))
    return found


def reordered(option: Option) -> list[Option]:
    """Return the option with other orders of its last loop. No record can replay those."""
    if (agenda := last_loop(option)) is None or agenda.kind != "settle":
        return []
    offered, newest, *stop = agenda.policy or PLAIN
    orders = [(offered + 1, newest), (offered - 1, newest)]
    if isinstance(agenda.over, Agenda):
        orders = [(offered, 1 - newest)]
    return [with_policy(option, (*each, *stop)) for each in orders]
