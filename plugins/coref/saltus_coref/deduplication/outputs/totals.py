"""The figures of a run, which --stats writes and the summary and the report show."""

import shlex
import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from saltus_coref.deduplication.inputs.coding import distinct_pairs
from saltus_coref.deduplication.inputs.records import Records
from saltus_coref.deduplication.outputs.changes import change_figures
from saltus_coref.deduplication.outputs.close_pairs import close_pairs
from saltus_coref.deduplication.outputs.filling import values_lost
from saltus_coref.deduplication.outputs.outcome import Outcome
from saltus_coref.domain.thresholds import merges_gained
from saltus_coref.matching.kinds.row_kinds import ROW_KINDS
from saltus_coref.matching.records.column import Column, naming_column
from saltus_coref.matching.records.describing import MAX_SOURCES
from saltus_coref.matching.scoring.matcher import Matcher, above
from saltus_coref.matching.scoring.siblings import Siblings, named_kind
from saltus_coref.pipeline.resolution import Resolution
from saltus_coref.pipeline.stages import DOUBTFUL, FalseMerges
from saltus_formats import is_blank

IN_DOUBT = -1.5  # the log odds from which a pair that was left apart is listed
MOST_LISTED = 1000
THRESHOLDS = (0.2, 0.5, 0.8, 0.95)  # that the summary compares


def totals(outcome: Outcome) -> dict[str, Any]:
    job, found = outcome.job, outcome.resolution
    figures = {
        "records": len(job.records),
        "entities": len(outcome.sizes),
        "duplicates": len(job.records) - len(outcome.sizes),
        "doubtful": int(np.count_nonzero(outcome.confidence < DOUBTFUL)),
        **self_check(found.false_merges, len(job.records) - len(outcome.sizes)),
        "threshold": found.matcher.threshold,
        "thresholds": _other_thresholds(found, len(job.records) - len(outcome.sizes)),
        "rules": _rules(outcome),
        "left_apart": _left_apart(outcome),
        "sources": _sources(outcome),
        "columns": column_figures(job.records, found.kinds, found.matcher),
        **row_figures(found.matcher, found.prepared.siblings),
        "only_in": _only_in(job.records, found.task.columns),
        "learned": bool(found.learned),
        "samples": int(found.clustering.samples),
        "seconds": float(sum(found.stages.values())),
        "stages": {stage: float(seconds) for stage, seconds in found.stages.items()},
    }
    if job.settings.merged and not job.choices:
        figures["values_lost"] = values_lost(
            job.records, found.entity, outcome.best, outcome.fillers
        )
    if found.unaided is not None:
        figures |= {"taught": found.taught, "found_clean": _found_clean(outcome)}
    return figures | change_figures(outcome)


def _other_thresholds(found: Resolution, duplicates: int) -> dict[str, int]:
    """Estimate the duplicates that each would give, if there is time."""
    others = [each for each in THRESHOLDS if each != found.matcher.threshold]
    if time.time() > found.task.budget.deadline or not len(found.scored.pairs):
        return {}
    gains = merges_gained(found.model, found.scored, found.mentions, others, found.task.budget)
    counts = np.clip(np.add(duplicates, gains), 0, len(found.entity) - 1).tolist()
    return dict(zip(map(str, others), counts, strict=True))


def _rules(outcome: Outcome) -> dict[str, dict[str, Any]]:
    rules, found = outcome.job.rules, outcome.resolution
    figures: dict[str, dict[str, Any]] = {}
    for rule in rules.must_agree:
        likely = found.pairs[above(found.log_odds, found.matcher.threshold) > 0]
        first, second = rule.values[likely].T
        figures[str(rule)] = {"parted": int(np.sum((first != second) & (first * second > 0)))}
    for rule in rules.same_if:
        counts = np.bincount(rule.values, minlength=1)
        counts[0] = 0
        figures[str(rule)] = {"joined": int(counts[counts > 1].sum()), "most": int(counts.max())}
        if counts.max() > 1:
            row = int(np.argmax(rule.values == counts.argmax()))
            figures[str(rule)]["row"] = outcome.job.records.table.place(row)
            figures[str(rule)] |= {} if rule.is_ignored else {"value": rule.value(row)}
    return figures


def _found_clean(outcome: Outcome) -> list[str]:
    """Name the sources that the labels showed to hold no duplicates."""
    clean, given = outcome.resolution.task.constraints.clean, outcome.job.clean
    if clean is None:
        return []
    names, number = outcome.job.records.sources
    rows = (clean >= 0) & (given is None or given.number < 0)
    return [names[at] for at in np.unique(number[rows])]


def self_check(estimates: FalseMerges, duplicates: int) -> dict[str, int]:
    return {"false_merges": estimates.of(duplicates), "by_chance": round(estimates.by_chance)}


def row_figures(matcher: Matcher, siblings: Siblings) -> dict[str, Any]:
    """Say what a row was taken for, what that left apart, and the flag that would join it."""
    columns, kind = matcher.columns, named_kind(matcher.columns)
    flag, is_named = f"--rows {kind}", naming_column(columns) in siblings.fields
    is_fixed = any(columns[at].is_among(ROW_KINDS[kind].fixed) for at in siblings.fields)
    if is_fixed or (siblings.is_one_enough and not is_named):
        ignored = (name for at in siblings.fields for name in columns[at].headers)
        flag = f"--ignore {shlex.quote(','.join(ignored))}"
    differing = [columns[at].label for at in siblings.fields]
    return {
        "rows": matcher.rows.kind,
        "keys": [columns[at].label for at in matcher.rows.keys],
        "siblings": {"pairs": siblings.pairs, "differ_in": differing, "flag": flag}
        if differing
        else {},
    }


def column_figures(
    records: Records, kinds: dict[str, str], matcher: Matcher
) -> dict[str, dict[str, Any]]:
    """Columns that are compared as one have the same figures, and the same `as`."""
    columns: dict[str, dict[str, Any]] = {
        name: {"kind": (kinds | records.left_out).get(name, "not in the model")}
        for name in records.table.columns
    }
    for column, (agree, differ) in zip(
        matcher.columns, matcher.field_weights().values(), strict=True
    ):
        figures = {"kind": column.kind, "agree": float(agree), "differ": float(differ)}
        for name in records.compared(column.headers) if column.name in kinds else ():
            columns[name] = figures | ({"as": column.label} if column.inputs or column.maps else {})
    return columns


def _left_apart(outcome: Outcome) -> list[list[str]]:
    pairs = close_pairs(outcome, IN_DOUBT)[:MOST_LISTED]
    names = outcome.job.names.short(pairs.ravel())
    return [names[at : at + 2] for at in range(0, len(names), 2)]


def _only_in(records: Records, columns: Sequence[Column]) -> dict[str, list[str]]:
    """By source, the compared columns that no other fills."""
    names, number = records.sources
    found: dict[str, list[str]] = {}
    for column in records.shown(columns) if 1 < len(names) <= MAX_SOURCES else ():
        (filling,) = np.nonzero(np.bincount(number[~is_blank(column.cells(records.table))]))
        if len(filling) == 1:
            found.setdefault(names[filling[0]], []).append(column.label)
    return found


def _sources(outcome: Outcome) -> dict[str, dict[str, int]]:
    """For each source: its records, the entities that no other has, and the records kept."""
    records = outcome.job.records
    if records.source_column is None and not records.table.is_references:
        return {}
    names, number = records.sources
    entity, source, _ = distinct_pairs(outcome.resolution.entity, number)
    counted = {"records": number, "only_here": source[np.bincount(entity)[entity] == 1]}
    if outcome.job.settings.one_each:
        counted["kept"] = number[outcome.best]
    counts = {k: np.bincount(v, minlength=len(names)).tolist() for k, v in counted.items()}
    return {name: {k: v[at] for k, v in counts.items()} for at, name in enumerate(names)}
