"""Takes a table from whatever holds it in Python."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from saltus import InputError
from saltus_formats.tables.limits import check_header
from saltus_formats.tables.origins import Origins
from saltus_formats.tables.table import Table, assemble

_PERIODS = {"Y": "Y", "A": "Y", "M": "M", "D": "D", "h": "h", "H": "h", "min": "m", "s": "s"}


def as_table(data: Any) -> Table:
    """Take a `Table`, dictionaries, a pandas or polars frame, or an Arrow table.

    A pandas frame's index is left out.
    """
    if isinstance(data, Table):
        return data
    libraries = {kind.__module__.partition(".")[0] for kind in type(data).__mro__}
    if "pandas" in libraries and hasattr(data, "columns"):
        values = [_from_pandas(data.iloc[:, at]) for at in range(data.shape[1])]
        return _numbered(list(map(str, data.columns)), values, len(data), "the table")
    if "polars" in libraries and hasattr(data, "collect_schema"):
        return from_arrow(data.lazy().collect().to_arrow(), "the table")
    if "pyarrow" in libraries and hasattr(data, "schema"):
        return from_arrow(data, "the table")
    if isinstance(data, Iterable) and not isinstance(data, str | bytes | Mapping):
        records = list(data)
        if all(isinstance(each, Mapping) for each in records):
            keys = list(dict.fromkeys(key for record in records for key in record))
            return Table(list(map(str, keys)), [list(map(each.get, keys)) for each in records])
    raise InputError(
        f"Cannot read this {type(data).__name__} as a table. Give a list of dictionaries, "
        "a pandas or polars frame, or an Arrow table."
    )


def from_arrow(data: Any, source: str) -> Table:
    import pyarrow as pa

    from saltus_formats.tables import cells

    views = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
    values = []
    for field, column in zip(data.schema, data.columns, strict=True):
        # Few of Arrow's functions take views.
        kind = cells.retyped(field.type, lambda kind: views.get(kind, kind))
        values.append(_of_periods(field, column if kind == field.type else column.cast(kind)))
    return _numbered(data.schema.names, values, data.num_rows, source)


def _of_periods(field: Any, column: Any) -> Any:
    """pandas stores a month, a quarter or the like as its number since 1970."""
    import pyarrow as pa

    stored = field.metadata or {}
    if getattr(field.type, "extension_name", "") == "pandas.period":
        step, column = field.type.freq, column.cast(pa.int64())
    elif stored.get(b"ARROW:extension:name") == b"pandas.period":
        step = (
            stored.get(b"ARROW:extension:metadata", b"").decode(errors="replace").split('"')[-2:][0]
        )
    else:
        return column

    def shown(number: int) -> str:
        if step.startswith("Q"):
            return f"{1970 + number // 4}Q{number % 4 + 1}"
        unit = _PERIODS.get(step.partition("-")[0])
        return str(np.datetime64(number, unit)) if unit else f"period {number} of {step}"  # type: ignore[call-overload]

    return pa.array(
        [each if each is None else shown(each) for each in column.to_pylist()], pa.string()
    )


def _numbered(columns: list[str], values: list[Any], length: int, source: str) -> Table:
    check_header(columns, source)
    return assemble(columns, values, source, Origins.of(source, "row", np.arange(length) + 1))


def _from_pandas(series: Any) -> Any:
    import pyarrow as pa

    from saltus_formats.tables import cells

    if series.dtype != object:
        try:
            values = pa.array(series, from_pandas=True)
            # Periods and intervals have Arrow types that mean something only to pandas.
            if not isinstance(getattr(values.type, "value_type", values.type), pa.ExtensionType):
                return values
        except pa.ArrowException:
            pass
    return cells.from_values(series.astype(object).where(series.notna(), None).tolist())
