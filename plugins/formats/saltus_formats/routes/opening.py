"""Tells the routing community's text formats from tables."""

import re
from pathlib import Path

from saltus_formats.files import with_line_feeds
from saltus_formats.tables.reading import checking
from saltus_formats.tables.table import Table


def text_or_table(path: Path, start: re.Pattern[str]) -> str | Table:
    """Return what `read_text` would if `start` is near the top, and else what `read_table` would.

    The file is opened once, since it may be a pipe.
    """
    from saltus_formats.tables import detection, grid

    source = detection.opened(path)
    head = source[: 2**14].decode(errors="ignore") if isinstance(source, bytes) else ""
    if isinstance(source, bytes) and start.search(with_line_feeds(head)):
        return with_line_feeds(source.decode())
    with checking(path) as checked:
        return checked(detection.read(source, path, grid.required_header))
