"""Refuses an argument of the wrong type, by its name. A name means one thing all over the API."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from saltus.errors import InputError


def _is(*kinds: Any) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, kinds)


def _is_list(value: Any, kind: type) -> bool:
    """An iterator passes unread, since reading would use it up."""
    if isinstance(value, Collection):
        return not isinstance(value, str) and all(isinstance(each, kind) for each in value)
    return isinstance(value, Iterable)


def _is_dictionary(value: Any, kind: type) -> bool:
    return isinstance(value, Mapping) and _is_list(value, str) and _is_list(value.values(), kind)


def is_switch(value: Any) -> bool:
    return isinstance(value, int | np.integer | np.bool_) and value in (0, 1)


_WANTED: dict[str, tuple[str, Callable[[Any], bool]]] = {
    name: (wanted, test)
    for wanted, test, names in (
        ("a name", _is(str), "domain learner method metric mix search"),
        ("an address", _is(str), "scheduler"),
        ("a number", _is(Real), "effort max_length rounds tail target threshold until"),
        ("a whole number", lambda value: hasattr(value, "__index__"), "runs"),
        ("True or False", is_switch, "draws_only"),
        ("a function", callable, "bridge on_better split"),
        (
            "a list of names, or one string of them with commas",
            lambda value: isinstance(value, str) or _is_list(value, str),
            "mappings proposers templates",
        ),
        ("a dictionary of numbers", lambda value: _is_dictionary(value, Real), "scales weights"),
        ("a dictionary of lists", lambda value: _is_dictionary(value, Iterable), "bridge_weights"),
        ("a dictionary of dictionaries", lambda value: _is_dictionary(value, Mapping), "starts"),
    )
    for name in names.split()
}


def wrong_type(name: str, value: Any, wanted: str) -> InputError:
    return InputError(f"{name} must be {wanted}, not {value!r:.60}.")


def check_types(**arguments: Any) -> None:
    """None passes, as a default. So does a name that is checked where it is used."""
    for name, value in arguments.items():
        if value is not None and name in _WANTED and not _WANTED[name][1](value):
            raise wrong_type(name, value, _WANTED[name][0])


def check_path(path: Any) -> None:
    if not isinstance(path, str | os.PathLike):
        raise wrong_type("path", path, "a string or a Path")


def list_of(name: str, values: Any, kind: type) -> list[Any]:
    found = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else None
    if found is None or not _is_list(found, kind):
        raise wrong_type(name, values, f"a list of `{kind.__name__}`")
    return found
