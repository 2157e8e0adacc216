"""Teaches numba the records of `layout`: their types, their fields and their methods."""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, from_dtype, types
from numba.core import cgutils
from numba.core.typing import templates

from saltus.compiler.callees import INLINE
from saltus.compiler.digest import shape_digest
from saltus.compiler.kernel import rarely
from saltus.compiler.layout import ArrayOf, Field, Layout, PointerTo, Shape
from saltus.compiler.struct import methods

_OPERATORS = {"__getitem__": operator.getitem, "__setitem__": operator.setitem, "__len__": len}
_WORD = ir.IntType(64)


class RecordType(types.Type):  # type: ignore[misc]
    """In compiled code a record is the address of its fields."""

    def __init__(self, layout: Layout) -> None:
        self.size = layout.size
        self.fields = {field.name: field for field in layout.fields}
        for field in layout.fields:
            numba_type(field.shape)  # numba only notices methods added before it starts typing
        super().__init__(f"{layout.name}#{shape_digest(layout)[0][:12]}")


class PointerType(types.CPointer):  # type: ignore[misc]
    """Bare memory, which never holds a record's field."""


extending.register_model(RecordType)(extending.models.OpaqueModel)
extending.register_model(PointerType)(extending.models.PointerModel)


def _tagged(access: Any, name: str) -> Any:
    """Accesses with different names never overlap, so LLVM may keep a field in a register."""
    add = access.module.add_metadata
    own = add([name, add(["saltus"]), _WORD(0)])
    access.set_metadata("tbaa", add([own, own, _WORD(0)]))
    return access


def _get_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return _tagged(builder.load(builder.gep(arguments[0], [index], inbounds=True)), "[]")


def _set_item(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    value = context.cast(builder, arguments[2], signature.args[2], signature.args[0].dtype)
    _tagged(builder.store(value, builder.gep(arguments[0], [index], inbounds=True)), "[]")


extending.lower_builtin(operator.getitem, PointerType, types.Integer)(_get_item)
extending.lower_builtin(operator.setitem, PointerType, types.Integer, types.Any)(_set_item)


def _expect_false(_: Any, condition: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        truth, bit = context.is_true(builder, condition, arguments[0]), ir.IntType(1)
        kind = ir.FunctionType(bit, [bit, bit])
        expect = cgutils.get_or_insert_function(builder.module, kind, "llvm.expect.i1")
        return builder.call(expect, [truth, bit(0)])

    return types.boolean(condition), emit


_unexpected = extending.intrinsic(_expect_false)
extending.overload(rarely, inline="always")(
    lambda condition: lambda condition: _unexpected(condition)
)


@functools.cache
def numba_type(shape: Shape) -> Any:
    if isinstance(shape, Layout):
        return (RecordType if shape.owner is None else type_class(shape.owner))(shape)
    if isinstance(shape, PointerTo):
        return PointerType(numba_type(shape.item))
    if isinstance(shape, ArrayOf):
        return types.Array(from_dtype(np.dtype(shape.dtype)), shape.ndim, shape.order)
    return types.none if shape.dtype == "none" else from_dtype(np.dtype(shape.dtype))


@functools.cache
def type_class(owner: type) -> Any:
    """Return a numba type class that has the methods of a Struct."""
    kind = type(f"{owner.__name__}Type", (RecordType,), {})
    extending.register_model(kind)(extending.models.OpaqueModel)
    for name, body in methods(owner).items():
        add_method(kind, name, body)
    return kind


def add_method(kind: type, name: str, body: Callable[..., Any]) -> None:
    @functools.wraps(body)
    def choose(*arguments: Any, **_: Any) -> Callable[..., Any] | None:
        return body if isinstance(arguments[0], kind) else None

    if name in _OPERATORS:
        extending.overload(_OPERATORS[name], jit_options=INLINE)(choose)
    else:
        extending.overload_method(kind, name, jit_options=INLINE)(choose)


class _Fields(templates.AttributeTemplate):  # type: ignore[misc]
    key = RecordType

    def generic_resolve(self, record: RecordType, name: str) -> Any:
        return numba_type(record.fields[name].shape) if name in record.fields else None


extending.infer_getattr(_Fields)


def field_pointer(context: Any, builder: Any, record: Any, field: Field) -> Any:
    pointer = context.get_data_type(numba_type(field.shape)).as_pointer()
    return builder.bitcast(builder.gep(record, [_WORD(field.offset)], inbounds=True), pointer)


def load_field(context: Any, builder: Any, record: Any, field: Field) -> Any:
    """Load a field, telling LLVM enough that it may hoist the load out of loops."""
    kind, module = numba_type(field.shape), builder.module
    pointer = field_pointer(context, builder, record, field)

    def load(source: Any) -> Any:
        value = builder.load(source)
        if field.constant:
            value.set_metadata("invariant.load", module.add_metadata([]))
        return value if field.constant else _tagged(value, field.name)

    if isinstance(field.shape, ArrayOf):
        # The owner stays a literal null, so reference counting compiles to nothing.
        array = cgutils.get_null_value(context.get_value_type(kind))
        for member in range(2, len(array.type.elements)):
            value = load(cgutils.gep_inbounds(builder, pointer, 0, member))
            array = builder.insert_value(array, value, member)
        return array
    value = load(pointer)
    if isinstance(field.shape, Layout):
        value.set_metadata("dereferenceable", module.add_metadata([_WORD(field.shape.size)]))
        value.set_metadata("align", module.add_metadata([_WORD(8)]))
    return context.data_model_manager[kind].from_data(builder, value)


def _get(context: Any, builder: Any, kind: RecordType, record: Any, name: str) -> Any:
    if name not in kind.fields:
        return context.get_dummy_value()  # a method, which needs no lowering until it is called
    return load_field(context, builder, record, kind.fields[name])


def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    kind, given = signature.args
    field = kind.fields[name]
    if field.constant:
        raise TypeError(f"'{name}' cannot be assigned to")
    wanted = numba_type(field.shape)
    value = context.cast(builder, arguments[1], given, wanted)
    stored = context.data_model_manager[wanted].as_data(builder, value)
    _tagged(builder.store(stored, field_pointer(context, builder, arguments[0], field)), name)


extending.lower_getattr_generic(RecordType)(_get)
extending.lower_setattr_generic(RecordType)(_set)
