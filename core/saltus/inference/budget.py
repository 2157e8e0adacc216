"""A search's allowance, in seconds or in work."""

import math
import time
from collections.abc import Callable
from typing import Any

from saltus.compiler.routine import loading_seconds

WORK_A_SECOND = 2e7  # roughly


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

    def likely_work(self) -> float:
        return min(self.work, self.seconds * WORK_A_SECOND)

    def spent(self) -> float:
        """Return the share that is gone, which is 1 or more at the end."""
        elapsed = self.elapsed()
        if self._halt[0] or elapsed >= min(self.seconds, self.time_limit) or not self.work:
            return math.inf
        return max(elapsed / self.seconds, self._done() / self.work)
