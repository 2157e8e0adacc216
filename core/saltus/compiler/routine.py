"""A function bound to its arguments, which compiled code and Python call alike."""

import ctypes
import threading
import time
import weakref
from collections.abc import Callable
from typing import Any

from saltus.compiler.diagnosis import DATA, RETURNS, why_it_raised, wrong_parameters
from saltus.compiler.kernel import is_kernel, is_unchecked
from saltus.compiler.packing import pack
from saltus.compiler.struct import Constant, Struct, python_only, struct
from saltus.errors import InputError, PluginError
from saltus.tracebacks import authors_frames, concise, wants_traceback

_named: weakref.WeakValueDictionary[int, "Routine"] = weakref.WeakValueDictionary()

_loading = threading.RLock()  # numba's registries are not safe to share between threads
_loaded = [0.0]


def loading_seconds() -> float:
    """Return the time that this process has spent compiling kernels and loading them."""
    return _loaded[0]


@struct
class Routine(Struct):
    """A function bound to its arguments. `run` calls it, from Python or from a kernel.

    `blame` is the plugin part that its errors name. `guard`, if set, hears of an exception that
    leaves the compiled function for Python.
    """

    _address: Constant  # of the machine code; 0 for plain Python
    _arguments: Constant  # address of the packed arguments, or of the Python callable
    _failed: int  # set while an exception passes through a compiled call

    def __init__(self, function: Callable[..., Any], *arguments: Any, blame: str = "") -> None:
        self._blame = blame
        self.guard: Callable[[BaseException], None] | None = None
        if not is_kernel(function):
            self._call = _plain(function, arguments, blame)
            self._arguments = id(self._call)
            return
        with _loading:
            began = time.perf_counter()
            if self._compile(function, arguments, blame):
                _loaded[0] += time.perf_counter() - began

    @property
    def is_compiled(self) -> bool:
        return bool(self._address)

    @python_only
    def _compile(self, function: Any, arguments: tuple[Any, ...], blame: str) -> bool:
        """Bind the machine code, and tell whether it was new to this process."""
        from saltus.compiler import backend  # numba takes a while to import

        self._held, known = list[Any](), len(backend.compiled)
        self._invoke = backend.invoker(Routine)
        try:
            named = [(f"argument {at + 1}", each) for at, each in enumerate(arguments)]
            layout, self._arguments = pack("Arguments", named, self._held, is_unchecked(function))
            if len(layout.fields) != len(arguments):
                raise TypeError(DATA)
            self._address = backend.entry_address(function, layout)
        except (TypeError, ValueError) as error:
            cause = wrong_parameters(function, arguments) or error
            report = error if wants_traceback() else None  # numba's runs to hundreds of lines
            raise PluginError(f"{blame or function.__name__}: {cause}") from report
        if blame:
            _named[id(self)] = self
        return len(backend.compiled) > known

    @python_only  # the backend gives compiled code its own
    def run(self) -> float:
        """Call the function. None counts as 0."""
        if not self._address:
            return self._call()
        try:
            return self._invoke(ctypes.addressof(self))
        except BaseException as error:
            if self.guard:
                self.guard(error)
            failed = [each for each in _named.values() if each._failed]
            for each in failed:
                each._failed = 0
            if not failed or not _is_fault(error):
                raise
            culprit = next((each for each in failed if each is not self), self)
            advice = "" if authors_frames(error) else " Remove @kernel to see the line."
            cause = why_it_raised(error).rstrip(".")
            raise PluginError(f"{culprit._blame} failed with {cause}.{advice}") from error


def _plain(function: Callable[..., Any], arguments: Any, blame: str) -> Callable[[], float]:
    def call() -> float:
        result = None
        try:
            return float((result := function(*arguments)) or 0.0)
        except Exception as error:
            if not (blame and _is_fault(error)):
                raise
            if result is not None:
                kind = type(result).__name__
                raise PluginError(f"{blame} returned a {kind}: {RETURNS}.") from None
            raise _blamed(blame, error, function, arguments) from error

    return call


def _is_fault(error: BaseException) -> bool:
    return isinstance(error, Exception) and not isinstance(error, PluginError | InputError)


def _blamed(blame: str, error: Exception, function: Any, arguments: Any) -> PluginError:
    if mismatch := wrong_parameters(function, arguments):
        return PluginError(f"{blame}: {mismatch}")
    return PluginError(f"{blame} failed with {why_it_raised(error)}")


def call_plugin(blame: str, function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a plugin's Python function and return its result, naming the plugin if it fails."""
    try:
        return function(*arguments)
    except (PluginError, InputError, OSError):
        raise
    except Exception as error:
        raise _blamed(blame, error, function, arguments) from error


@concise
def execute(function: Callable[..., Any], *arguments: Any) -> float:
    """Run a function once, compiled if it is a kernel, and return its number.

    For bulk work outside the loop: pass in the arrays that it should fill.
    """
    return Routine(function, *arguments).run()
