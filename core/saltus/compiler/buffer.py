"""Lists that compiled code appends to and Python reallocates."""

import weakref
from typing import Annotated, Any

import numpy as np

from saltus.compiler.kernel import rarely
from saltus.compiler.layout import Array, PointerTo, Scalar
from saltus.compiler.routine import Routine
from saltus.compiler.struct import Struct, python_only, struct


class _Buffer(Struct):
    length: int
    capacity: int
    _grow: Routine

    def __init__(self) -> None:
        self.capacity = 64
        self.items = np.zeros(self.capacity)
        self._grow = Routine(_double, weakref.proxy(self))

    def push(self, value: float) -> None:
        at = self.length
        if rarely(at == self.capacity):
            self._grow.run()
        self.items[at] = value
        self.length = at + 1

    @python_only
    def array(self) -> Array:
        return np.array(self.items[: self.length])


def _double(buffer: _Buffer) -> None:
    buffer.items = np.tile(buffer.items, 2)
    buffer.capacity *= 2


@struct
class IntBuffer(_Buffer):
    items: Annotated[Any, PointerTo(Scalar("int64"), moves=True)]


@struct
class FloatBuffer(_Buffer):
    items: Annotated[Any, PointerTo(Scalar("float64"), moves=True)]
