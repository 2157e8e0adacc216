"""Names a compilation after everything it freezes, since numba's cache misses edits to callees."""

import dis
import functools
import hashlib
import pickle
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from saltus.compiler.kernel import is_kernel, is_unchecked
from saltus.compiler.layout import Layout, PointerTo, Shape
from saltus.compiler.struct import methods

_LIBRARIES = ("numpy", "math", "numba")


def _hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


@functools.cache
def compiler_digest() -> str:
    """The wording of errors is left out, since no machine code depends on it."""
    paths = sorted(Path(__file__).parent.glob("*.py"))
    return _hash(*(path.read_bytes() for path in paths if path.stem != "diagnosis"))


class _Code(NamedTuple):
    digest: str  # of the bytecode, without line numbers
    loaded: tuple[str, ...]  # the globals it loads
    names: tuple[str, ...]  # those, and the attributes


def _globals_loaded(code: CodeType) -> Iterator[str]:
    """Read the raw bytecode, since `dis.get_instructions` would slow every start."""
    load, high, content = dis.opmap["LOAD_GLOBAL"], 0, code.co_code
    for operation, argument in zip(content[::2], content[1::2], strict=True):
        if operation == load:
            yield code.co_names[(high | argument) >> 1]  # the lowest bit is a flag
        high = (high | argument) << 8 if operation == dis.EXTENDED_ARG else 0


@functools.cache
def _read_code(code: CodeType) -> _Code:
    inner = [_read_code(each) for each in code.co_consts if isinstance(each, CodeType)]
    constants = [each for each in code.co_consts if not isinstance(each, CodeType)]
    loaded = list(_globals_loaded(code))
    return _Code(
        _hash(code.co_code, code.co_varnames, code.co_names, constants, inner),
        tuple(dict.fromkeys(loaded + [name for each in inner for name in each.loaded])),
        code.co_names + tuple(name for each in inner for name in each.names),
    )


def _frozen_by(function: FunctionType) -> Iterator[Any]:
    """Yield the globals, module attributes, defaults and closure cells that a function reads."""
    code = _read_code(function.__code__)
    scopes, seen = [(function.__globals__, code.loaded)], set()
    for scope, names in scopes:
        for value in (scope[name] for name in names if name in scope):
            if not isinstance(value, ModuleType):
                yield value
            elif value not in seen and value.__name__.partition(".")[0] not in _LIBRARIES:
                seen.add(value)
                scopes.append((vars(value), code.names))
    yield from function.__defaults__ or ()
    yield from (cell.cell_contents for cell in function.__closure__ or ())


def function_digest(value: Any, kernels: set[FunctionType], path: tuple[Any, ...] = ()) -> str:
    """Hash a function and all that it reaches, and add the kernels among them to `kernels`."""
    value = getattr(value, "py_func", value)  # see through numba's own decorators
    if not isinstance(value, FunctionType):
        return _constant_digest(value)
    if value in path or (value.__module__ or "").partition(".")[0] in _LIBRARIES:
        return value.__qualname__
    reached = [function_digest(each, kernels, (*path, value)) for each in _frozen_by(value)]
    # The module counts, because loading a cached kernel imports the module that it came from.
    digest = _hash(
        value.__module__, _read_code(value.__code__).digest, is_unchecked(value), reached
    )
    if is_kernel(value):
        kernels.add(value)
        # numba would reuse its old compilation of the callee, and cache that under the new name.
        if vars(value).setdefault("_saltus_digest", digest) != digest:
            raise ValueError(f"a global that {value.__name__} reads has changed: pass it in data")
    return digest


def globals_of(functions: set[FunctionType]) -> list[tuple[dict[str, Any], str, Any]]:
    """List each global that the functions read: its scope, its name and its value now."""
    return [
        (each.__globals__, name, each.__globals__[name])
        for each in functions
        for name in _read_code(each.__code__).loaded
        if name in each.__globals__
    ]


def _constant_digest(value: Any) -> str:
    if isinstance(value, type):
        return _hash(value.__qualname__, getattr(value, "_fields", None))
    try:
        return _hash(pickle.dumps(value), getattr(value, "_fields", None))
    except (pickle.PicklingError, TypeError, AttributeError, ValueError):
        return type(value).__name__  # numba cannot freeze it either, and will say so


@functools.cache
def shape_digest(shape: Shape) -> tuple[str, frozenset[FunctionType]]:
    """Hash a layout, its methods and the layouts it holds; also return the kernels they call."""
    if isinstance(shape, PointerTo):
        digest, reached = shape_digest(shape.item)
        return _hash("pointer", digest), reached
    if not isinstance(shape, Layout):
        return repr(shape), frozenset()
    kernels: set[FunctionType] = set()
    parts: list[object] = [shape.name]
    for field in shape.fields:
        digest, reached = shape_digest(field.shape)
        parts.append((field.name, digest, field.offset, field.constant))
        kernels |= reached
    if shape.owner is not None:
        parts += [(n, function_digest(m, kernels)) for n, m in methods(shape.owner).items()]
    return _hash(*parts), frozenset(kernels)
