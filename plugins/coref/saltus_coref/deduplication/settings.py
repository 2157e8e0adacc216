"""What a user may ask of a run: the flags of the commands, and the keywords in Python."""

import math
import os
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

import attrs

import saltus

FilePath = str | os.PathLike[str]


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _name(value: object) -> str | None:
    return None if value is None else str(value)  # a frame's columns may be named by numbers


def _names(value: object) -> tuple[str, ...]:
    if value is None:
        return ()
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return tuple(map(str, value)) if several else (str(value),)  # type: ignore[call-overload]


def _assignments(value: object) -> tuple[str, ...]:
    """Take `A=B` as the flag does, or a dictionary. Its keys may be several columns."""
    if not isinstance(value, Mapping):
        return _names(value)
    return tuple(f"{'+'.join(_names(key))}={each}" for key, each in value.items())


@attrs.frozen(kw_only=True, eq=False)
class Settings:
    id: str | None = attrs.field(default=None, converter=_name)
    source: str | None = attrs.field(default=None, converter=_name)
    ignore: tuple[str, ...] = attrs.field(default=(), converter=_names)
    unique_within: tuple[str, ...] = attrs.field(default=(), converter=_names)
    query: str | None = attrs.field(default=None, converter=_name)
    threshold: float | None = None
    must_agree: tuple[str, ...] = attrs.field(default=(), converter=_names)
    same_if: tuple[str, ...] = attrs.field(default=(), converter=_names)
    kind: tuple[str, ...] = attrs.field(default=(), converter=_assignments)
    map: tuple[str, ...] = attrs.field(default=(), converter=_assignments)
    rows: str | None = None
    blank: tuple[str, ...] = attrs.field(default=(), converter=_assignments)
    merged: bool = False
    merge_versions: bool = False
    combine: bool = False
    combine_by: tuple[str, ...] = attrs.field(default=(), converter=_assignments)
    prefer: tuple[str, ...] = attrs.field(default=(), converter=_names)
    labels: Any = None  # a path or a table, as is `previous`
    previous: Any = None
    learn_from_labels: bool = False
    drop_missing: bool = False
    model: saltus.Model | FilePath | None = None
    seed: int = 0
    workers: int | None = None
    time_limit: float | None = None
    output: FilePath | None = None
    save_model: FilePath | None = None
    report: FilePath | None = None
    pairs: FilePath | None = None
    stats: FilePath | None = None
    replace: bool = False

    @property
    def one_each(self) -> bool:
        """Whether the output has one record for each entity."""
        return bool(self.merged or self.combine or self.combine_by)

    def __attrs_post_init__(self) -> None:
        workers = 1 if self.workers is None else self.workers
        for flag, value, least in (("--seed", self.seed, 0), ("--workers", workers, 1)):
            if not isinstance(value, Integral) or value < least:
                raise saltus.InputError(f"{flag} is {value!r}. Give a whole number from {least}.")
        limit: object = self.time_limit
        if limit is not None and not (isinstance(limit, Real) and 0 < float(limit) < math.inf):
            raise saltus.InputError(f"--time-limit is {limit!r}. Give seconds, more than 0.")
        check_threshold(self.threshold)
        if not isinstance(self.combine, bool):
            raise saltus.InputError("`combine` is True or False. Give rules in `combine_by`.")
        for name in ("merged", "merge_versions", "replace", "drop_missing", "learn_from_labels"):
            if (switch := getattr(self, name)) not in (True, False, None):
                raise saltus.InputError(f"`{name}` is {switch!r:.60}. Give True or False.")
        if self.drop_missing and self.previous is None:
            raise saltus.InputError(
                "--drop-missing drops rows of --previous. Give both or neither."
            )
        if self.learn_from_labels and self.labels is None:
            raise saltus.InputError("--learn-from-labels needs --labels. Give both or neither.")
        if not (self.model is None or is_path(self.model) or isinstance(self.model, saltus.Model)):
            raise saltus.InputError(f"`model` is {self.model!r:.60}. Give a Model, or its path.")
        for name in ("output", "save_model", "report", "pairs", "stats"):
            if (path := getattr(self, name)) is not None and not is_path(path):
                raise saltus.InputError(f"`{name}` is {path!r:.60}. Give the path of a file.")


def check_threshold(value: object) -> None:
    if value is not None and not (isinstance(value, Real) and 0 < float(value) < 1):
        raise saltus.InputError(
            f"--threshold is {value!r}. Give a probability above 0 and below 1, such as 0.9."
        )


def settings_from(keywords: dict[str, Any], known: Iterable[str] = ()) -> Settings:
    known = known or attrs.fields_dict(Settings)
    for name in sorted(keywords.keys() - set(known)):
        raise saltus.InputError(f"Unknown setting '{name}'. Choose from: {', '.join(known)}.")
    return Settings(**keywords)
