"""A column keeps the values that its file held, and shows them as text or as JSON."""

import datetime
import json
from collections.abc import Callable, Iterable, Sequence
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
    if kinds - {type(None)} == {float}:
        return pa.array(values, pa.float64(), from_pandas=True)
    if kinds - {str, int, bool, type(None)}:
        values = [_native(each) for each in values]
        kinds = set(map(type, values))
    kinds.discard(type(None))
    if len(kinds) <= 1 and not kinds & {dict, list, tuple}:
        try:
            return pa.array(values, _PLAIN.get(next(iter(kinds), str)))
        except (pa.ArrowException, OverflowError, TypeError):
            pass
    return _mixed(values)


def to_values(column: Any) -> list[Any]:
    """Return Python values. Dates and the like, which JSON lacks, come as text."""
    kind = column.type
    if kind == MIXED:
        return [None if each is None else json.loads(each) for each in column.to_pylist()]
    is_native = is_number(kind) or kind == pa.bool_() or pa.types.is_nested(kind)
    return _python_values(column if is_native else as_text(column))


def text(column: Any) -> Any:
    """Return one array of strings, with "" for a null."""
    column = as_text(column)
    if column.null_count:
        column = pc.fill_null(column, "")
    return whole(column.cast(pa.string() if column.nbytes < 2**31 - 1 else pa.large_string()))


def json_text(column: Any) -> Any:
    """Return each value as JSON, and a null as a null."""
    column = whole(column)
    kind = column.type
    if kind == MIXED:
        return column.storage
    if pa.types.is_nested(kind):
        return _mixed(_python_values(column)).storage
    if pa.types.is_floating(kind):
        written = pc.if_else(pc.is_nan(column), None, column).cast(pa.string())
        written = pc.replace_substring_regex(written, r"^(-?inf)$", r'"\1"')  # JSON has none
        return pc.replace_substring_regex(written, r"^(-?\d+)$", r"\1.0")
    if is_number(kind) or kind == pa.bool_():
        return column.cast(pa.string())
    strings = as_text(column).cast(pa.string())
    special = pc.match_substring_regex(strings, r'["\\\x00-\x1f\x{85}\x{2028}\x{2029}]')
    return _patched(pc.binary_join_element_wise('"', strings, '"', ""), special, strings, as_json)


def single_type(column: Any) -> Any:
    """Return a column that other programs can read. Values of unlike types become text."""
    if column.type != MIXED:
        return column
    values = to_values(column)
    if set(map(type, values)) - {type(None)} in ({int, float}, {list}, {dict}):
        try:
            typed = pa.array(values)
            if "struct<>" not in str(typed.type):  # which Parquet cannot hold
                return typed
        except (pa.ArrowException, OverflowError):
            pass
    return as_text(column)


def joined(columns: Sequence[Any], lengths: Sequence[int]) -> Any:
    """Put columns end to end, with nulls for each None. Every value keeps its type."""
    given = [each.type for each in columns if each is not None]
    columns = [None if c is None or c.null_count == len(c) else c for c in columns]
    kinds = {each.type for each in columns if each is not None} or {given[0]}
    convert: Callable[[Any], Any]
    if len(kinds) == 1:
        kind, convert = kinds.pop(), lambda each: each
    elif all(map(pa.types.is_signed_integer, kinds)):
        kind, convert = pa.int64(), lambda each: each.cast(pa.int64())
    elif common := _common_type([each for each in columns if each is not None]):
        kind, convert = common, lambda each: each.cast(common)
    elif any(is_number(k) or k in (MIXED, pa.bool_()) or pa.types.is_nested(k) for k in kinds):
        kind, convert = MIXED, lambda each: pa.ExtensionArray.from_storage(MIXED, json_text(each))
    else:
        kind, convert = pa.large_string(), lambda each: as_text(each).cast(pa.large_string())
    chunks: list[Any] = []
    for column, length in zip(columns, lengths, strict=True):
        column = pa.nulls(length, kind) if column is None else convert(column)
        chunks += column.chunks if isinstance(column, pa.ChunkedArray) else [column]
    return pa.chunked_array(chunks, kind)


def _common_type(columns: Sequence[Any]) -> Any:
    """Return a type that holds times or decimals of several units exactly, if there is one."""
    tests = (pa.types.is_timestamp, pa.types.is_duration, pa.types.is_time, pa.types.is_decimal)
    if not any(all(test(each.type) for each in columns) for test in tests):
        return None
    try:
        schemas = [pa.schema({"cell": each.type}) for each in columns]
        kind = pa.unify_schemas(schemas, promote_options="permissive").types[0]
        for each in columns:
            each.cast(kind)
    except pa.ArrowException:
        return None
    return kind


def reader_of(content: bytes) -> Any:
    """Give Arrow a copy of its own to read.

    Its threads let go of their input late. One that frees Python's bytes while the interpreter
    shuts down aborts the process, or hangs it.
    """
    copy = pa.allocate_buffer(len(content))
    memoryview(copy).cast("B")[:] = content
    return pa.BufferReader(copy)


def whole(column: Any) -> Any:
    """Return a column in one piece."""
    if not isinstance(column, pa.ChunkedArray):
        return column
    if column.type == pa.string() and column.nbytes >= 2**31 - 1:
        column = column.cast(pa.large_string())
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def concatenated(pieces: Sequence[Any]) -> bytes:
    """Join arrays of strings, and plain strings, row by row and then the rows end to end."""
    wide = [
        pa.scalar(each, pa.large_string())
        if isinstance(each, str)
        else each.cast(pa.large_string())
        for each in pieces
    ]
    rows = pc.binary_join_element_wise(*wide, pa.scalar("", pa.large_string()))
    return raw(rows)


def raw(strings: Any) -> bytes:
    """Return the bytes of one array of strings, end to end."""
    if not len(strings):
        return b""
    _, offsets, data = strings.buffers()
    ends = np.frombuffer(offsets, np.int32 if strings.type == pa.string() else np.int64)
    return bytes(memoryview(data)[ends[strings.offset] : ends[strings.offset + len(strings)]])


def first_bytes(strings: Any) -> Any:
    """Return each string's first byte. An empty string gives any byte."""
    content = np.frombuffer(raw(strings) + b"\0", np.uint8)
    sizes = pc.binary_length(strings).to_numpy()
    return content[np.cumsum(sizes) - sizes]


def flags(mask: Any) -> Any:
    """Return an Arrow mask without nulls as a numpy one."""
    return np.array(whole(mask).to_numpy(zero_copy_only=False), dtype=np.bool_)


def is_text(kind: Any) -> bool:
    return kind in (pa.string(), pa.large_string())


def is_number(kind: Any) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))


def as_json(value: Any) -> str:
    written = json.dumps(value, ensure_ascii=False, default=_shown)
    if "NaN" in written or "Infinity" in written:  # JSON has neither
        finite = json.loads(written, parse_constant={"Infinity": "inf", "-Infinity": "-inf"}.get)
        written = json.dumps(finite, ensure_ascii=False)
    # Some readers of JSON lines end a line at these.
    for mark in "\x85\u2028\u2029":
        written = written.replace(mark, f"\\u{ord(mark):04x}")
    return written


def _mixed(values: Iterable[Any]) -> Any:
    texts = [None if each is None else as_json(each) for each in values]
    return pa.ExtensionArray.from_storage(MIXED, pa.array(texts, pa.string()))


def _native(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    is_missing = isinstance(value, float) and value != value
    return None if is_missing or type(value).__name__ in ("NAType", "NaTType") else value


def _patched(strings: Any, mask: Any, source: Any, convert: Callable[[str], str]) -> Any:
    """Replace the few strings under `mask` with `convert` of those in `source`."""
    mask = pc.fill_null(mask, False)
    values = [convert(each) for each in source.filter(mask).to_pylist()]
    return pc.replace_with_mask(strings, mask, pa.array(values, pa.string())) if values else strings


def as_text(column: Any) -> Any:
    """Return strings, and a null as a null."""
    kind = column.type
    if is_text(kind):
        return column
    if kind == MIXED:
        written = whole(column).storage
        bare = pc.replace_substring_regex(written, r'^(?:"(.*)"|(-?\d+)\.0|\[\]|\{\})$', r"\1\2")
        return _patched(bare, pc.match_substring_regex(written, r'^".*\\'), written, json.loads)
    if pa.types.is_dictionary(kind):
        return as_text(column.cast(kind.value_type))
    if pa.types.is_floating(kind):
        column = column.cast(pa.float32()) if kind == pa.float16() else column
        column = pc.if_else(pc.is_nan(column), None, column)
        # Whole numbers beside a gap arrive as floats: a phone number must not read 4.4e+11.
        is_whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**62))
        integers = pc.if_else(is_whole, column, None).cast(pa.int64(), safe=False)
        return pc.coalesce(integers.cast(pa.string()), column.cast(pa.string()))
    if pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        column = pc.replace_substring_regex(column.cast(pa.string()), r"\.0+(Z|[+-]|$)", r"\1")
        return pc.replace_substring_regex(column, r" 00:00:00$", "")
    if pa.types.is_duration(kind):
        counts = column.cast(pa.int64()).to_pylist()
        return pa.array([n if n is None else _duration(n, kind.unit) for n in counts], pa.string())
    if not isinstance(kind, pa.BaseExtensionType):
        try:
            return column.cast(pa.large_string())
        except pa.ArrowException:
            pass
    return pa.array([_shown(each) for each in _python_values(column)], pa.large_string())


def _shown(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, dict | list):
        return as_json(value) if value else ""
    if isinstance(value, bytes):
        written = value.decode(errors="backslashreplace")
        is_words = written.isprintable() and written.count("\\x") <= len(value) / 4
        return written if is_words else value.hex()
    return str(value)


def _duration(count: int, unit: str) -> str:
    places = 3 * ("s", "ms", "us", "ns").index(unit)
    seconds, part = divmod(abs(count), 10**places)
    days, seconds = divmod(seconds, 86_400)
    clock = f"{datetime.timedelta(seconds=seconds)}" + f".{part:0{places}}".rstrip("0") * bool(part)
    return "-" * (count < 0) + f"{days} day{'s' * (days > 1)}, " * bool(days) + clock


def retyped(kind: Any, change: Callable[[Any], Any]) -> Any:
    """Return a type with `change` made to each of its innermost ones."""
    if pa.types.is_struct(kind):
        return pa.struct([each.with_type(retyped(each.type, change)) for each in kind])
    if pa.types.is_map(kind):
        return pa.map_(retyped(kind.key_type, change), retyped(kind.item_type, change))
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        inner = retyped(kind.value_type, change)
        return kind if inner == kind.value_type else pa.large_list(inner)
    return change(kind)


def _python_values(column: Any) -> list[Any]:
    """Python has no nanoseconds without pandas, so those come as text."""
    kind = retyped(column.type, lambda k: pa.string() if getattr(k, "unit", "") == "ns" else k)
    return list((column if kind == column.type else column.cast(kind)).to_pylist())
