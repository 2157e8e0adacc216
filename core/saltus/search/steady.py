"""A search without a budget: it samples by the model's schedule until it converges."""

import logging
import time

import numpy as np

from saltus.compiler.layout import Array
from saltus.moves.relations import Relations
from saltus.parts.schedule import Schedule
from saltus.progress import progress
from saltus.search.chain import Chain
from saltus.search.loop import NEVER, TRACE_COLUMNS, Loop
from saltus.search.settings import SearchSettings
from saltus.search.slices import SECONDS, slice_sizes, undoing

SEARCHES = {"metropolis": 0, "greedy": 16}  # samples compared for each move
MIN_PATIENCE = 5000
MARGIN = 1e-7  # by which a state must be better, to renew the patience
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
    search: SearchSettings,
) -> Loop:
    loop = Loop(chain, relations, search.record, search.ban)
    rule, stop = loop._acceptance, loop._stopping
    loop._tracing, loop._margin = search.trace, MARGIN
    rule.candidates, rule.hastings = SEARCHES[search.search or "metropolis"], True
    if search.temperature is not None:
        schedule = Schedule(search.temperature, search.temperature)
    loop.temperature, rule.coldest = schedule.start, min(schedule.end, schedule.start)
    rule.cooling = 0.5 ** (1 / (schedule.half_life * max(size, 1)))
    stop.limit = min(n for n in (search.samples, search.max_samples, NEVER) if n is not None)
    stop.patience = max(int(patience * size), MIN_PATIENCE) if search.samples is None else 0
    return loop


class _Reviews:
    """Ends a long search whose gains have dwindled. Near ties can renew its patience for ever."""

    def __init__(self, loop: Loop, from_random: bool) -> None:
        self.loop, self.from_random = loop, from_random
        self.score = self.baseline = 0.0
        self.due = (
            loop._stopping.patience or loop._stopping.limit
        )  # in samples, which double between reviews

    def says_stop(self) -> bool:
        loop, chain = self.loop, self.loop._chain
        if not loop._stopping.patience or chain.samples < self.due:
            return False
        waits, gain = self.due // loop._stopping.patience, loop.best_score - self.score
        self.due, self.score = 2 * self.due, loop.best_score
        if waits == 1 and self.from_random:
            self.baseline = self.score  # clearing that start away would dwarf any later gain
        if chain.world.work() < LONG_WORK:
            return False
        has_dwindled = gain <= DWINDLED * (self.score - self.baseline)
        return waits >= MOST_WAITS or (waits >= LONG_WAITS and has_dwindled)


def run_loop(loop: Loop, search: SearchSettings) -> tuple[float, dict[str, Array]]:
    """Sample until the loop is done or time is up. Return the seconds taken, and the trace."""
    chain, stop = loop._chain, loop._stopping
    loop._done |= stop.limit == 0 or loop._metric >= stop.metric
    sizes = slice_sizes(TRACED_SECONDS if loop._tracing else SECONDS)
    counts, times, reviews = [0], [0.0], _Reviews(loop, search.start == "random")
    with undoing(chain._scorer), progress("Sampling", None if stop.patience else stop.limit) as bar:
        began = time.perf_counter()
        while not loop._done:
            if search.time_limit is not None and times[-1] >= search.time_limit:
                logging.getLogger("saltus").warning(OUT_OF_TIME)
                break
            stop.pause = min(chain.samples + next(sizes), reviews.due)
            loop._advance.run()
            loop._done = loop._done or reviews.says_stop()
            bar(chain.samples - counts[-1])
            counts.append(chain.samples)
            times.append(time.perf_counter() - began)
    if search.keep_best and loop._metric < stop.metric:
        chain.world._restore(np.asarray(loop._best.cells))
    if not loop._tracing:
        return times[-1], {}
    columns = loop._trace.array().reshape(-1, len(TRACE_COLUMNS)).T
    trace = dict(zip(TRACE_COLUMNS, columns, strict=True))
    trace["seconds"] = np.interp(trace["samples"], counts, times)
    for name in ("samples", "calls", "accepted", "step"):
        trace[name] = trace[name].astype(np.int64)
    return times[-1], trace
