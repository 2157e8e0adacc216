"""Recognises the columns that an earlier run added to its output."""

import re

import pyarrow.compute as pc

from saltus_formats import Table

FILE = "source_file"
_VALUES = {
    "entity": r"\d{1,15}(\.0*)?",
    "confidence": r"[01]([.,]\d*)?|[.,]\d+|\d(\.\d*)?[eE]-\d+",
    "records": r"\d{1,15}(\.0*)?",
}


def columns_like(table: Table, name: str) -> list[str]:
    """Return the columns that `name` may have become, the one added last at the end.

    Their values count too, or a user's `entity` of company names would pass for ours.
    """
    found = [c for c in table.columns if re.fullmatch(f"(saltus_)*{name}", c.strip().casefold())]
    if name in _VALUES:
        pattern = rf"^\s*({_VALUES[name]})?\s*$"
        found = [
            column
            for column in found
            if pc.all(
                pc.match_substring_regex(table.array(column, "saltus"), pattern), min_count=0
            ).as_py()
        ]
    return sorted(found, key=len)


def added_columns(table: Table) -> dict[str, list[str]]:
    """Return an earlier run's columns by what they hold. Without an entity there are none."""
    if not (entity := columns_like(table, "entity")):
        return {}
    found = {"entity": entity, "confidence": columns_like(table, "confidence")}
    if found["confidence"]:
        last = table.columns.index(found["confidence"][-1])
        for name in ("records", "sources", "version_of"):
            found[name] = [c for c in columns_like(table, name) if table.columns.index(c) > last]
    found[FILE] = [c for c in columns_like(table, FILE) if c != table.file_column]
    return {name: columns for name, columns in found.items() if columns}
