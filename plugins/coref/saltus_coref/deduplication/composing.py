"""Coref inside a composed domain, with `dedupe`'s matcher, labels and report.

The setting `as_dedupe` asks for it, and holds keywords of `dedupe`. The columns that those ignore
are the records' raw text, which a trained model compares too.
"""

import math
from pathlib import Path
from typing import Any, NamedTuple

import attrs
import numpy as np

import saltus
from saltus_coref.deduplication.job import Job, prepare
from saltus_coref.deduplication.outputs.outcome import Outcome
from saltus_coref.deduplication.outputs.totals import totals
from saltus_coref.deduplication.report.page import page
from saltus_coref.deduplication.settings import settings_from
from saltus_coref.domain import instance, training
from saltus_coref.domain.clustering import POSSIBLE, agreement, cluster, shards_of
from saltus_coref.domain.graph import unlisted_vote
from saltus_coref.domain.instance import Instance, Settings, Shard
from saltus_coref.matching.arrays import Array, any_in, codes_of, firsts_of, occurrences, pairs_of
from saltus_coref.matching.pairs.adjacency import components
from saltus_coref.matching.scoring import storage
from saltus_coref.matching.scoring.bounds import NEVER
from saltus_coref.pipeline.answering import corrected, retrained
from saltus_coref.pipeline.ensemble import averaged
from saltus_coref.pipeline.local import resolve_task
from saltus_coref.pipeline.resolution import Resolution
from saltus_coref.pipeline.versions import superseded, with_versions_merged
from saltus_formats import Table, as_table

COPIES = 12  # of a record that have pairs of their own, which grow as the square
VIEWS = ("fields", "text")  # what each of the two trained matchers compares


class Review(NamedTuple):
    """Each array has a value for each row."""

    entity: Array
    confidence: Array
    is_preprint: Array  # or another version that a later one in its entity supersedes
    version_of: Array  # the entity of the work's latest version, or -1
    page: str  # the report, if it was asked for


@attrs.frozen(eq=False)
class Matching:
    """What `dedupe` found, for a joint search to start from."""

    _job: Job
    _found: Resolution
    _corrected: Array  # bool[records]: whether a label changed its entity

    @property
    def original(self) -> Array:
        """For each row, the first that is identical with it."""
        rows: Array = self._found.prepared.rows[self._found.prepared.record]
        return rows

    def _shard(self, records: Array, pairs: Array, log_odds: Array, start: Array) -> Shard:
        unlisted = unlisted_vote(pairs, log_odds, len(records))
        # The joint search may not merge what a correction made with an entity that it left alone.
        vetoed = self._corrected[records][pairs].any(axis=1) & (np.ptp(start[pairs], axis=1) > 0)
        log_odds = np.where(vetoed, np.minimum(log_odds, NEVER), log_odds)
        return Shard(
            pairs, log_odds, self._found.mentions.take(records), unlisted, firsts_of(start)
        )

    def whole(self) -> Shard:
        """A record's first copies share its likely pairs. Any more are bound to it."""
        (pairs, log_odds), record = self._found.scored, self._found.prepared.record
        rows, sizes = np.argsort(record, kind="stable"), np.bincount(record)
        first, shared = np.cumsum(sizes) - sizes, np.minimum(sizes, COPIES)
        copied = np.flatnonzero(sizes > 1)
        pairs = np.vstack([pairs, np.column_stack([copied, copied])])
        log_odds = np.r_[log_odds, np.full(len(copied), -NEVER / 3)]
        widths = np.where((log_odds > POSSIBLE)[:, None], shared[pairs], 1)
        pair = np.repeat(np.arange(len(pairs)), widths.prod(axis=1))
        ends = rows[
            first[pairs[pair]] + np.column_stack(np.divmod(occurrences(pair), widths[pair, 1]))
        ]
        kept = (pairs[pair, 0] != pairs[pair, 1]) | (ends[:, 0] < ends[:, 1])
        rest = np.flatnonzero(occurrences(record) >= COPIES)
        codes = codes_of(np.vstack([ends[kept], np.column_stack([self.original[rest], rest])]))
        order, log_odds = np.argsort(codes), np.r_[log_odds[pair][kept], np.full(len(rest), np.inf)]
        return self._shard(record, pairs_of(codes[order]), log_odds[order], self._found.entity)

    def shards(self, wanted: Array, size: int) -> list[tuple[Array, Shard]]:
        """Return the components of the `wanted` rows, about `size` rows at a time, without copies.

        Each comes as its rows, and as data for coref.
        """
        (pairs, log_odds), prepared = self._found.scored, self._found.prepared
        label = self._found.clustering.label
        ties = np.vstack(
            [pairs[log_odds > POSSIBLE], np.column_stack([label, np.arange(len(label))])]
        )
        root, chosen = components(ties, len(label)), np.zeros(len(label), bool)
        chosen[prepared.record[wanted]] = True
        inside = root[pairs[:, 0]] == root[pairs[:, 1]]
        cut = shards_of(np.flatnonzero(any_in(root, chosen)), root, pairs[inside], size)
        log_odds = log_odds[inside]
        return [
            (prepared.rows[records], self._shard(records, own, log_odds[edges], label[records]))
            for records, own, edges in cut
        ]

    def review(self, clusters: Array, *, confidence: bool = True, report: bool = False) -> Review:
        """Judge the rows' final clusters. Without `confidence`, that is 1 throughout."""
        found, label = self._found, firsts_of(clusters[self._found.prepared.rows])
        clustering = found.clustering._replace(label=label)
        if confidence or report:
            budget = attrs.evolve(found.task.budget, confident=True)
            judged = cluster(found.model, found.scored, found.mentions, label, budget)
            clustering = judged._replace(label=label)
        found = attrs.evolve(found, clustering=clustering)
        found = with_versions_merged(found) if self._job.settings.merge_versions else found
        outcome = Outcome.of(self._job, found, np.zeros(len(clusters), np.int16))
        text = page(outcome, totals(outcome), self._job.records.ignored) if report else ""
        return Review(outcome.ids, outcome.confidence, superseded(found), outcome.version_of, text)


def fit(table: Table, settings: Settings) -> Settings:
    """Without true clusters there is nothing to fit: each table then teaches its own matcher."""
    if (truth := settings["truth"]) is None:
        return {}
    text = list(settings["as_dedupe"]["ignore"])
    fields = [name for name in table.columns if name not in (*text, truth)]
    fitted: dict[str, Any] = {}
    for view, names in zip(VIEWS, (fields, text), strict=True):
        own = as_table(table.to_arrow().select([*names, truth]))
        fitted |= {f"{view}.{name}": value for name, value in training.fit(own, settings).items()}
    return fitted


def _of_search(settings: Settings) -> dict[str, Any]:
    """Return the search's settings that `dedupe` has too. Only a search may have no time at all."""
    own = {name: settings[name] for name in ("workers", "seed") if name in settings}
    limit = settings["time_limit"]
    return own | ({"time_limit": max(limit, 1e-9)} if limit not in (None, math.inf) else {})


def build(world: saltus.World, table: Table, settings: Settings) -> Instance:
    saved = (
        {k.removeprefix(f"{view}."): v for k, v in settings.items() if k.startswith(f"{view}.")}
        for view in VIEWS
    )
    matchers = [
        storage.from_settings(each | {"model": settings["model"]}) for each in saved if each
    ]
    for name in (name for each in matchers for column in each.columns for name in column.headers):
        if table.position(name) is None:
            table = table.with_column(name, [""] * len(table))
    job = prepare(table, settings_from(_of_search(settings) | settings["as_dedupe"]))
    files = job.records.files._replace(names=[Path(table.name).name])  # for the report
    job = attrs.evolve(job, records=attrs.evolve(job.records, files=files))
    task = attrs.evolve(job.task, budget=attrs.evolve(job.task.budget, confident=False))
    found = retrained(resolve_task(task), job.answers())
    found = averaged(found, matchers) if matchers else found
    final = corrected(found, job.answers())
    is_corrected = agreement(found.entity, final.entity)[0] < 1
    matching = Matching(job, final, is_corrected[final.prepared.rows])
    shard = matching.whole()
    built = instance.build(world, shard, settings)
    return built._replace(
        pairs=shard.pairs[shard.log_odds > POSSIBLE], table=table, matching=matching
    )
