"""A search's allowance, in seconds or in work."""

import math
import time
from collections.abc import Callable
from typing import Any

from saltus.compiler.routine import loading_seconds
from saltus.progress import Advance

SLICE, FIRST_SLICE = 5e5, 2000.0  # work between two looks at the clock: at most, and at first
SLICE_SECONDS = 0.02


class Budget:
    """Seconds are those of the clock, less any spent compiling."""

    def __init__(self, done: Callable[[], float]) -> None:
        self._done = done
        self._start(None, None, None, [False], lambda _: None)

    def _start(self, seconds: Any, work: Any, limit: Any, halt: Any, advance: Advance) -> None:
        """`halt[0]` ends it early, and so does a `limit` in seconds, which it does not plan for."""
        given = (math.inf if each is None else each for each in (seconds, work, limit))
        self._seconds, self._work, self._limit = given
        self._halt, self._advance, self._shown, self._is_ended = halt, advance, 0.0, False
        self._began = time.perf_counter() - loading_seconds()

    def elapsed(self) -> float:
        """Return the seconds since the search began."""
        return time.perf_counter() - loading_seconds() - self._began

    def _work_in(self, seconds: float) -> float:
        """Parts in plain Python work at a hundredth of the compiled pace, so measure it."""
        return seconds * self._done() / max(self.elapsed(), 1e-4)

    def likely_work(self) -> float:
        """Return the work that the whole budget is likely to allow."""
        if self._seconds == math.inf:
            return float(self._work)
        return float(min(self._work, self._work_in(self._seconds)))

    def slice(self) -> float:
        """Return the work that may be done at a stretch, before `spent` is asked again."""
        if self._seconds == math.inf:
            return SLICE
        return min(max(self._work_in(SLICE_SECONDS), FIRST_SLICE), SLICE)

    def spent(self) -> float:
        """Return the share that is gone, which is 1 or more at the end."""
        elapsed = self.elapsed()
        is_cut_short = self._halt[0] or self._is_ended or not self._work
        if is_cut_short or elapsed >= min(self._seconds, self._limit):
            return math.inf
        share: float = max(elapsed / self._seconds, self._done() / self._work)
        if self._shown + 0.005 < share < 1:
            self._advance(share - self._shown)
            self._shown = share
        return share
