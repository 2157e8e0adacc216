"""Writes a table in the format that a file's name asks for."""

from collections.abc import Iterable
from pathlib import Path

from saltus import InputError, replacing
from saltus_formats.databases.places import engine_of, locate_table
from saltus_formats.files import FilePath, extension, is_packed, write_pieces
from saltus_formats.table import Table

_FORMATS = {
    "": "csv",  # a pipe, or /dev/stdout
    ".csv": "csv",
    ".txt": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".xlsx": "xlsx",
    ".parquet": "parquet",
    ".jsonl": "json lines",
    ".ndjson": "json lines",
    ".json": "json",
    ".bib": "bibtex",
    ".bibtex": "bibtex",
    ".ris": "ris",
}


def check_format(path: FilePath, table: Table | None = None, *, replace: bool = False) -> None:
    """Refuse now a format that `write_table` would refuse after the work is done."""
    from saltus_formats import excel
    from saltus_formats.references.headers import aligned

    path = Path(path)
    if place := _in_database(path):
        from saltus_formats.databases import tables

        return tables.check(*place, table, replace)
    kind = _FORMATS.get(extension(path))
    if kind is None or (is_packed(path) and kind in ("xlsx", "parquet")):
        raise InputError(
            f"{path}: cannot write this format. End the name in .csv, .tsv, .xlsx, .parquet, "
            ".jsonl, .json, .sqlite or .duckdb, or for references in .bib or .ris."
        )
    if kind == "xlsx":
        excel.require("xlsxwriter", path)
        if table is not None:
            excel.check(path, table)
    if kind not in ("bibtex", "ris") or not table or table.is_references:
        return
    if "title" not in aligned(table).columns:
        raise InputError(
            f"{path}: this format is for references, and {table.name} has no column of "
            "titles. Write .csv or .xlsx instead."
        )


def _in_database(path: Path) -> tuple[Path, str] | None:
    """A table is named after its file, unless the path names it. Other extensions decide."""
    file, name = locate_table(path) or (path, None)
    if name is None and (extension(path) in _FORMATS.keys() - {""} or not engine_of(file)):
        return None
    return file, name or file.stem


def write_table(path: FilePath, table: Table, *, replace: bool = False) -> None:
    """Write the format that the extension names. A failure leaves any older file as it was.

    A database keeps its other tables, and one of the same name is refused without `replace`.
    """
    path = Path(path)
    check_format(path, table, replace=replace)
    if place := _in_database(path):
        from saltus_formats.databases import tables

        return tables.write(*place, table, replace)
    kind = _FORMATS[extension(path)]
    with replacing(path) as draft:
        if kind == "xlsx":
            from saltus_formats import excel

            excel.write(draft, table)
        elif kind == "parquet":
            from saltus_formats import parquet

            parquet.write(draft, table)
        else:
            write_pieces(draft, _pieces(kind, table), is_packed(path))


def _pieces(kind: str, table: Table) -> Iterable[bytes]:
    from saltus_formats import delimited, json_records
    from saltus_formats.references import bibtex, csl, ris
    from saltus_formats.references.entry import references
    from saltus_formats.references.headers import aligned

    if kind in ("csv", "tsv"):
        return delimited.pieces(table, "," if kind == "csv" else "\t")
    if kind == "json lines":
        return json_records.line_pieces(table)
    if kind == "json" and not table.is_references:
        return json_records.array_pieces(table)
    write = {"bibtex": bibtex.write, "ris": ris.write, "json": csl.write}[kind]
    return (text.encode() for text in write(references(aligned(table))))
