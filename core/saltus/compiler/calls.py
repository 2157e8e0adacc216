"""Calls by address, to compiled code or to Python, that pass exceptions up.

A cfunc or a ctypes callback would print the exception and carry on. So these use numba's own
calling convention and Python's C API.
"""

from typing import Any

from numba import extending, types
from numba.core import cgutils

from saltus.compiler.records import field_pointer, load_field, numba_type

ENTRY = types.float64(types.intp)


def _call_compiled(_: Any, routine: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        record, fields, convention = arguments[0], routine.fields, context.call_conv
        address = load_field(context, builder, record, fields["_address"])
        given = load_field(context, builder, record, fields["_arguments"])
        kind = convention.get_function_type(ENTRY.return_type, ENTRY.args)
        callee = builder.inttoptr(address, kind.as_pointer())
        status, result = convention.call_function(
            builder, callee, ENTRY.return_type, ENTRY.args, [given]
        )
        with cgutils.if_unlikely(builder, status.is_error):
            failed = field_pointer(context, builder, record, fields["_failed"])
            builder.store(context.get_constant(types.int64, 1), failed)
            convention.return_status_propagate(builder, status)
        return result

    return types.float64(routine), emit


def _call_python(_: Any, function: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        api = context.get_python_api(builder)
        gil = api.gil_ensure()
        result = api.call_function_objargs(builder.inttoptr(arguments[0], api.pyobj), [])
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, result)):
            api.gil_release(gil)
            context.call_conv.return_exc(builder)
        value = api.float_as_double(result)
        api.decref(result)
        api.gil_release(gil)
        return value

    return types.float64(function), emit


def _record_at(_: Any, kind: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[1], cgutils.voidptr_t)

    return kind.instance_type(kind, address), emit


def _unpack(_: Any, record: Any) -> Any:
    fields = record.fields.values()
    kind = types.Tuple([numba_type(field.shape) for field in fields])

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        values = [load_field(context, builder, arguments[0], field) for field in fields]
        return context.make_tuple(builder, kind, values)

    return kind(record), emit


def _as_float(_: Any, result: Any) -> Any:
    """Turn whatever a kernel returns into a float. None is 0."""
    optional = types.Optional(types.float64)
    inner = result.type if isinstance(result, types.Optional) else result
    if not isinstance(inner, types.Integer | types.Float | types.Boolean | types.NoneType):
        return None

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        value = context.cast(builder, arguments[0], result, optional)
        parts = context.make_helper(builder, optional, value)
        zero = context.get_constant(types.float64, 0.0)
        return builder.select(cgutils.as_bool_bit(builder, parts.valid), parts.data, zero)

    return types.float64(result), emit


call_compiled = extending.intrinsic(_call_compiled)
call_python = extending.intrinsic(_call_python)
record_at = extending.intrinsic(_record_at)
unpack = extending.intrinsic(_unpack)
as_float = extending.intrinsic(_as_float)
