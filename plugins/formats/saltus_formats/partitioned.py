"""Lists the files of a partitioned Parquet table."""

import re
from pathlib import Path
from urllib.parse import unquote

from saltus_formats.encoding import FilePath


def parquet_parts(path: FilePath) -> dict[Path, dict[str, str | None]]:
    """Return the Parquet files at a path, in the order of their numbers.

    Each has the columns that its folders give it, as `year=2020` does.
    """
    top = Path(path)
    parts = [
        each
        for each in (top.rglob("*") if top.is_dir() else [top])
        if each.suffix.lower() in (".parquet", ".parq", ".pq")
        and each.is_file()
        and not any(name.startswith((".", "_")) for name in each.relative_to(top).parts)
    ]
    parts.sort(key=lambda each: re.sub(r"\d+", lambda n: n[0].zfill(20), each.as_posix()))
    return {each: _columns(each.relative_to(top).parts[:-1]) for each in parts}


def _columns(folders: tuple[str, ...]) -> dict[str, str | None]:
    named = (map(unquote, folder.split("=", 1)) for folder in folders if "=" in folder)
    return {name: None if value == "__HIVE_DEFAULT_PARTITION__" else value for name, value in named}
