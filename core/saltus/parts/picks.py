"""Checks the functions by which an easy template or metric picks its state from an instance."""

import functools
from collections.abc import Callable
from typing import Any, cast

from saltus.state.lists import Lists
from saltus.state.partition import Partition
from saltus.state.variables import Variables
from saltus.tracebacks import Function, declaration

_PICKED = {"variables": Variables, "partition": Partition, "lists": Lists}


def picking(factory: Function) -> Function:
    """Have a factory's keywords `variables`, `partition` and `lists` check what they return."""

    @functools.wraps(factory)
    def make(*arguments: Any, **keywords: Any) -> Any:
        picks = {name: _checked(name, keywords[name]) for name in keywords.keys() & _PICKED.keys()}
        return factory(*arguments, **keywords | picks)

    return declaration(cast(Function, make))


def _checked(name: str, pick: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def checked(instance: Any) -> Any:
        if not isinstance(found := pick(instance), _PICKED[name]):
            wanted = _PICKED[name].__name__
            has_them = name == "variables" and isinstance(found, Partition | Lists)
            raise TypeError(
                f"`{name}` returned {type(found).__name__}, not {wanted}. Return "
                + ("its `items`" if has_them else f"the {wanted} that `build` made")
            )
        return found

    return checked
