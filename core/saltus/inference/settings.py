"""The settings of a search, which every domain shares."""

import math
import os
from collections.abc import Iterable, Sequence
from typing import Any

import attrs

from saltus.errors import InputError, unknown
from saltus.files.reading import FilePath
from saltus.model.domain import Domain
from saltus.model.option import Option
from saltus.moves.mix import MIXES


def name_list(names: str | Iterable[str] | None) -> tuple[str, ...] | None:
    """Accept a list of names, or one string of them with commas."""
    if names is None:
        return None
    parts = names.split(",") if isinstance(names, str) else names
    return tuple(dict.fromkeys(name.strip() for name in parts if name.strip()))


def _count(_: Any, field: Any, value: Any) -> None:
    if value is not None and not (hasattr(value, "__index__") and 0 <= value < 2**62):
        raise InputError(f"{field.name} must be a whole number from 0 up, not {value!r}.")


def _amount(_: Any, field: Any, value: float | None) -> None:
    if value is not None and not 0 <= value < math.inf:
        raise InputError(f"{field.name} must be a number from 0 up, not {value!r}.")


def _mix(_: Any, __: Any, value: str) -> None:
    if value not in MIXES:
        raise unknown("mix", value, MIXES)


@attrs.frozen(kw_only=True)
class Search:
    """None means the model's or the domain's own choice."""

    seed: int = attrs.field(default=0, validator=_count)
    samples: int | None = attrs.field(default=None, validator=_count)  # None: until convergence
    max_samples: int | None = attrs.field(default=None, validator=_count)
    proposers: tuple[str, ...] | None = attrs.field(default=None, converter=name_list)
    options: FilePath | Sequence[Option] | None = None  # or "none"
    mappings: tuple[str, ...] | None = attrs.field(default=None, converter=name_list)
    mix: str = attrs.field(default="uniform", validator=_mix)
    start: str | None = None  # or "current"
    search: str | None = None
    temperature: float | None = attrs.field(default=None, validator=_amount)  # held constant
    time_limit: float | None = attrs.field(default=None, validator=_amount)  # seconds
    metric: str | None = None
    until: float | None = None  # stop when the metric gets here
    trace: bool = False
    record: bool = False
    keep_best: bool = True

    def asks_to_sample(self) -> bool:
        """Tell whether any setting is given that only sampling would heed."""
        options = None if self.options == "none" else self.options
        return attrs.evolve(self, seed=0, metric=None, time_limit=None, options=options) != Search()


SEARCH_SETTINGS = tuple(attrs.fields_dict(Search))


def search_settings(given: dict[str, Any]) -> Search:
    for name in given.keys() - set(SEARCH_SETTINGS):
        raise unknown("setting", name, SEARCH_SETTINGS)
    return Search(**given)


def domain_settings(domain: Domain, saved: Any, given: dict[str, Any]) -> dict[str, Any]:
    """Return a domain's defaults, overridden by what a model saved and then by what is given."""
    defaults = {each.name: each.default for each in domain.settings}
    defaults |= {"workers": os.cpu_count() or 1, "time_limit": None}
    for name in given.keys() - defaults.keys():
        raise unknown("setting", name, [*defaults, *SEARCH_SETTINGS])
    return defaults | dict(saved) | {k: v for k, v in given.items() if v is not None}
