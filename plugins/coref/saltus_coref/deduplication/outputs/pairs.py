"""The table of --pairs: scored pairs, and what each column adds to their log odds."""

import numpy as np
import pyarrow as pa

from saltus_coref.deduplication.outputs.close_pairs import NEAR_MISS
from saltus_coref.deduplication.outputs.outcome import Outcome
from saltus_coref.domain.constraints import ruled_apart
from saltus_coref.matching.arrays import Array, among, codes_of, distinct, sigmoid
from saltus_coref.matching.scoring.bounds import NEVER
from saltus_coref.pipeline.explaining import contributions
from saltus_coref.pipeline.resolution import Resolution
from saltus_formats import Table, as_table


def pairs_table(outcome: Outcome) -> Table:
    """List the pairs within entities, the near misses and the labelled pairs, likeliest first."""
    found = outcome.resolution
    rows, log_odds = _listed(found)
    parts = contributions(found, found.prepared.record[rows])
    names = pa.array(outcome.job.names.short(np.arange(len(found.entity))), pa.string())
    weights = {"prior": parts.prior}
    for column, own in zip(found.task.columns, parts.fields.T, strict=False):
        weights[f"weight_{column.label}"] = own
    if found.task.source is not None:
        weights["source"] = parts.source
    weights |= {"whole_records": parts.whole, "neighbours": log_odds - parts.total}
    columns = {
        "first": names.take(rows[:, 0]),
        "second": names.take(rows[:, 1]),
        "first_entity": outcome.ids[rows[:, 0]],
        "second_entity": outcome.ids[rows[:, 1]],
        "together": found.entity[rows[:, 0]] == found.entity[rows[:, 1]],
        "probability": np.round(sigmoid(log_odds), 4),
        "log_odds": np.round(log_odds, 3),
        **{name: np.round(each.astype(float), 3) + 0.0 for name, each in weights.items()},
        "note": pa.array(_notes(outcome, rows, log_odds, parts.reasons), pa.string()),
    }
    return as_table(pa.table(columns))


def _listed(found: Resolution) -> tuple[Array, Array]:
    """A row with identical copies is paired with each of them, and stands for them elsewhere."""
    prepared, rows, log_odds = found.prepared, found.pairs, found.scored.log_odds
    kept = (log_odds > NEAR_MISS) | np.isinf(log_odds)
    kept |= found.entity[rows[:, 0]] == found.entity[rows[:, 1]]
    original = prepared.rows[prepared.record]
    copies = np.flatnonzero(original != np.arange(len(original)))
    rows = np.sort(np.vstack([rows[kept], np.column_stack([original[copies], copies])]), axis=1)
    log_odds = np.r_[found.log_odds[kept], np.full(len(copies), -NEVER)].astype(float)
    order = np.lexsort((codes_of(rows), -log_odds))
    return rows[order], log_odds[order]


def _notes(outcome: Outcome, rows: Array, log_odds: Array, reasons: Array) -> Array:
    """Say what decided a pair, where its columns' weights did not."""
    found, rules, notes = outcome.resolution, outcome.job.rules, reasons.copy()
    records = found.prepared.record[rows]
    notes[log_odds >= -NEVER] = "identical"
    notes[ruled_apart(found.mentions, records)] = "one clean source"
    for rule in (*rules.must_agree, *rules.same_if):
        first, second = rule.values[rows].T
        is_equal = any(rule is each for each in rules.same_if)
        notes[(first > 0) & (second > 0) & ((first == second) == is_equal)] = str(rule).lstrip("-")
    labelled = distinct(codes_of(found.prepared.record[found.answers.pairs]))
    notes[among(codes_of(records), labelled) & (records[:, 0] != records[:, 1])] = "label"
    return notes
