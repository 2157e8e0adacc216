"""Checks, before any work, the tables that a command is to write."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from saltus import InputError
from saltus_coref.deduplication.settings import FilePath, Settings
from saltus_formats import Table, check_format, locate_table


def check_tables(outputs: Sequence[FilePath | None], settings: Settings) -> None:
    places = []
    for output in filter(None, outputs):
        check_format(output, replace=settings.replace)
        if place := _place(output):
            if place in places:
                raise InputError(f"{output}: two outputs would be written to it. Name another.")
            places.append(place)


def check_inputs_stay(
    outputs: Sequence[FilePath | None], read: Sequence[tuple[FilePath, Table]], settings: Settings
) -> None:
    """Even --replace does not replace a table that was read."""
    for output in filter(None, outputs):
        for path, table in read:
            written, given = _place(output), locate_table(path)
            if written and given and written[0] == os.path.realpath(given[0]):
                # With no table named, the query or the table's own name tells which was read.
                name = re.escape(written[1])
                pattern = rf"(?i)(?<!\w){name}(?!\w)" if settings.query else rf"(?i):{name}(,|$)"
                if re.search(pattern, settings.query or table.name) or _place(path) == written:
                    raise InputError(
                        f"{output}: writing it would replace an input. Choose another table."
                    )


def _place(path: FilePath) -> tuple[str, str] | None:
    found = locate_table(path)
    return found and (os.path.realpath(found[0]), (found[1] or Path(found[0]).stem).lower())
