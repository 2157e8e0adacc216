"""Picks one record to stand for each entity."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from saltus_coref.deduplication.inputs.coding import coded, codes, combined, distinct_pairs
from saltus_coref.deduplication.inputs.records import Records
from saltus_coref.matching.arrays import Array
from saltus_formats import is_blank

SEPARATOR = "; "


def best_records(records: Records, fields: Sequence[str], group: Array, rank: Array) -> Array:
    """Return the best row of each group. Groups are numbered from 0 without gaps.

    The lowest `rank` wins, and then the highest merit. Each of `fields` that is filled earns 1,
    plus the share of the group that has the same value. A tie goes to the record with more of
    the other columns filled, and then to the earlier.
    """
    size = np.bincount(group)
    best = np.empty(len(size), np.int64)
    best[group] = np.arange(len(group))
    rows = np.flatnonzero(size[group] > 1)
    group = group[rows]
    merit, extras = np.zeros(len(rows), np.int64), np.zeros(len(rows), np.int64)
    # A reviewer screens by the abstract, whether or not it was compared.
    valued = {*fields, *(["abstract"] if records.table.is_references else [])}
    for column in records.table.columns:
        if column in records.left_out:
            continue
        cells = records.table.array(column, "saltus").take(rows)
        filled = ~is_blank(cells)
        if column in valued:
            value = combined(group, codes(pc.utf8_lower(pc.utf8_trim_whitespace(cells))))
            # Scaled by the group's size, so that equal merits are exactly equal.
            merit += filled * (size[group] + np.bincount(value)[value])
        else:
            extras += filled
    leads = leaders(group, [extras, merit, -rank[rows]])
    best[group[leads]] = rows[leads]
    return best


def leaders(group: Array, keys: Sequence[Array]) -> Array:
    """Return each group's item with the highest keys. The last key counts most, as in `lexsort`."""
    order = np.lexsort((*(-each.astype(np.int64) for each in keys), group))
    return order[np.flatnonzero(np.diff(group[order], prepend=-1))]


def record_counts(records: Records, group: Array) -> Array:
    """Count each group's records. A row of an earlier merged output stands for several."""
    if "records" not in records.reused:
        return np.bincount(group)
    return np.bincount(group, row_sizes(records, records.reused["records"])).astype(np.int64)


def row_sizes(records: Records, column: str) -> Array:
    """Read the column `records` of a merged output."""
    cells = records.text(column)
    return np.asarray(pc.if_else(pc.equal(cells, ""), "1", cells).cast(pa.float64()).to_numpy())


def source_lists(records: Records, group: Array) -> Any:
    """Return, as Arrow strings, the sources that each group's records came from."""
    names, number = records.sources
    if "sources" in records.reused:
        earlier = records.text(records.reused["sources"])
        own = pa.array(names, earlier.type).take(number)
        lists = pc.split_pattern(pc.if_else(pc.equal(earlier, ""), own, earlier), SEPARATOR)
        group = group[pc.list_parent_indices(lists).to_numpy()]
        names, number = coded(lists.flatten())
    groups, sources, _ = distinct_pairs(group, number)
    count = int(group.max(initial=-1)) + 1
    named = np.array([name != "" for name in names], bool)[sources]
    offsets = np.searchsorted(groups[named], np.arange(count + 1)).astype(np.int32)
    values = pa.array(names, pa.string()).take(sources[named])
    return pc.binary_join(pa.ListArray.from_arrays(offsets, values), SEPARATOR)
