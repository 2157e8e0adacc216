"""Lets a policy learner fit the priority and the stop of "follow", for gain - lambda * work."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from saltus.compiler.kernel import kernel
from saltus.compiler.layout import Array
from saltus.compiler.routine import Routine, call_plugin
from saltus.errors import PluginError
from saltus.moves.agenda import FEATURES, PLAIN, Agenda
from saltus.moves.mix import Mix
from saltus.moves.option import Option, interleave
from saltus.parts.learner import Learner
from saltus.parts.process import DecisionProcess, Episode
from saltus.search.chain import Chain
from saltus.search.problem import Problem
from saltus.search.settings import search_settings

CASES = 400  # of each instance; a case is a seed
SAMPLES = 16  # in a case
SETTLING = 30  # work for each variable that brings it to the local optimum where the cases begin
SCALE = 0.3


def follows(option: Option) -> bool:
    return any(
        isinstance(link, Agenda) and link.kind == "follow" and not link.over
        for link in option.mappings
    )


def with_policy(option: Option, weights: Any) -> Option:
    links = [
        attrs.evolve(link, policy=weights)
        if isinstance(link, Agenda) and link.kind == "follow" and not link.over
        else link
        for link in option.mappings
    ]
    manner = {name: getattr(option, name) for name in ("termination", "pass_on", "best_prefix")}
    return Option(*interleave(option.steps, links), **manner)


@kernel
def _play(chain: Chain, samples: Array, totals: Array) -> None:
    """Add up the gains and the work of some samples, and keep none of them."""
    for _ in range(samples[0]):
        if chain.propose():
            totals[0] += max(chain.score_delta, 0.0)
            chain.reject()
        totals[1] += chain._work


class Arena:
    """One instance at a local optimum. Lambda is what plain best gain earns there for its work."""

    def __init__(self, problem: Problem, option: Option, settings: dict[str, Any]) -> None:
        plain = settings | {"options": (), "levels": False}
        problem.search(**plain | {"work": SETTLING * problem.size + 2e4})
        steps = (with_policy(option, PLAIN),)
        problem._begin(steps, search_settings({"start": "current"}), None, learning=False)
        actions = problem._preparer.prepare(steps, True, True)
        bound = [actions.bind(steps[0])]
        self.chain = Chain(actions.scorer, actions.graph.weights, bound, Mix(1, False), None)
        self.priorities = actions.priorities
        self._samples, self._totals = np.zeros(1, np.int64), np.zeros(2)
        self._play = Routine(_play, self.chain, self._samples, self._totals)
        gain, self.work = np.mean([self.totals(PLAIN, case) for case in range(CASES)], axis=0)
        self.gain = gain or problem._scorer.typical  # both of a case

    def totals(self, weights: Any, seed: int, samples: int = SAMPLES) -> Array:
        for each in self.priorities:
            np.asarray(each.weights)[:] = weights
        self.chain.world._seed(seed)
        self._samples[0], self._totals[:] = samples, 0.0
        self._play.run()
        return self._totals.copy()

    def reward(self, totals: Array) -> float:
        return float(totals[0] / self.gain - totals[1] / self.work)

    def explore(self, weights: Array, oracle: float, seed: int) -> Episode:
        """An action is credited with the new best that it led to, less its work."""
        shaped, gradients = [np.zeros(0)], [np.zeros((0, len(FEATURES)))]
        for sample in range(SAMPLES):
            for each in self.priorities:
                each.exploring, each.oracle, each.log.length = True, oracle, 0
            gain = self.totals(weights, seed * SAMPLES + sample, 1)[0]
            for each in self.priorities:
                rows, each.exploring = each.log.array().reshape(-1, 2 + len(FEATURES)), False
                ends = np.vstack([rows[:, :2], [gain, self.chain.world.work()]])
                cost = np.diff(ends[:, 1])
                shaped.append(np.diff(np.maximum(ends[:, 0], 0)) / self.gain - cost / self.work)
                gradients.append(rows[:, 2:])
        rewards = np.concatenate(shaped)
        return Episode(float(rewards.sum()), rewards, np.concatenate(gradients))


def fit_priority(
    problems: Sequence[Problem], option: Option, learner: Learner, settings: dict[str, Any]
) -> Option:
    """Return the option with a learned policy. `settings` are those of a search."""
    arenas = [Arena(problem, option, settings) for problem in problems]

    def play(weights: Array, cases: Sequence[int]) -> Array:
        places = ((arenas[case % len(arenas)], case) for case in cases)
        return np.array([arena.reward(arena.totals(weights, case)) for arena, case in places])

    process = DecisionProcess(
        weights=np.array(PLAIN),
        scale=np.full(len(PLAIN), SCALE),
        cases=CASES * len(arenas),
        play=play,
        explore=lambda weights, case, *how: arenas[case % len(arenas)].explore(weights, *how),
        seed=settings.get("seed", 0),
    )
    weights = np.array(call_plugin(str(learner), learner.fit, process), float)
    if weights.shape != process.weights.shape or not np.isfinite(weights).all():
        raise PluginError(f"{learner} must return {len(PLAIN)} finite weights.")
    return with_policy(option, weights.round(3))
