"""A fixed relation between two kinds of variable."""

import numpy as np
from numpy.typing import ArrayLike

from saltus.compiler.struct import Int64Pointer, Struct, struct
from saltus.state.variables import Variables


@struct
class Relation(Struct):
    """Each of the `parts` belongs to one of the `owners`: `owner` has its index, or -1 for none.

    A move that reports a part has changed its owner. One that reports owners alone has changed
    their parts. So a mapping can feed one kind's changes to a proposer of the other.
    """

    _parts: Variables
    _owners: Variables
    _owner: Int64Pointer
    _start: Int64Pointer  # for each owner, offsets into `_owned`
    _owned: Int64Pointer

    def __init__(self, parts: Variables, owners: Variables, owner: ArrayLike) -> None:
        index = np.asarray(owner)
        if index.shape != (len(parts),) or not np.isin(index, np.arange(-1, len(owners))).all():
            raise ValueError(f"each {parts._kind} needs the index of one {owners._kind}, or -1")
        self._parts, self._owners, self._owner = parts, owners, index
        self._start = np.cumsum(np.bincount(index + 1, minlength=len(owners) + 1))
        self._owned = np.argsort(index, kind="stable")
        parts._world._ownerships.append(self)
