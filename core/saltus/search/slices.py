"""Runs compiled work in slices, so that progress bars move and Ctrl-C is heard."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from saltus.compiler.kernel import kernel
from saltus.compiler.routine import execute
from saltus.factors.scorer import Scorer
from saltus.state.world import World

FIRST, SECONDS = 16, 0.05


def slice_sizes(seconds: float = SECONDS) -> Iterator[int]:
    """Yield numbers of samples that take about so long. Results never depend on them."""
    size = FIRST
    while True:
        began = time.perf_counter()
        yield size
        took = time.perf_counter() - began
        size = size * 2 if took < seconds / 2 else max(size // 2, 1) if took > 2 * seconds else size


@contextmanager
def undoing(scorer: Scorer) -> Iterator[None]:
    """Leave the world as it was after the last accepted move, whatever goes wrong."""
    try:
        yield
    except BaseException as error:
        scorer._recover(error)
        raise
    execute(_undo, scorer.world)  # compiled, since a few reversals can write millions of cells


@kernel
def _undo(world: World) -> None:
    world._undo(0)
