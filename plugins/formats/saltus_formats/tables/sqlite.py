"""SQLite, through Python's own module."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import pyarrow as pa

from saltus_formats.tables import cells
from saltus_formats.tables.places import quoted
from saltus_formats.tables.table import Table

Error = sqlite3.Error
BATCH = 50_000  # rows held as Python objects at once
WRITTEN = 50_000  # cells written between two chances to hear Ctrl-C


def connect(file: Path, writes: bool) -> Any:
    address = f"{file.absolute().as_uri()}?mode="
    if not writes and file.with_name(f"{file.name}-journal").exists():
        # A writer that was killed leaves a journal, which only another writer can roll back.
        with closing(sqlite3.connect(f"{address}rw", uri=True)) as healing:
            healing.execute("SELECT count(*) FROM sqlite_master")
    mode = "rwc" if writes else "ro"
    return sqlite3.connect(address + mode, uri=True, isolation_level=None, check_same_thread=False)


def tables(connection: Any) -> list[str]:
    """Leave out SQLite's own, and those in which it keeps a full-text index."""
    found = connection.execute("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")
    shadows = {each[1] for each in connection.execute("PRAGMA table_list") if each[2] == "shadow"}
    return sorted(name for (name,) in found if name not in shadows and name[:7] != "sqlite_")


def fetch(connection: Any, query: str) -> tuple[Any, set[str]]:
    """Also return the tables that it read, through views too."""
    read: set[str] = set()

    def authorize(action: int, table: str | None, _: Any, __: Any, view: str | None) -> int:
        if action == sqlite3.SQLITE_READ:
            read.update(filter(None, (table, view)))
        # The file is read-only, but a query could still attach, and so create, another.
        return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_ATTACH else sqlite3.SQLITE_OK

    connection.set_authorizer(authorize)
    cursor = connection.execute(query)
    if cursor.description is None:
        raise sqlite3.ProgrammingError("it is no SELECT")
    names = [each[0] for each in cursor.description]
    batches, lengths = [[cells.from_values([]) for _ in names]], [0]
    while rows := cursor.fetchmany(BATCH):
        batches.append([cells.from_values(column) for column in zip(*rows, strict=True)])
        lengths.append(len(rows))
    columns = [cells.joined(each, lengths) for each in zip(*batches, strict=True)]
    return pa.table(columns, names), read


def create(connection: Any, name: str, table: Table) -> Iterator[None]:
    """Yield after each step, at which another thread may close the connection."""
    data = pa.table(table._values, table.columns)
    columns = ", ".join(f"{quoted(each.name)} {_declared(each.type)}" for each in data.schema)
    connection.execute(f"CREATE TABLE {quoted(name)} ({columns})")
    insert = f"INSERT INTO {quoted(name)} VALUES ({', '.join('?' * data.num_columns)})"
    for batch in data.to_batches(WRITTEN // data.num_columns + 1):
        connection.executemany(insert, zip(*map(_values, batch.columns), strict=True))
        yield


def finish(connection: Any) -> None:
    """A commit leaves all in the one file."""


def _declared(kind: Any) -> str:
    if kind == cells.MIXED:
        return ""  # such a column keeps each value's own type
    if kind == pa.bool_() or (pa.types.is_integer(kind) and kind != pa.uint64()):
        return "INTEGER"
    if pa.types.is_floating(kind):
        return "REAL"
    return "BLOB" if kind in (pa.binary(), pa.large_binary()) else "TEXT"


def _values(column: Any) -> list[Any]:
    if column.type == cells.MIXED:
        pairs = zip(cells.to_values(column), cells.as_text(column).to_pylist(), strict=True)
        return [
            value if type(value) in (int, float) and abs(value) < 2**63 else text
            for value, text in pairs
        ]
    if _declared(column.type) == "TEXT":
        column = cells.as_text(column)
    return list(column.to_pylist())
