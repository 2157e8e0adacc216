"""The report's cards: an entity's records, and its near misses, with their differences marked."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from saltus_coref.deduplication.differences import differences, words_of
from saltus_coref.deduplication.display import shorten
from saltus_coref.deduplication.outputs.outcome import Outcome
from saltus_coref.deduplication.report.near_misses import near_misses
from saltus_coref.matching.arrays import Array
from saltus_coref.matching.records.column import Column

_BATCH = 250  # entities fetched at once
_BESIDE = 2  # other records of a near miss's entity that are shown with it
_TEXT = 2000  # characters of a raw text


def cards(
    outcome: Outcome,
    chosen: Array,
    columns: Sequence[Column],
    texts: Sequence[str],
    limits: Mapping[str, int],
) -> Iterator[dict[str, Any]]:
    """Yield each card. A record shows its `columns`, and its raw `texts` on a line below them."""
    records, entity = outcome.job.records, outcome.resolution.entity
    near = near_misses(outcome, chosen, limits["records"])
    others = entity[np.array([row for rows in near.values() for row in rows], np.int64)]
    members = _members(outcome, np.r_[chosen, others])
    fetched: list[Column | str] = [*columns, *texts, *([records.source] if records.source else [])]
    notes = outcome.changes.entities if outcome.changes else {}

    def beside(row: int) -> list[int]:
        return list(dict.fromkeys([row, *members[entity[row]][: _BESIDE + 1]]))[: _BESIDE + 1]

    def head(rows: list[int]) -> dict[str, Any]:
        return {"id": int(outcome.ids[rows[0]]), "members": members[entity[rows[0]]]}

    for start in range(0, len(chosen), _BATCH):
        batch = chosen[start : start + _BATCH].tolist()
        groups = {each: [members[each], *map(beside, near[each])] for each in batch}
        rows = list({row for own in groups.values() for group in own for row in group})
        values = dict(zip(rows, records.values(rows, fetched), strict=True))
        names = dict(zip(rows, outcome.job.names.short(rows), strict=True))
        for number, (own, *misses) in groups.items():
            cut = {
                row: [shorten(cell, limits["characters"]) for cell in values[row]]
                for group in (own, *misses)
                for row in group
            }
            markers = [_marker([cut[row][at] for row in own]) for at in range(len(columns))]
            shown = {
                row: {
                    "row": row,
                    "name": shorten(names[row], 100),
                    "confidence": float(outcome.confidence[row]),
                    "cells": [mark(cell) for mark, cell in zip(markers, cells, strict=False)],
                    "text": shorten(" ".join(values[row][len(columns) :][: len(texts)]), _TEXT),
                    **({"source": cells[-1]} if records.source else {}),
                }
                for row, cells in cut.items()
            }
            yield head(own) | {
                "confidence": float(outcome.least_confidence[number]),
                "change": notes.get(int(outcome.ids[own[0]]), ""),
                "records": [shown[row] for row in own],
                "near": [head(each) | {"records": [shown[r] for r in each]} for each in misses],
            }


def _members(outcome: Outcome, chosen: Array) -> dict[int, list[int]]:
    """Return each entity's best record, and then its least certain ones."""
    entity = outcome.resolution.entity
    rows = np.flatnonzero(np.isin(entity, chosen))
    order = np.lexsort((outcome.confidence[rows], outcome.best[entity[rows]] != rows))
    members: dict[int, list[int]] = defaultdict(list)
    for row, number in zip(rows[order].tolist(), entity[rows[order]].tolist(), strict=True):
        members[number].append(row)
    return members


def _marker(column: Sequence[str]) -> Callable[[str], list[str]]:
    """Mark a value against the entity's most common one. With no majority, mark that as well."""
    common = [*Counter(filter(None, map(words_of, column))).most_common(2), ((), 0), ((), 0)]
    (usual, most), (second, fewer) = common[:2]
    rival = second if most == fewer else ()
    return lambda text: differences(text, " ".join(rival if words_of(text) == usual else usual))
