"""Evenly spaced draws, in bounded memory."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from saltus_strategies.fields import Array


class History:
    """Keeps every `stride`th draw. When they would not fit, the stride doubles."""

    def __init__(self, capacity: int, shape: tuple[int, ...], dtype: Any) -> None:
        self.rows = np.empty((capacity, *shape), dtype)
        self.stride, self.seen, self.length = 1, 0, 0

    def add(self, draws: Array) -> None:
        while self.seen + len(draws) > self.stride * len(self.rows):
            kept = self.rows[: self.length : 2]
            self.stride, self.length = 2 * self.stride, len(kept)
            self.rows[: len(kept)] = kept
        new = draws[-self.seen % self.stride :: self.stride]
        self.rows[self.length : self.length + len(new)] = new
        self.seen, self.length = self.seen + len(draws), self.length + len(new)


def stacked(histories: Sequence[History]) -> tuple[Array, int]:
    """Return an array [chain, draw, ...] as long as the shortest chain, and its stride."""
    stride = max(each.stride for each in histories)
    rows = [each.rows[: each.length : stride // each.stride] for each in histories]
    length = min(map(len, rows))
    return np.stack([each[:length] for each in rows]), stride
