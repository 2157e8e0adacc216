"""A table of text."""

import difflib
from collections.abc import Iterable, Mapping, Sequence

import attrs

from saltus import InputError


@attrs.frozen
class Table:
    """Every cell exactly as it was written. `lines` says where each row began in its file."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]] = attrs.field(repr=False)
    source: str = "the table"
    lines: Sequence[int] = attrs.field(default=(), repr=False)

    @classmethod
    def from_records(cls, records: Iterable[Mapping[str, object]]) -> "Table":
        """Make a table from dictionaries. None, NaN and missing keys become empty cells."""
        records = list(records)
        columns = list(dict.fromkeys(key for record in records for key in record))
        values = [[record.get(column) for column in columns] for record in records]
        return cls(
            columns, [["" if v is None or v != v else str(v) for v in row] for row in values]
        )

    def position(self, name: str) -> int | None:
        """Find a column by its name, or failing that regardless of case and outer spaces."""
        if name in self.columns:
            return self.columns.index(name)
        loose = [column.strip().casefold() for column in self.columns]
        wanted = name.strip().casefold()
        return loose.index(wanted) if loose.count(wanted) == 1 else None

    def column(self, name: str, wanted_by: str) -> list[str]:
        """Return a column's cells. `wanted_by` says in an error who asked for it."""
        position = self.position(name)
        if position is None:
            close = difflib.get_close_matches(name, self.columns, n=1)
            hint = f" Did you mean '{close[0]}'?" if close else ""
            shown = ", ".join(column[:40] for column in self.columns[:20])
            raise InputError(
                f"{self.source}: there is no column '{name}', which {wanted_by} names.{hint} "
                f"The columns are: {shown}."
            )
        return [row[position] for row in self.rows]

    def place(self, row: int) -> str:
        """Say where a row is, for a message."""
        return f"line {self.lines[row]}" if self.lines else f"row {row + 1}"
