"""Compiles kernels and caches them on disk. Importing this module imports numba."""

import functools
import hashlib
import logging
import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any

from numba import extending, njit
from numba.core import errors, event

from saltus.compiler import prebuilt
from saltus.compiler.cache import use_cache
from saltus.compiler.callees import INLINE
from saltus.compiler.calls import ENTRY, as_float, call_compiled, call_python, record_at, unpack
from saltus.compiler.diagnosis import why_not_compiled
from saltus.compiler.digest import compiler_digest, function_digest, globals_of, shape_digest
from saltus.compiler.kernel import is_unchecked, rarely
from saltus.compiler.layout import Layout
from saltus.compiler.records import add_method, numba_type, type_class
from saltus.compiler.unchecked import UNCHECKED

# Each copy of `_entry` and `_invoke` gets its own values for these.
FUNCTION: Any = None
RECORD: Any = None


def _entry(address: int) -> Any:
    return as_float(FUNCTION(*unpack(record_at(RECORD, address))))


def _invoke(address: int) -> Any:
    return call_compiled(record_at(RECORD, address))


def _run(self: Any) -> Any:
    return call_python(self._arguments) if rarely(not self._address) else call_compiled(self)


@functools.cache
def _register(function: FunctionType) -> None:
    extending.register_jitable(**UNCHECKED if is_unchecked(function) else INLINE)(function)


class _Notice(event.Listener):  # type: ignore[misc]
    """Says once that the wait is for the compiler."""

    said = False

    def on_start(self, _: Any) -> None:
        if not _Notice.said:
            _Notice.said = True
            logging.getLogger("saltus").info("Compiling kernels. They are cached for later runs.")

    def on_end(self, _: Any) -> None:
        """Nothing to add."""


def _compile(
    template: Any, function: Any, layout: Layout, digest: str, cache: bool, **flags: Any
) -> Any:
    key = f"{compiler_digest()} {digest} {shape_digest(layout)[0]}"
    scope = globals() | {"FUNCTION": function, "RECORD": numba_type(layout)}
    copy = FunctionType(template.__code__, scope)
    # The name picks both the cache file and the machine symbol.
    copy.__qualname__ = f"{template.__name__}_{hashlib.sha256(key.encode()).hexdigest()[:24]}"
    if prebuilt.COLLECTED:
        flags["pipeline_class"] = prebuilt.CollectingCompiler
    dispatcher = njit(no_cfunc_wrapper=True, **flags)(copy)
    if cache:
        use_cache(dispatcher)
    with event.install_listener("numba:compile", _Notice()):
        dispatcher.compile(ENTRY)
    dispatcher.disable_compile()
    return dispatcher


# numba recurses deeply, and CPython maps and unmaps a page each time a call crosses the end of a
# chunk of frames. One large frame makes it take a chunk with room for all the rest.
_compile.__code__ = _compile.__code__.replace(co_stacksize=70_000)


@functools.cache
def invoker(routine: Any) -> Callable[[int], float]:
    """Give the class of routines its compiled `run`, which must come before any entry.

    Return the way in from Python: a function that runs the compiled routine at an address.
    """
    add_method(type_class(routine), "run", _run)
    invoke: Callable[[int], float] = _compile(
        _invoke, None, routine._layout, "", cache=True, nogil=True
    )
    return invoke


compiled: dict[tuple[str, Layout], Any] = {}
# Hashing takes a millisecond, which bulk work in small chunks would pay again and again.
_bound: dict[tuple[Any, Layout], tuple[int, list[tuple[dict[str, Any], str, Any]]]] = {}


def entry_address(function: Any, layout: Layout) -> int:
    """Compile `function` for arguments laid out so, or load it; return where its code starts."""
    address, read = _bound.get((function, layout), (0, []))
    if address and all(scope.get(name) is value for scope, name, value in read):
        return address
    kernels = set(shape_digest(layout)[1])
    digest = function_digest(function, kernels)
    if (digest, layout) not in compiled:
        for each in kernels:
            _register(each)
        # Loading an entry imports its kernels' modules, which code run by exec may not have.
        cache = all(each.__module__ in sys.modules for each in kernels)
        try:
            entry = _compile(_entry, function, layout, digest, cache=cache, no_cpython_wrapper=True)
        except (errors.NumbaError, errors.UnsupportedBytecodeError) as error:
            raise TypeError(why_not_compiled(error, function, kernels)) from error
        compiled[digest, layout] = entry.overloads[ENTRY.args]
    result = compiled[digest, layout]
    address = int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))
    _bound[function, layout] = address, globals_of(kernels)
    return address
