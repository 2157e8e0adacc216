"""The sampling loop. It calls every part by address, so it compiles once for all domains."""

import math

from saltus.compiler.buffer import FloatBuffer
from saltus.compiler.kernel import kernel
from saltus.compiler.routine import Routine
from saltus.compiler.struct import Struct, struct
from saltus.inference.best import Best
from saltus.inference.chain import Chain
from saltus.inference.trajectory import Recorder

TRACE_COLUMNS = ("samples", "calls", "accepted", "seconds", "metric", "score", "step")


@struct
class Loop(Struct):
    """The state of one search, which Python advances a slice at a time."""

    chain: Chain
    best: Best
    recorder: Recorder
    trace: FloatBuffer  # TRACE_COLUMNS for each accepted move
    keep: Routine
    recording: bool
    tracing: bool
    candidates: int  # 0 for Metropolis-Hastings; otherwise take the best of so many samples
    temperature: float
    cooling: float  # a factor, each sample
    coldest: float
    limit: int  # on samples
    pause: int  # the sample at which this slice ends
    patience: int  # samples without a better state that mean convergence; 0 never converges
    target: float  # of the metric
    score: float  # since the start
    best_score: float
    improved_at: int
    metric: float
    done: bool


@kernel
def sample(loop: Loop) -> None:
    chain = loop.chain
    while chain.samples < loop.pause and not loop.done:
        if _greedy(loop) if loop.candidates else _metropolis(loop):
            loop.keep.run()
        # The longer the last improvement took to find, the longer the next is worth waiting for.
        waited = chain.samples - loop.improved_at
        converged = loop.patience > 0 and waited >= max(loop.patience, loop.improved_at)
        loop.done = converged or chain.samples >= loop.limit or loop.metric >= loop.target


@kernel
def _metropolis(loop: Loop) -> bool:
    chain = loop.chain
    loop.temperature = max(loop.temperature * loop.cooling, loop.coldest)
    if not chain.propose():
        return False
    if chain.metropolis(loop.temperature):
        return True
    chain.reject()
    return False


@kernel
def _greedy(loop: Loop) -> bool:
    """Take the best of several samples, if it is a gain (Singh 2009, 3.2)."""
    chain, best = loop.chain, loop.chain._scorer.tie
    for _ in range(min(loop.candidates, loop.limit - chain.samples)):
        if chain.propose():
            if chain.score_delta > best:
                best = chain.score_delta
                chain.remember()
            chain._scorer.undo(0)
            chain._mix.reward(chain._action, chain.score_delta, chain.length, chain._accesses)
    return chain.recall()


@kernel
def keep(loop: Loop) -> None:
    """Accept the proposal, and note it wherever it is wanted."""
    chain, world = loop.chain, loop.chain.world
    if chain._has_metric:
        loop.metric += chain._measure()
    if loop.recording:
        loop.recorder.record(world, chain._action, chain._actions[chain._action].move)
    loop.best.follow(world)
    chain.accept()
    # Leaving an impossible state gains infinity. Scores then count from the state reached.
    escaped = chain.score_delta == math.inf
    loop.score = loop.best_score if escaped else loop.score + chain.score_delta
    if escaped or loop.score > loop.best_score + 1e-7:
        loop.best_score, loop.improved_at = loop.score, chain.samples
        loop.best.keep(world)
    if loop.tracing:
        counts = (chain.samples, chain._effort.calls, chain.accepted)
        for count in counts:
            loop.trace.push(count)
        for value in (0.0, loop.metric, loop.score, float(chain._action)):
            loop.trace.push(value)  # Python fills in the seconds
