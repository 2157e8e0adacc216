"""The settings of discovery."""

import math
from collections.abc import Callable, Iterable, Sequence
from numbers import Real
from typing import Any

import attrs

from saltus.errors import InputError
from saltus.files.reading import FilePath
from saltus.hooks.registry import find, serving
from saltus.moves.mapping import Mapping
from saltus.search.problem import Problem
from saltus.search.settings import name_list
from saltus.search.trajectory import Trajectory

METHODS = ("closed-loop", "paper")
MAX_LENGTH = 4
ROUNDS = 4


def _at_least(least: float) -> Any:
    def check(_: Any, field: Any, value: float | None) -> None:
        if value is not None and not (isinstance(value, Real) and least <= float(value) < math.inf):
            raise InputError(f"{field.name} must be a number from {least} up, not {value}.")

    return check


@attrs.frozen(kw_only=True)
class Plan:
    method: str = "closed-loop"
    mappings: tuple[str, ...] | None = attrs.field(default=None, converter=name_list)
    trajectories: FilePath | Sequence[Trajectory] | None = None
    runs: int | None = attrs.field(default=None, validator=_at_least(1))
    rounds: int = attrs.field(default=ROUNDS, validator=_at_least(1))
    max_length: int = attrs.field(default=MAX_LENGTH, validator=_at_least(2))
    tail: float | None = attrs.field(default=None, validator=_at_least(0))
    threshold: float | None = attrs.field(default=None, validator=_at_least(0))
    target: float = attrs.field(default=0.95, validator=_at_least(0))
    learner: str | None = None
    effort: float | None = attrs.field(default=None, validator=_at_least(1))  # in whole searches
    time_limit: float | None = attrs.field(default=None, validator=_at_least(0))
    scheduler: str | None = None
    on_better: Callable[[Any], object] | None = None
    _uses_library: bool = True
    more: Sequence[Any] | None = None


DISCOVERY_SETTINGS = tuple(name for name in attrs.fields_dict(Plan) if name[0] != "_")


def usable_mappings(
    names: Iterable[str] | None, problem: Problem | None, paper: bool
) -> list[Mapping]:
    domain = problem.domain.name if problem else None
    if names is not None:
        return sorted((find(Mapping, name, domain) for name in names), key=lambda m: m.name)
    found = (each for each in serving(Mapping, domain) if each.paper or not paper)
    return [each for each in found if not problem or problem._binder.applies(each)]
