"""Compiles kernels and caches them on disk. Importing this module imports numba."""

import functools
import hashlib
import logging
import re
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
from saltus.compiler.digest import compiler_digest, function_digest, globals_of, shape_digest
from saltus.compiler.kernel import is_unchecked, rarely
from saltus.compiler.layout import Layout
from saltus.compiler.records import add_method, numba_type, type_class
from saltus.compiler.routine import Routine
from saltus.compiler.unchecked import UNCHECKED

# Each copy of `_entry` and `_invoke` gets its own values for these.
FUNCTION: Any = None
RECORD: Any = None


def _entry(address: int) -> Any:
    return as_float(FUNCTION(*unpack(record_at(RECORD, address))))


def _invoke(address: int) -> Any:
    return call_compiled(record_at(RECORD, address))


def _run(self: Routine) -> Any:
    return call_python(self._arguments) if rarely(not self._address) else call_compiled(self)


add_method(type_class(Routine), "run", _run)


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


@functools.cache
def invoker() -> Callable[[int], float]:
    """Return the way in from Python: a function that runs the compiled routine at an address."""
    invoke: Callable[[int], float] = _compile(
        _invoke, None, Routine._layout, "", cache=True, nogil=True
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
            raise TypeError(_explain(error, function, kernels)) from error
        compiled[digest, layout] = entry.overloads[ENTRY.args]
    result = compiled[digest, layout]
    address = int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))
    _bound[function, layout] = address, globals_of(kernels)
    return address


def _explain(error: Exception, function: FunctionType, kernels: set[FunctionType]) -> str:
    """Boil numba's report down to the innermost kernel, its line and the cause."""
    report = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    culprit, line = function, function.__code__.co_firstlineno
    for path, number in re.findall(r'File "([^"]+)", line (\d+)', report):
        holders = [each for each in kernels if _holds(each, path, int(number))]
        if holders:
            culprit, line = max(holders, key=lambda f: f.__code__.co_firstlineno), int(number)
            break
    lines = [each.strip() for each in report.partition('File "')[0].splitlines()]
    causes = [each for each in lines if each and not _NOISE.match(each)]
    cause = re.sub(r"#[0-9a-f]{12}", "", causes[-1] if causes else type(error).__name__)
    if "as_float" in cause:
        cause = "it must return a number, a bool or nothing"
    elif "value | 0" in report:
        cause = "a variable or an IntCache takes integers only, so convert with int()"
    elif cause.startswith("Unknown attribute"):
        cause += ". Check the name; kernels cannot see fields that hold strings, lists or dicts"
    return (
        f"cannot compile {culprit.__name__} ({culprit.__code__.co_filename}, line {line}): "
        f"{cause.rstrip('.')}. Use numbers, arrays and other kernels only, or remove @kernel."
    )


_NOISE = re.compile(
    r"Failed in|During:|Pass |raised from|There are \d|- Of which|Overload |With argument"
    r"|No match|Rejected as|Intrinsic |\^|def "
)


def _holds(function: FunctionType, path: str, line: int) -> bool:
    code = function.__code__
    same_file = code.co_filename.endswith(path.replace("../", "").removeprefix("./"))
    return same_file and any(number == line for _, _, number in code.co_lines())
