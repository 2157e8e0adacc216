"""The records of a run, and the part that each of their columns plays."""

import functools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import saltus
from saltus import InputError
from saltus_coref.deduplication.display import shorten
from saltus_coref.deduplication.inputs.added import FILE, added_columns
from saltus_coref.deduplication.inputs.coding import Coded, coded, codes, combined
from saltus_coref.deduplication.settings import FilePath, Settings, is_path
from saltus_coref.matching.arrays import Array, occurrences
from saltus_coref.matching.records.column import Column
from saltus_formats import Table, as_table, is_blank, read_tables


@attrs.frozen(eq=False)
class Records:
    table: Table
    files: Coded
    file_column: str | None = None
    id: str | None = None
    source: str | None = None  # the column that --source names
    ignored: tuple[str, ...] = ()
    added: tuple[str, ...] = ()  # by an earlier run
    reused: Mapping[str, str] = attrs.field(factory=dict)  # of those, the ones to write over

    def __len__(self) -> int:
        return len(self.table)

    @property
    def several_files(self) -> bool:
        """Whether a record's name and its id's uniqueness depend on its file."""
        return self.file_column is not None and len(self.files.names) > 1

    @property
    def source_column(self) -> str | None:
        return self.source or (self.file_column if self.several_files else None)

    @functools.cached_property
    def sources(self) -> Coded:
        return coded(self.text(self.source)) if self.source else self.files

    @property
    def left_out(self) -> dict[str, str]:
        """The columns that are never compared, and why."""
        reasons: dict[str | None, str] = dict.fromkeys(self.added, "an earlier result")
        reasons |= dict.fromkeys(self.ignored, "--ignore")
        reasons |= {self.file_column: "file", self.id: "--id", self.source_column: "source"}
        return {column: reasons[column] for column in self.table.columns if column in reasons}

    @property
    def content(self) -> list[str]:
        """The columns that the user's files held, less any that an earlier run added."""
        return [c for c in self.table.columns if c != self.file_column and c not in self.added]

    def compared(self, fields: Sequence[str]) -> list[str]:
        """Spell a model's fields as this table does, without those left out."""
        positions = (self.table.position(name) for name in fields)
        columns = (self.table.columns[at] for at in positions if at is not None)
        return [column for column in columns if column not in self.left_out]

    def shown(self, columns: Sequence[Column]) -> list[Column]:
        """Return those of a model's columns that are compared, spelt as this table does."""
        found = ((each, self.compared(each.headers)) for each in columns)
        return [each._replace(name=names[0]) for each, names in found if names]

    def text(self, column: str) -> Any:
        """Return a column as `bare` Arrow strings."""
        return bare(self.table.array(column, "saltus"))

    def values(
        self, rows: Sequence[int] | Array, columns: Sequence[str | Column]
    ) -> list[list[str]]:
        """Return some rows' cells, with "" for a placeholder such as NULL."""
        part = self.table.take(np.asarray(rows, np.int64))
        arrays = [part.array(e, "saltus") if isinstance(e, str) else e.cells(part) for e in columns]
        cells = [pc.if_else(pa.array(is_blank(each)), "", each).to_pylist() for each in arrays]
        return [[column[at].strip() for column in cells] for at in range(len(part))]

    def result_column(self, name: str) -> str:
        return self.reused.get(name) or self.table.free_name(name)


def bare(cells: Any) -> Any:
    """Drop outer spaces, and the apostrophe that writing a CSV file puts before a formula."""
    cells = pc.utf8_trim_whitespace(cells)
    if not pc.starts_with(cells, "'").true_count:
        return cells
    return pc.replace_substring_regex(cells, r"^'\s*([-+=@])", r"\1")


def paths_of(data: Any) -> list[FilePath]:
    """Return the files that `data` names. A table names none."""
    if is_path(data):
        return [data]
    return list(data) if isinstance(data, list | tuple) and all(map(is_path, data)) else []


def table_argument(name: str, data: Any) -> Table:
    """A call may take several tables, so a refusal says which."""
    try:
        return as_table(data)
    except InputError as error:
        raise InputError(f"`{name}`: {error}") from error


def read_data(
    data: Any, query: str | None = None, name: str = "data"
) -> tuple[Table, list[FilePath]]:
    """Return the table that paths or a Python object hold, and the paths."""
    paths = paths_of(data)
    if query is not None and not paths:
        raise InputError("A query needs the path of a SQLite or DuckDB file. Leave it out.")
    if not paths:
        return table_argument(name, data), paths
    return read_tables(paths, query=query, bibliography=_parsed), paths


def _parsed(path: Path) -> Table:
    """Split a pasted bibliography into fields, with the citations domain's own model."""
    table: Table = saltus.run(saltus.shipped_model("citations"), path, fields_only=True).answer
    return table


def read_records(data: Any, settings: Settings) -> Records:
    return records_of(*read_data(data, settings.query), settings)


def records_of(table: Table, paths: list[FilePath], settings: Settings) -> Records:
    added = added_columns(table)
    file_column = table.file_column
    if len(paths) <= 1 and FILE in added:
        file_column = added[FILE][-1]  # an earlier output's records keep their files
        added[FILE] = [c for c in (*added[FILE][:-1], table.file_column) if c is not None]
    ignored = column_names(table, settings.ignore)
    records = Records(
        table,
        _files(table, file_column, paths if file_column == table.file_column else []),
        file_column,
        id=None if settings.id is None else _column(table, settings.id, "--id"),
        source=None if settings.source is None else _column(table, settings.source, "--source"),
        ignored=tuple(_column(table, name, "--ignore") for name in ignored),
        added=tuple(column for columns in added.values() for column in columns),
    )
    check_ids(records)
    return records


def column_names(table: Table, given: Sequence[str]) -> list[str]:
    """Split a flag's values at commas, but not one that is a header as it stands."""
    parts = ([each] if table.position(each) is not None else each.split(",") for each in given)
    return [name for each in parts for name in each if name.strip()]


def _column(table: Table, name: str, flag: str) -> str:
    position = table.position(name)
    if position is None:
        table.array(name, flag)  # raises the error that lists the columns
    return table.columns[position or 0]


def _files(table: Table, column: str | None, paths: list[FilePath]) -> Coded:
    if column is None:
        return Coded([Path(paths[0]).name if paths else "input"], np.zeros(len(table), np.int32))
    names, number = coded(table.array(column, "saltus"))
    empty = [Path(p).name for p in paths if not {Path(p).name, str(Path(p))} & set(names)]
    return Coded([*names, *dict.fromkeys(empty)], number)


def check_ids(records: Records) -> None:
    if records.id is None:
        return
    table, ids = records.table, records.text(records.id)
    if (blank := pc.index(ids, "").as_py()) >= 0:
        raise InputError(
            f"{table.place(blank)}: '{records.id}', which --id names, is empty. "
            "Give every record an id, or leave --id out."
        )
    number = combined(codes(ids), records.files.number) if records.several_files else codes(ids)
    if number.max(initial=-1) + 1 < len(number):
        again = int(np.argmax(occurrences(number) > 0))
        first = int(np.argmax(number == number[again]))
        raise InputError(
            f"{table.place(again)}: the id '{shorten(ids[again].as_py(), 60)}' is also on "
            f"{table.place(first, short=True)}. Make '{records.id}' unique, "
            "or use --ignore in place of --id."
        )
