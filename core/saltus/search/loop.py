"""The one loop: select a move, accept or reject it, and stop. It compiles once for all domains."""

import math
from typing import Any

import numpy as np

from saltus.compiler.buffer import FloatBuffer
from saltus.compiler.kernel import kernel
from saltus.compiler.layout import Array
from saltus.compiler.routine import Routine
from saltus.compiler.struct import Int8Pointer, Struct, python_only, struct
from saltus.moves.relations import Relations
from saltus.search.ban import Ban
from saltus.search.best import Best
from saltus.search.chain import Chain
from saltus.search.trajectory import Recorder
from saltus.state.world import World

TRACE_COLUMNS = ("samples", "calls", "accepted", "seconds", "metric", "score", "step")
NEVER = 2**62


@struct
class Acceptance(Struct):
    candidates: int  # 0 for Metropolis's rule; otherwise take the best of so many samples
    hastings: bool  # heed the proposers' ratios
    cooling: float  # a factor, each sample
    coldest: float
    turns: int  # for which a move may not be undone. Each move that would be accepted is one.
    ban: Ban
    is_item: Int8Pointer  # by cell. The sizes of groups follow from their items.

    def __init__(self, world: World, turns: int) -> None:
        self.cooling, self.turns, self.ban = 1.0, turns, Ban()
        is_item = np.zeros(world.cell_count() if turns else 0, np.int8)
        for kind in (each for each in world._kinds.values() if each._members < 0):
            is_item[kind._first : kind._first + len(kind)] = 1
        self.is_item = is_item


@struct
class Stopping(Struct):
    limit: int  # on samples
    patience: int  # samples without a better state that mean convergence; 0 never converges
    metric: float  # that is good enough
    score: float  # the same, in a state that breaks nothing
    pause: int  # the sample at which a slice ends
    work: float  # or the work

    def __init__(self) -> None:
        self.limit = self.pause = NEVER
        self.metric = self.score = self.work = math.inf


@struct
class Loop(Struct):
    """Samples some moves at a `temperature`, and notes the best state while it is `keeping`.

    `score` is the present state's, with its penalties. Code that changes the state between runs
    adds its gain to that, and calls `note`. `movement` sums the sizes of the accepted changes.
    """

    temperature: float
    score: float
    movement: float
    keeping: bool
    best_score: float  # without penalties, unless they are in a gain table
    best_broken: float  # the amounts that the best state breaks, in their units
    _squares: float  # of the accepted changes
    _broken: float  # the present state's amounts, in their units
    _penalties: float  # and what they cost
    _counts_broken: bool
    _margin: float  # by which a state must be better
    _chain: Chain
    _acceptance: Acceptance
    _stopping: Stopping
    _best: Best
    _recorder: Recorder
    _trace: FloatBuffer  # TRACE_COLUMNS for each accepted move
    _keep: Routine
    _note: Routine
    _passes_ban: Routine
    _recording: bool
    _tracing: bool
    _improved_at: int
    _metric: float
    _done: bool

    def __init__(
        self, chain: Chain, relations: Relations, recording: bool = False, ban: int = 0
    ) -> None:
        self._chain, self._best, self._trace = chain, Best(chain.world), FloatBuffer()
        self._recorder = Recorder(relations, self._best.cells if recording else np.zeros(0))
        self._acceptance, self._stopping = Acceptance(chain.world, ban), Stopping()
        self._recording, self.keeping, self._margin = recording, True, chain._scorer.tie
        self._keep, self._advance = Routine(_keep, self), Routine(_advance, self)
        self._note = Routine(_note, self)
        self._weights: Any = 1.0  # of the steps, in the mix
        self._passes_ban = Routine(_passes_ban, self) if ban else self._note

    def note(self) -> None:
        """Keep the present state if it is the best, after a change from outside the loop."""
        self._note.run()

    def _take_stock(self) -> None:
        scorer = self._chain._scorer
        if self._counts_broken:
            self._broken, self._penalties = 0.0, scorer._fines(scorer._violations)
            for at in range(scorer._count):
                if scorer._violations[at]:
                    self._broken += scorer._violations[at] / scorer._templates[at].unit
        score = self.score + self._penalties + scorer._charged[0]
        fewer = self.best_broken - self._broken
        if self.keeping and (
            fewer > 1e-9 or (fewer > -1e-9 and score > self.best_score + self._margin)
        ):
            self.best_score, self.best_broken = score, self._broken
            self._improved_at = self._chain.samples
            self._best.keep(scorer.world)
            self._done |= score >= self._stopping.score and not self._broken

    @python_only
    def run(self, work: float, priors: Any = 1.0) -> None:
        """Do about so much work. `priors` weighs the steps in the mix, and 0 leaves one out."""
        mix = self._chain._mix
        np.asarray(mix.prior)[:], self._done = priors * self._weights, False
        self._stopping.work = self._chain.world.work() + work
        if any(mix.prior):
            self._advance.run()

    @python_only
    def listen(self, step: int, samples: int, work: float) -> tuple[Array, Array]:
        """Try one of the steps, and keep nothing. Return each try's first argument and gain."""
        return self._chain._listen(step, samples, work)

    @python_only
    def shares(self) -> Array:
        """Return each step's present share of the work."""
        mix = self._chain._mix
        shares = np.asarray(mix.share) * (np.asarray(mix.prior) > 0)
        return np.asarray(shares / (shares.sum() or 1))

    @python_only
    def forget(self) -> None:
        """Let the next state that is noted be the best."""
        self.best_score, self.best_broken = -math.inf, math.inf


@kernel
def _note(loop: Loop) -> None:
    loop._best.is_lost = True
    loop._take_stock()


@kernel
def _advance(loop: Loop) -> None:
    chain, stop = loop._chain, loop._stopping
    if stop.work < math.inf:
        chain._mix.open()
    while chain.samples < stop.pause and chain.world.work() < stop.work and not loop._done:
        if _greedy(loop) if loop._acceptance.candidates else _metropolis(loop):
            loop._keep.run()
        # The longer the last improvement took to find, the longer the next is worth waiting for.
        waited = chain.samples - loop._improved_at
        converged = stop.patience > 0 and waited >= max(stop.patience, loop._improved_at)
        loop._done |= converged or chain.samples >= stop.limit or loop._metric >= stop.metric


@kernel
def _metropolis(loop: Loop) -> bool:
    chain, rule = loop._chain, loop._acceptance
    loop.temperature = max(loop.temperature * rule.cooling, rule.coldest)
    if not chain._propose():
        return False
    if not rule.hastings:
        chain.log_q_ratio = 0.0
    if chain.metropolis(loop.temperature) and (not rule.turns or loop._passes_ban.run()):
        return True
    chain.reject()
    return False


@kernel
def _passes_ban(loop: Loop) -> bool:
    """A move fails if it only puts variables back, and is no new best. One that passes is noted."""
    chain, rule, world = loop._chain, loop._acceptance, loop._chain.world
    world._catch_up()
    world._rebase()
    passes = loop.score + chain.score_delta > loop.best_score + loop._margin
    for at in range(world._touches):
        cell = world._touched[at] + 0
        if rule.is_item[cell] and world._cells[cell] != world._before[cell]:
            passes |= rule.ban.allows(cell, world._cells[cell] + 0)
    for at in range(world._touches if passes else 0):
        cell = world._touched[at] + 0
        if world._cells[cell] != world._before[cell]:
            rule.ban.forbid(cell, world._before[cell] + 0, rule.turns)
    rule.ban.turn += 1
    return passes


@kernel
def _greedy(loop: Loop) -> bool:
    """Take the best of several samples, if it is a gain (Singh 2009, 3.2)."""
    chain, best = loop._chain, loop._chain._scorer.tie
    for _ in range(min(loop._acceptance.candidates, loop._stopping.limit - chain.samples)):
        if chain._propose():
            if chain.score_delta > best:
                best = chain.score_delta
                chain.remember()
            chain._scorer.reject()
            chain._mix.record(chain._action, min(max(chain.score_delta, 0.0), 1e9), chain._work)
    return chain.recall()


@kernel
def _keep(loop: Loop) -> None:
    """Accept the proposal, and note it wherever it is wanted."""
    chain, world = loop._chain, loop._chain.world
    world._catch_up()
    if chain._has_metric:
        loop._metric += chain._measure()
    if loop._recording:
        loop._recorder.record(world, chain._action, chain._actions[chain._action].move)
    loop._best.follow(world)
    chain.accept()
    if chain.score_delta == math.inf:
        # It has left an impossible state, so scores now count from the state reached.
        loop.score, loop.best_broken = loop.best_score, math.inf
    else:
        loop.score += chain.score_delta
        loop.movement += abs(chain.score_delta)
        loop._squares += chain.score_delta**2
    loop._take_stock()
    if loop._tracing:
        for count in (chain.samples, world._calls, chain.accepted):
            loop._trace.push(count)
        for value in (0.0, loop._metric, loop.score, float(chain._action)):
            loop._trace.push(value)  # Python fills in the seconds
