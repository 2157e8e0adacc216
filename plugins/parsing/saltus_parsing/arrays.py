"""Array types, and the offsets of ragged lists."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
INDEX = np.uint32  # unsigned, so that compiled code need not handle negative indices


def offsets(counts: ArrayLike) -> Array:
    """Return where each of some consecutive runs begins, and where the last ends."""
    return np.concatenate([[0], np.cumsum(counts)]).astype(np.int64)


def ranks(counts: Array) -> Array:
    """Return each element's place within its run."""
    starts = offsets(counts)
    places: Array = np.arange(starts[-1]) - np.repeat(starts[:-1], counts)
    return places
