"""Chooses what the report shows, within a bounded size."""

import hashlib
import json
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from anyascii import anyascii

from saltus_coref.deduplication.display import counted, listed, shorten
from saltus_coref.deduplication.job import Job
from saltus_coref.deduplication.labels import files as labels
from saltus_coref.deduplication.outputs import summary
from saltus_coref.deduplication.outputs.changes import change_lines
from saltus_coref.deduplication.outputs.outcome import Outcome
from saltus_coref.deduplication.report.cards import cards
from saltus_coref.matching.arrays import Array
from saltus_coref.matching.records.column import Column
from saltus_coref.pipeline.stages import DOUBTFUL

LIMITS = {"entities": 5000, "records": 10_000, "columns": 16, "characters": 300, "labels": 10**5}
BUDGET = 10_000_000  # bytes, for all entities
_CHANGES = 200  # that are listed, and whose entities get cards before any other
_SIZES = (1, 2, 3, 4, 5, 6, 11, 21, 101)  # where each bar of the chart begins
_SOURCES = 20
# For the search: the Latin letters, such as ł and ß, that are more than a letter and an accent.
_LETTERS = {
    each: anyascii(each).lower()
    for each in map(chr, range(0xDF, 0x2B0))
    if each.islower() and unicodedata.is_normalized("NFKD", each)
}


def content(outcome: Outcome, totals: dict[str, Any], texts: Sequence[str]) -> dict[str, Any]:
    job, known = outcome.job, totals["columns"]
    source, fields = job.records.source, job.records.shown(outcome.resolution.task.columns)
    # The strongest evidence first, where there is not room for all.
    strongest = sorted(fields, key=lambda e: known[e.name]["differ"] - known[e.name]["agree"])
    shown = strongest[: LIMITS["columns"]]
    columns = [each for each in fields if each in shown]

    entities, spent, chosen = [], 0, _chosen(outcome)
    for entity in cards(outcome, chosen, columns, texts, LIMITS):
        spent += len(json.dumps(entity, ensure_ascii=False).encode("utf-8", "replace"))
        if spent > BUDGET:
            break
        entities.append(entity)
    entities.sort(key=lambda each: (each["confidence"], -len(each["members"])))
    given = job.labels.pairs if len(job.labels.pairs) <= LIMITS["labels"] else []
    groups = (group for each in entities for group in (each, *each["near"]))
    rows = sorted({*(r for e in given for r in e[:2]), *(r for e in groups for r in e["members"])})
    hidden = [each for each in fields if each not in shown]
    return {
        "title": shorten(", ".join(job.records.files.names[:_SOURCES]), 200),
        "totals": {key: totals[key] for key in ("records", "entities", "duplicates", "doubtful")},
        "doubtful": DOUBTFUL,
        "sources": [[shorten(n, 60), c] for n, c in totals["sources"].items()][:_SOURCES],
        "sizes": _size_bars(outcome.sizes),
        "weights": [[shorten(each.label, 60), known[each.name]] for each in columns],
        "source": source and shorten(source, 60),
        "columns": [shorten(each.label, 60) for each in columns],
        "entities": entities,
        "names": dict(zip(rows, job.names.stable(rows), strict=True)),
        "rules": _rules(job, rows),
        "changes": list(change_lines(outcome, totals, _CHANGES, name_flags=False)),
        "letters": _LETTERS,
        "dataset": _digest(job),
        "verdicts": labels.VERDICTS,
        "labels": [(*label[:3], label.asked) for label in given],
        "header": labels.HEADER,
        "asked": labels.ASKED,
        "format": labels.FORMAT,
        "omissions": list(_omissions(outcome, totals, chosen[: len(entities)], hidden, texts)),
    }


def _chosen(outcome: Outcome) -> Array:
    """Return the entities that changed, and then the least certain and, of those, the largest."""
    changed = sorted(outcome.changes.entities if outcome.changes else ())[: 2 * _CHANGES]
    usual = ~np.isin(outcome.ids[outcome.best], changed)
    order = np.lexsort((-outcome.sizes, outcome.least_confidence, usual))
    return order[outcome.sizes[order] <= LIMITS["records"]][: LIMITS["entities"]]


def _rules(job: Job, rows: Sequence[int]) -> dict[int, dict[str, Any]]:
    """By row: the values that its entity can hold one of, and the group that it is bound to."""
    found = {}
    for row in rows if job.clean or job.rules.must_agree or job.rules.same_if else ():
        values = {str(e): int(e.values[row]) for e in job.rules.must_agree if e.values[row]}
        if job.clean and (number := job.clean.number[row]) >= 0:
            values[f"--unique-within {shorten(job.clean.names[number], 60)}"] = row
        found[row] = {"values": values, "group": int(job.rules.group[row])}
    return found


def _digest(job: Job) -> str:
    """Tell these records from others, so that the browser keeps their corrections apart."""
    records, rows = job.records, range(min(len(job.records), 20))
    sample = records.files.names, job.names.stable(rows), records.values(rows, records.content)
    return hashlib.sha256(json.dumps(sample).encode()).hexdigest()[:16]


def _omissions(
    outcome: Outcome,
    totals: dict[str, Any],
    shown: Array,
    hidden: Sequence[Column],
    texts: Sequence[str],
) -> Iterator[str]:
    if len(huge := np.flatnonzero(outcome.sizes > LIMITS["records"])):
        ids = listed(outcome.ids[outcome.best[huge]].tolist())
        yield f"Entities of over {LIMITS['records']:,} records are left out: {ids}."
    if len(left := np.delete(outcome.least_confidence, np.r_[shown, huge])):
        yield (
            f"This page holds the {len(shown):,} least certain entities. The other {len(left):,}, "
            f"of confidence {left.min():.2f} or more, are left out, and the search does not find "
            "them."
        )
    if hidden:
        names = listed([each.label for each in hidden], len(hidden))
        yield f"Left out, as they weigh least: {counted(len(hidden), 'compared column')}, {names}."
    records = outcome.job.records  # a card shows its id and its source anyway
    named = {records.id, records.source, records.file_column, *texts}
    yield from summary.not_compared(
        {n: c for n, c in totals["columns"].items() if n not in named}, 100
    )
    if (more := len(totals["sources"]) - _SOURCES) > 0:
        yield f"The table of sources leaves out {more:,}."
    if (count := len(outcome.job.labels.pairs)) > LIMITS["labels"]:
        yield f"The {count:,} labels of this run are left out of the download: add it to them."


def _size_bars(sizes: Array) -> list[tuple[str, int]]:
    counts = np.bincount(np.searchsorted(_SIZES, sizes, side="right") - 1).tolist()
    names = [
        f"{low}+" if high is None else str(low) if high == low + 1 else f"{low}-{high - 1}"
        for low, high in zip(_SIZES, [*_SIZES[1:], None], strict=True)
    ]
    return list(zip(names, counts, strict=False))
