"""The compiled loop: replicas of one world, each at its own temperature, that swap places.

A *scan* sweeps each replica once, and then offers swaps to the even pairs of rungs and to the
odd ones (Syed et al. 2022, non-reversible parallel tempering). They sweep between the two, but
a sweep costs far more than a swap, and without it a state crosses the ladder in less time.
"""

import math

import numpy as np

from saltus import Action, Sampling, Scorer, Struct, Variables, World, kernel, python_only, struct
from saltus_strategies.fields import (
    Array,
    Constant,
    FloatPointer,
    Int8Pointer,
    Int32Pointer,
    Int64Pointer,
)

BATCH = 2**16  # values that are drawn before Python counts them
LEVEL = 0.85  # the chance of accepting a move at even odds
NEVER, ALWAYS = -25.0, -2 * math.log(LEVEL)  # log odds; the generator has 32 bits


@struct
class Replicas(Struct):
    """The world holds the replica on `rung`, and `states` the others. Rung 0 is the model's own.

    On a rung, a state's weight is exp(beta * score), with `penalty` for each broken constraint.
    The loop can pause anywhere, and where it does has no effect on the draws.
    """

    world: World
    scorer: Scorer
    penalty: float
    actions: list[Action]
    action_count: Constant
    tries: Int64Pointer  # by action, in one sweep
    in_order: Int8Pointer  # by action: whether it visits its arguments in turn
    rungs: int
    beta: FloatPointer  # by rung, falling
    replica: Int64Pointer  # by rung
    score: FloatPointer  # by replica
    was_hottest: Int8Pointer  # by replica: since it was last on rung 0
    states: Int32Pointer  # [replicas, cells]
    cells: int
    rung: int
    action: int
    cursor: int
    samples: int
    accepted: int
    scans: int
    pause: int  # the sample at which the loop returns
    last_scan: int
    # Totals since `reset_totals`.
    observed: int  # scans
    feasible: int  # those that left a feasible state on rung 0
    round_trips: int
    score_sum: FloatPointer  # by rung
    rejection_sum: FloatPointer  # of a swap between each rung and the next
    # The draws that Python has yet to take.
    kinds: list[Variables]
    kind_count: Constant
    width: Constant
    thin: int  # 0 during warm-up
    wait: int  # scans until the next draw
    rows: int
    filled: int
    batch: Int32Pointer  # [rows, width]
    batch_scores: FloatPointer

    def __init__(self, sampling: Sampling) -> None:
        self.sampling, self.world, self.scorer = sampling, sampling.world, sampling.scorer
        self.actions = actions = sampling.actions
        self.action_count, kinds = len(actions), [each.kinds() for each in actions]
        self.tries = [len(each[0]) if each else sampling.size for each in kinds]
        self.in_order = [
            len(own) == 1 and own[0].is_free() and not action.draws_its_own
            for own, action in zip(kinds, actions, strict=True)
        ]
        self.kinds, self.kind_count = sampling.variables, len(sampling.variables)
        self.cells, self.width = self.world.cell_count(), sum(map(len, sampling.variables))
        self.rows = max(BATCH // self.width, 1)
        self.batch, self.batch_scores = np.zeros(self.rows * self.width), np.zeros(self.rows)
        self.rungs, self.beta, self.replica, self.score = 1, np.ones(1), np.zeros(1), np.zeros(1)
        self.states, self.was_hottest = np.zeros(0), np.zeros(1)
        self.reset_totals()

    @python_only
    def reset_totals(self) -> None:
        self.observed = self.feasible = self.round_trips = 0
        self.score_sum, self.rejection_sum = np.zeros((2, self.rungs))

    @python_only
    def arrange(self, betas: Array, penalty: float) -> None:
        """Set a new ladder. Each rung starts from the state of the nearest old one."""
        states = np.reshape(self.states, (-1, self.cells))
        nearest = np.abs(betas[:, None] - np.asarray(self.beta)).argmin(axis=1)
        present = self.sampling.present()
        chosen = [present.cells if at == self.rung else states[self.replica[at]] for at in nearest]
        self.penalty, self.cells = penalty, len(present.cells)  # a search may have added caches
        states = np.zeros((len(betas) if len(betas) > 1 else 0, self.cells), np.int32)
        self.score, self.was_hottest = np.zeros(len(betas)), np.zeros(len(betas))
        for at in reversed(range(len(betas))):
            self.score[at] = self.sampling.restore(present._replace(cells=chosen[at]), penalty)
            if len(states):
                states[at] = self.sampling.present().cells
        self.rungs, self.rung, self.beta = len(betas), 0, np.array(betas)
        self.states, self.replica = states.ravel(), np.arange(len(betas))
        self.reset_totals()

    @python_only
    def take(self) -> tuple[Array, Array]:
        """Return the new draws and their scores, which last until the loop runs again."""
        count, self.filled = self.filled, 0
        values = np.reshape(self.batch, (-1, self.width))
        return values[:count], np.asarray(self.batch_scores)[:count]


@kernel
def advance(replicas: Replicas) -> None:
    while (
        replicas.samples < replicas.pause
        and replicas.scans < replicas.last_scan
        and replicas.filled < replicas.rows
    ):
        _sweep(replicas)
        if replicas.cursor < replicas.tries[replicas.action]:
            return
        replicas.cursor, replicas.action = 0, (replicas.action + 1) % replicas.action_count
        if replicas.action == 0:
            leaving = replicas.replica[replicas.rung]
            replicas.rung = (replicas.rung + 1) % replicas.rungs
            if replicas.rung == 0:
                _swap(replicas)
            _exchange(replicas, leaving, replicas.replica[replicas.rung])
            if replicas.rung == 0:
                _observe(replicas)


@kernel
def _sweep(replicas: Replicas) -> None:
    """Go on with one proposer on one rung."""
    world, scorer, at = replicas.world, replicas.scorer, replicas.action
    action, beta = replicas.actions[at], replicas.beta[replicas.rung]
    move, replica = action.move, replicas.replica[replicas.rung]
    end = min(replicas.tries[at], replicas.cursor + replicas.pause - replicas.samples)
    for index in range(replicas.cursor, end):
        scorer.begin()
        if replicas.in_order[at]:
            move.arguments[0] = index
        elif not action.draw():
            continue
        if not action.act():
            continue
        log_odds = move.log_q_ratio
        if replicas.in_order[at] and not action.changed_only_its_argument():
            # The way back may need another argument, so only random ones keep the balance.
            replicas.in_order[at], log_odds = 0, -math.inf
        change = scorer.update()
        if _accepts(world, log_odds + beta * change):
            scorer.accept()
            replicas.score[replica] += change
            replicas.accepted += 1
        else:
            scorer.reject()
    replicas.samples += end - replicas.cursor
    replicas.cursor = end


@kernel
def _accepts(world: World, log_odds: float) -> bool:
    """Accept with chance min(1, r, LEVEL * sqrt(r)), which keeps detailed balance at odds r.

    Metropolis's min(1, r) takes every level flip, so its sweeps can cycle. Barker's r / (1 + r)
    cannot, but mixes more slowly than this.
    """
    if not log_odds > NEVER:  # NaN too: a forbidden move, at a beta of 0
        return False
    if log_odds > ALWAYS:
        return True
    root = math.exp(log_odds / 2)
    return world.random() < root * min(root, LEVEL)


@kernel
def _swap(replicas: Replicas) -> None:
    beta, replica, score = replicas.beta, replicas.replica, replicas.score
    for rung in range(replicas.rungs):
        replicas.score_sum[rung] += score[replica[rung]]
    for parity in range(2):
        for rung in range(parity, replicas.rungs - 1, 2):
            lead = score[replica[rung + 1]] - score[replica[rung]]
            chance = math.exp(min((beta[rung] - beta[rung + 1]) * lead, 0.0))
            replicas.rejection_sum[rung] += 1 - chance
            if replicas.world.random() < chance:
                replica[rung], replica[rung + 1] = replica[rung + 1], replica[rung]
        replicas.round_trips += replicas.was_hottest[replica[0]]
        replicas.was_hottest[replica[replicas.rungs - 1]] = 1
        replicas.was_hottest[replica[0]] = 0


@kernel
def _exchange(replicas: Replicas, leaving: int, entering: int) -> None:
    if leaving != entering:
        replicas.world.save(replicas.states, leaving * replicas.cells)
        replicas.world.load(replicas.states, entering * replicas.cells)


@kernel
def _observe(replicas: Replicas) -> None:
    """End a scan. The feasible states among those of rung 0 have the model's distribution."""
    replicas.scans += 1
    replicas.observed += 1
    score, broken = replicas.scorer.whole()
    if broken > 0:
        return
    replicas.feasible += 1
    replicas.wait -= 1
    if replicas.thin and replicas.wait <= 0:
        first = replicas.filled * replicas.width
        for kind in range(replicas.kind_count):
            variables = replicas.kinds[kind]
            for at in range(len(variables)):
                replicas.batch[first + at] = variables[at]
            first += len(variables)
        replicas.batch_scores[replicas.filled] = score
        replicas.filled += 1
        replicas.wait = replicas.thin
