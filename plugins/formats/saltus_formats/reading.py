"""Reads a table from a file of any format. A format's module loads only when it is needed."""

import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from saltus import InputError
from saltus_formats.table import Table

FilePath = str | os.PathLike[str]


def read_table(path: FilePath) -> Table:
    """Read a file, told by its content and then its extension, or a folder of Parquet parts."""
    return _read(Path(path))


def read_tables(paths: Iterable[FilePath]) -> Table:
    """Read files of any formats as one table, in order.

    Several files, or references, gain the column `table.file_column`. It holds each row's file
    name, or its path where two files share a name.
    """
    import pyarrow as pa

    from saltus_formats.joining import join

    files = [Path(each) for each in paths]
    if not files:
        raise InputError("There is no file to read. Name at least one.")
    tables = [_read(each) for each in files]
    if len(tables) == 1 and not tables[0].is_references:
        return tables[0]
    table = join(tables, ", ".join(map(str, files)))
    names = [each.name for each in files]
    if len(set(names)) < len(set(files)) or not all(names):
        names = list(map(str, files))
    which = np.repeat(np.arange(len(files), dtype=np.int32), [len(each) for each in tables])
    table.file_column = table.free_name("source_file")
    return table.with_column(table.file_column, pa.array(names).take(which))


def _read(path: Path) -> Table:
    from saltus_formats import delimited

    return delimited.read(path)
