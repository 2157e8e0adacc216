"""Reads a table or a query from a database, and adds a table to one."""

import importlib
import os
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from saltus import InputError, read_bytes, replacing, transaction
from saltus_formats.tables.frames import from_arrow
from saltus_formats.tables.places import SQLITE, engine_in, engine_of, quoted
from saltus_formats.tables.table import Table


def read(file: Path, name: str | None, query: str | None) -> Table:
    if not engine_in(file):
        read_bytes(file)  # raises the error for a file that is missing
        raise InputError(f"{file}: this is not a SQLite or DuckDB file. Check the path.")
    if name is not None and query is not None:
        raise InputError(f"{file}:{name}: a query names its own tables. Give only {file}.")
    with _opened(file) as (engine, connection), transaction() as run:
        known = engine.tables(connection)
        name = _chosen(file, name, known) if query is None else None
        try:
            data, tables = engine.fetch(
                connection, f"SELECT * FROM {quoted(name)}" if name else query
            )
        except engine.Error as error:
            if query is None:
                raise
            raise InputError(
                f"{file}: the query failed ({_cause(error)}). Give one SELECT on its tables: "
                f"{', '.join(known[:20])}."
            ) from None
        for table in {name, *tables}:
            run.note_read(file, table)
    return from_arrow(data, f"{file}:{name}" if query is None else f"the query of {file}")


def check(file: Path, name: str, table: Table | None, replace: bool) -> None:
    _engine(file)
    if table is not None:
        for column, count in Counter(map(str.lower, table.columns)).most_common(1):
            if count > 1:
                raise InputError(
                    f"{file}: a database takes {count} columns named '{column}' for one, whatever "
                    f"their case. Rename one in {table.name}."
                )
    with transaction() as run:
        run.check_unread(file, name)
    if isinstance(pending := run.pending.get(_key(file)), _Addition):
        pending.check(name, replace)
    elif engine_in(file):
        with _opened(file) as (engine, connection):
            _replaces(file, name, engine.tables(connection), replace)
    elif file.exists() and file.stat().st_size:
        raise InputError(f"{file}: it exists, and is no database. Choose another name.")
    elif not file.absolute().parent.is_dir():
        raise InputError(f"{file}: its folder does not exist. Choose another place.")


def _replaces(file: Path, name: str, known: list[str], replace: bool) -> bool:
    if _spelt(name, known) and not replace:
        raise InputError(
            f"{file}: it has a table '{name}' already. Name another, as {file}:TABLE, "
            "or add --replace."
        )
    return bool(_spelt(name, known))


def _key(file: Path) -> str:
    return f"{os.path.realpath(file)}:"  # a new file's own draft goes by its path


def write(file: Path, name: str, table: Table, replace: bool) -> None:
    with transaction() as run:
        if not isinstance(addition := run.pending.get(_key(file)), _Addition):
            addition = run.pending[_key(file)] = _Addition(file)
        try:
            addition.add(name, table, replace)
            if sum(not each.can_undo for each in run.pending.values()) > 1:
                raise InputError(
                    f"{file}: a run replaces tables in only one database, since it could not bring "
                    "them back if another failed. Put the outputs in one, or name a new table."
                )
        except BaseException:
            run.pending.pop(_key(file)).close()
            raise


class _Addition:
    """A run's new tables in one database, within one of the database's own transactions.

    A database that does not exist yet is a draft, and takes each table at once.
    """

    def __init__(self, file: Path) -> None:
        self._file, self._engine, self.can_undo = file, _engine(file), True
        self._draft: Path | None = None
        self._connection: Any = None
        self._added: list[str] = []
        self._in_use = threading.RLock()

    def check(self, name: str, replace: bool) -> bool:
        """Tell whether a table of this name would be replaced."""
        if _spelt(name, self._added):
            raise InputError(f"{self._file}:{name}: two outputs would be written to it.")
        known = self._engine.tables(self._connection) if self._connection else []
        return _replaces(self._file, name, known, replace)

    def add(self, name: str, table: Table, replace: bool) -> None:
        is_new = self._draft is None and not self._file.exists()
        with (
            replacing(self._file) if is_new else nullcontext(self._draft) as self._draft,
            _explained(self._file, "write"),
        ):
            if self._connection is None:
                self._connection = self._engine.connect(self._draft or self._file, True)
                self._connection.execute("BEGIN")
            if self.check(name, replace):
                self.can_undo = False
                self._connection.execute(f"DROP TABLE {quoted(name)}")
            steps = self._engine.create(self._connection, name, table)
            with suppress(StopIteration):
                while True:
                    with self._in_use:
                        next(steps)
            self._added.append(name)
            if self._draft:
                self._connection.execute("COMMIT")
                self._engine.finish(self._connection)
                self.close()

    def publish(self) -> None:
        if self._connection:
            with _explained(self._file, "write"):
                self._connection.execute("COMMIT")

    def undo(self) -> None:
        with _explained(self._file, "restore"):
            for name in self._added if self._connection else ():
                self._connection.execute(f"DROP TABLE {quoted(name)}")

    def close(self) -> None:
        """Closing rolls back what is unfinished."""
        with suppress(self._engine.Error):
            if connection := self._connection:
                connection.interrupt()
                with self._in_use:
                    connection.close()
                    # DuckDB leaves an empty log behind when it could not write to it.
                    if (log := Path(f"{self._file}.wal")).is_file() and not log.stat().st_size:
                        log.unlink()
        self._connection = None


def _engine(file: Path) -> Any:
    module = "sqlite" if engine_of(file) == SQLITE else "duck"
    try:
        return importlib.import_module(f"saltus_formats.tables.{module}")
    except ModuleNotFoundError as error:
        if error.name != "duckdb":
            raise
        raise InputError(
            f"{file}: DuckDB files need the extra 'duckdb'. Run: pip install 'saltus[duckdb]'"
        ) from None


@contextmanager
def _opened(file: Path) -> Iterator[tuple[Any, Any]]:
    engine = _engine(file)
    with _explained(file, "read"), closing(engine.connect(file, False)) as connection:
        yield engine, connection


@contextmanager
def _explained(file: Path, action: str) -> Iterator[None]:
    try:
        yield
    except _engine(file).Error as error:
        room = ", that the disk has room" * (action != "read")
        raise InputError(
            f"{file}: cannot {action} it ({_cause(error)}). "
            f"Check that it is whole{room}, and that no other program has it open."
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
