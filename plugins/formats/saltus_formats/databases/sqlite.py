"""SQLite, through Python's own module."""

import sqlite3
from pathlib import Path
from typing import Any

import pyarrow as pa

from saltus_formats import cells
from saltus_formats.databases.places import quoted

Error = sqlite3.Error
BATCH = 50_000  # rows held as Python objects at once
_READING = {
    *(sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ),
    *(sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE),
}


def connect(file: Path, writes: bool) -> Any:
    address = f"{file.absolute().as_uri()}?mode={'rwc' if writes else 'ro'}"
    connection = sqlite3.connect(address, uri=True, isolation_level=None)
    connection.execute("PRAGMA trusted_schema = OFF")
    if not writes:  # or a query could still attach, and so create, another file
        connection.set_authorizer(lambda action, *_: sqlite3.SQLITE_DENY * (action not in _READING))
    return connection


def tables(connection: Any) -> list[str]:
    found = connection.execute("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")
    return sorted(name for (name,) in found if not name.startswith("sqlite_"))


def fetch(connection: Any, query: str) -> Any:
    cursor = connection.execute(query)
    if cursor.description is None:
        raise sqlite3.ProgrammingError("it is no SELECT")
    names = [each[0] for each in cursor.description]
    batches, lengths = [[cells.from_values([]) for _ in names]], [0]
    while rows := cursor.fetchmany(BATCH):
        batches.append([cells.from_values(column) for column in zip(*rows, strict=True)])
        lengths.append(len(rows))
    return pa.table([cells.joined(each, lengths) for each in zip(*batches, strict=True)], names)


def create(connection: Any, name: str, data: Any) -> None:
    columns = ", ".join(f"{quoted(each.name)} {_declared(each.type)}" for each in data.schema)
    connection.execute(f"CREATE TABLE {quoted(name)} ({columns})")
    insert = f"INSERT INTO {quoted(name)} VALUES ({', '.join('?' * data.num_columns)})"
    for batch in data.to_batches(BATCH):
        connection.executemany(insert, zip(*map(_values, batch.columns), strict=True))


def _declared(kind: Any) -> str:
    if kind == pa.bool_() or (pa.types.is_integer(kind) and kind != pa.uint64()):
        return "INTEGER"
    if pa.types.is_floating(kind):
        return "REAL"
    return "BLOB" if kind in (pa.binary(), pa.large_binary()) else "TEXT"


def _values(column: Any) -> list[Any]:
    if _declared(column.type) == "TEXT":
        column = cells.as_text(column)
    return list(column.to_pylist())
