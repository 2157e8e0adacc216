"""How values lie in memory for compiled code, described without importing numba.

Compiled code borrows what Python owns, so nothing here is reference-counted.
"""

import ctypes
from typing import Any, NamedTuple

from numpy.typing import NDArray

Array = NDArray[Any]


class Scalar(NamedTuple):
    dtype: str  # int64, float64, bool or none


class ArrayOf(NamedTuple):
    """An array with a length, whose indices a kernel checks."""

    dtype: str
    ndim: int = 1
    order: str = "C"


class PointerTo(NamedTuple):
    """Bare memory, for the core's own use: indices are not checked."""

    item: "Scalar | Layout"
    moves: bool = False  # may be reallocated while compiled code runs


class Field(NamedTuple):
    name: str
    shape: "Shape"
    offset: int  # in bytes
    constant: bool


class Layout(NamedTuple):
    """A record, which compiled code holds by its address."""

    name: str
    fields: tuple[Field, ...]
    size: int
    owner: type | None = None  # the Struct class that gives it methods

    def __hash__(self) -> int:
        """A tuple's hash would visit every record that this one leads to, at each binding."""
        return hash((self.name, self.size, len(self.fields)))


Shape = Scalar | ArrayOf | PointerTo | Layout


def address_of(array: Array) -> int:
    """Return where an array's data starts."""
    try:
        return ctypes.addressof(ctypes.c_char.from_buffer(array.data))  # quicker, where it works
    except (TypeError, ValueError):
        return int(array.ctypes.data)


def array_words(array: Array) -> list[int]:
    """Return the words of numba's array struct, with no owner."""
    return [0, 0, array.size, array.itemsize, address_of(array), *array.shape, *array.strides]
