"""Parquet: one file, or a folder of parts."""

import re
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from saltus import InputError, read_bytes
from saltus_formats.frames import from_arrow
from saltus_formats.joining import join
from saltus_formats.limits import check_width
from saltus_formats.partitioned import parquet_parts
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
    parts = parquet_parts(folder)
    if not parts:
        raise InputError(f"{folder}: this folder has no Parquet files. Name the files to read.")
    return join([_part(*each) for each in parts.items()], str(folder))


def write(path: Path, table: Table) -> None:
    with path.open("wb") as file:
        pq.write_table(table.to_arrow(), file, row_group_size=2**17)


def _part(path: Path, given: dict[str, str | None]) -> Table:
    table = read(read_bytes(path), path)
    for name, value in given.items():
        if name not in table.columns:
            table = table.with_column(name, pa.repeat(pa.scalar(value, pa.string()), len(table)))
    return table
