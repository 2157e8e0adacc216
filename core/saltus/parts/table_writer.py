"""Table writers, through which the core's own tables reach files of any format."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, ClassVar

import attrs

from saltus.parts.part import Part


@attrs.frozen
class TableWriter(Part):
    """Writes a table, given as columns by name, to any path that it `takes`.

    `check(path)` raises an InputError, before any work, where `write` would be refused.
    """

    kind: ClassVar[str] = "table writer"
    takes: Callable[[Path], bool]
    write: Callable[[Path, Mapping[str, Any]], object]
    check: Callable[[Path], object] = attrs.field(default=lambda path: None, kw_only=True)
