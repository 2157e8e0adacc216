"""Searches a formulation as CPMpy's users expect: one time limit for all of it, and no warnings."""

import functools
import logging
import math
import time
from collections.abc import Mapping
from typing import Any

import numpy as np

import saltus
from saltus_cp.examples import generated
from saltus_cp.formulation import Formulation
from saltus_cp.garbage import without_collecting
from saltus_cp.starts import hinted_values

# Without a time limit: the work of a search, and of a second one if that found no solution.
WORK, PERSISTENT_WORK = 4e7, 8e8
LEAST_SHARE = 0.25  # of a time limit that is left for the search, however long loading took


def search(
    data: Formulation,
    hint: Mapping[str, int],
    deadline: tuple[float, float] | None,
    settings: dict[str, Any],
) -> saltus.Result:
    """`deadline` is the time at which solving began, and the seconds that it may take."""
    with without_collecting():  # now, so that these count towards the time limit
        _ = data.wiring, data.reader
        if deadline:
            _load_kernels(bool(data.circuit))
    if hint:
        settings = settings | {"start": hinted_values(data, hint, settings["seed"])}
    if deadline:
        began, limit = deadline
        left = max(limit - (time.perf_counter() - began), LEAST_SHARE * limit)
        return _run(data, {"seconds": left} | settings)
    result = _run(data, {"work": WORK} | settings)
    if result.broken and result.bound > -math.inf and "work" not in settings:
        return _run(data, {"work": PERSISTENT_WORK} | settings)
    return result


@functools.cache
def _load_kernels(has_circuit: bool) -> None:
    """A search would leave that out of its budget."""
    _run(generated(20, 0, 5 * has_circuit, np.random.default_rng(0)), {"work": 1e5})


def _run(data: Formulation, settings: dict[str, Any]) -> saltus.Result:
    """The solver's status says that there is no solution, so the warning is left out."""

    def is_other(record: logging.LogRecord) -> bool:
        return "hard constraints" not in record.getMessage()

    logging.getLogger("saltus").addFilter(is_other)
    try:
        return saltus.run("cp", data, **settings)
    finally:
        logging.getLogger("saltus").removeFilter(is_other)
