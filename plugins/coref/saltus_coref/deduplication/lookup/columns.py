"""Finds, in new records, the columns that an earlier output is compared by."""

from collections.abc import Sequence

import numpy as np

from saltus_coref.matching.records.column import Column, Map
from saltus_coref.matching.records.describing import SAMPLE, describe
from saltus_formats import Table, as_table, join_tables


def inferred_maps(
    found: Table, columns: Sequence[Column], new: Table, free: Sequence[str]
) -> list[Map]:
    """Align the `free` headers of `new` with the columns that it lacks, as those of two files."""
    lacking = [name for each in columns if not each.is_in(new) for name in each.headers]
    lacking = [name for name in lacking if found.position(name) is not None]
    if not (lacking and free and len(found) and len(new)):
        return []
    known = [n for each in columns for n in each.headers if found.position(n) is not None]
    samples = _sample(found, known), _sample(new, [*free, *filter(new.columns.__contains__, known)])
    both = join_tables(samples, new.name)
    source, names = both.free_name("source"), both.columns
    both = both.with_column(source, np.repeat(["found", "new"], list(map(len, samples))))
    return [
        (old, target[0])
        for each in describe(both, names, source=source)
        for target in each.inputs
        for old in each.inputs
        if len(target) == 1 and target[0] in lacking and set(old) <= set(free)
    ]


def _sample(table: Table, names: Sequence[str]) -> Table:
    part = table.take(np.arange(0, len(table), -(-len(table) // SAMPLE)))
    cells = zip(*(part.column(name) for name in names), strict=True)
    return as_table([dict(zip(names, row, strict=True)) for row in cells])
