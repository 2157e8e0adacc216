"""An earlier output, held ready to say which entities new records belong to."""

import logging
from collections.abc import Sequence
from numbers import Integral
from typing import Any, NamedTuple

import attrs
import numpy as np
import pyarrow as pa

import saltus
from saltus import InputError
from saltus_coref.deduplication.display import listed, printable
from saltus_coref.deduplication.inputs.added import added_columns
from saltus_coref.deduplication.inputs.overrides import read_maps, spelt
from saltus_coref.deduplication.inputs.previous import entities_of
from saltus_coref.deduplication.inputs.recognition import CITED
from saltus_coref.deduplication.inputs.records import column_names, read_data, records_of
from saltus_coref.deduplication.job import load_model, task_for
from saltus_coref.deduplication.lookup.columns import inferred_maps
from saltus_coref.deduplication.lookup.rules import IndexedRules
from saltus_coref.deduplication.outputs.merging import row_sizes
from saltus_coref.deduplication.settings import Settings, check_threshold
from saltus_coref.matching.arrays import Array, occurrences
from saltus_coref.matching.records.column import Map
from saltus_coref.matching.records.prepared import Records, prepare
from saltus_coref.pipeline.linking import Linker, Links
from saltus_formats import Table, as_references

NEAR_MISS = 0.01  # the least probability that --top lists
OTHER_SOURCE = 2**32  # no hash of a source's name is this
_logger = logging.getLogger("saltus")


class Matches(NamedTuple):
    rows: Array  # of the new records, each once or more
    columns: dict[str, Any]  # to add to them, as Arrow arrays


def check_listing(top: Any, threshold: Any) -> None:
    check_threshold(threshold)
    if top is not None and not (isinstance(top, Integral) and int(top) > 0):
        raise InputError(f"--top is {top!r}. Give a whole number from 1.")


class EntityIndex:
    def __init__(self, found: Any, settings: Settings, others: Sequence[str] = ()) -> None:
        """The flags may also name `others`, the columns of the new records."""
        with saltus.using_encoding(None):  # --encoding is for the records, not for what we wrote
            model, (table, paths) = load_model(settings), read_data(found, name="found")
        if set(table.columns) >= {*CITED, "type"}:  # references, in the format of any table
            table = as_references(table)
        before = entities_of(table, added_columns(table).get("entity", [None])[-1], "--in")
        table = table if (before >= 0).all() else table.take(before >= 0)
        self.ids, entity = np.unique(before[before >= 0], return_inverse=True)
        known = [*table.columns, *others]
        self.maps = read_maps(settings.map, known, table.columns)
        named = {"--id": [settings.id], "--source": [settings.source]}
        named["--ignore"] = [*column_names(Table(list(dict.fromkeys(known)), []), settings.ignore)]
        self.unused = [spelt(n, known, flag) for flag, own in named.items() for n in own if n]

        def own(name: str | None) -> str | None:
            return name if name and table.position(name) is not None else None

        settings = attrs.evolve(
            settings,
            id=None,  # the ids of two files may repeat, and nothing here goes by them
            source=own(settings.source),
            ignore=[name for name in self.unused if own(name)],
            map={old: new for old, new in self.maps if all(map(own, old))},
            threshold=None,
        )
        self.records = records_of(table, paths, settings)
        task, rules = task_for(self.records, settings, model)
        counted = added_columns(table).get("records")
        sizes = row_sizes(self.records, counted[-1]) if counted else None
        self.linker, self.rules = Linker(task, entity, sizes), IndexedRules(rules, entity, self.ids)
        self.columns = self.linker.task.columns
        if len(table) and not self.columns:
            raise InputError(f"{table.name}: it has no column to compare. Ignore fewer.")

    def matches(
        self, table: Table, top: int | None, threshold: float | None, maps: Sequence[str] = ()
    ) -> Matches:
        check_listing(top, threshold)
        links = Links(*np.zeros((3, 0), np.int64))
        if len(table) and len(self.records):
            new = as_references(table) if self.records.table.is_references else table
            given = [*self.maps, *read_maps(maps, new.columns, self.records.table.columns)]
            records, given = self._prepared(new, given)
            links = self.rules.applied(self.linker.link(records), new, given)
        least = threshold or (NEAR_MISS if top else self.linker.matcher.threshold)
        kept = np.flatnonzero(links.probability >= least)
        kept = kept[occurrences(links.record[kept]) < (top or 1)]
        alone = np.setdiff1d(np.arange(len(table)), links.record[kept])
        rows = np.r_[links.record[kept], alone]
        order = np.argsort(rows, kind="stable")
        places = pa.array(order, mask=order >= len(kept))
        columns = {
            "entity": pa.array(self.ids[links.entity[kept]], pa.int64()),
            "probability": pa.array(np.round(links.probability[kept], 4), pa.float64()),
        }
        return Matches(
            rows[order], {table.free_name(n): e.take(places) for n, e in columns.items()}
        )

    def _prepared(self, table: Table, maps: list[Map]) -> tuple[Records, list[Map]]:
        """Also return the maps that were inferred. A column that the records lack is blank."""
        found, task = self.records.table, self.linker.task
        columns = [each.with_maps(maps) for each in self.columns]
        used = {table.position(name) for name in (*found.columns, *self.unused)}
        used |= {table.position(name) for old, _ in maps for name in old}
        free = [name for at, name in enumerate(table.columns) if at not in used]
        for old, new in (inferred := inferred_maps(found, columns, table, free)):
            _logger.info("%s", printable(f"Took {' + '.join(old)} for {new}."))
            free = [name for name in free if name not in old]
        columns = [each.with_maps(inferred) for each in columns]
        lacking = [each for each in columns if not each.is_in(table)]
        if len(lacking) == len(columns):
            raise InputError(
                f"{table.name}: it has none of the columns that {found.name} is compared by: "
                f"{listed([each.label for each in columns])}. Pair its own with them by --map."
            )
        if lacking and free:
            names = listed([each.label for each in lacking])
            text = f"{table.name} lacks {names}. If {listed(free)} can stand for one, use --map."
            _logger.warning("%s", printable(text))
        blank = pa.nulls(len(table), pa.string())
        for name in (name for each in lacking for name in each.headers):
            table = table if table.position(name) is not None else table.with_column(name, blank)
        source = task.source if task.source and table.position(task.source) is not None else None
        records = prepare(table, columns, source, task.budget.workers)
        if task.source and not source:
            records.source[:] = OTHER_SOURCE
        return records, [*maps, *inferred]
