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


def unchecked_kernel(function: Function) -> Function:
    """Like `kernel`, but its loops can use vector instructions.

    Its indices are not checked, so a wrong one can crash Python, as can a negative one unless it
    is written as a number. Its sums may be reordered. Set NUMBA_BOUNDSCHECK=1, with an empty
    NUMBA_CACHE_DIR, to check the indices in a test.
    """
    vars(kernel(function))["_saltus_unchecked"] = True
    return function


def rarely(condition: Any) -> bool:
    """Mark a test that is nearly always false, so that the usual path gets the registers."""
    return bool(condition)


def is_kernel(function: object) -> bool:
    return isinstance(function, FunctionType) and vars(function).get("_saltus_kernel") is function


def is_unchecked(function: object) -> bool:
    return is_kernel(function) and "_saltus_unchecked" in vars(function)
