"""Writes a table in the format that a file's name asks for."""

from pathlib import Path

from saltus import replacing
from saltus_formats.reading import FilePath
from saltus_formats.table import Table


def check_output(path: FilePath, table: Table | None = None) -> None:
    """Refuse now an output that `write_table` would refuse after the work is done."""
    from saltus import InputError

    if Path(path).suffix.lower() not in ("", ".csv", ".tsv", ".txt", ".gz"):
        raise InputError(f"{path}: cannot write this format. End the name in .csv or .tsv.")


def write_table(path: FilePath, table: Table) -> None:
    """Write the format that the extension names. A failure leaves any older file as it was."""
    from saltus_formats import delimited

    with replacing(path) as draft:
        delimited.write(draft, table)
