"""Builds one record for each entity, field by field."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from saltus_coref.deduplication.inputs.coding import codes, combined, value_codes
from saltus_coref.deduplication.inputs.combining import LATEST, LONGEST, PREFERRED, Choice
from saltus_coref.deduplication.outputs.merging import SEPARATOR, leaders
from saltus_coref.matching.arrays import Array, occurrences


def donors(cells: Any, choice: Choice, group: Array, best: Array, rank: Array) -> Array:
    """Return the row whose cell each group takes. It is blank only if they all are.

    Ties go to the most common value, then to its most common spelling, then to the `best` row.
    """
    rows = np.flatnonzero(np.bincount(group)[group] > 1)
    cells, own = cells.take(rows), group[rows]
    values = value_codes(cells)
    spelling, value = combined(own, codes(cells)), combined(own, values)
    keys = [best[own] == rows, np.bincount(spelling)[spelling], np.bincount(value)[value]]
    if choice.rule == LONGEST:
        keys.append(pc.utf8_length(cells).to_numpy())
    elif choice.rule == LATEST and choice.order is not None:
        keys.append(choice.order[rows])
    elif choice.rule == PREFERRED:
        keys.append(-rank[rows])
    leads = leaders(own, [*keys, values > 0])
    chosen, leads = best.copy(), leads[values[leads] > 0]
    chosen[own[leads]] = rows[leads]
    return chosen


def all_values(cells: Any, group: Array) -> Any:
    """Return, as Arrow strings, each group's different values in the order of its rows."""
    # Split first, so that a combined record can be combined again.
    lists = pc.split_pattern(cells, SEPARATOR)
    count, cells = int(group.max(initial=-1)) + 1, lists.flatten()
    group, values = group[pc.list_parent_indices(lists).to_numpy()], value_codes(cells)
    kept = np.flatnonzero((values > 0) & (occurrences(combined(group, values)) == 0))
    kept = kept[np.argsort(group[kept], kind="stable")]
    offsets = np.searchsorted(group[kept], np.arange(count + 1)).astype(np.int32)
    lists = pa.ListArray.from_arrays(offsets, cells.take(kept))
    return pc.binary_join(lists, pa.scalar(SEPARATOR, cells.type))
