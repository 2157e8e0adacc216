"""Writes a table in the format that a file's name asks for."""

import contextvars
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from saltus import InputError, replacing, transaction
from saltus_formats.files import FilePath, extension, is_packed, read_text, write_text
from saltus_formats.tables.frames import as_table
from saltus_formats.tables.places import engine_of, locate_table
from saltus_formats.tables.table import Table

_FORMATS = {
    extension: name
    for name, extensions in {
        "text": ("", ".txt"),  # also a pipe, or /dev/stdout
        "csv": (".csv",),
        "tsv": (".tsv", ".tab"),
        "xlsx": (".xlsx",),
        "parquet": (".parquet",),
        "jsonl": (".jsonl", ".ndjson"),
        "json": (".json",),
        "bibtex": (".bib", ".bibtex"),
        "ris": (".ris",),
    }.items()
    for extension in extensions
}
REFERENCES = ("bibtex", "ris")


def table_format(path: FilePath) -> str | None:
    """Return the format that `write_table` would write, or None.

    It is "database", "xlsx", "parquet", "csv", "tsv", "json", "jsonl", "bibtex", "ris", or "text"
    for a name that asks for none, which gets CSV.
    """
    return "database" if _in_database(path) else _FORMATS.get(extension(Path(path)))


def _in_database(path: FilePath) -> tuple[Path, str] | None:
    """A table is named after its file, unless the path names it. Other extensions decide."""
    with transaction() as run:
        path = run.destination(path)
    file, name = locate_table(path) or (path, None)
    if name is None and (extension(path) in _FORMATS.keys() - {""} or not engine_of(file)):
        return None
    return file, name or file.stem


def check_format(path: FilePath, table: Table | None = None, *, replace: bool = False) -> None:
    """Refuse now a format that `write_table` would refuse after the work is done."""
    # Each import brings Arrow, which a run that writes plain text has no other use for.
    if place := _in_database(path):
        from saltus_formats.tables import databases

        with transaction() as run:
            return databases.check(*place, table, replace or run.replace)
    kind = table_format(path := Path(path))
    if kind is None or (is_packed(path) and kind in ("xlsx", "parquet")):
        raise InputError(
            f"{path}: cannot write this format. End the name in .csv, .tsv, .xlsx, .parquet, "
            ".jsonl, .json, .sqlite or .duckdb, or for references in .bib or .ris."
        )
    if kind == "xlsx":
        from saltus_formats.tables import workbook_writing, workbooks

        workbooks.require("xlsxwriter", path)
        if table is not None:
            workbook_writing.check(path, table)
    if table and not table.is_references and kind in REFERENCES:
        from saltus_formats.references.headers import aligned

        if "title" not in aligned(table).columns:
            raise InputError(
                f"{path}: this format is for references, and {table.name} has no column of "
                "titles. Write .csv or .xlsx instead."
            )


def write_table(path: FilePath, table: Table, *, replace: bool = False) -> None:
    """Write the format that the extension names. A failure leaves any older file as it was.

    A database keeps its other tables, and one of the same name is refused without `replace`.
    """
    from saltus_formats.tables import databases, parquet, workbook_writing

    check_format(path, table, replace=replace)
    if place := _in_database(path):
        with transaction() as run:
            databases.write(*place, table, replace or run.replace)
    elif (kind := table_format(path)) in ("xlsx", "parquet"):
        with replacing(path) as draft:
            (workbook_writing if kind == "xlsx" else parquet).write(draft, table)
    else:
        write_text(path, _pieces(kind, table))


def _pieces(kind: str | None, table: Table) -> Iterable[str | bytes]:
    from saltus_formats.references import bibtex, csl, ris
    from saltus_formats.references.entry import references
    from saltus_formats.references.headers import aligned
    from saltus_formats.tables import delimited, json_records

    if kind == "jsonl":
        return json_records.line_pieces(table)
    if kind == "json" and not table.is_references:
        return json_records.array_pieces(table)
    if write := {"bibtex": bibtex.write, "ris": ris.write, "json": csl.write}.get(kind or ""):
        return write(references(aligned(table)))
    return delimited.pieces(table, "\t" if kind == "tsv" else ",")


def write_values(
    path: FilePath, names: Sequence[Any], values: Sequence[Any] | NDArray[Any]
) -> None:
    """Write the table `variable,value` in the format of the extension, or else as CSV."""
    table = of_columns({"variable": names, "value": values})
    if table_format(path) not in (None, *REFERENCES):
        return write_table(path, table)
    with transaction() as run:
        old = run.destination(path)
    # The extension says nothing of what it is, so it must be an earlier output.
    if old.is_file() and old.stat().st_size and not _starts_with(old, "variable,value"):
        raise InputError(
            f"{old}: it is no table of 'variable,value', and writing one would destroy it. "
            "Choose another name, or delete it first."
        )
    write_text(path, _pieces("csv", table))


def _starts_with(path: Path, header: str) -> bool:
    """It is looked at, and must not count as an input of the run."""
    try:
        return contextvars.Context().run(read_text, path).startswith(header)
    except InputError:
        return False


def of_columns(columns: Mapping[str, Any]) -> Table:
    """Numbers stay numbers, if all in their column are. Any other object is written as text."""
    import pyarrow as pa

    def column(cells: Any) -> Any:
        if isinstance(cells, range | np.ndarray):
            return np.asarray(cells)
        kinds = set(map(type, cells))
        is_plain = kinds == {float} or (kinds == {int} and max(map(abs, cells)) < 2**63)
        return (
            cells
            if is_plain
            else [str(e).encode(errors="backslashreplace").decode() for e in cells]
        )

    return as_table(pa.table({name: column(cells) for name, cells in columns.items()}))
