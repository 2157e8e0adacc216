"""Each variable's factor neighbours, as compressed sparse rows."""

import itertools

import numpy as np

from saltus.compiler.layout import Array
from saltus.compiler.struct import (
    Constant,
    FloatPointer,
    Int32Pointer,
    Int64Pointer,
    Struct,
    struct,
)


@struct
class Adjacency(Struct):
    """Variable v has the neighbours `other[start[v] : start[v + 1]]`, each with a `weight`."""

    count: Constant  # variables
    start: Int64Pointer  # count + 1 offsets into the two below
    other: Int32Pointer
    weight: FloatPointer

    def __init__(self, start: Array, other: Array, weight: Array) -> None:
        self.count, self.start, self.other, self.weight = len(start) - 1, start, other, weight

    @staticmethod
    def of(count: int, pairs: Array, weights: Array) -> "Adjacency":
        """List each pair at both its ends. Loops are left out."""
        if not (two_ended := pairs[:, 0] != pairs[:, 1]).all():
            pairs, weights = pairs[two_ended], weights[two_ended]
        start, order = incidence(ends := pairs.ravel(), count)
        return Adjacency(start, ends[order ^ 1], weights[order >> 1])

    @staticmethod
    def pairs_in(scopes: Array) -> Array:
        """Return every two variables that share a row of `scopes`: a block for each two places."""
        places = list(itertools.combinations(range(scopes.shape[1]), 2))
        return np.concatenate([np.zeros((0, 2), np.int32), *(scopes[:, each] for each in places)])


def incidence(owner: Array, count: int) -> tuple[Array, Array]:
    """Return offsets for each owner, and the entries in a stable order by owner."""
    start = np.r_[0, np.cumsum(np.bincount(owner, minlength=count))]
    # Sorting the packed values is several times as fast as a stable argsort.
    order = owner.astype(np.int64)
    order <<= 32
    order |= np.arange(len(owner), dtype=np.uint32)
    order.sort()
    order &= 0xFFFFFFFF
    return start, order
