"""A column keeps the values that its file held, and shows them as text."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# Values that no one Arrow type holds exactly, such as 7 beside "7b", are kept as JSON.
MIXED = pa.json_()
_PLAIN = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}


def from_values(values: Any) -> Any:
    """Return an Arrow column of Python, numpy or Arrow values. None and NaN become nulls."""
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if isinstance(values, np.ndarray) and values.dtype.kind in "biufM":
        return pa.array(values, from_pandas=True)
    values = values.tolist() if isinstance(values, np.ndarray) else list(values)
    kinds = set(map(type, values))
    if kinds - {str, int, bool, type(None)}:
        values = [_native(each) for each in values]
        kinds = set(map(type, values))
    kinds.discard(type(None))
    if len(kinds) <= 1 and not kinds & {dict, list, tuple}:
        try:
            return pa.array(values, _PLAIN.get(next(iter(kinds), str)))
        except (pa.ArrowException, OverflowError, TypeError):
            pass
    return mixed(values)


def mixed(values: Iterable[Any]) -> Any:
    texts = [None if each is None else as_json(each) for each in values]
    return pa.ExtensionArray.from_storage(MIXED, pa.array(texts, pa.string()))


def to_values(column: Any) -> list[Any]:
    """Return Python values. Dates and the like, which JSON lacks, come as text."""
    kind = column.type
    if kind == MIXED:
        return [None if each is None else json.loads(each) for each in column.to_pylist()]
    if pa.types.is_temporal(kind) or pa.types.is_decimal(kind) or _is_bytes(kind):
        return [each or None for each in text(column).to_pylist()]
    return list(column.to_pylist())


def text(column: Any) -> Any:
    """Return one array of strings, with "" for a null."""
    if column.type != pa.string():
        column = _strings(column)
    if column.null_count:
        column = pc.fill_null(column, "")
    column = column.cast(pa.string() if column.nbytes < 2**31 - 1 else pa.large_string())
    if isinstance(column, pa.ChunkedArray):
        return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    return column


def single_type(column: Any) -> Any:
    """Return a column that other programs can read: mixed values become their text."""
    return _strings(column) if column.type == MIXED else column


def is_text(kind: Any) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def is_number(kind: Any) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))


def joined(columns: Sequence[Any], lengths: Sequence[int]) -> Any:
    """Put columns end to end, with nulls for each None. Columns of unlike types become text."""
    kinds = {each.type for each in columns if each is not None and len(each)}
    if len(kinds) > 1:
        columns = [None if each is None else _strings(each) for each in columns]
    kind = kinds.pop() if len(kinds) == 1 else pa.large_string()
    chunks = []
    for column, length in zip(columns, lengths, strict=True):
        column = pa.nulls(length, kind) if column is None or not length else column
        chunks += column.chunks if isinstance(column, pa.ChunkedArray) else [column]
    return pa.chunked_array(chunks, kind)


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def _native(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and value != value else value


def _is_bytes(kind: Any) -> bool:
    return kind in (pa.binary(), pa.large_binary()) or pa.types.is_fixed_size_binary(kind)


def _strings(column: Any) -> Any:
    kind = column.type
    if pa.types.is_dictionary(kind):
        return _strings(column.cast(kind.value_type))
    if pa.types.is_floating(kind):
        column = pc.if_else(pc.is_nan(column), None, column)
        # Whole numbers beside a gap arrive as floats: a phone number must not read 4.4e+11.
        whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**62))
        integers = pc.if_else(whole, column, None).cast(pa.int64(), safe=False)
        return pc.coalesce(integers.cast(pa.large_string()), column.cast(pa.large_string()))
    if pa.types.is_timestamp(kind):
        column = pc.replace_substring_regex(column.cast(pa.large_string()), r"\.0+\b", "")
        return pc.replace_substring_regex(column, r" 00:00:00$", "")
    if not isinstance(kind, pa.BaseExtensionType):
        try:
            return column.cast(pa.large_string())
        except pa.ArrowException:
            pass
    values = to_values(column) if kind == MIXED else column.to_pylist()
    return pa.array([_shown(each) for each in values], pa.large_string())


def _shown(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, dict | list) and not value:
        return ""
    return as_json(value) if isinstance(value, dict | list | bool) else str(value)
