"""One run of `lookup`."""

from typing import Any

import numpy as np

import saltus
from saltus_coref.deduplication.cli.destinations import check_destinations, check_tables
from saltus_coref.deduplication.cli.running import say
from saltus_coref.deduplication.display import counted, listed, printable
from saltus_coref.deduplication.inputs.records import paths_of, read_data
from saltus_coref.deduplication.lookup.index import EntityIndex, check_listing
from saltus_coref.deduplication.outputs.frames import rows_like
from saltus_coref.deduplication.settings import Settings
from saltus_formats import write_table


def run(new: Any, found: Any, top: int | None, settings: Settings) -> Any:
    check_listing(top, settings.threshold)
    with saltus.transaction():
        check_destinations(settings, [*paths_of(new), *paths_of(found), settings.model])
        matches = _matches(new, found, top, settings)
    if settings.output is not None:
        say([printable(f"Wrote {settings.output}.")])
    return matches


def _matches(new: Any, found: Any, top: int | None, settings: Settings) -> Any:
    table = read_data(new, settings.query)[0]
    index = EntityIndex(found, settings, table.columns)
    check_tables(settings, table)
    earlier = index.records.table
    entities = counted(len(index.ids), "entity", "entities")
    say([printable(f"Read {counted(len(table), 'record')}, and {entities} of {earlier.name}.")])
    if index.columns:
        say([printable(f"Compared: {listed([each.label for each in index.columns], 100)}.")])
    rows, columns = index.matches(table, top, settings.threshold)
    _, probability = columns.values()
    likely = probability.to_numpy(zero_copy_only=False) >= index.linker.matcher.threshold
    count = len(np.unique(rows[likely]))
    say([f"Found a likely entity for {count:,}, and none for {len(table) - count:,}."])
    if settings.output is not None:
        written = rows_like(table, table, rows, columns)
        write_table(settings.output, written, replace=settings.replace)
    return rows_like(new, table, rows, columns)
