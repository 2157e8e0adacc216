"""A Markov chain over a world: propose, then accept or reject. Learners drive it too."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from saltus.compiler.buffer import IntBuffer
from saltus.compiler.kernel import kernel
from saltus.compiler.routine import Routine
from saltus.compiler.struct import (
    FloatArray,
    Int8Pointer,
    Int64Array,
    Int64Pointer,
    Struct,
    struct,
)
from saltus.factors.scorer import Scorer
from saltus.moves.action import Action
from saltus.moves.binding import Actions
from saltus.moves.mix import Mix
from saltus.state.effort import Effort
from saltus.state.world import World


@struct
class Chain(Struct):
    """After `propose` returns True, read the proposal, then call `accept` or `reject`.

    `length` is the number of primitive calls that the proposal took. While learning,
    `metric_delta` and `feature_delta` are filled in as well as `score_delta`.
    """

    world: World
    weights: FloatArray
    feature_delta: FloatArray
    score_delta: float
    metric_delta: float
    log_q_ratio: float
    length: int
    samples: int
    accepted: int
    _actions: list[Action]
    _action: int
    _mix: Mix
    _scorer: Scorer
    _effort: Effort
    _accesses: int
    _metric: Routine
    _has_metric: bool
    _attempt: Routine
    _active: Int64Array  # the features in `feature_delta`
    _active_count: int
    _is_active: Int8Pointer
    _saved_rng_state: Int64Pointer  # for this proposal, and for the one remembered
    _remembered: int

    def __init__(
        self, actions: Actions, bound: Sequence[Action], mix: Mix, metric: Routine | None
    ) -> None:
        scorer = actions.scorer
        self.world, self.weights, self._scorer = scorer.world, scorer.weights, scorer
        self._actions, self._mix, self._effort = list(bound), mix, actions.effort
        self._effort.calls = self._effort.accesses = 0
        self.feature_delta, self._active, self._is_active = np.zeros((3, len(scorer.weights)))
        self._saved_rng_state, self._remembered = np.zeros(8), -1
        self._attempt = Routine(_attempt, self)
        self._attempt.guard = scorer.recover
        self._metric, self._has_metric = metric or self._attempt, metric is not None

    def propose(self) -> bool:
        """Make one sample. Returns False, with nothing changed, if the proposer declined."""
        self.samples += 1
        self._action = self._mix.pick(self.world)
        if self._attempt.run():
            return True
        self.reject()
        return False

    def accept(self) -> None:
        """Keep the proposal."""
        self.accepted += 1
        self.world._commit()
        self._mix.reward(self._action, self.score_delta, self.length, self._accesses)

    def reject(self) -> None:
        """Undo the proposal."""
        self._scorer.undo(0)
        self._mix.reward(self._action, 0.0, self.length, self._accesses)

    def metropolis(self, temperature: float) -> bool:
        """Draw whether Metropolis-Hastings would accept. At 0, any move but a loss is."""
        if temperature <= 0:
            return self.score_delta >= 0
        log_odds = self.score_delta / temperature + self.log_q_ratio
        return log_odds >= 0 or (log_odds > -30 and self.world.random() < math.exp(log_odds))

    def changed_features(self) -> Any:
        """Return the indices where `feature_delta` may not be 0."""
        return self._active[: self._active_count]

    def remember(self) -> None:
        """Note the latest proposal, so that `recall` can make it again."""
        self._remembered = self._action
        for at in range(4):
            self._saved_rng_state[4 + at] = self._saved_rng_state[at]

    def recall(self) -> bool:
        """Make the remembered proposal again, from the same state. It is not a new sample."""
        if self._remembered < 0:
            return False
        self._action = self._remembered
        self.world._swap_generator(self._saved_rng_state)
        changed = self._attempt.run() != 0
        self.world._swap_generator(self._saved_rng_state)
        self._remembered = -1
        if not changed:
            self.reject()
        return changed

    def _measure(self) -> float:
        """Return the metric's change under the whole proposal."""
        self.world._rebase()
        return self._metric.run()

    def _gather(self, indices: IntBuffer, values: Any) -> None:
        for at in range(self._active_count):
            self.feature_delta[self._active[at]] = 0.0
            self._is_active[self._active[at]] = 0
        self._active_count = 0
        for at in range(indices.length):
            feature = indices.items[at]
            self.feature_delta[feature] += values.items[at]
            if not self._is_active[feature]:
                self._is_active[feature] = 1
                self._active[self._active_count] = feature
                self._active_count += 1


@kernel
def _attempt(chain: Chain) -> bool:
    """Run the picked action and score it. Compiled once, and called by address."""
    action, scorer, effort = chain._actions[chain._action], chain._scorer, chain._effort
    for at in range(4):
        chain._saved_rng_state[at] = chain.world._generator[at]
    calls, accesses = effort.calls, effort.accesses
    scorer.total = 0.0
    scorer.log.truncate(0)
    changed = False
    if action.begin():
        changed = action.act(scorer, effort)
    else:
        effort.calls += 1  # the proposer ran, and found no arguments
    chain.length, chain._accesses = effort.calls - calls, effort.accesses - accesses
    if not changed:
        return False
    chain.score_delta, chain.log_q_ratio = scorer.update(), action.move.log_q_ratio
    if scorer.log.recording:
        chain._gather(scorer.log.indices, scorer.log.values)
        chain.metric_delta = chain._measure() if chain._has_metric else 0.0
    # Steps that only put things back are no move.
    is_level = abs(chain.score_delta) < scorer.tie
    return not (action.is_option and is_level and _is_restored(chain.world))


@kernel
def _is_restored(world: World) -> bool:
    world._rebase()
    restored = True
    for at in range(world._touches):
        restored &= world._cells[world._touched[at]] == world._before[world._touched[at]]
    return restored
