"""Finds the records in a file that is one JSON object: an API's reply, or a pandas frame."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from saltus import InputError
from saltus_formats.tables.json_records import Record


def unwrapped(line: int, whole: dict[str, Any], path: Path) -> list[Record]:
    """Return the object itself, if it holds no table."""
    rows = _of_frame(whole, path)
    if rows is None and (lists := dict(_lists(whole, ""))):
        if len(lists) > 1:
            names = " and ".join(f"'{name}'" for name in list(lists)[:3])
            raise InputError(f"{path}: both {names} hold records. Save one of the lists alone.")
        ((name, rows),) = lists.items()
        if len(whole) > 1 or "." in name:
            logging.getLogger("saltus").warning(
                "%s: the records are those under '%s', and the rest is left out. "
                "If it is all one record, put it in [ ].",
                path,
                name,
            )
    return [(line, row) for row in ([whole] if rows is None else rows)]


def _lists(value: dict[str, Any], prefix: str) -> Iterator[tuple[str, list[Any]]]:
    for name, each in value.items():
        if isinstance(each, list) and each and all(isinstance(row, dict) for row in each):
            yield prefix + name, each
        elif (
            isinstance(each, dict)
            and prefix.count(".") < 3
            and not (name == "schema" and "data" in value)
        ):
            yield from _lists(each, f"{prefix}{name}.")


def _of_frame(whole: dict[str, Any], path: Path) -> list[dict[str, Any]] | None:
    """Read the layouts that pandas calls split, list, columns and index."""
    names, parts = whole.get("columns"), list(whole.values())
    if isinstance(names, list) and isinstance(rows := whole.get("data"), list):
        is_even = all(isinstance(row, list) and len(row) == len(names) for row in rows)
        if is_even and len(set(map(str, names))) == len(names):
            return [dict(zip(map(str, names), row, strict=True)) for row in rows]
    kinds = set(map(type, parts))
    if kinds not in ({list}, {dict}) or len(set(map(len, parts))) > 1 or any(_lists(whole, "")):
        return None
    if kinds == {list}:
        return [dict(zip(whole, row, strict=True)) for row in zip(*parts, strict=True)]
    if any(each.keys() != parts[0].keys() for each in parts):
        return None
    if all(map(str.isdigit, parts[0])):
        return [{name: cells[row] for name, cells in whole.items()} for row in parts[0]]
    if all(map(str.isdigit, whole)):
        return parts
    if len(parts) > 1:
        raise InputError(
            f"{path}: its keys could name the rows or the columns. Save it as a list of "
            "objects, as pandas does with orient='records'."
        )
    return None
