"""A table, held by column. Arrow loads on first use, so that listing plugins stays quick."""

import copy
import difflib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from saltus import InputError
from saltus_formats.tables.origins import Origins


class Table:
    """Every cell as its file held it. Methods return new tables, which share columns.

    `lines` says where each row began in its file. `file_column` names the column that tells
    each row's file, if there is one. `name` is what messages call the table.
    """

    def __init__(
        self,
        columns: Sequence[str],
        rows: Sequence[Sequence[Any]],
        name: str = "the table",
        lines: Sequence[int] = (),
    ) -> None:
        from saltus_formats.tables import cells

        for at, row in enumerate(rows):
            if len(row) != len(columns):
                raise InputError(
                    f"{name}, row {at + 1}: it has {len(row)} cells, but there are "
                    f"{len(columns)} columns. Give each row one cell a column."
                )
        self.columns = list(columns)
        self.name = name
        self.is_references = False
        self.file_column: str | None = None
        self._notes: tuple[str, ...] = ()  # the warnings of reading it
        # By column and text, a workbook's value and its number format, for writing it back.
        self._formats: dict[str, dict[str, tuple[Any, str]]] = {}
        self._has_semicolons = False  # as where the comma marks decimals, and the point thousands
        self._values = [cells.from_values([row[at] for row in rows]) for at in range(len(columns))]
        self._origins = (
            Origins.of(name, "line", lines)
            if len(lines)
            else Origins.of(name, "row", np.arange(len(rows)) + 1)
        )
        self._rows: list[list[str]] | None = None

    def __len__(self) -> int:
        return len(self._origins.number)

    def __repr__(self) -> str:
        return f"Table({self.columns}, {len(self)} rows, name={self.name!r})"

    @property
    def rows(self) -> list[list[str]]:
        """The text of every cell. It is slow and large: prefer `array`."""
        from saltus_formats.tables import cells

        if self._rows is None:
            texts = [cells.text(each).to_pylist() for each in self._values]
            self._rows = [list(row) for row in zip(*texts, strict=True)]
        return self._rows

    @property
    def lines(self) -> list[int]:
        counted = any(unit == "line" for _, unit in self._origins.files)
        return self._origins.number.tolist() if counted else []

    def position(self, name: str) -> int | None:
        """Find a column by its name, or failing that regardless of case and outer spaces."""
        if name in self.columns:
            return self.columns.index(name)
        loose = [column.strip().casefold() for column in self.columns]
        wanted = name.strip().casefold()
        return loose.index(wanted) if loose.count(wanted) == 1 else None

    def array(self, name: str, wanted_by: str = "") -> Any:
        """Return a column's text as one Arrow string array, with "" in place of nulls.

        `wanted_by` says in an error who asked for it.
        """
        from saltus_formats.tables import cells

        if not isinstance(name, str):
            raise InputError(f"{wanted_by or 'name'} must be a column's name, not {name!r:.60}.")
        position = self.position(name)
        if position is None:
            close = difflib.get_close_matches(name, self.columns, n=1)
            hint = f" Did you mean '{close[0]}'?" if close else ""
            shown = ", ".join(column[:40] for column in self.columns[:20])
            asker = f", which {wanted_by} names" if wanted_by else ""
            raise InputError(
                f"{self.name}: there is no column '{name}'{asker}.{hint} The columns are: {shown}."
            )
        return cells.text(self._values[position])

    def column(self, name: str, wanted_by: str = "") -> list[str]:
        """Return `array` as a list."""
        return list(self.array(name, wanted_by).to_pylist())

    def numbers(self, name: str, what: str, blank: float | None = None) -> NDArray[np.float64]:
        """Return a column as finite numbers, however its country writes them.

        `what` names a cell in an error, as in "the weight". An empty cell is one, without `blank`.
        """
        from saltus_formats.tables.numbers import parsed

        text = self.array(name, what)
        return parsed(text, blank, self._has_semicolons, lambda row: f"{self.place(row)}: {what}")

    def take(self, indices: ArrayLike, *, by_column: Mapping[str, Any] | None = None) -> "Table":
        """Return these rows, in this order. They remember where they came from.

        `by_column` gives some columns other rows to take their cells from.
        """
        rows = np.asarray(indices)
        rows = np.flatnonzero(rows) if rows.dtype == np.bool_ else rows.astype(np.int64)
        table = self._copy()
        sources = ((by_column or {}).get(name, rows) for name in self.columns)
        table._values = [each.take(own) for each, own in zip(self._values, sources, strict=True)]
        table._origins = self._origins.take(rows)
        return table

    def with_column(self, name: str, values: Any) -> "Table":
        """Add a column at the end, or replace the one of exactly this name. Types are kept."""
        from saltus_formats.tables import cells

        column = cells.from_values(values)
        if len(column) != len(self):
            raise ValueError(f"'{name}' has {len(column)} values for {len(self)} rows.")
        table = self._copy()
        if name in self.columns:
            table._values[self.columns.index(name)] = column
        else:
            table.columns.append(name)
            table._values.append(column)
        return table

    def free_name(self, name: str) -> str:
        """Return `name`, prefixed with `saltus_` until no column has it, in any case."""
        used = {column.strip().casefold() for column in self.columns}
        while name.strip().casefold() in used:
            name = f"saltus_{name}"
        return name

    def to_arrow(self) -> Any:
        """Return an Arrow table with the values' own types. A column of mixed types is text."""
        import pyarrow as pa

        from saltus_formats.tables import cells

        values = [cells.single_type(each) for each in self._values]
        return pa.Table.from_arrays(values, self.columns)

    def place(self, row: int, *, short: bool = False) -> str:
        """Say where a row is, for a message: "people.csv, line 7" or, in short, "line 7"."""
        return self._origins.place(row, short)

    def _copy(self) -> "Table":
        table = copy.copy(self)
        table.columns, table._values, table._rows = list(self.columns), list(self._values), None
        return table


def assemble(columns: Sequence[str], values: Sequence[Any], source: str, origins: Origins) -> Table:
    """Make a table from Arrow columns, without copying them."""
    table = Table([], [], source)
    table.columns, table._values, table._origins = list(columns), list(values), origins
    return table
