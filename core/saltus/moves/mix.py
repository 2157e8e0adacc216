"""Picks the next proposer or option: uniformly, or by what each has lately gained for its work."""

import math

import numpy as np

from saltus.compiler.struct import Constant, FloatPointer, Struct, struct
from saltus.state.effort import work
from saltus.state.world import World

MIXES = ("uniform", "learned")
MEMORY = 0.98  # share of an action's record that outlasts its next try
EXPLORATION = 0.03  # share of the picks that stay uniform


@struct
class Mix(Struct):
    """The learned policy is a bandit whose state is each action's recent gain and work.

    An action's record fades only as it is tried. One that has been left alone therefore keeps
    its old rate while the others' fall, and so gets its turn again.
    """

    count: Constant
    learned: bool
    gain: FloatPointer
    work: FloatPointer
    preference: FloatPointer

    def __init__(self, count: int, learned: bool) -> None:
        self.count, self.learned = count, learned
        self.gain, self.work, self.preference = np.ones((3, count))

    def pick(self, world: World) -> int:
        if not self.learned or world.random() < EXPLORATION:
            return world.randint(self.count)
        total = 0.0
        for at in range(self.count):
            total += self.preference[at]
        rest, at = world.random() * total - self.preference[0], 0
        while rest > 0 and at < self.count - 1:
            at += 1
            rest -= self.preference[at]
        return at

    def reward(self, action: int, score_delta: float, calls: int, accesses: int) -> None:
        if not self.learned:
            return
        # Gains have a long tail, and one windfall says little about the next try.
        gain = math.log1p(min(max(score_delta, 0.0), 1e9))
        self.gain[action] = max(MEMORY * self.gain[action] + gain, 1e-6)
        self.work[action] = MEMORY * self.work[action] + work(1, calls, accesses)
        self.preference[action] = (self.gain[action] / self.work[action]) ** 2
