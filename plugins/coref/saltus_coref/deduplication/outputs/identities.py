"""Gives entities the ids that they had in an earlier run."""

from collections import defaultdict

import attrs
import numpy as np

from saltus_coref.deduplication.inputs.coding import distinct_pairs
from saltus_coref.matching.arrays import Array


@attrs.frozen(eq=False)
class Changes:
    new: int  # entities without an earlier record
    merges: dict[int, list[int]]  # an id, and the earlier entities that it is made of
    splits: dict[int, list[int]]  # an earlier id, and the entities that it fell into
    moves: dict[int, list[int]]  # an earlier id, and the other entities that took records from it
    moved: Array  # the rows that left, or were taken in by, the larger part of an entity
    origins: Array  # the earlier id of each
    entities: dict[int, str]  # what happened to each entity that changed, by its present id


def carry_ids(
    group: Array, before: Array, highest: int, rename: bool = True
) -> tuple[Array, Changes]:
    """Return an id for each row's group, given the id that each row had `before`, or -1.

    An id goes to the group with the most of its records. The others get ids above `highest`.
    Without `rename`, the groups keep their own numbers, and only the changes are worked out.
    """
    known = before >= 0
    old_ids, old = np.unique(before[known], return_inverse=True)
    groups, olds, shared = distinct_pairs(group[known], old)
    merged, split = np.bincount(groups)[groups] > 1, np.bincount(olds)[olds] > 1
    ids = np.full(int(group.max(initial=-1)) + 1, -1, np.int64)
    plain = ~merged & ~split
    ids[groups[plain]] = old_ids[olds[plain]]

    contested = np.flatnonzero(~plain)
    heir = np.full(len(old_ids), -1)  # the group that takes each contested id
    # In a tie, records that both left one entity and entered another are the ones that moved.
    order = np.lexsort((olds[contested], (merged & split)[contested], -shared[contested]))
    for at in contested[order].tolist():
        if ids[groups[at]] < 0 and heir[olds[at]] < 0:
            ids[groups[at]], heir[olds[at]] = old_ids[olds[at]], groups[at]
    stays, is_fresh = plain | (heir[olds] == groups), ids[groups] < 0
    is_absorbed = ~plain & (heir[olds] < 0)
    is_move = ~(stays | is_fresh | is_absorbed)
    merged = is_absorbed | (stays & np.isin(groups, groups[is_absorbed]))
    split = is_fresh | (stays & np.isin(olds, olds[is_fresh]))
    moved, fresh = np.flatnonzero(known & (ids[group] != before)), np.flatnonzero(ids < 0)
    ids[fresh] = highest + 1 + np.arange(len(fresh))
    # The highest id in an output is the next run's only record of those used, so it must last.
    if ids.max(initial=-1) < highest and len(heirs := groups[old_ids[olds] == highest]):
        ids[heirs[0]] = highest

    ids = ids if rename else np.arange(len(ids))
    now, then, new = ids[groups], old_ids[olds], len(ids) - len(np.unique(groups))
    merges, splits = _grouped(now[merged], then[merged]), _grouped(then[split], now[split])
    moves, gave = _grouped(then[is_move], now[is_move]), stays & np.isin(olds, olds[is_move])
    kinds = {"merged": merged, "split": split, "gained records": is_move, "lost records": gave}
    notes: dict[int, list[str]] = defaultdict(list)
    for kind, flags in kinds.items():
        for each in set(now[flags].tolist()):
            notes[each].append(kind)
    entities = {each: " and ".join(own) for each, own in notes.items()}
    return ids[group], Changes(new, merges, splits, moves, moved, before[moved], entities)


def _grouped(keys: Array, values: Array) -> dict[int, list[int]]:
    grouped = defaultdict(list)
    for key, value in sorted(zip(keys.tolist(), values.tolist(), strict=True)):
        grouped[key].append(value)
    return dict(grouped)
