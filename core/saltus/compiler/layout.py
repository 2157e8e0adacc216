"""How values lie in memory for compiled code, described without importing numba.

Compiled code borrows what Python owns, so nothing here is reference-counted.
"""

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


Shape = Scalar | ArrayOf | PointerTo | Layout


def array_words(array: Array) -> list[int]:
    """Return the words of numba's array struct, with no owner."""
    return [0, 0, array.size, array.itemsize, array.ctypes.data, *array.shape, *array.strides]
