"""Runs one search from start to finish."""

import logging
import math
import time

import numpy as np

from saltus.compiler.buffer import FloatBuffer
from saltus.compiler.layout import Array
from saltus.compiler.routine import Routine
from saltus.inference.best import Best
from saltus.inference.chain import Chain
from saltus.inference.loop import TRACE_COLUMNS, Loop, keep, sample
from saltus.inference.settings import Search
from saltus.inference.slices import SECONDS, slice_sizes, undoing
from saltus.inference.trajectory import Recorder
from saltus.moves.relations import Relations
from saltus.parts.schedule import Schedule
from saltus.progress import progress
from saltus.state.effort import work

SEARCHES = {"metropolis": 0, "greedy": 16}  # samples compared for each move
MIN_PATIENCE = 5000
# A search is long after so much work, and after so many times its patience in samples.
LONG_WORK, LONG_WAITS, MOST_WAITS = 250_000, 8, 256
DWINDLED = 0.02  # the share of all its gain that the later half of such a search must pass
OUT_OF_TIME = "Time ran out, so this is the best state so far."
TRACED_SECONDS = 0.0002  # a traced move's time is read off the slice that it falls in


def make_loop(
    chain: Chain,
    relations: Relations,
    schedule: Schedule,
    size: int,
    patience: float,
    search: Search,
) -> Loop:
    loop = Loop()
    loop.chain, loop.best, loop.trace = chain, Best(chain.world), FloatBuffer()
    loop.recorder = Recorder(relations, loop.best.cells if search.record else np.zeros(0))
    loop.keep = Routine(keep, loop)
    loop.recording, loop.tracing = search.record, search.trace
    loop.candidates = SEARCHES[search.search or "metropolis"]
    if search.temperature is not None:
        schedule = Schedule(search.temperature, search.temperature)
    loop.temperature, loop.coldest = schedule.start, min(schedule.end, schedule.start)
    loop.cooling = 0.5 ** (1 / (schedule.half_life * max(size, 1)))
    loop.limit = min(n for n in (search.samples, search.max_samples, 2**62) if n is not None)
    loop.patience = max(int(patience * size), MIN_PATIENCE) if search.samples is None else 0
    loop.target = math.inf if search.until is None else search.until - 1e-12
    return loop


class _Reviews:
    """Ends a long search whose gains have dwindled. Near ties can renew its patience for ever."""

    def __init__(self, loop: Loop, from_random: bool) -> None:
        self.loop, self.from_random = loop, from_random
        self.score = self.baseline = 0.0
        self.due = loop.patience or loop.limit  # in samples, which double between reviews

    def says_stop(self) -> bool:
        loop, chain = self.loop, self.loop.chain
        if not loop.patience or chain.samples < self.due:
            return False
        waits, gain = self.due // loop.patience, loop.best_score - self.score
        self.due, self.score = 2 * self.due, loop.best_score
        if waits == 1 and self.from_random:
            self.baseline = self.score  # clearing that start away would dwarf any later gain
        if work(chain.samples, chain._effort.calls, chain._effort.accesses) < LONG_WORK:
            return False
        has_dwindled = gain <= DWINDLED * (self.score - self.baseline)
        return waits >= MOST_WAITS or (waits >= LONG_WAITS and has_dwindled)


def run_loop(loop: Loop, search: Search) -> tuple[float, dict[str, Array]]:
    """Sample until the loop is done or time is up. Return the seconds taken, and the trace."""
    chain, advance_loop = loop.chain, Routine(sample, loop)
    loop.done = loop.limit == 0 or loop.metric >= loop.target
    sizes = slice_sizes(TRACED_SECONDS if loop.tracing else SECONDS)
    counts, times, reviews = [0], [0.0], _Reviews(loop, search.start == "random")
    with undoing(chain._scorer), progress("Sampling", None if loop.patience else loop.limit) as bar:
        began = time.perf_counter()
        while not loop.done:
            if search.time_limit is not None and times[-1] >= search.time_limit:
                logging.getLogger("saltus").warning(OUT_OF_TIME)
                break
            loop.pause = min(chain.samples + next(sizes), reviews.due)
            advance_loop.run()
            loop.done = loop.done or reviews.says_stop()
            bar(chain.samples - counts[-1])
            counts.append(chain.samples)
            times.append(time.perf_counter() - began)
    if search.keep_best and loop.metric < loop.target:
        chain.world._restore(np.asarray(loop.best.cells))
    if not loop.tracing:
        return times[-1], {}
    columns = loop.trace.array().reshape(-1, len(TRACE_COLUMNS)).T
    trace = dict(zip(TRACE_COLUMNS, columns, strict=True))
    trace["seconds"] = np.interp(trace["samples"], counts, times)
    for name in ("samples", "calls", "accepted", "step"):
        trace[name] = trace[name].astype(np.int64)
    return times[-1], trace
