"""Lays out a kernel's arguments, and the named tuples among them, as records."""

import ctypes
import functools
from collections.abc import Iterable
from typing import Any

import numpy as np

from saltus.compiler.layout import ArrayOf, Field, Layout, Scalar, Shape, address_of, array_words
from saltus.compiler.struct import Struct


@functools.cache
def _name_of(dtype: np.dtype[Any]) -> str:
    """numpy works the name out afresh each time, which takes a quarter of a binding."""
    return dtype.name


def pack(
    name: str, items: Iterable[tuple[str, Any]], held: list[Any], narrow: bool = False
) -> tuple[Layout, int]:
    """Return the layout and address of a record, adding to `held` all that it points to.

    Values that compiled code cannot use, such as strings and lists, are left out. `narrow` lets
    arrays of float32 in.
    """
    fields: list[Field] = []
    words: list[int] = []
    for key, value in items:
        if packed := _pack_value(key, value, held, narrow):
            fields.append(Field(key, packed[0], 8 * len(words), constant=True))
            words += packed[1]
    memory = np.array([*words, 0], np.int64)
    held.append(memory)
    return Layout(name, tuple(fields), memory.nbytes), address_of(memory)


def _pack_value(
    name: str, value: Any, held: list[Any], narrow: bool
) -> tuple[Shape, list[int]] | None:
    held.append(value)
    if isinstance(value, Struct):
        return value._layout, [ctypes.addressof(value)]
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        if value.dtype.kind == "f" and value.dtype not in (np.float64, np.float32)[: 1 + narrow]:
            # Python would compute in the narrow type and compiled code in the wide one.
            raise TypeError(f"'{name}' is {value.dtype}: convert it with .astype(float)")
        order = "C" if value.flags.c_contiguous else "A"
        return ArrayOf(_name_of(value.dtype), value.ndim, order), array_words(value)
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        layout, address = pack(
            type(value).__name__, zip(value._fields, value, strict=True), held, narrow
        )
        return layout, [address]
    if isinstance(value, bool | np.bool_):
        return Scalar("bool"), [int(value)]
    if isinstance(value, int | np.integer):
        return Scalar("int64"), [int(value)]
    if isinstance(value, float | np.floating):
        return Scalar("float64"), [int(np.float64(value).view(np.int64))]
    return (Scalar("none"), [0]) if value is None else None
