"""Parquet: one file, or a folder of parts."""

import re
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from saltus import InputError, read_bytes
from saltus_formats.tables import cells
from saltus_formats.tables.frames import from_arrow
from saltus_formats.tables.joining import join
from saltus_formats.tables.limits import check_width
from saltus_formats.tables.partitioned import parquet_parts
from saltus_formats.tables.table import Table

_INDEX = re.compile(r"__(index_level_\d+|null_dask_index)__")  # a frame's unnamed row numbers


def read(content: bytes, path: Path) -> Table:
    try:
        file = pq.ParquetFile(cells.reader_of(content))
        check_width(len(file.schema_arrow), str(path))
        data = file.read()
        if any(
            each.physical_type == "INT96"
            for each in map(file.schema.column, range(len(file.schema)))
        ):
            data = _unwrapped(data, content)
        data.validate(full=True)
        kept = [at for at, name in enumerate(data.column_names) if not _INDEX.fullmatch(name)]
        data = _with_index(data.select(kept))
    except (pa.ArrowException, OSError, ValueError, TypeError, KeyError, AttributeError):
        raise InputError(f"{path}: this Parquet file is damaged. Get a whole copy.") from None
    return from_arrow(data, str(path))


def _unwrapped(data: Any, content: bytes) -> Any:
    """Spark's timestamps reach years that wrap round in nanoseconds. Those get microseconds."""
    coarse = pq.ParquetFile(cells.reader_of(content), coerce_int96_timestamp_unit="us").read()
    for at, (field, column) in enumerate(zip(coarse.schema, coarse.columns, strict=True)):
        try:
            column.cast(data.schema.types[at])
        except pa.ArrowInvalid:
            data = data.set_column(at, field, column)
    return data


def _with_index(data: Any) -> Any:
    """pandas stores an index of evenly spaced numbers as a note, not as a column."""
    for index in (data.schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, dict) and index["name"] not in (None, *data.column_names):
            numbers = range(index["start"], index["stop"], index["step"])
            if len(numbers) == len(data):
                data = data.append_column(str(index["name"]), pa.array(numbers, pa.int64()))
    return data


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
