"""Puts tables end to end."""

from collections.abc import Sequence
from typing import Any

from saltus_formats.tables import cells
from saltus_formats.tables.origins import Origins
from saltus_formats.tables.table import Table, assemble


def join(tables: Sequence[Table], source: str) -> Table:
    """Align columns by name, regardless of case. A column that a table lacks is null there."""
    found: dict[str, list[Any]] = {}
    for at, table in enumerate(tables):
        # Exact matches come first: a table may have both "Name" and "name".
        free = {name.strip().casefold(): name for name in found if name not in table.columns}
        for name, values in zip(table.columns, table._values, strict=True):
            name = name if name in found else free.pop(name.strip().casefold(), name)
            found.setdefault(name, [None] * len(tables))[at] = values
    lengths = [len(each) for each in tables]
    joined = assemble(
        list(found),
        [cells.joined(parts, lengths) for parts in found.values()],
        source,
        Origins.joined([each._origins for each in tables]),
    )
    joined.is_references = any(each.is_references for each in tables)
    joined._notes = tuple(note for each in tables for note in each._notes)
    for name, formats in (each for table in tables for each in table._formats.items()):
        joined._formats.setdefault(name, {}).update(formats)
    return joined
