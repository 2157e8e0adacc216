"""Returns a result in the kind of table that the caller gave."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from saltus_coref.deduplication.inputs.records import paths_of
from saltus_coref.deduplication.outputs.outcome import Outcome
from saltus_coref.matching.arrays import Array
from saltus_formats import Table


def like(data: Any, outcome: Outcome) -> Any:
    """Return the caller's own rows, so that no value passes through text, with the new columns."""
    if paths_of(data) or isinstance(data, Table):
        return outcome.table()
    library = _libraries(data)
    if "pandas" in library:
        return _pandas(data, outcome)
    if "polars" in library:
        return _polars(data, outcome)
    if "pyarrow" in library:
        return outcome.table().to_arrow()
    return _dictionaries(data, outcome)


def rows_like(data: Any, table: Table, rows: Array, columns: Mapping[str, Any]) -> Any:
    """Return these rows of the caller's `data`, which `table` holds, with Arrow columns added."""
    library = _libraries(data)
    if "pandas" in library:
        import pandas as pd  # type: ignore[import-untyped, unused-ignore]

        nullable = {pa.int64(): pd.Int64Dtype()}.get
        added = {n: each.to_pandas(types_mapper=nullable).array for n, each in columns.items()}
        return data.iloc[rows].assign(**added)
    if "polars" in library:
        import polars as pl

        frame = data.lazy().collect()[rows].with_columns(map(pl.Series, columns, columns.values()))
        return frame.lazy() if isinstance(data, pl.LazyFrame) else frame
    if paths_of(data) or isinstance(data, Table) or "pyarrow" in library:
        table = table.take(rows)
        for name, values in columns.items():
            table = table.with_column(name, values)
        return table.to_arrow() if "pyarrow" in library else table
    more = pa.table(columns).to_pylist()
    return [{**data[row], **own} for row, own in zip(rows.tolist(), more, strict=True)]


def _libraries(data: Any) -> set[str]:
    return {kind.__module__.partition(".")[0] for kind in type(data).__mro__}


def _carried(outcome: Outcome, own: list[str]) -> tuple[Any, dict[str, Any]]:
    """Return the rows that `previous` adds, or None; and the columns that only they brought."""
    history = outcome.job.history
    if history is None or not len(history.carried):
        return None, {}
    whole = outcome.job.records.table.to_arrow()
    table = outcome.job.records.table
    shared = [table.columns[table.position(name) or 0] for name in own]
    others = {name: whole[name] for name in table.columns if name not in shared}
    return whole.select(shared).rename_columns(own).slice(0, len(history.carried)), others


def _own(columns: Iterable[Any], outcome: Outcome) -> Iterator[tuple[int, str]]:
    """Yield the places of the caller's columns, and their names in the records."""
    table = outcome.job.records.table
    for at, name in enumerate(columns):
        if (position := table.position(str(name))) is not None:
            yield at, table.columns[position]


def _pandas(frame: Any, outcome: Outcome) -> Any:
    import pandas as pd  # type: ignore[import-untyped, unused-ignore]

    old, others = _carried(outcome, list(map(str, frame.columns)))
    if old is not None:
        old = old.to_pandas().set_axis(frame.columns, axis=1)
        previous, history = outcome.job.settings.previous, outcome.job.history
        indexed = history is not None and isinstance(previous, pd.DataFrame)
        if history is not None and indexed:
            old.index = previous.index[history.carried]
        for name, kind in frame.dtypes.items():
            old[name] = _as_pandas_type(old[name], kind)
        categories = [name for name, kind in frame.dtypes.items() if kind == "category"]
        frame = pd.concat([old, frame], ignore_index=not indexed)
        frame = frame.astype(dict.fromkeys(categories, "category"))
        frame = frame.assign(**{name: each.to_pandas().array for name, each in others.items()})
    whole, (taken, made) = frame, outcome.combined
    if outcome.rows is not None:
        frame = frame.iloc[outcome.rows].copy()
    for at, name in _own(whole.columns, outcome):
        if name in taken:
            frame.isetitem(at, whole.iloc[taken[name], at].set_axis(frame.index))
        elif name in made:
            frame.isetitem(at, made[name].to_pandas().array)
    return frame.assign(**{name: np.asarray(each) for name, each in outcome.columns().items()})


def _as_pandas_type(series: Any, kind: Any) -> Any:
    """Give earlier values, which a file may have turned to text, the input's type if they fit."""
    if series.dtype == kind or kind == "category":
        return series
    values = series.mask(series == "")
    if kind.kind == "b":
        truths = {"true": True, "false": False}
        values = values.map(lambda each: truths.get(str(each).lower(), each), na_action="ignore")
        if not values.dropna().isin([True, False]).all():
            return series
    gaps = values.isna().any() and isinstance(kind, np.dtype) and kind.kind in "biu"
    try:
        return values.astype((object if kind.kind == "b" else float) if gaps else kind)
    except (ValueError, TypeError, OverflowError):
        return series


def _polars(data: Any, outcome: Outcome) -> Any:
    import polars as pl

    frame = data.lazy().collect()
    old, others = _carried(outcome, frame.columns)
    if old is not None:
        columns = [_as_polars_type(pl.Series(n, old[n]), kind) for n, kind in frame.schema.items()]
        frame = pl.concat([pl.DataFrame(columns), frame], how="vertical_relaxed")
        frame = frame.with_columns(pl.Series(name, each) for name, each in others.items())
    whole, (taken, made) = frame, outcome.combined
    frame = frame if outcome.rows is None else frame[outcome.rows]
    for at, name in _own(whole.columns, outcome):
        if name in taken or name in made:
            cells = whole[:, at].gather(taken[name]) if name in taken else made[name]
            frame = frame.with_columns(pl.Series(whole.columns[at], cells))
    frame = frame.with_columns(pl.Series(name, each) for name, each in outcome.columns().items())
    return frame.lazy() if isinstance(data, pl.LazyFrame) else frame


def _as_polars_type(series: Any, kind: Any) -> Any:
    import polars as pl

    if series.dtype != pl.String or kind == pl.String:
        return series
    values = series.replace("", None)
    try:
        if kind == pl.Boolean:
            return values.str.to_lowercase().replace_strict({"true": True, "false": False})
        return values.str.strptime(kind) if kind.is_temporal() else values.cast(kind)
    except (pl.exceptions.PolarsError, ValueError):
        return series


def _dictionaries(data: list[Mapping[Any, Any]], outcome: Outcome) -> list[dict[Any, Any]]:
    history = outcome.job.history
    if history is not None and len(history.carried):
        previous = outcome.job.settings.previous
        if isinstance(previous, list):
            data = [*(previous[row] for row in history.carried), *data]
        else:
            data = [*history.table.take(history.carried).to_arrow().to_pylist(), *data]
    rows = outcome.rows
    result = [dict(data[row]) for row in (range(len(data)) if rows is None else rows)]
    (taken, made), keys = outcome.combined, list(dict.fromkeys(key for e in data for key in e))
    for at, name in _own(keys, outcome):
        for record, donor in zip(result, taken.get(name, ()), strict=False):
            if keys[at] in data[donor]:
                record[keys[at]] = data[donor][keys[at]]
    joined = {keys[at]: made[name] for at, name in _own(keys, outcome) if name in made}
    for name, values in (joined | outcome.columns()).items():
        for record, value in zip(result, pa.array(values).to_pylist(), strict=True):
            record[name] = value
    return result
