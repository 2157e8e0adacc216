"""From a table to a factor graph, and back."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import saltus
from saltus import InputError, World
from saltus_coref import terms
from saltus_coref.blocking import block
from saltus_coref.features import pair_features
from saltus_coref.graph import Graph, make_graph
from saltus_coref.terms import Array
from saltus_formats import Table, read_table, write_table

Settings = Mapping[str, Any]
MAX_FIELDS = 100


class Instance(NamedTuple):
    """What coref's parts are given. The manual lists the fields that outside parts may use."""

    clusters: saltus.Partition
    pairs: Array  # int32[pairs, 2], the candidates
    texts: list[str]  # each record's compared cells, normalised
    graph: Graph
    table: Table
    truth: list[str] | None

    def entities(self) -> Array:
        """Return each record's true entity, as a number."""
        if self.truth is None:
            raise InputError(
                f"{self.table.source}: this needs the true clusters. Name them with --truth."
            )
        return np.unique(np.array(self.truth, object), return_inverse=True)[1]


def read(path: Path, settings: Settings) -> Table:
    return read_table(path)


def _as_table(data: Any) -> Table:
    table = data if isinstance(data, Table) else Table.from_records(data)
    if not table.rows:
        raise InputError(f"{table.source}: the table has no rows. Add records below the header.")
    return table


def fit(data: Any, settings: Settings) -> Settings:
    """Choose the columns to compare: all but the id, the truth and the source."""
    table, named = _as_table(data), {}
    if settings["truth"] is None:
        raise InputError(
            f"{table.source}: training needs the true clusters. Name them with --truth."
        )
    for flag in ("id", "truth", "source"):
        if settings[flag] is not None:
            table.column(settings[flag], f"--{flag}")
            named[flag] = table.position(settings[flag])
    fields = [name for at, name in enumerate(table.columns) if at not in named.values()]
    if not 0 < len(fields) <= MAX_FIELDS:
        raise InputError(
            f"{table.source}: it has {len(fields)} columns to compare, besides the id, truth and "
            f"source. Give it from 1 to {MAX_FIELDS}."
        )
    return {"fields": fields, "uses_source": "source" in named}


def build(world: World, data: Any, settings: Settings) -> Instance:
    table, fields = _as_table(data), settings.get("fields")
    source = [settings["source"]] if settings.get("uses_source") else []
    if not (
        fields and isinstance(fields, list) and all(isinstance(f, str) for f in fields + source)
    ):
        raise InputError("The model's list of columns is damaged. Train it again.")
    _check_roles(table, fields, settings)
    truth = _labels(table, settings["truth"], "--truth") if settings["truth"] is not None else None
    sources = None
    if settings.get("uses_source"):
        sources = [
            cell.strip() for cell in table.column(settings["source"], "the model's --source")
        ]
    columns = [[terms.normalise(cell) for cell in table.column(f, "the model")] for f in fields]
    texts = [" ".join(filter(None, cells)) for cells in zip(*columns, strict=True)]
    with saltus.progress("Comparing records"):
        blocking = block(texts)
        features = pair_features(columns, texts, blocking, sources, settings["workers"])
    pairs = blocking.pairs
    clusters = saltus.Partition(world, "mention", "cluster", len(texts))
    return Instance(clusters, pairs, texts, make_graph(clusters, pairs, features), table, truth)


def _check_roles(table: Table, fields: list[str], settings: Settings) -> None:
    compared = {table.position(name) for name in fields} - {None}
    for flag in ("id", "truth"):
        if settings[flag] is not None and table.position(settings[flag]) in compared:
            raise InputError(
                f"{table.source}: the model compares the column '{settings[flag]}', so it cannot "
                f"be the {flag}. Train again with --{flag} {settings[flag]}."
            )
    if settings["source"] is not None and not settings.get("uses_source"):
        raise InputError("The model was trained without --source. Drop it, or train again with it.")
    if settings["id"] is not None:
        first: dict[str, int] = {}
        for row, name in enumerate(_labels(table, settings["id"], "--id")):
            if first.setdefault(name, row) != row:
                raise InputError(
                    f"{table.source}, {table.place(row)}: the id '{name}' is also on "
                    f"{table.place(first[name])}. Give each row its own id, or leave out --id."
                )


def _labels(table: Table, column: str, flag: str) -> list[str]:
    labels = [cell.strip() for cell in table.column(column, flag)]
    if "" in labels:
        raise InputError(
            f"{table.source}, {table.place(labels.index(''))}: the column '{column}' ({flag}) is "
            "empty here. Fill it in, or remove the row."
        )
    return labels


def write(instance: Instance, path: Path) -> None:
    """Write every row and column, plus `entity`: numbers in order of first appearance."""
    table, numbers, name = instance.table, dict[int, int](), "entity"
    while table.position(name) is not None or name in table.columns:
        name = f"saltus_{name}"
    labels = instance.clusters.items.values().tolist()
    rows = [
        [*row, str(numbers.setdefault(label, len(numbers)))]
        for row, label in zip(table.rows, labels, strict=True)
    ]
    write_table(path, Table([*table.columns, name], rows))


def start_singletons(instance: Instance, rng: np.random.Generator) -> None:
    instance.clusters.assign(np.arange(len(instance.table.rows)))


def start_random(instance: Instance, rng: np.random.Generator) -> None:
    count = len(instance.table.rows)
    instance.clusters.assign(rng.integers(max(count // 5, 1), size=count))
