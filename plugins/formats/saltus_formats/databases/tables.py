"""Reads a table or a query from a database, and adds a table to one."""

import importlib
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from saltus import InputError, read_bytes, replacing
from saltus_formats.databases.places import SQLITE, engine_in, engine_of, quoted
from saltus_formats.frames import from_arrow
from saltus_formats.table import Table


def read(file: Path, name: str | None, query: str | None) -> Table:
    if not engine_in(file):
        read_bytes(file)  # raises the error for a file that is missing
        raise InputError(f"{file}: this is not a SQLite or DuckDB file. Check the path.")
    if name is not None and query is not None:
        raise InputError(f"{file}:{name}: a query names its own tables. Give only {file}.")
    with _opened(file, writes=False) as (engine, connection):
        known = engine.tables(connection)
        if query is None:
            name = _chosen(file, name, known)
            return from_arrow(
                engine.fetch(connection, f"SELECT * FROM {quoted(name)}"), f"{file}:{name}"
            )
        try:
            return from_arrow(engine.fetch(connection, query), f"the query of {file}")
        except engine.Error as error:
            raise InputError(
                f"{file}: the query failed ({_cause(error)}). Give one SELECT on its tables: "
                f"{', '.join(known[:20])}."
            ) from None


def check(file: Path, name: str, table: Table | None, replace: bool) -> None:
    _engine(file)
    if table is not None:
        for column, count in Counter(map(str.lower, table.columns)).most_common(1):
            if count > 1:
                raise InputError(
                    f"{file}: a database takes {count} columns named '{column}' for one, whatever "
                    f"their case. Rename one in {table.name}."
                )
    if engine_in(file):
        with _opened(file, writes=False) as (engine, connection):
            if _spelt(name, engine.tables(connection)) and not replace:
                raise InputError(
                    f"{file}: it has a table '{name}' already. Name another, as {file}:TABLE, "
                    "or give `dedupe` or `lookup` the flag --replace."
                )
    elif file.exists():
        raise InputError(f"{file}: it exists, and is no database. Choose another name.")
    elif not file.absolute().parent.is_dir():
        raise InputError(f"{file}: its folder does not exist. Choose another place.")


def write(file: Path, name: str, table: Table, replace: bool) -> None:
    """Write in one transaction, which closing rolls back if it is unfinished."""
    with (
        nullcontext(file) if file.exists() else replacing(file) as target,
        _opened(target, writes=True) as (engine, connection),
    ):
        connection.execute("BEGIN")
        if replace:
            connection.execute(f"DROP TABLE IF EXISTS {quoted(name)}")
        engine.create(connection, name, table.to_arrow())
        connection.execute("COMMIT")


def _engine(file: Path) -> Any:
    module = "sqlite" if engine_of(file) == SQLITE else "duck"
    try:
        return importlib.import_module(f"saltus_formats.databases.{module}")
    except ModuleNotFoundError as error:
        if error.name != "duckdb":
            raise
        raise InputError(
            f"{file}: DuckDB files need the extra 'duckdb'. Run: pip install 'saltus[duckdb]'"
        ) from None


@contextmanager
def _opened(file: Path, writes: bool) -> Iterator[tuple[Any, Any]]:
    engine = _engine(file)
    try:
        with closing(engine.connect(file, writes)) as connection:
            yield engine, connection
    except engine.Error as error:
        raise InputError(
            f"{file}: cannot {'write' if writes else 'read'} it ({_cause(error)}). "
            "Check that it is whole, and that no other program has it open."
        ) from None


def _chosen(file: Path, name: str | None, known: list[str]) -> str:
    found = _spelt(name, known) if name is not None else known[0] if len(known) == 1 else None
    if found is not None:
        return found
    if not known:
        raise InputError(f"{file}: it has no tables. Check the path.")
    cause = "it has several tables" if name is None else f"it has no table '{name}'"
    raise InputError(f"{file}: {cause}. Write {file}:TABLE, with one of: {', '.join(known[:20])}.")


def _spelt(name: str, known: list[str]) -> str | None:
    return name if name in known else next((e for e in known if e.lower() == name.lower()), None)


def _cause(error: Exception) -> str:
    return str(error).partition("\n")[0].rstrip(".")[:200]
