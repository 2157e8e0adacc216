"""From a table to a factor graph, and back."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import saltus
from saltus import InputError, World
from saltus_coref.domain.entity_values import values_of
from saltus_coref.domain.graph import Graph, make_graph, tempering, unlisted_vote
from saltus_coref.matching.arrays import Array, renumbered
from saltus_coref.matching.pairs.candidates import candidates_of, linear_features
from saltus_coref.matching.records.column import Column
from saltus_coref.matching.scoring import storage
from saltus_coref.matching.scoring.matcher import above
from saltus_formats import Table, as_table, read_table, write_table

Settings = Mapping[str, Any]
RULES = ("must_agree", "same_if")  # the settings in which `dedupe` saves the columns of its rules
LINEAR = ("pairwise-affinity", "pairwise-repulsion")


class Instance(NamedTuple):
    """What coref's parts are given. The manual lists the fields that outside parts may use."""

    clusters: saltus.Partition
    pairs: Array  # int32[pairs, 2], the candidates
    texts: list[str]  # each record's compared cells, in lower case
    graph: Graph
    table: Table
    truth: list[str] | None
    ids: Sequence[str] = ()
    start: Array | None = None  # each record's cluster, if the records were matched beforehand
    matching: Any = None  # what that found, with `as_dedupe`

    def entities(self) -> Array:
        """Return each record's true entity, as a number."""
        if self.truth is None:
            raise InputError(
                f"{self.table.name}: this needs the true clusters. Name them with --truth."
            )
        return numbered(self.truth)


class Mentions(NamedTuple):
    """What factors know of some records, besides their pairs."""

    clean: Array  # int[records]: the number of a source that has no duplicates, or -1
    values: Array | None = None  # for entity-values
    table: Table | None = None  # their rows, if an outside template may read them
    agreed: Array | None = None  # int64[records, rules], for must-agree

    def take(self, records: Array) -> "Mentions":
        values = None if self.values is None else self.values[records]
        table = None if self.table is None else self.table.take(records)
        agreed = None if self.agreed is None else self.agreed[records]
        return Mentions(self.clean[records], values, table, agreed)


class Shard(NamedTuple):
    """Records whose pairs are scored already. It can stand in for a table."""

    pairs: Array
    log_odds: Any  # an array, or None for the paper's model
    mentions: Mentions
    unlisted: float = 0.0  # the vote of any other pair
    start: Array | None = None  # each record's cluster
    tempered: bool = False  # for sampling
    features: Array | None = None  # of the pairs, for the paper's model


def numbered(labels: list[str]) -> Array:
    return np.unique(np.array(labels, object), return_inverse=True)[1]


def read(path: Path, settings: Settings) -> Table:
    return read_table(path)


def as_records(data: Any) -> Table:
    table = as_table(data)
    if not len(table):
        raise InputError(f"{table.name}: the table has no rows. Add records below the header.")
    return table


def uses(settings: Settings, *templates: str) -> bool:
    return any(name.rpartition(".")[2] in templates for name in settings["templates"])


def build(world: World, data: Any, settings: Settings) -> Instance:
    if isinstance(data, Shard):
        return _of_shard(world, data, settings)
    table, columns = as_records(data), storage.columns_from_settings(settings)
    matcher = storage.from_settings(settings) if uses(settings, "pair-odds") else None
    _check_roles(table, [name for each in columns for name in each.headers], settings)
    truth = (
        labels_in(table, settings["truth"], "--truth") if settings["truth"] is not None else None
    )
    source, workers = (
        settings["source"] if settings.get("uses_source") else None,
        settings["workers"],
    )
    with saltus.progress("Comparing records"):
        candidates = candidates_of(table, columns, source, workers)
        mentions = Mentions(
            np.full(len(table), -1), values_of(candidates.records.texts, columns), table
        )
        shard = Shard(candidates.pairs, None, mentions)
        if matcher:
            pairs, log_odds = matcher.score(candidates, workers)
            log_odds = above(log_odds, matcher.threshold)
            shard = Shard(pairs, log_odds, mentions, unlisted_vote(pairs, log_odds, len(table)))
        if uses(settings, *LINEAR):
            shard = shard._replace(features=linear_features(candidates, shard.pairs, workers))
    ids = () if settings["id"] is None else labels_in(table, settings["id"], "--id")
    return _of_shard(world, shard, settings)._replace(truth=truth, ids=ids)


def _of_shard(world: World, shard: Shard, settings: Settings) -> Instance:
    (clean, values, table, agreed), pairs = shard.mentions, shard.pairs
    clusters = saltus.Partition(world, "mention", "cluster", len(clean))
    features = np.zeros((len(pairs), 0), np.uint8) if shard.features is None else shard.features
    graph = make_graph(
        clusters, pairs, features, shard.log_odds, shard.unlisted, clean, values, agreed
    )
    if shard.tempered:
        graph.shares[:] = tempering(pairs, shard.log_odds, len(clean))
    if shard.start is not None:
        clusters.assign(shard.start)
    if table is None:
        return Instance(clusters, pairs, [], graph, Table([], []), None, start=shard.start)
    texts = _texts(table, storage.columns_from_settings(settings))
    return Instance(clusters, pairs, texts, graph, table, None, start=shard.start)


def _texts(table: Table, columns: Sequence[Column]) -> list[str]:
    cells = [each.cells(table).to_pylist() for each in columns]
    return [" ".join(" ".join(row).casefold().split()) for row in zip(*cells, strict=True)]


def _check_roles(table: Table, fields: list[str], settings: Settings) -> None:
    compared = {table.position(name) for name in fields} - {None}
    for flag in ("id", "truth"):
        if not isinstance(settings[flag], str | None):
            raise InputError(f"{flag} must be a column's name, not {settings[flag]!r:.60}.")
        if settings[flag] is not None and table.position(settings[flag]) in compared:
            raise InputError(
                f"{table.name}: the model compares the column '{settings[flag]}', so it cannot "
                f"be the {flag}. Train again with --{flag} {settings[flag]}."
            )
    for rule in filter(settings.get, RULES):
        raise InputError(
            f"The model has the rule --{rule.replace('_', '-')}, which only `saltus dedupe` and "
            "`saltus lookup` apply. Give it to one of those."
        )
    if settings.get("uses_source") and not isinstance(settings["source"], str):
        raise InputError("The model's source column is damaged. Train it again.")
    if settings["source"] is not None and not settings.get("uses_source"):
        raise InputError("The model was trained without --source. Drop it, or train again with it.")
    check_ids(table, settings)


def check_ids(table: Table, settings: Settings) -> None:
    if settings["id"] is not None:
        first: dict[str, int] = {}
        for row, name in enumerate(labels_in(table, settings["id"], "--id")):
            if first.setdefault(name, row) != row:
                raise InputError(
                    f"{table.place(row)}: the id '{name}' is also on "
                    f"{table.place(first[name], short=True)}. Give each row its own id, "
                    "or leave out --id."
                )


def labels_in(table: Table, column: str, flag: str) -> list[str]:
    labels = [cell.strip() for cell in table.column(column, flag)]
    if "" in labels:
        raise InputError(
            f"{table.place(labels.index(''))}: the column '{column}' ({flag}) is "
            "empty here. Fill it in, or remove the row."
        )
    return labels


def answer(instance: Instance) -> Table:
    """Return every row and column, plus `entity`: numbers in order of first appearance."""
    table, entity = instance.table, renumbered(instance.clusters.items.values())
    return table.with_column(table.free_name("entity"), entity)


def write(instance: Instance, path: Path) -> None:
    write_table(path, answer(instance))


def names(instance: Instance) -> dict[str, tuple[Sequence[Any], None]]:
    """A record goes by its id or, without one, by its row, counted from 1."""
    return {"mention": (instance.ids or range(1, len(instance.clusters.items) + 1), None)}


def start_singletons(instance: Instance, rng: np.random.Generator) -> None:
    instance.clusters.assign(np.arange(len(instance.clusters.items)))


def start_matched(instance: Instance, rng: np.random.Generator) -> None:
    alone = np.arange(len(instance.clusters.items))
    instance.clusters.assign(alone if instance.start is None else instance.start)


def start_random(instance: Instance, rng: np.random.Generator) -> None:
    count = len(instance.clusters.items)
    instance.clusters.assign(rng.integers(max(count // 5, 1), size=count))
