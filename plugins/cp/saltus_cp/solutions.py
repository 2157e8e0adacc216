"""Reads the table `variable,value` that an earlier run has written."""

from collections.abc import Collection
from pathlib import Path

from saltus import InputError
from saltus_formats import read_table


def read_solution(path: Path, names: Collection[str]) -> dict[str, int]:
    table = read_table(path)
    given, values = table.column("variable", "a start"), table.numbers("value", "value").tolist()
    for row, (name, value) in enumerate(zip(given, values, strict=True)):
        if name not in names or value % 1:
            cause = (
                f"{value} is no whole number"
                if name in names
                else f"the model has no variable '{name}'"
            )
            raise InputError(f"{table.place(row)}: {cause}. Start from a solution of this model.")
    return dict(zip(given, map(int, values), strict=True))
