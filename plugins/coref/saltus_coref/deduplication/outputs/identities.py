"""Gives entities the ids that they had in an earlier run."""

from collections import defaultdict

import attrs
import numpy as np

from saltus_coref.deduplication.inputs.coding import distinct_pairs
from saltus_coref.matching.arrays import Array


@attrs.frozen(eq=False)
class Changes:
    new: int  # entities without an earlier record
    merges: dict[int, list[int]]  # an id, and the earlier ids that its records had
    splits: dict[int, list[int]]  # an earlier id, and the ids that its records have
    moved: Array  # the rows that left, or were taken in by, the larger part of an entity
    origins: Array  # the earlier id of each

    @property
    def entities(self) -> set[int]:
        """The ids, as they now are, of the entities that a merge or a split made."""
        return {*self.merges, *(each for ids in self.splits.values() for each in ids)}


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
    taken = set()
    for at in contested[np.lexsort((olds[contested], -shared[contested]))].tolist():
        if ids[groups[at]] < 0 and olds[at] not in taken:
            ids[groups[at]] = old_ids[olds[at]]
            taken.add(olds[at])
    moved, fresh = np.flatnonzero(known & (ids[group] != before)), np.flatnonzero(ids < 0)
    ids[fresh] = highest + 1 + np.arange(len(fresh))
    # The highest id in an output is the next run's only record of those used, so it must last.
    if ids.max(initial=-1) < highest and len(heirs := groups[old_ids[olds] == highest]):
        ids[heirs[0]] = highest

    ids = ids if rename else np.arange(len(ids))
    now, then, new = ids[groups], old_ids[olds], len(ids) - len(np.unique(groups))
    merges, splits = _grouped(now[merged], then[merged]), _grouped(then[split], now[split])
    return ids[group], Changes(new, merges, splits, moved, before[moved])


def _grouped(keys: Array, values: Array) -> dict[int, list[int]]:
    grouped = defaultdict(list)
    for key, value in sorted(zip(keys.tolist(), values.tolist(), strict=True)):
        grouped[key].append(value)
    return dict(grouped)
