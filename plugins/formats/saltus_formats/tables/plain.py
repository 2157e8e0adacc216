"""Plain text, with one record a line."""

from pathlib import Path

from saltus import InputError
from saltus_formats.files import with_line_feeds
from saltus_formats.tables.table import Table


def read(text: str, path: Path) -> Table:
    """Return the lines that hold anything, as the column `text`."""
    lines = {
        number: line
        for number, line in enumerate(with_line_feeds(text).split("\n"), 1)
        if line.strip()
    }
    if not lines:
        raise InputError(f"{path}: the file is empty. Put one record on each line.")
    return Table(["text"], [[line] for line in lines.values()], str(path), list(lines))
