"""DuckDB, through its own library."""

from pathlib import Path
from typing import Any

import duckdb

from saltus_formats.databases.places import quoted

Error = duckdb.Error
# A file's views, and a query, may read nothing but that file, and load no extension.
_CLOSED = ("enable_external_access", "autoinstall_known_extensions", "autoload_known_extensions")


def connect(file: Path, writes: bool) -> Any:
    return duckdb.connect(str(file.absolute()), not writes, dict.fromkeys(_CLOSED, False))


def tables(connection: Any) -> list[str]:
    return sorted(name for (name,) in connection.execute("SHOW TABLES").fetchall())


def fetch(connection: Any, query: str) -> Any:
    if [each.type.name for each in connection.extract_statements(query)] != ["SELECT"]:
        raise duckdb.InvalidInputException("it is not one SELECT")
    return connection.sql(query).to_arrow_table()


def create(connection: Any, name: str, data: Any) -> None:
    # DuckDB has no column without a name, as a frame's index is.
    names = [each or f"column{at}" for at, each in enumerate(data.column_names)]
    connection.register("_saltus_rows", data.rename_columns(names))
    connection.execute(f"CREATE TABLE {quoted(name)} AS SELECT * FROM _saltus_rows")
