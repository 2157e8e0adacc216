"""Tells a database from other files, and reads the names `FILE:TABLE` and `FILE:SHEET`."""

import os
from pathlib import Path

from saltus_formats.files import FilePath

SQLITE, DUCKDB = "SQLite", "DuckDB"
ENGINES = dict.fromkeys((".db", ".db3", ".sqlite", ".sqlite3"), SQLITE)
ENGINES |= dict.fromkeys((".duckdb", ".ddb"), DUCKDB)


def locate_table(path: FilePath) -> tuple[Path, str | None] | None:
    """Return the database that a path names, and the table if it names one. Otherwise None."""
    text = os.fspath(path)
    if os.path.exists(text):  # noqa: PTH110, as it never raises
        return (Path(text), None) if engine_in(Path(text)) else None
    for at in (at for at, letter in enumerate(text) if letter == ":"):
        if engine_of(file := Path(text[:at])):
            return file, text[at + 1 :] or None
    return (Path(text), None) if engine_of(Path(text)) else None


def locate_sheet(path: Path) -> tuple[Path, str | None]:
    """Part `FILE:SHEET`, where there is such a file. A sheet's own name has no colon."""
    file, _, sheet = os.fspath(path).rpartition(":")
    is_parted = os.path.isfile(file) and not os.path.exists(path)  # noqa: PTH110, PTH113
    return (Path(file), sheet or None) if is_parted else (path, None)


def engine_of(file: Path) -> str | None:
    """Go by the content or, failing that, by the extension."""
    return engine_in(file) or ENGINES.get(file.suffix.lower())


def engine_in(file: Path) -> str | None:
    try:
        if not file.is_file():  # a pipe can be read only once
            return None
        with file.open("rb") as stream:
            return engine_by(stream.read(20))
    except (OSError, ValueError):
        return None


def engine_by(head: bytes) -> str | None:
    if head.startswith(b"SQLite format 3\0"):
        return SQLITE
    return DUCKDB if head[8:12] == b"DUCK" and b"\0" in head[12:20] else None


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
