"""Writes each variable's value."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from saltus_formats.files import FilePath, extension
from saltus_formats.frames import as_table
from saltus_formats.writing import write_table

_TABLES = ("", ".csv", ".txt", ".tsv", ".tab", ".xlsx", ".parquet", ".json", ".jsonl", ".ndjson")


def write_values(
    path: FilePath, names: Sequence[Any], values: Sequence[Any] | NDArray[Any]
) -> None:
    """Write the table `variable,value` in the format of the extension, or else as CSV."""
    import pyarrow as pa

    path = Path(path)
    table = as_table(pa.table({"variable": _column(names), "value": _column(values)}))
    if extension(path) in _TABLES:
        write_table(path, table)
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "table.csv.gz" if path.suffix.lower() == ".gz" else "table.csv")
        write_table(copy, table)
        with copy.open("rb") as source, path.open("wb") as target:
            shutil.copyfileobj(source, target)


def _column(cells: Sequence[Any] | NDArray[Any]) -> Any:
    """Whole numbers stay numbers, if all are. Anything else is text."""
    if isinstance(cells, range | np.ndarray):
        return np.asarray(cells)
    is_whole = all(type(each) is int and abs(each) < 2**63 for each in cells)
    return cells if is_whole else list(map(str, cells))
