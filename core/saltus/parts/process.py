"""Decision processes: what a policy learner is given (Jiang et al. 2012)."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import attrs

from saltus.compiler.layout import Array


class Episode(NamedTuple):
    """One run of a stochastic policy on one case."""

    reward: float
    shaped: Array  # float[steps]: the reward, pushed back to the actions that earned it
    gradients: Array  # float[steps, weights]: of log pi(action | state), whoever chose the action


@attrs.frozen(eq=False, kw_only=True)
class DecisionProcess:
    """A search whose policy has `weights`, on `cases` numbered training cases.

    `play(weights, cases)` follows the best action always, and returns each case's reward.
    `explore(weights, case, oracle, seed)`, if there is one, samples an Episode: each action is
    the oracle's with chance `oracle`, and otherwise drawn from the Boltzmann policy.
    `scale` is a change in each weight that matters about equally. `episodes` is the budget.
    """

    weights: Array
    scale: Array
    cases: int
    play: Callable[[Array, Sequence[int]], Array]
    explore: Callable[[Array, int, float, int], Episode] | None = None
    episodes: int | None = None  # None: the learner's own choice
    seed: int = 0
