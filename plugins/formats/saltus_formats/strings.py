"""Strings of tokens, with or without a label for each."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from saltus import InputError
from saltus_formats.tables.frames import as_table
from saltus_formats.tables.table import Table

MAX_TOKENS = 2000  # in one string
_WIDE_STOP = re.compile("([\u3001\u3002\uff0c\uff0e\uff1a\uff1b])(?=\\w)")
_SURROGATE = re.compile("[\ud800-\udfff]")


class TokenString(NamedTuple):
    """One string. `place` names it in messages, and `extra` holds a record's other keys."""

    tokens: list[str]
    labels: list[str] | None
    place: str
    extra: Mapping[str, Any]


def tokenize(text: str, pretokenized: bool = False) -> list[str]:
    """Split at white space, and after the punctuation of scripts that use no spaces."""
    if pretokenized:
        return [token for token in text.split(" ") if token]
    return (text if text.isascii() else _WIDE_STOP.sub(r"\1 ", text)).split()


def token_string(
    tokens: list[str], labels: list[str] | None, place: str, extra: Mapping[str, Any]
) -> TokenString:
    if len(tokens) > MAX_TOKENS:
        raise InputError(
            f"{place}: this string has {len(tokens):,} tokens, and the limit is {MAX_TOKENS:,}. "
            "Put each string on a line of its own."
        )
    return TokenString(tokens, labels, place, extra)


def from_record(record: Any, place: str) -> TokenString:
    """Read `tokens`, or else `text`, and any `labels`."""
    if not isinstance(record, Mapping) or not ("tokens" in record or "text" in record):
        raise InputError(f'{place}: expected an object such as {{"tokens": ["A.", "Smith"]}}.')
    tokens, labels = record.get("tokens"), record.get("labels")
    if tokens is None and isinstance(record.get("text"), str):
        tokens = tokenize(record["text"])
    tokens = _texts(tokens, "tokens", place)
    if labels is not None and len(labels := _texts(labels, "labels", place)) != len(tokens):
        raise InputError(
            f"{place}: there are {len(tokens)} tokens and {len(labels)} labels. "
            "Give each token one label."
        )
    labels = labels and [label.strip() or label for label in labels]
    extra = {key: value for key, value in record.items() if key not in ("tokens", "labels")}
    return token_string(tokens, labels, place, extra)


def _texts(values: Any, key: str, place: str) -> list[str]:
    if not isinstance(values, list | tuple) or not set(map(type, values)) <= {str} or "" in values:
        raise InputError(f"{place}: '{key}' must be a list of strings, none of them empty.")
    if _SURROGATE.search("".join(values)):
        raise InputError(f"{place}: '{key}' holds half of a Unicode character. Remove it.")
    return list(values)


def from_table(table: Table) -> list[TokenString]:
    """Read the column `tokens`, if it holds lists, or else `text`. The others are kept."""
    records = table.to_arrow().to_pylist()
    if not any(isinstance(each.get("tokens"), list) for each in records):
        rows = zip(records, table.column("text"), strict=True)
        records = [each | {"text": text, "tokens": None} for each, text in rows]
    strings = [from_record(each, table.place(at)) for at, each in enumerate(records)]
    if not any(each.tokens for each in strings):
        raise InputError(f"{table.name}: it holds no text. Put one string in each row.")
    return strings


def as_strings(data: Any) -> list[TokenString]:
    """Accept a table, or a list of texts, of records or of what `read_strings` returns."""
    if hasattr(data, "columns"):  # looping over a frame would give its columns' names
        return from_table(as_table(data))
    if not isinstance(data, Iterable) or isinstance(data, Mapping | str | bytes):
        raise InputError(
            f"Cannot read this {type(data).__name__} as strings. Give a list of texts or of "
            "records, or a table with the column 'text'."
        )
    strings = [
        each
        if isinstance(each, TokenString)
        else from_record({"text": each} if isinstance(each, str) else each, f"record {number}")
        for number, each in enumerate(data, 1)
    ]
    if not any(each.tokens for each in strings):
        raise InputError("The data hold no tokens. Give at least one string.")
    return strings
