"""The mark that asks for a function to be compiled."""

from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Have saltus compile this function when it is first used. Python can still call it.

    A kernel may call other kernels, but not itself. Its indices are checked. The globals that
    it reads are frozen, so whatever varies belongs in its arguments.
    """
    if not isinstance(function, FunctionType):
        raise TypeError(f"@kernel goes on a plain function, not on {function!r}")
    # Holding the function itself keeps functools.wraps from passing the mark to a wrapper.
    vars(function)["_saltus_kernel"] = function
    return function


def is_kernel(function: object) -> bool:
    return isinstance(function, FunctionType) and vars(function).get("_saltus_kernel") is function
