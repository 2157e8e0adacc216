"""The settings of a search, which every domain shares."""

import contextlib
import math
import numbers
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import attrs

from saltus.arguments import check_types, is_switch, wrong_type
from saltus.errors import InputError, PluginError, unknown
from saltus.files.reading import FilePath
from saltus.moves.mix import MIXES
from saltus.moves.option import Option
from saltus.parts.domain import Domain
from saltus.parts.setting import RESERVED

_FLAG_TYPES: dict[Any, tuple[str, Any]] = {
    int: ("a whole number", numbers.Integral),
    float: ("a number", numbers.Real),
}


def name_list(names: str | Iterable[str] | None) -> tuple[str, ...] | None:
    """Accept a list of names, or one string of them with commas."""
    if names is None:
        return None
    parts = names.split(",") if isinstance(names, str) else names
    parts = list(parts) if isinstance(parts, Iterable) else [parts]
    for name in (each for each in parts if not isinstance(each, str)):
        raise InputError(f"Give a name, or a list of names, in place of {name!s:.80}.")
    return tuple(dict.fromkeys(name.strip() for name in parts if name.strip()))


def _count(_: Any, field: Any, value: Any) -> None:
    if value is not None and not (hasattr(value, "__index__") and 0 <= value < 2**62):
        raise InputError(f"{field.name} must be a whole number from 0 up, not {value!r}.")


def _amount(_: Any, field: Any, value: float | None) -> None:
    if value is not None and not (isinstance(value, numbers.Real) and 0 <= float(value) < math.inf):
        raise InputError(f"{field.name} must be a number from 0 up, not {value!r}.")


def _factor(_: Any, field: Any, value: float | None) -> None:
    if value is not None and not (isinstance(value, numbers.Real) and 0 < float(value) < math.inf):
        raise InputError(f"{field.name} must be a number above 0, not {value!r}.")


def _switch(_: Any, field: Any, value: Any) -> None:
    if not is_switch(value):
        raise wrong_type(field.name, value, "True or False")


def _options(given: Any) -> FilePath | tuple[Option, ...] | None:
    if given is None or isinstance(given, str | os.PathLike):
        return given
    options = tuple(given) if isinstance(given, Iterable) else (given,)
    if not all(isinstance(each, Option) for each in options):
        raise InputError("options must be a file, 'none', or a list such as `discovery.options`.")
    return options


def _mix(_: Any, __: Any, value: str) -> None:
    if value not in MIXES:
        raise unknown("mix", value, MIXES)


def check_start(_: Any, __: Any, value: object) -> None:
    if value is not None and not isinstance(value, str):
        raise InputError(
            "start must be the name of a start. To begin from values of your own, assign them to "
            "a Problem's variables, and search it with start='current'."
        )


def _start(_: Any, __: Any, value: object) -> None:
    if not (isinstance(value, str | os.PathLike | Mapping | None) or hasattr(value, "_state")):
        raise wrong_type(
            "start", value, "a start's name, an earlier Result, its `values` or a file"
        )


@attrs.frozen(kw_only=True)
class SearchSettings:
    """None means the model's or the domain's own choice."""

    seed: int = attrs.field(default=0, validator=_count)
    samples: int | None = attrs.field(default=None, validator=_count)  # None: until convergence
    max_samples: int | None = attrs.field(default=None, validator=_count)
    proposers: tuple[str, ...] | None = attrs.field(default=None, converter=name_list)
    options: FilePath | Sequence[Option] | None = attrs.field(default=None, converter=_options)
    mappings: tuple[str, ...] | None = attrs.field(default=None, converter=name_list)
    mix: str = attrs.field(default="uniform", validator=_mix)
    start: Any = attrs.field(
        default=None, validator=_start, eq=False
    )  # a name, or an earlier state
    search: str | None = None
    temperature: float | None = attrs.field(
        default=None, validator=_amount
    )  # held, or under a budget the first
    heat: float | None = attrs.field(default=None, validator=_factor)  # times the fitted one
    time_limit: float | None = attrs.field(default=None, validator=_amount)  # seconds
    seconds: float | None = attrs.field(default=None, validator=_amount)  # a budget, to use up
    work: float | None = attrs.field(default=None, validator=_amount)  # the same, reproducibly
    ban: int = attrs.field(default=0, validator=_count)  # turns before a move may be undone
    on_better: Callable[[dict[str, Any], float], object] | None = None
    levels: bool = attrs.field(default=True, validator=_switch)
    metric: str | None = None
    until: float | None = None  # stop when the metric gets here, or else the score
    trace: bool = attrs.field(default=False, validator=_switch)
    record: bool = attrs.field(default=False, validator=_switch)
    keep_best: bool = attrs.field(default=True, validator=_switch)
    # The names that the caller gave, where a default depends on the kind of search.
    _given: frozenset[str] = attrs.field(default=frozenset(), alias="_given")

    @property
    def _reseeds(self) -> bool:
        return self.start != "current" or "seed" in self._given

    def is_resumed(self, domain: Domain) -> bool:
        """Tell whether the start is an earlier state, and not one that the domain makes."""
        return self.start is not None and not (
            isinstance(self.start, str) and self.start in domain.starts
        )

    def aims_at_metric(self, domain: Domain) -> bool:
        return self.until is not None and (self.metric or domain.metric or "score") != "score"

    def for_sampling(self) -> list[str]:
        """Return the settings given that only sampling would heed."""
        given = attrs.evolve(self, options=None if self.options in ("none", ()) else self.options)
        return [
            each.name
            for each in attrs.fields(SearchSettings)
            if getattr(given, each.name) != each.default
            and each.name not in ("seed", "metric", "time_limit", "search", "_given")
        ]

    def for_steady_sampling(self) -> list[str]:
        """Return the settings given that have no place in a search under a budget."""
        steady = ("samples", "max_samples", "search", "record", "keep_best")
        fields = attrs.fields_dict(SearchSettings)
        return [name for name in steady if getattr(self, name) != fields[name].default]


SEARCH_SETTINGS = tuple(name for name in attrs.fields_dict(SearchSettings) if name[0] != "_")


TRAINING_SETTINGS = (
    "seed",
    "samples",
    "proposers",
    "options",
    "mappings",
    "mix",
    "start",
    "metric",
)
_BUDGET = ("seconds", "work", "levels")
RACING_SETTINGS = (*TRAINING_SETTINGS, *_BUDGET, "max_samples", "search", "temperature")


def take_settings(
    domain: Domain, verb: str, given: dict[str, Any], wanted: Iterable[str]
) -> dict[str, Any]:
    """Take the `wanted` settings out, leaving the domain's. None stands for a default."""
    wanted = [name for name in wanted if name not in {each.name for each in domain.settings}]
    taken = {name: given.pop(name) for name in wanted if name in given}
    usable = {"workers", *(each.name for each in domain.settings if each._serves(verb))}
    elsewhere = {*SEARCH_SETTINGS, *(each.name for each in domain.settings)}
    for name in sorted(given.keys() - usable):
        if name not in elsewhere:
            raise unknown("setting", name, [*usable, *wanted])
        if given.pop(name) is not None:
            raise InputError(f"'{name}' has no effect on `{verb}`. Leave it out.")
    taken |= {name: list(each) for name, each in taken.items() if isinstance(each, Iterator)}
    check_types(**taken)
    return {name: value for name, value in taken.items() if value is not None}


def search_settings(given: dict[str, Any]) -> SearchSettings:
    for name in given.keys() - set(SEARCH_SETTINGS):
        raise unknown("setting", name, SEARCH_SETTINGS)
    check_types(**given)
    return SearchSettings(**given, _given=frozenset(given))


def domain_settings(domain: Domain, saved: Any, given: dict[str, Any]) -> dict[str, Any]:
    """Return a domain's defaults, overridden by what a model saved and then by what is given."""
    defaults = {each.name: each.default for each in domain.settings}
    defaults |= {"workers": os.cpu_count() or 1, "time_limit": None, "seed": 0}
    for name in given.keys() - defaults.keys():
        raise unknown("setting", name, [*defaults, *SEARCH_SETTINGS])
    for each in domain.settings:
        value = given.get(each.name)
        if each.convert is bool and value is not None and not is_switch(value):
            raise wrong_type(each.name, value, "True or False")
        if each.writes and not isinstance(value, str | os.PathLike | None):
            raise wrong_type(each.name, value, "a path")
    fitted = {name: value for name, value in saved.items() if name not in RESERVED}
    return defaults | fitted | {k: v for k, v in given.items() if v is not None}


@contextlib.contextmanager
def blaming_settings(domain: Domain, given: dict[str, Any]) -> Iterator[None]:
    """If a domain fails, and a setting is not of the type that its flag gives, name that.

    It is not refused beforehand, since from Python a domain may take more than its flag does.
    """
    try:
        yield
    except PluginError as error:
        for each in domain.settings:
            wanted, kind = _FLAG_TYPES.get(each.convert, ("", object))
            if (value := given.get(each.name)) is not None and not isinstance(value, kind):
                raise wrong_type(each.name, value, wanted) from error
        raise
