"""Objects whose fields and methods Python and compiled code share."""

import ctypes
from types import FunctionType
from typing import Annotated, Any, ClassVar, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

from saltus.compiler.layout import (
    ArrayOf,
    Field,
    Layout,
    PointerTo,
    Scalar,
    Shape,
    address_of,
    array_words,
)


def pointer(dtype: str) -> PointerTo:
    """Mark a Struct's field as bare memory: `Annotated[Any, pointer("int32")]`.

    Assigning an array to the field shares it, or a converted copy. No index is checked.
    """
    return PointerTo(Scalar(np.dtype(dtype).name))


# Python reads these fields as memoryviews, which yield plain numbers and so cannot overflow.
Int8Pointer = Annotated[Any, pointer("int8")]
Int32Pointer = Annotated[Any, pointer("int32")]
Int64Pointer = Annotated[Any, pointer("int64")]
FloatPointer = Annotated[Any, pointer("float64")]
Int32Array = Annotated[Any, ArrayOf("int32")]
Int64Array = Annotated[Any, ArrayOf("int64")]
FloatArray = Annotated[Any, ArrayOf("float64")]
Constant = Annotated[int, "constant"]  # lets the compiler keep it in a register

_SCALARS: dict[Any, tuple[str, Any]] = {
    int: ("int64", ctypes.c_int64),
    float: ("float64", ctypes.c_double),
    bool: ("bool", ctypes.c_bool),
}
_ARRAY_WORDS = 7


class Struct(ctypes.Structure):
    """Base of the classes that `@struct` lays out.

    Annotated attributes are shared with compiled code; any others are Python's alone. Methods
    are compiled from the same source, when a kernel first calls them.
    """

    _layout: ClassVar[Layout]


StructClass = TypeVar("StructClass", bound=type[Struct])


class _Reference:
    """Mirrors an attribute into memory. It has no __get__, so reading costs Python nothing."""

    def __init__(self, name: str, shape: ArrayOf | PointerTo | Layout) -> None:
        self.name, self.shape, self.words = name, shape, f"{name} words"

    def __set__(self, instance: Struct, value: Any) -> None:
        shape, words = self.shape, getattr(instance, self.words)
        if isinstance(shape, Layout):
            words[0] = ctypes.addressof(value)
        elif isinstance(shape, ArrayOf):
            array = np.ascontiguousarray(value, shape.dtype)
            words[:], value = array_words(array), array.data
        elif isinstance(shape.item, Layout):
            table = (ctypes.c_int64 * len(value))(*map(ctypes.addressof, value))
            vars(instance)[f"{self.name} table"] = table
            words[0] = ctypes.addressof(table)
        else:
            array = np.ascontiguousarray(value, shape.item.dtype)
            words[0], value = address_of(array), array.data
        vars(instance)[self.name] = value


def _shape_of(hint: Any) -> Shape:
    if get_origin(hint) is list:
        return PointerTo(get_args(hint)[0]._layout)
    if hint == Constant:
        return Scalar("int64")
    shape: Shape
    if get_origin(hint) is Annotated:
        shape = get_args(hint)[1]
    else:
        shape = Scalar(_SCALARS[hint][0]) if hint in _SCALARS else hint._layout
    return shape


def struct(cls: StructClass) -> StructClass:
    """Lay out a Struct from its annotations."""
    hints = get_type_hints(cls, include_extras=True)
    del hints["_layout"]
    shapes = {name: _shape_of(hint) for name, hint in hints.items()}
    members: dict[str, tuple[str, Any]] = {}
    for name, shape in shapes.items():
        if isinstance(shape, Scalar):
            members[name] = (name, _SCALARS.get(hints[name], _SCALARS[int])[1])
        else:
            count = _ARRAY_WORDS if isinstance(shape, ArrayOf) else 1
            setattr(cls, name, reference := _Reference(name, shape))
            members[name] = (reference.words, ctypes.c_int64 * count)
    cls._fields_ = list(members.values())
    fields = []
    for name, shape in shapes.items():
        varies = hints[name] in _SCALARS or (isinstance(shape, PointerTo) and shape.moves)
        fields.append(Field(name, shape, getattr(cls, members[name][0]).offset, not varies))
    cls._layout = Layout(cls.__name__, tuple(fields), ctypes.sizeof(cls), cls)
    return cls


def methods(cls: type) -> dict[str, FunctionType]:
    """Return the methods that compiled code may call."""
    found = {
        name: member
        for base in reversed(cls.__mro__)
        if issubclass(base, Struct)
        for name, member in vars(base).items()
        if isinstance(member, FunctionType)
    }
    return {
        name: getattr(member, "__wrapped__", member)  # the source behind @native
        for name, member in found.items()
        if name != "__init__" and not hasattr(member, "_python_only")
    }


Method = TypeVar("Method")


def python_only(method: Method) -> Method:
    """Hide a Struct's method from compiled code."""
    vars(method)["_python_only"] = True
    return method
