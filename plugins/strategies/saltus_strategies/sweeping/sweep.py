"""The compiled pass that visits the variables in order."""

from typing import Any

import numpy as np

from saltus import Loop, Struct, kernel, struct
from saltus_strategies.fields import FloatPointer

NOISE = 4096  # logs of uniform draws, which a sweep reads from a random place
CHUNK = 512  # variables that it visits from one such place


@struct
class Sweeps(Struct):
    """While `listening`, a sweep changes nothing, and notes each variable's best gain."""

    loop: Loop
    until: float  # the work at which it pauses
    left: int  # sweeps still to make
    cursor: int  # in the present one, or -1 to begin afresh
    moved: bool  # in the present one
    drawn: bool  # it draws a variable's other value, in place of taking the best
    noise: FloatPointer
    listening: bool
    gains: FloatPointer

    def __init__(self, loop: Loop) -> None:
        self.loop, self.gains = loop, np.zeros(0)
        self.noise = np.log((np.random.default_rng(0).permutation(NOISE) + 0.5) / NOISE)


@kernel
def sweep(sweeps: Sweeps, rater: Any) -> None:
    """Call the proposer only where the table promises enough.

    At a temperature of 0 it takes only gains, and ends once a sweep has found none.
    """
    loop, scorer, world, count = (
        sweeps.loop,
        rater.scorer,
        rater.scorer.world,
        rater.adjacency().count,
    )
    temperature, noise, margin = loop.temperature, sweeps.noise, 0.0
    if temperature == 0:
        margin = scorer.tie
    rater.warm(temperature * sweeps.drawn)
    if sweeps.cursor < 0:
        rater.forget()
        sweeps.cursor, sweeps.moved = 0, False
    while sweeps.left > 0 and world.work() < sweeps.until:
        end, offset = min(sweeps.cursor + CHUNK, count), world.randint(NOISE)
        for item in range(sweeps.cursor, end):
            least = margin + temperature * noise[(offset + item) & (NOISE - 1)]
            if rater.ceiling(item) < least and not sweeps.listening:
                continue
            scorer.begin()
            gain, moved = rater.rate(item), False
            if sweeps.listening:
                sweeps.gains[item] = gain
            elif gain >= least and rater.make(item, least):
                scorer.accept()
                loop.score += scorer.total
                loop.movement += abs(scorer.total)
                sweeps.moved = moved = True
            rater.visited(item, gain, moved)
        world.spend(end - sweeps.cursor)
        sweeps.cursor = end
        if end == count:
            sweeps.left = sweeps.left - 1 if sweeps.moved or temperature > 0 else 0
            sweeps.cursor, sweeps.moved = 0, False
            loop.note()
    rater.warm(0.0)
