"""The result formats of the UAI competitions: the task on one line, and its answer on the next."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from saltus_formats import write_text
from saltus_mrf.field import Field

STATES = (".mpe", ".map")
OTHER_TASKS = (".mar", ".pr", ".mmap")


def write_state(task: str, state: NDArray[np.int32], path: Path) -> None:
    _write(path, task, len(state), " ".join(map(str, state.tolist())))


def write_mar(field: Field, marginals: Sequence[NDArray[np.float64]], path: Path) -> None:
    """Write `marginals` by variable. A row may be padded with zeros."""
    rows = (
        " ".join([str(size), *(f"{each:.9g}" for each in row[:size].tolist())])
        for size, row in zip(field.tables.sizes.tolist(), marginals, strict=True)
    )
    _write(path, "MAR", len(marginals), " ".join(rows))


def _write(path: Path, task: str, count: int, answer: str) -> None:
    write_text(path, [f"{task}\n{count} {answer}\n"])
