"""Domains: a kind of problem, how its files are read and written, and its default parts."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import attrs
import numpy as np

from saltus.compiler.layout import Array
from saltus.errors import InputError
from saltus.moves.option import Option
from saltus.parts.part import Part
from saltus.parts.process import DecisionProcess
from saltus.parts.schedule import Schedule
from saltus.parts.setting import Setting
from saltus.parts.stage import Stage
from saltus.state.world import World

Settings = Mapping[str, Any]
Start = Callable[[Any, np.random.Generator], object]
OwnSearch = Callable[[World, Any], Mapping[str, int] | None]
Learn = Callable[[DecisionProcess], Array]
# By kind: a name for each variable, and the names of each one's values. Either may be None.
Names = Mapping[str, tuple[Sequence[Any] | None, Sequence[Sequence[Any]] | None]]
MarginalWriter = Callable[[Any, Any, Path], object]


def _no_reader(path: Path, settings: Settings) -> Any:
    raise InputError(f"{path}: this domain reads no files. Give it data from Python, or a `read`.")


def _no_writer(instance: Any, path: Path) -> None:
    raise InputError("This domain writes no files. Use `result.answer`, or give it a `write`.")


@attrs.frozen
class Domain(Part):
    """A kind of problem. The hooks page of the manual describes each field."""

    kind: ClassVar[str] = "domain"
    domain: None = attrs.field(default=None, init=False, repr=False)  # it serves none
    summary: str
    read: Callable[[Path, Settings], Any] = attrs.field(default=_no_reader, kw_only=True)
    build: Callable[[World, Any, Settings], Any] = attrs.field(kw_only=True)
    write: Callable[[Any, Path], object] = attrs.field(default=_no_writer, kw_only=True)
    check_output: Callable[[Path], object] | None = attrs.field(default=None, kw_only=True)
    starts: Mapping[str, Start] = attrs.field(kw_only=True)
    proposers: Sequence[str] = attrs.field(kw_only=True)
    sampling_proposers: Sequence[str] | None = attrs.field(default=None, kw_only=True)
    templates: Sequence[str] = attrs.field(kw_only=True)
    learner_templates: Sequence[str] | None = attrs.field(default=None, kw_only=True)
    weights: Mapping[str, Sequence[float]] | None = attrs.field(default=None, kw_only=True)
    metric: str | None = attrs.field(default=None, kw_only=True)
    training_metric: str | None = attrs.field(default=None, kw_only=True)
    learner: str = attrs.field(default="samplerank", kw_only=True)
    options: Sequence[Option] = attrs.field(default=(), kw_only=True)
    settings: Sequence[Setting] = attrs.field(default=(), kw_only=True)
    fit: Callable[[Any, Settings], Settings] | None = attrs.field(default=None, kw_only=True)
    fit_policy: Callable[[Any, Settings, Learn], tuple[str, Settings]] | None = attrs.field(
        default=None, kw_only=True
    )
    excerpt: Callable[[Any, Settings], Any] | None = attrs.field(default=None, kw_only=True)
    shards: Callable[[Any], Iterable[Any] | None] | None = attrs.field(default=None, kw_only=True)
    always_shard: bool = attrs.field(default=False, kw_only=True)
    join_shards: Callable[[Any, Sequence[Mapping[str, Array]]], object] | None = attrs.field(
        default=None, kw_only=True
    )
    item: str | None = attrs.field(default=None, kw_only=True)
    group: str | None = attrs.field(default=None, kw_only=True)
    structure: str | Mapping[str, str] | None = attrs.field(default=None, kw_only=True)
    bound: Callable[[Any], float] | None = attrs.field(default=None, kw_only=True)
    read_state: Callable[[Any, Path], object] | None = attrs.field(default=None, kw_only=True)
    levels: bool = attrs.field(default=False, kw_only=True)
    answer: Callable[[Any], Any] | None = attrs.field(default=None, kw_only=True)
    polish: Callable[[Any], object] | None = attrs.field(default=None, kw_only=True)
    report: Callable[[Any], str] | None = attrs.field(default=None, kw_only=True)
    names: Callable[[Any], Names] | None = attrs.field(default=None, kw_only=True)
    marginal_writers: Mapping[str, MarginalWriter] = attrs.field(factory=dict, kw_only=True)
    schedule: Schedule = attrs.field(default=Schedule(), kw_only=True)
    searches: Mapping[str, OwnSearch | str] = attrs.field(factory=dict, kw_only=True)
    default_search: str | None = attrs.field(default=None, kw_only=True)
    patience: float = attrs.field(default=100.0, kw_only=True)
    stages: Sequence[Stage] = attrs.field(
        default=(Stage(),), kw_only=True, validator=attrs.validators.min_len(1)
    )
    shipped_model: Path | None = attrs.field(default=None, kw_only=True)
    upgrade: Callable[[Any], Any] | None = attrs.field(default=None, kw_only=True)  # of a Model
    example: Callable[[int, np.random.Generator], tuple[Any, Settings]] | None = attrs.field(
        default=None, kw_only=True
    )
    warm_up: Callable[[Path], object] | None = attrs.field(default=None, kw_only=True)
    # Set by `compose`: the domains that this one joins, and the metrics that come with it.
    _joins: Sequence["Domain"] = attrs.field(default=(), kw_only=True, alias="_joins")
    _parts: Sequence[Part] = attrs.field(default=(), kw_only=True, alias="_parts")
    # Set on a joined domain that goes by another name there: the one that it is installed under.
    _source: str | None = attrs.field(default=None, kw_only=True, alias="_source")

    @property
    def structures(self) -> Mapping[str, str | None]:
        """The names of its structures, each with the kind of its items."""
        if isinstance(self.structure, str):
            return {self.structure: self.item}
        return self.structure or {}

    @property
    def _installed_name(self) -> str:
        return self._source or self.name

    def __attrs_post_init__(self) -> None:
        if not (self.starts and isinstance(self.starts, Mapping)):
            raise TypeError(f"{self} needs its `starts` by name, such as {{'random': function}}")
        for field in ("proposers", "templates"):
            names = getattr(self, field)
            if isinstance(names, str | Part) or not all(isinstance(each, str) for each in names):
                raise TypeError(
                    f"{self} needs its `{field}` as a list of their names. The parts themselves "
                    "go to `saltus.using`, or come from a hook"
                )
        if not isinstance(self.weights, Mapping | None):
            raise TypeError(f"{self} needs its `weights` by template, such as {{'name': [1.0]}}")
        if self.weights is None and self.metric is None:
            raise TypeError(f"{self} needs `weights`, or a `metric` to learn them from")
        given = {name.rpartition(".")[2]: each for name, each in (self.weights or {}).items()}
        wanted = {name.rpartition(".")[2] for name in self.templates}
        if self.weights is not None and (missing := wanted - given.keys()):
            raise TypeError(f"{self} gives no weights for its template '{min(missing)}'")
        for name, each in given.items():
            if np.ndim(each) != 1 or np.isnan(np.asarray(each, float)).any():
                raise TypeError(f"the weights of '{name}' must be a list of numbers, such as [1.0]")
