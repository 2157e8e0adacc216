"""Fills the blanks of the record that stands for an entity, from duplicates that agree with it."""

from collections.abc import Mapping

import numpy as np

from saltus_coref.deduplication.inputs.records import Records
from saltus_coref.deduplication.outputs.merging import leaders
from saltus_coref.matching.arrays import Array, in_chunks
from saltus_coref.matching.kinds.catalogue import Role
from saltus_coref.matching.pairs.candidates import CHUNK
from saltus_coref.matching.pairs.comparison import compare
from saltus_coref.matching.pairs.features import CONFLICT, kind_start
from saltus_coref.matching.scoring.evidence import DIFFERENT, levels_of
from saltus_coref.pipeline.resolution import Resolution
from saltus_coref.pipeline.versions import superseded
from saltus_formats import is_blank

# One entity may have had several of each. Parts of two addresses must not be mixed, though.
ADDRESS = (Role.ADDRESS, Role.UNIT, Role.POSTCODE, Role.PLACE)
SEVERAL = (Role.EMAIL, Role.PHONE, Role.DATE, Role.DESCRIPTION, Role.CATEGORY)


def fillers(records: Records, found: Resolution, best: Array, rank: Array) -> dict[str, Array]:
    """Return, by column, the row whose cell each entity takes, where any differs from `best`.

    Duplicates give in turn, the lowest `rank` and then the fullest first. Each must agree with
    the best record, and with those that gave before it.
    """
    entity, own = found.entity, np.arange(len(found.entity))
    is_early = superseded(found)  # its DOI and its year are not its article's
    rows = np.flatnonzero((best[entity] != own) & (is_early <= is_early[best[entity]]))
    names = [name for name in records.content if name not in (records.id, records.source)]
    gives = np.zeros((len(rows), len(names)), bool)
    for at, name in enumerate(names):
        cells = records.table.array(name)
        gives[:, at] = is_blank(cells.take(best[entity[rows]])) & ~is_blank(cells.take(rows))
    of_address = [c.headers for c in found.matcher.columns if c.role in ADDRESS]
    is_address = np.isin(names, records.compared([n for each in of_address for n in each]))
    taken, latest = np.tile(best[:, None], len(names)), best.copy()
    while (useful := gives.any(axis=1)).any():
        rows, gives = rows[useful], gives[useful]
        contradicts, has_moved = _differences(found, latest[entity[rows]], rows)
        gives &= ~(contradicts[:, None] | (has_moved[:, None] & is_address))
        leads = leaders(entity[rows], [gives.sum(axis=1), -rank[rows], gives.max(axis=1)])
        lead, column = np.nonzero(gives[leads])
        taken[entity[rows[leads[lead]]], column] = rows[leads[lead]]
        latest[entity[rows[leads]]] = rows[leads]
        gives &= (taken == best[:, None])[entity[rows]]
    return {name: own for name, own in zip(names, taken.T, strict=True) if (own != best).any()}


def _differences(found: Resolution, first: Array, second: Array) -> tuple[Array, Array]:
    """Tell which pairs of rows contradict each other, and which have different addresses."""
    candidates, roles = found.prepared.candidates, [each.role for each in found.matcher.columns]
    pairs = found.prepared.record[np.column_stack([first, second])].astype(np.int32)
    places = [kind_start(at, len(roles)) + CONFLICT for at in range(len(roles))]

    def part(start: int, end: int) -> Array:
        rows = compare(candidates.records, candidates.rarity, pairs[start:end])
        conflicts: Array = (rows[:, places] > 0) | (levels_of(rows)[:, :-1] == DIFFERENT)
        return conflicts

    differs = np.vstack(in_chunks(part, len(pairs), CHUNK, found.task.budget.workers))
    is_address = np.array([each in ADDRESS for each in roles], bool)
    is_single = np.array([each not in (*ADDRESS, *SEVERAL) for each in roles], bool)
    return (differs & is_single).any(axis=1), (differs & is_address).any(axis=1)


def values_lost(records: Records, entity: Array, best: Array, filled: Mapping[str, Array]) -> int:
    """Count the blanks that are left, though another record of their entity has a value."""
    rows, lost = np.flatnonzero(np.bincount(entity)[entity] > 1), 0
    for column in records.content:
        has_value = ~is_blank(records.table.array(column).take(rows))
        is_kept = filled.get(column, best)[entity[rows]] == rows
        lost += len(np.unique(entity[rows[has_value]])) - int(np.sum(has_value & is_kept))
    return lost
