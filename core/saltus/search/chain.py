"""A Markov chain over a world: propose, then accept or reject. Learners drive it too."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from saltus.compiler.buffer import IntBuffer
from saltus.compiler.kernel import kernel
from saltus.compiler.layout import Array
from saltus.compiler.routine import Routine
from saltus.compiler.struct import (
    FloatArray,
    Int8Pointer,
    Int64Array,
    Int64Pointer,
    Struct,
    python_only,
    struct,
)
from saltus.factors.graph import LARGEST
from saltus.factors.scorer import Scorer
from saltus.moves.action import Action
from saltus.moves.mix import Mix
from saltus.state.world import READS_PER_CALL, World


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
    _work: float  # that the proposal took
    _metric: Routine
    _has_metric: bool
    _attempt: Routine
    _active: Int64Array  # the features in `feature_delta`
    _active_count: int
    _is_active: Int8Pointer
    _saved_rng_state: Int64Pointer  # for this proposal, and for the one remembered
    _remembered: int

    def __init__(
        self,
        scorer: Scorer,
        weights: Array,
        bound: Sequence[Action],
        mix: Mix,
        metric: Routine | None,
    ) -> None:
        self.world, self.weights, self._scorer = scorer.world, weights, scorer
        self._actions, self._mix = list(bound), mix
        self.feature_delta, self._active, self._is_active = np.zeros((3, len(weights)))
        self._saved_rng_state, self._remembered = np.zeros(8), -1
        self._attempt = Routine(_attempt, self)
        self._attempt.guard = scorer._recover
        self._metric, self._has_metric = metric or self._attempt, metric is not None

    def propose(self) -> bool:
        """Make one sample. Returns False, with nothing changed, if the proposer declined."""
        changed = self._propose()
        self.world._catch_up()  # the caller may read the variables
        return changed

    def _propose(self) -> bool:
        self.samples += 1
        self._action = self._mix.pick(self.world)
        if self._attempt.run():
            return True
        self.reject()
        return False

    def accept(self) -> None:
        """Keep the proposal."""
        self.accepted += 1
        self._scorer.accept()
        self._mix.record(self._action, min(self.score_delta, LARGEST), self._work)

    def reject(self) -> None:
        """Undo the proposal."""
        self._scorer.reject()
        self._mix.record(self._action, 0.0, self._work)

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
        self.world._catch_up()
        self._remembered = -1
        if not changed:
            self.reject()
        return changed

    @python_only
    def _listen(self, step: int, samples: int, work: float) -> tuple[Array, Array]:
        firsts, gains = np.zeros(samples, np.int64), np.zeros(samples)
        count = int(Routine(_try_step, self, step, self.world.work() + work, firsts, gains).run())
        return firsts[:count], gains[:count]

    def _measure(self) -> float:
        """Return the metric's change under the whole proposal."""
        self.world._catch_up()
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
    action, scorer, world = chain._actions[chain._action], chain._scorer, chain.world
    for at in range(4):
        chain._saved_rng_state[at] = world._generator[at]
    calls, reads = world._calls, world._reads
    scorer.begin()
    changed = False
    if action.draw():
        changed = action.act()
    else:
        world._calls += 1  # the proposer ran, and found no arguments
    if changed:
        chain.score_delta, chain.log_q_ratio = scorer._last_update(), action.move.log_q_ratio
    chain.length = world._calls - calls
    chain._work = 1 + chain.length + (world._reads - reads) * (1 / READS_PER_CALL)
    if not changed:
        return False
    if scorer._log.recording:
        chain._gather(scorer._log.indices, scorer._log.values)
        chain.metric_delta = chain._measure() if chain._has_metric else 0.0
    # Steps that only put things back are no move.
    is_level = abs(chain.score_delta) < scorer.tie
    return not (action.is_option and is_level and _is_restored(world))


@kernel
def _is_restored(world: World) -> bool:
    world._catch_up()
    world._rebase()
    restored = True
    for at in range(world._touches):
        restored &= world._cells[world._touched[at]] == world._before[world._touched[at]]
    return restored


@kernel
def _try_step(chain: Chain, step: int, limit: float, firsts: Array, gains: Array) -> int:
    count, chain._action = 0, step
    move = chain._actions[step].move
    while count < len(gains) and chain.world.work() < limit:
        if chain._attempt.run():
            firsts[count] = move.arguments[0] if move._arity else 0
            gains[count] = chain.score_delta
            count += 1
        chain._scorer.reject()
    return count
