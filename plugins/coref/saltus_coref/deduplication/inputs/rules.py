"""The user's rules: columns that must agree, and columns whose equal values are one entity."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np

import saltus
from saltus import InputError
from saltus_coref.deduplication.display import shorten
from saltus_coref.deduplication.inputs.coding import value_codes
from saltus_coref.deduplication.inputs.records import bare, column_names
from saltus_coref.deduplication.settings import Settings
from saltus_coref.domain.instance import RULES
from saltus_coref.matching.arrays import Array, ties_to_first
from saltus_coref.matching.pairs.adjacency import components
from saltus_coref.matching.records.column import Column, Map
from saltus_formats import Table

MAPS = "rule_maps"  # the setting of a model that has the maps of its rules' columns


class Rule(NamedTuple):
    flag: str
    name: str
    column: Column
    cells: Any  # Arrow strings
    values: Array  # int64[rows]: equal values have one number, from 1, and blanks 0
    is_ignored: bool = False  # its column is, so no message may quote it

    def __str__(self) -> str:
        return f"{self.flag} {shorten(self.name, 60)}"

    def value(self, row: int) -> str:
        return f"'{shorten(self.cells[row].as_py(), 60)}'"


@attrs.frozen(eq=False)
class Rules:
    rows: int
    must_agree: Sequence[Rule] = ()
    same_if: Sequence[Rule] = ()

    @functools.cached_property
    def ties(self) -> list[Array]:
        """For each of `same_if`, pairs of rows that join all those of each value."""
        return [ties_to_first(rule.values - 1) for rule in self.same_if]

    @functools.cached_property
    def group(self) -> Array:
        """For each row, the first that `same_if` joins it to, by any chain."""
        if not self.same_if:
            return np.arange(self.rows)
        return components(np.vstack(self.ties), self.rows)

    def settings(self) -> dict[str, Any]:
        """Return what a model keeps of them."""
        own = {key: [rule.name for rule in getattr(self, key)] for key in RULES}
        maps = {each for rule in (*self.must_agree, *self.same_if) for each in rule.column.maps}
        saved = own | {MAPS: [[list(old), new] for old, new in sorted(maps)]}
        return {key: value for key, value in saved.items() if value}


def values_of(rules: Sequence[Rule]) -> Array | None:
    return np.column_stack([each.values for each in rules]) if rules else None


def has_rules(settings: Settings, model: saltus.Model | None) -> bool:
    return any(getattr(settings, key) or (model and model.settings.get(key)) for key in RULES)


def read_rules(
    table: Table,
    settings: Settings,
    model: saltus.Model | None,
    columns: Sequence[Column],
    maps: Sequence[Map],
) -> Rules:
    """The flags add to a model's rules. A rule covers the columns that its own is aligned with."""
    saved, saved_maps = _saved(model)
    found: dict[str, dict[Column, Rule]] = {key: {} for key in RULES}
    ignored = {table.position(name) for name in column_names(table, settings.ignore)} - {None}
    for key in RULES:
        flag = f"--{key.replace('_', '-')}"
        for name in [*saved[key], *column_names(table, getattr(settings, key))]:
            name = name if (at := table.position(name)) is None else table.columns[at]
            column = _column(name, columns, [*saved_maps, *maps])
            if not column.is_in(table):
                table.array(name, f"the model's {flag}" if name in saved[key] else flag)
            cells = bare(column.cells(table))
            is_ignored = not ignored.isdisjoint(map(table.position, column.headers))
            rule = Rule(flag, name, column, cells, value_codes(cells), is_ignored)
            found[key].setdefault(column, rule)
    return Rules(len(table), *(list(each.values()) for each in found.values()))


def _column(name: str, columns: Sequence[Column], maps: Sequence[Map]) -> Column:
    name = next((new for old, new in maps if old == (name,)), name)
    aligned = next((each for each in columns if (name,) in each.inputs), None)
    return (aligned or Column(name, "", 0.0, 1.0)).with_maps(maps)


def _saved(model: saltus.Model | None) -> tuple[dict[str, list[str]], list[Map]]:
    if model is None:
        return {key: [] for key in RULES}, []
    saved = {key: model.settings.get(key, []) for key in RULES}
    try:
        maps = [(tuple(old), new) for old, new in model.settings.get(MAPS, [])]
        lists = [*saved.values(), *([*old, new] for old, new in maps)]
        if all(isinstance(e, list) and all(isinstance(n, str) for n in e) for e in lists):
            return saved, [each for each in maps if each[0]]
    except (TypeError, ValueError):
        pass
    raise InputError(f"{model.name}: the model's rules are damaged. Save it again.")
