"""Under a budget, the share of the work that each proposer or option gets."""

import math

import numpy as np

from saltus.compiler.struct import Constant, FloatPointer, Struct, struct

MEMORY = 0.97  # share of the records that outlasts a pass
FLOOR = 0.3  # share of the work that is divided by the prior alone


@struct
class Shares(Struct):
    """An action is paid only for a new peak of the score, which it shares with those that led up.

    So a move that merely undoes a kick earns nothing, and a kick that leads somewhere does.
    """

    count: Constant
    learned: bool
    prior: FloatPointer  # 0 for an action that is not in use
    share: FloatPointer
    spent: FloatPointer  # work, over its share
    gain: FloatPointer
    work: FloatPointer
    stake: FloatPointer  # the size of its accepted changes since the last peak
    below: float  # the peak less the present score

    def __init__(self, count: int, learned: bool) -> None:
        self.count, self.learned = count, learned
        self.prior, self.share, self.spent, self.gain, self.work, self.stake = np.zeros((6, count))

    def open_pass(self) -> None:
        priors, rates, least = 0.0, 1e-300, math.inf
        for at in range(self.count):
            self.gain[at], self.work[at] = MEMORY * self.gain[at], MEMORY * self.work[at]
            self.share[at] = self.gain[at] / (self.work[at] + 1) if self.prior[at] > 0 else 0.0
            priors, rates = priors + self.prior[at], rates + self.share[at]
            least = min(least, self.spent[at] if self.prior[at] > 0 else math.inf)
        for at in range(self.count):
            earned = (1 - FLOOR) * self.share[at] / rates if self.learned else 0.0
            self.share[at] = FLOOR * self.prior[at] / priors + earned
            self.spent[at] = self.spent[at] - least if self.prior[at] > 0 else 0.0
            self.stake[at] = 0.0
        self.below = 0.0

    def pick(self) -> int:
        """Return the action that is furthest behind its share."""
        chosen = -1
        for at in range(self.count):
            if self.prior[at] > 0 and (chosen < 0 or self.spent[at] < self.spent[chosen]):
                chosen = at
        return chosen

    def record(self, action: int, change: float, work: float) -> None:
        self.spent[action] += work / self.share[action]
        self.work[action] += work
        self.stake[action] += abs(change)
        self.below -= change
        if self.below < 0:
            stakes = 0.0
            for at in range(self.count):
                stakes += self.stake[at]
            for at in range(self.count):
                self.gain[at] -= self.below * self.stake[at] / stakes
                self.stake[at] = 0.0
            self.below = 0.0
