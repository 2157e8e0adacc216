"""Reads tables from files of any format. The readers, and Arrow, load on first use."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from saltus import InputError
from saltus_formats.files import FilePath, extension
from saltus_formats.tables.limits import LONG_CELL, MAX_CELL
from saltus_formats.tables.places import locate_table
from saltus_formats.tables.table import Table


def read_table(path: FilePath, *, query: str | None = None, any_header: bool = False) -> Table:
    """Read a file, told by its content and then its extension, or a folder of Parquet parts.

    Of a database it reads the table in `FILE:TABLE`, its only one, or the SQL `query`. Of a
    workbook it reads `FILE:SHEET`, or its only table. A header that looks like a record is
    refused, without `any_header`.
    """
    return _read(Path(path), query, any_header)


def read_tables(
    paths: Iterable[FilePath],
    *,
    query: str | None = None,
    bibliography: Callable[[Path], Table] | None = None,
) -> Table:
    """Read files of any formats as one table, in order.

    Several files, or references, gain the column `table.file_column`. It holds each row's file
    name, or its path where two files share a name. `bibliography` reads any plain text that is
    given beside references.
    """
    import pyarrow as pa

    from saltus_formats.references.headers import align_all, aligned, is_export

    files = [Path(each) for each in paths]
    if not files:
        raise InputError("There is no file to read. Name at least one.")
    # Beside databases, other files are read whole.
    asked = [each for each in files if locate_table(each)] or files
    tables = [_read(each, query if each in asked else None) for each in files]
    if bibliography and any(map(is_export, tables)):
        for at, path in enumerate(files):
            is_text = extension(path) in (".txt", ".md", "") and path.is_file()
            if is_text and len(tables[at]) and aligned(tables[at]).position("title") is None:
                tables[at] = bibliography(path)
    if len(tables) == 1 and not tables[0].is_references:
        return tables[0]
    table = join_tables(align_all(tables), ", ".join(map(str, files)))
    names = [each.name for each in files]
    if len(set(names)) < len(set(files)) or not all(names):
        names = list(map(str, files))
    which = np.repeat(np.arange(len(files), dtype=np.int32), [len(each) for each in tables])
    table.file_column = table.free_name("source_file")
    return table.with_column(table.file_column, pa.array(names).take(which))


def join_tables(tables: Sequence[Table], name: str) -> Table:
    """Put tables end to end, with columns aligned by name."""
    from saltus_formats.tables.joining import join

    return join(tables, name)


def as_references(table: Table) -> Table:
    """Give a database's export the usual columns of references."""
    from saltus_formats.references.headers import aligned

    return aligned(table)


def _read(path: Path, query: str | None, any_header: bool = False) -> Table:
    from saltus_formats.tables import detection, grid

    find_header: grid.HeaderFinder = (
        (lambda rows, _: grid.header_at(rows)) if any_header else grid.required_header
    )
    with checking(path) as checked:
        return checked(detection.read(detection.opened(path, query), path, find_header))


@contextmanager
def checking(path: Path) -> Iterator[Callable[[Table], Table]]:
    """Yield what checks a table that the block has read, and says how it was read."""
    import pyarrow as pa

    def checked(table: Table) -> Table:
        _check_cells(table)
        pa.default_memory_pool().release_unused()  # the parser's buffers are larger than the table
        for note in table._notes:
            logging.getLogger("saltus").warning(note)
        return table

    try:
        yield checked
    except UnicodeEncodeError as error:
        half = ascii(error.object[error.start]).strip("'")
        raise InputError(f"{path}: {half} is half of a character. Mend or remove it.") from None


def _check_cells(table: Table) -> None:
    import pyarrow.compute as pc

    from saltus_formats.tables import cells

    for column in table._values:
        if column.nbytes <= MAX_CELL or cells.is_number(column.type):
            continue
        text = cells.text(column)
        if pc.max(pc.binary_length(text)).as_py() > MAX_CELL:
            long = cells.flags(pc.greater(pc.utf8_length(text), MAX_CELL))
            if long.any():
                raise InputError(f"{table.place(int(long.argmax()))}: {LONG_CELL}.")
