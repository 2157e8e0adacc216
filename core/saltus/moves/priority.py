"""The policy of a loop that mends: which item is next, and when to give up (Jiang et al. 2012)."""

from collections.abc import Sequence

import numpy as np

from saltus.compiler.buffer import FloatBuffer
from saltus.compiler.struct import FloatPointer, Struct, struct
from saltus.factors.scorer import Scorer
from saltus.moves.action import Origin
from saltus.moves.agenda import FEATURES, PLAIN

WIDTH = len(FEATURES)
OFFERED, NEWEST, STOP, DRAWDOWN, RECOVERED, STALE, WAITING, PACE = range(WIDTH)
PATIENCE = 8.0  # failures in a row at which `stale` is a half
LARGEST = 4.0  # that a feature can be
FIGURES = 3  # of a row in the log, before its features


@struct
class Priority(Struct):
    """Scores are measured in what the option had lost or won when the loop began.

    If `every` is not 0, one run in so many adds a row to the `log` for each turn, and one for its
    end: the turn, the option's gain and its work so far, and the features.
    """

    weights: FloatPointer
    features: FloatPointer
    origin: Origin
    scorer: Scorer
    is_learned: bool
    unit: float
    stale: int  # failures in a row
    latest: float  # the gain at the latest decision
    pace: float  # the gain of a turn, lately
    every: int
    runs: int
    log: FloatBuffer

    def __init__(self, weights: Sequence[float] | None, origin: Origin, scorer: Scorer) -> None:
        self.weights, self.is_learned = np.array(weights or PLAIN), weights is not None
        self.features, self.log = np.zeros(WIDTH), FloatBuffer()
        self.origin, self.scorer = origin, scorer

    def stops(self, waiting: float, turn: int) -> bool:
        """Decide before a turn. `waiting` is the share of the loop's items that are left."""
        if not self.is_learned:
            return False
        scorer, features = self.scorer, self.features
        gain = scorer.update() - self.origin.total
        unfined = gain + scorer._fines(scorer._violations) - self.origin.fines
        if turn == 0:
            self.unit, self.stale, self.pace = max(abs(unfined), scorer.tie), 0, 0.0
        else:
            self.stale = 0 if gain > self.latest + scorer.tie else self.stale + 1
            self.pace += (gain - self.latest - self.pace) * 3 / (turn + 2)
        self.latest = gain
        features[STOP], features[WAITING] = 1.0, min(waiting, LARGEST)
        features[DRAWDOWN] = min(max(-unfined / self.unit, -LARGEST), LARGEST)
        features[RECOVERED] = 1.0 if gain > -scorer.tie else 0.0
        features[STALE] = self.stale / (self.stale + PATIENCE)
        # How much of the loss as many turns again would win back, at the present pace.
        features[PACE] = min(self.pace * turn / max(-gain, scorer.tie), 1.0) if turn else 1.0
        halt = 0.0
        for feature in range(STOP, WIDTH):
            halt += self.weights[feature] * features[feature]
        self._record(turn, gain)
        scorer.world.spend(4)
        return halt > 0

    def close(self, turn: int) -> None:
        """End a run, after so many turns."""
        if self.every:
            self._record(turn, self.scorer.update() - self.origin.total)
            self.runs += 1

    def _record(self, turn: int, gain: float) -> None:
        if self.every and self.runs % self.every == 0:
            self.log.push(turn)
            self.log.push(gain)
            self.log.push(self.scorer.world.work() - self.origin.work)
            for feature in range(WIDTH):
                self.log.push(self.features[feature])
