"""Picks the next proposer or option: uniformly, or by what each has lately gained for its work."""

import math

import numpy as np

from saltus.compiler.struct import Constant, FloatPointer, Struct, struct
from saltus.state.world import World

MIXES = ("uniform", "learned")
MEMORY = 0.97  # share of the records that outlasts a gain
IDLE, IDLE_MEMORY = 3.0, 0.8  # the same, each time that a gain is so many times overdue
SMOOTHING = 8  # gains that the usual one, and the usual wait for one, are taken over
WINDFALL = 8.0  # usual gains that one counts for, at most
HOPE = 0.05  # the credit, in usual gains, of an action that has none
# With shares that go as this power of the credit, they settle at the square of the rate of gain.
POWER = 2 / 3


@struct
class Mix(Struct):
    """Gives each action a share of the work, or else draws them uniformly.

    An action is credited only for a new peak of the score, as far as it has itself gained since
    the last. So undoing a loss earns nothing, and a move that only loses dwindles to a trickle.
    """

    count: Constant
    learned: bool
    by_work: bool
    prior: FloatPointer  # 0 for an action that is not in use
    credit: FloatPointer
    share: FloatPointer
    spent: FloatPointer  # work, over its share
    # The most work that a run counts for. Without a budget a search may end within a few samples,
    # so this starts low and grows with each run, and a costly action gets its early turns.
    dearest: FloatPointer
    net: FloatPointer  # its accepted changes since the last peak
    below: float  # the peak less the present score
    usual: float  # gain
    interval: float  # the usual work from one gain to the next
    waited: float
    overdue: float

    def __init__(self, count: int, learned: bool, by_work: bool = False) -> None:
        self.count, self.learned, self.by_work = count, learned, by_work or learned
        self.prior, self.credit, self.share, self.spent, self.net = np.zeros((5, count))
        np.asarray(self.prior)[:], self.interval = 1.0, 10.0 * count
        self.dearest = np.full(count, math.inf if by_work else 2.0)
        self.open()

    def open(self) -> None:
        """Take the present score for the peak, and heed a change in the priors."""
        least = math.inf
        for at in range(self.count):
            least = min(least, self.spent[at] if self.prior[at] > 0 else math.inf)
        for at in range(self.count):
            self.spent[at] = max(self.spent[at] - least, 0.0) if self.prior[at] > 0 else 0.0
            self.net[at] = min(self.net[at], 0.0)
        self.below = 0.0
        self.fade(1.0)

    def pick(self, world: World) -> int:
        """Return the action that is furthest behind its share."""
        if not self.by_work:
            return world.randint(self.count)
        chosen, least = 0, math.inf
        for at in range(self.count):
            if self.prior[at] > 0 and self.spent[at] < least:
                chosen, least = at, self.spent[at]
        return chosen

    def record(self, action: int, change: float, work: float) -> None:
        if not self.by_work:
            return
        self.spent[action] += min(work, self.dearest[action]) / self.share[action]
        self.dearest[action] += 1
        if self.learned:
            self.waited += work
            self.net[action] += change
            self.below -= change
            if self.below < 0:
                self.reward(-self.below)
            elif self.waited > self.overdue:
                self.fade(IDLE_MEMORY)

    def reward(self, gain: float) -> None:
        # Gains have a long tail, and one windfall says little about the next try.
        worth = min(gain / (self.usual or gain), WINDFALL)
        self.usual = (self.usual or gain) * (1 + (worth - 1) / SMOOTHING)
        stakes = 1e-300
        for at in range(self.count):
            stakes += max(self.net[at], 0.0)
        for at in range(self.count):
            self.credit[at] += worth * max(self.net[at], 0.0) / stakes
            self.net[at] = min(MEMORY * self.net[at], 0.0)
        self.interval += (self.waited - self.interval) / SMOOTHING
        self.below = self.waited = 0.0
        self.fade(MEMORY)

    def fade(self, memory: float) -> None:
        self.overdue = self.waited + IDLE * self.interval
        for at in range(self.count):
            self.credit[at] *= memory
            claim = (self.credit[at] + HOPE) ** POWER if self.learned else 1.0
            self.share[at] = self.prior[at] * claim
