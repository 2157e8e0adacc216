"""A search's allowance, in seconds or in work."""

import math
import time
from collections.abc import Callable
from typing import Any

from saltus.compiler.routine import loading_seconds

SLICE, FIRST_SLICE = 5e5, 2000.0  # work between two looks at the clock: at most, and at first
SLICE_SECONDS = 0.02


class Budget:
    """Seconds are those of the clock, less any spent compiling. `halt[0]` ends it early."""

    def __init__(
        self, seconds: float | None, work: float | None, done: Callable[[], float], halt: Any
    ) -> None:
        self.seconds = math.inf if seconds is None else seconds
        self.work = math.inf if work is None else work
        self.time_limit, self._done, self._halt = math.inf, done, halt
        self._began = time.perf_counter() - loading_seconds()

    def elapsed(self) -> float:
        return time.perf_counter() - loading_seconds() - self._began

    def _work_in(self, seconds: float) -> float:
        """Parts in plain Python work at a hundredth of the compiled pace, so measure it."""
        return seconds * self._done() / max(self.elapsed(), 1e-4)

    def likely_work(self) -> float:
        return (
            self.work if self.seconds == math.inf else min(self.work, self._work_in(self.seconds))
        )

    def slice(self) -> float:
        """Return the work that a pass may do at a stretch. Only under seconds does it vary."""
        if self.seconds == math.inf:
            return SLICE
        return min(max(self._work_in(SLICE_SECONDS), FIRST_SLICE), SLICE)

    def spent(self) -> float:
        """Return the share that is gone, which is 1 or more at the end."""
        elapsed = self.elapsed()
        if self._halt[0] or elapsed >= min(self.seconds, self.time_limit) or not self.work:
            return math.inf
        return max(elapsed / self.seconds, self._done() / self.work)
