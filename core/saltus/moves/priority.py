"""A learned priority and stop for "follow": the decision process of Jiang et al. 2012."""

import math
from collections.abc import Sequence

import numpy as np

from saltus.compiler.buffer import FloatBuffer
from saltus.compiler.kernel import kernel
from saltus.compiler.struct import FloatPointer, Struct, struct
from saltus.moves.agenda import FEATURES
from saltus.moves.frontier import RANKED, Frontier

WIDTH, HALF = len(FEATURES), len(FEATURES) // 2
STEPS = 8.0  # of depth or age, that count as one
SHARPNESS = 4.0  # of the Boltzmann policy, so that the plain weights explore only a little


@struct
class Priority(Struct):
    """While `exploring` it samples its actions, and adds a row for each to the `log`.

    A row is the best score so far, the work so far, and the gradient of the action's log
    probability. With chance `oracle` the action is plain best gain's.
    """

    weights: FloatPointer
    features: FloatPointer  # [entry, HALF]
    rank: FloatPointer
    halting: FloatPointer  # the features of stopping
    exploring: bool
    oracle: float
    log: FloatBuffer

    def __init__(self, weights: Sequence[float]) -> None:
        self.weights, self.log = np.array(weights), FloatBuffer()
        self.features, self.rank = np.zeros(RANKED * HALF), np.zeros(RANKED)
        self.halting = np.zeros(HALF)


@kernel
def _describe(agenda: Frontier, policy: Priority) -> int:
    """Fill in the features, in units of the agenda's own, and return the first in rank."""
    gains, strengths, count, top = 1e-300, 1e-300, 0, -math.inf
    for at in range(agenda.length):
        if agenda.gain[at] > -math.inf:
            gains, strengths = gains + abs(agenda.gain[at]), strengths + agenda.strength[at]
            count, top = count + 1, max(top, agenda.gain[at])
    features, best = policy.features, 0
    for at in range(agenda.length):
        possible, row = agenda.gain[at] > -math.inf, at * HALF
        features[row] = agenda.gain[at] * count / gains if possible else 0.0
        features[row + 1] = agenda.strength[at] * count / strengths
        features[row + 2] = agenda.depth[at] / STEPS
        features[row + 3] = (agenda.steps - agenda.touched[at]) / STEPS
        rank = 0.0 if possible else -math.inf
        for feature in range(HALF):
            rank += policy.weights[feature] * features[row + feature]
        policy.rank[at] = rank
        best = at if rank > policy.rank[best] else best
    policy.halting[0], policy.halting[1] = 1.0, (agenda.stale + 0.5) / agenda.patience
    policy.halting[2] = min(agenda.drawdown * count / gains, STEPS)
    policy.halting[3] = top * count / gains
    agenda.world.spend(2 * agenda.length)
    return best


@kernel
def choose(agenda: Frontier, policy: Priority) -> int:
    best, halt = _describe(agenda, policy), 0.0
    for feature in range(HALF):
        halt += policy.weights[HALF + feature] * policy.halting[feature]
    if policy.exploring:
        return _explore(agenda, policy, best, halt)
    return -1 if halt > 0 else best


@kernel
def _explore(agenda: Frontier, policy: Priority, best: int, halt: float) -> int:
    world, rank, top, total = agenda.world, policy.rank, policy.rank[best], 0.0
    for at in range(agenda.length):
        rank[at] = math.exp(SHARPNESS * (rank[at] - top))
        total += rank[at]
    chance = 1 / (1 + math.exp(min(-SHARPNESS * halt, 30.0)))
    stops, rest, chosen = world.random() < chance, world.random() * total, best
    for at in range(agenda.length):
        chosen = at if rest > 0 and rank[at] > 0 else chosen
        rest -= rank[at]
    if world.random() < policy.oracle:
        stops = agenda.stale >= agenda.patience
        for at in range(agenda.length):
            chosen = at if agenda.gain[at] > agenda.gain[chosen] else chosen
    for value in (agenda.reward, world.work()):
        policy.log.push(value)
    for feature in range(HALF):
        mean = 0.0
        for at in range(agenda.length):
            mean += rank[at] / total * policy.features[at * HALF + feature]
        surprise = policy.features[chosen * HALF + feature] - mean
        policy.log.push(0.0 if stops else SHARPNESS * surprise)
    for feature in range(HALF):
        policy.log.push(SHARPNESS * (stops - chance) * policy.halting[feature])
    return -1 if stops else chosen
