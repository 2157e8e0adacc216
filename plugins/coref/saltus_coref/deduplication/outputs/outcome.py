"""What a run found, and the table that says so."""

import functools
from typing import Any

import attrs
import numpy as np
import pyarrow as pa

import saltus
from saltus_coref.deduplication.inputs.combining import ALL
from saltus_coref.deduplication.job import Job
from saltus_coref.deduplication.outputs.combining import all_values, donors
from saltus_coref.deduplication.outputs.filling import fillers
from saltus_coref.deduplication.outputs.identities import Changes, carry_ids
from saltus_coref.deduplication.outputs.merging import best_records, record_counts, source_lists
from saltus_coref.matching.arrays import Array
from saltus_coref.pipeline.resolution import Resolution
from saltus_coref.pipeline.versions import articles, superseded
from saltus_formats import Table


@attrs.frozen(eq=False)
class Outcome:
    job: Job
    resolution: Resolution
    rank: Array  # int[rows], by --prefer
    ids: Array  # int[rows], each record's entity as the user sees it
    changes: Changes | None  # since the previous run, or else by the labels

    @classmethod
    def of(cls, job: Job, resolution: Resolution, rank: Array) -> "Outcome":
        ids, changes = resolution.entity.astype(np.int64), None
        if job.history is not None:
            ids, changes = carry_ids(ids, job.history.before, job.history.highest)
        elif resolution.unaided is not None:
            changes = carry_ids(ids, resolution.unaided.entity, len(ids), rename=False)[1]
        # An article stands for its entity before any earlier version does.
        return cls(job, resolution, 2 * rank + superseded(resolution), ids, changes)

    @property
    def model(self) -> saltus.Model:
        model = self.resolution.model
        return attrs.evolve(model, settings={**model.settings, **self.job.rules.settings()})

    @property
    def fields(self) -> list[str]:
        return self.job.records.compared(self.resolution.fields)

    @functools.cached_property
    def sizes(self) -> Array:
        return np.bincount(self.resolution.entity)

    @functools.cached_property
    def confidence(self) -> Array:
        return np.round(self.resolution.confidence.astype(np.float64), 4)

    @functools.cached_property
    def least_confidence(self) -> Array:
        """For each entity, that of its least certain record."""
        least = np.ones(len(self.sizes))
        np.minimum.at(least, self.resolution.entity, self.confidence)
        return least

    @functools.cached_property
    def best(self) -> Array:
        """For each entity, the row that stands for it."""
        return best_records(self.job.records, self.fields, self.resolution.entity, self.rank)

    @functools.cached_property
    def version_of(self) -> Array:
        """For each row of an earlier version, the entity of the latest. Other rows have -1."""
        article = articles(self.resolution)
        return np.where(article >= 0, self.ids[article], -1)

    @property
    def rows(self) -> Array | None:
        """The rows to write, in the input's order, or None for all of them."""
        return np.sort(self.best) if self.job.settings.one_each else None

    @functools.cached_property
    def fillers(self) -> dict[str, Array]:
        """By column, the row whose cell each entity takes, where --merged fills a blank."""
        if not self.job.settings.merged or self.job.choices:
            return {}
        return fillers(self.job.records, self.resolution, self.best, self.rank)

    @functools.cached_property
    def combined(self) -> tuple[dict[str, Array], dict[str, Any]]:
        """For `rows`, by column: the rows whose cells they take instead, or else new strings."""
        entity, made = self.resolution.entity, {}
        taken = {name: rows[entity[self.rows]] for name, rows in self.fillers.items()}
        for name, choice in self.job.choices.items():
            cells, order = self.job.records.text(name), entity[self.rows]
            if choice.rule == ALL:
                made[name] = all_values(cells, entity).take(order)
            elif ((rows := donors(cells, choice, entity, self.best, self.rank)) != self.best).any():
                taken[name] = rows[order]
        return taken, made

    def columns(self) -> dict[str, Any]:
        """Return the columns to add to `rows`, as numpy or Arrow arrays."""
        records, rows = self.job.records, self.rows
        if rows is None:
            columns = {"entity": self.ids, "confidence": self.confidence}
        else:
            entity = self.resolution.entity
            columns = {
                "entity": self.ids[rows],
                "confidence": self.least_confidence[entity[rows]],
                "records": record_counts(records, entity)[entity[rows]],
            }
            if records.source_column or records.table.is_references or "sources" in records.reused:
                columns["sources"] = source_lists(records, entity).take(entity[rows])
        if (self.version_of >= 0).any() or "version_of" in records.reused:
            linked = self.version_of if rows is None else self.version_of[rows]
            columns["version_of"] = pa.array(linked, mask=linked < 0)
        return {records.result_column(name): values for name, values in columns.items()}

    def table(self) -> Table:
        table, rows = self.job.records.table, self.rows
        taken, made = self.combined
        table = table if rows is None else table.take(rows, by_column=taken)
        for name, values in (made | self.columns()).items():
            table = table.with_column(name, values)
        return table
