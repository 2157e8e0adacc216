"""Lets plain Python call the compiled form of a Struct's heavier methods."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from saltus.compiler.kernel import kernel
from saltus.compiler.routine import Routine

Method = TypeVar("Method", bound=Callable[..., Any])


def native(method: Method) -> Method:
    """Compile a method even for Python's calls. It takes one or two integers, and returns one."""
    body, name = kernel(method), f"{method.__name__} routine"

    def with_one(owner: Any, given: Any) -> Any:
        return body(owner, given[0])

    def with_two(owner: Any, given: Any) -> Any:
        return body(owner, given[0], given[1])

    entry = kernel(with_two if method.__code__.co_argcount == 3 else with_one)

    @functools.wraps(method)
    def call(owner: Any, first: int, second: int = 0) -> int:
        if name not in owner.__dict__:
            array = np.zeros(2, np.int64)
            owner.__dict__[name] = Routine(entry, owner, array).run, array.data
        run, given = owner.__dict__[name]
        given[0], given[1] = first, second
        return int(run())

    return cast(Method, call)
