"""Parquet: one file, or a folder of parts."""

import re
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from saltus import InputError, read_bytes
from saltus_formats.frames import from_arrow
from saltus_formats.joining import join
from saltus_formats.limits import check_width
from saltus_formats.table import Table

_INDEX = re.compile(r"__(index_level_\d+|null_dask_index)__")  # a frame's unnamed row numbers


def read(content: bytes, path: Path) -> Table:
    try:
        file = pq.ParquetFile(pa.BufferReader(content))
        check_width(len(file.schema_arrow), str(path))
        data = file.read()
        data.validate(full=True)
        kept = [at for at, name in enumerate(data.column_names) if not _INDEX.fullmatch(name)]
    except (pa.ArrowException, OSError, UnicodeDecodeError):
        raise InputError(f"{path}: this Parquet file is damaged. Get a whole copy.") from None
    return from_arrow(data.select(kept), str(path))


def read_folder(folder: Path) -> Table:
    """Read the parts in the order of their numbers. A folder `year=2020` gives a column."""
    parts = [
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in (".parquet", ".parq", ".pq")
        and path.is_file()
        and not any(name.startswith((".", "_")) for name in path.relative_to(folder).parts)
    ]
    if not parts:
        raise InputError(f"{folder}: this folder has no Parquet files. Name the files to read.")
    parts.sort(key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), path.as_posix()))
    return join([_part(path, folder) for path in parts], str(folder))


def write(path: Path, table: Table) -> None:
    with path.open("wb") as file:
        pq.write_table(table.to_arrow(), file, row_group_size=2**17)


def _part(path: Path, folder: Path) -> Table:
    table = read(read_bytes(path), path)
    for level in path.relative_to(folder).parts[:-1]:
        name, _, value = map(unquote, level.partition("="))
        if value and name not in table.columns:
            shown = None if value == "__HIVE_DEFAULT_PARTITION__" else value
            table = table.with_column(name, pa.repeat(pa.scalar(shown, pa.string()), len(table)))
    return table
