"""Lists the files of a partitioned Parquet table."""

import re
from pathlib import Path
from urllib.parse import unquote

from saltus import InputError
from saltus_formats.files import FilePath

_LOGGED = {"_delta_log": "Delta", ".hoodie": "Hudi", "metadata/*.metadata.json": "Apache Iceberg"}


def parquet_parts(path: FilePath) -> dict[Path, dict[str, str | None]]:
    """Return the Parquet files at a path, in the order of their numbers.

    Each has the columns that its folders give it, as `year=2020` does.
    """
    top = Path(path)
    for sign, name in _LOGGED.items():
        if top.is_dir() and any(top.glob(sign)):
            raise InputError(
                f"{top}: this is a {name} table, whose files still hold the rows that were "
                "deleted or changed. Export it as plain Parquet."
            )
    parts = [
        each
        for each in (top.rglob("*") if top.is_dir() else [top])
        if not any(name.startswith((".", "_")) for name in each.relative_to(top).parts)
        and each.is_file()
        and (
            each.suffix.lower() in (".parquet", ".parq", ".pq")
            or (each != top and _is_parquet(each))
        )
    ]
    parts.sort(key=lambda each: re.sub(r"\d+", lambda n: n[0].zfill(20), each.as_posix()))
    return {each: _columns(each.relative_to(top).parts[:-1]) for each in parts}


def _is_parquet(path: Path) -> bool:
    """Hive gives its parts no extension."""
    try:
        with path.open("rb") as file:
            return file.read(4) == b"PAR1"
    except OSError:
        return True  # so that reading it says what is wrong


def _columns(folders: tuple[str, ...]) -> dict[str, str | None]:
    named = (map(unquote, folder.split("=", 1)) for folder in folders if "=" in folder)
    return {name: None if value == "__HIVE_DEFAULT_PARTITION__" else value for name, value in named}
