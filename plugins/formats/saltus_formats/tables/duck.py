"""DuckDB, through its own library."""

import csv
import itertools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb

from saltus_formats.tables.places import quoted
from saltus_formats.tables.table import Table

Error = duckdb.Error
# A file's views, and a query, may read nothing but that file, and load no extension.
_CLOSED = ("enable_external_access", "autoinstall_known_extensions", "autoload_known_extensions")
_UNLIKE_ARROW = re.compile(
    r"\b(U?HUGEINT|BIGNUM|VARINT|BIT|TIME WITH|TIMETZ|INTERVAL|UNION|VARIANT|GEOMETRY)\b"
)
_DATED = re.compile(r"\b(DATE\b|TIME)")
_ODD_DATE = r"infinity|\(BC\)|\d{5}-\d\d-|^24:00"


def connect(file: Path, writes: bool) -> Any:
    return duckdb.connect(str(file.absolute()), not writes, dict.fromkeys(_CLOSED, False))


def tables(connection: Any) -> list[str]:
    return sorted(name for (name,) in connection.execute("SHOW TABLES").fetchall())


def fetch(connection: Any, query: str) -> tuple[Any, set[str]]:
    """Also return the tables that it read, through views and macros too."""
    statements = connection.extract_statements(query)
    if [each.type.name for each in statements] != ["SELECT"]:
        raise duckdb.InvalidInputException("it is not one SELECT")
    rows = connection.sql(query)
    kinds = [re.sub(r"'[^']*'|\"[^\"]*\"", "", str(each)) for each in rows.types]
    # Arrow would change some values, so those columns come as DuckDB prints them.
    as_text = {at for at, kind in enumerate(kinds, 1) if _UNLIKE_ARROW.search(kind)}
    if dated := [at for at, kind in enumerate(kinds, 1) if _DATED.search(kind)]:
        tests = (f"bool_or(regexp_matches(#{at}::VARCHAR, '{_ODD_DATE}'))" for at in dated)
        as_text |= set(itertools.compress(dated, rows.aggregate(", ".join(tests)).fetchall()[0]))
    columns = (f"#{at}" + "::VARCHAR" * (at in as_text) for at in range(1, len(kinds) + 1))
    data = rows.project(", ".join(columns)).to_arrow_table().rename_columns(rows.columns)
    # The optimiser would drop a table whose statistics alone answer the query.
    connection.execute("PRAGMA disable_optimizer")
    plan = connection.execute(f"EXPLAIN (FORMAT JSON) {statements[0].query}").fetchall()
    return data, {table for _, steps in plan for table in _scanned(json.loads(steps))}


def _scanned(steps: list[dict[str, Any]]) -> Iterator[str]:
    for step in steps:
        if table := step.get("extra_info", {}).get("Table"):
            yield from (table, next(csv.reader([table], delimiter="."))[-1])
        yield from _scanned(step.get("children", []))


def create(connection: Any, name: str, table: Table) -> Iterator[None]:
    # DuckDB has no column without a name, as a frame's index is.
    names = [each or f"column{at}" for at, each in enumerate(table.columns)]
    connection.register("_saltus_rows", table.to_arrow().rename_columns(names))
    connection.execute(f"CREATE TABLE {quoted(name)} AS SELECT * FROM _saltus_rows")
    yield


def finish(connection: Any) -> None:
    """Move the log into the file. Closing does so too, but says nothing if that fails."""
    connection.execute("CHECKPOINT")
