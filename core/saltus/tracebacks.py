"""Keeps the core's frames out of the tracebacks that users see, and finds an author's line."""

import functools
import os
import traceback
from collections.abc import Callable
from pathlib import Path
from types import FrameType, TracebackType
from typing import Any, TypeVar, cast

from saltus.errors import InputError, PluginError

Function = TypeVar("Function", bound=Callable[..., Any])
_CORE = f"{Path(__file__).parent}{os.sep}"


def wants_traceback() -> bool:
    return bool(os.environ.get("SALTUS_TRACEBACK"))


def _package(frame: FrameType) -> str:
    """Return a frame's package. Those that the core is built on count as the core."""
    # The frames that numba adds for a compiled `raise` have a file, but no module.
    path, name = frame.f_code.co_filename, str(frame.f_globals.get("__name__")).partition(".")[0]
    is_core = path.startswith(_CORE) or name == "numpy" or f"{os.sep}numba{os.sep}" in path
    return "saltus" if is_core else name


def authors_frames(error: BaseException, package: str = "") -> list[tuple[FrameType, int]]:
    """Return an error's frames in a package: by default, the first that is not the core."""
    frames = list(traceback.walk_tb(error.__traceback__))
    outside = (name for frame, _ in frames if (name := _package(frame)) != "saltus")
    package = package or next(outside, "")
    return [each for each in frames if _package(each[0]) == package]


def authors_line(error: BaseException, package: str = "") -> str:
    """Return " (FILE, line N)" for the last of those frames, if there is one."""
    last = authors_frames(error, package)[-1:]
    return "".join(f" ({frame.f_code.co_filename}, line {line})" for frame, line in last)


def _shorten(error: BaseException) -> None:
    """Leave the message and, if a plugin raised, that exception with the plugin's own frames."""
    cause, kept = error.__cause__, None
    if cause:
        for frame, line in reversed(authors_frames(cause)):
            kept = TracebackType(kept, frame, frame.f_lasti, line)
        cause.__traceback__, cause.__cause__ = kept, None
    error.__traceback__, error.__cause__ = None, cause


def _hiding(*kinds: type[Exception]) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def call(*arguments: Any, **keywords: Any) -> Any:
            try:
                return function(*arguments, **keywords)
            except kinds as error:
                if not wants_traceback():
                    _shorten(error)
                raise

        return cast(Function, call)

    return decorate


# For what a user calls. Any other exception is our own fault, and keeps its traceback.
concise = _hiding(InputError, PluginError)
# For what an author declares a part with, which refuses its arguments as Python would.
declaration = _hiding(InputError, TypeError, ValueError)
