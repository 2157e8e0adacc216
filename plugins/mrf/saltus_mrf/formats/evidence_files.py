"""Reads evidence: UAI's two formats, or a table of `variable,value`."""

import re
from collections.abc import Callable, Container
from pathlib import Path

import attrs
import numpy as np
from numpy.typing import NDArray

from saltus import InputError
from saltus_formats import read_table, read_text, table_format
from saltus_mrf.evidence import value_index, variable_index
from saltus_mrf.formats.numerals import Numerals, plain
from saltus_mrf.formats.suffixes import extension
from saltus_mrf.tables import Tables

Pairs = NDArray[np.int64]  # [observations, 2]: the indices of a variable and of its value
Place = Callable[[int], str]  # of an observation


def beside(model: Path) -> Path | None:
    stem = model.stem if model.suffix.lower() != extension(model) else model.name
    paths = (model.with_name(f"{stem}.evid{end}") for end in ("", ".gz", ".xz", ".bz2"))
    return next((each for each in paths if each.is_file()), None)


def read(path: Path, tables: Tables) -> Tables:
    """Add a file's evidence to the model's own."""
    is_table = table_format(path) not in (None, "text") or ".xlsx:" in path.name.lower()
    pairs, place = (_table if is_table else _uai)(path, tables)
    variables, first, which = np.unique(pairs[:, 0], return_index=True, return_inverse=True)
    if (differs := pairs[:, 1] != pairs[first[which], 1]).any():
        at = int(differs.argmax())
        variable, value = pairs[at]
        values = tables.values_of(variable)
        raise InputError(
            f"{place(at)}: the variable {tables.names[variable]} is given the value "
            f"{values[value]}, and before that {values[pairs[first[which[at]], 1]]}. Keep one."
        )
    evidence = tables.evidence.copy()
    evidence[variables] = pairs[first, 1]
    return attrs.evolve(tables, evidence=evidence, evidence_file=str(path))


def _table(path: Path, tables: Tables) -> tuple[Pairs, Place]:
    table = read_table(path)
    columns = {each.strip().lower(): each for each in table.columns}
    if not {"variable", "value"} <= columns.keys():
        raise InputError(
            f"{path}: a table of evidence needs the header 'variable,value'. Add it, or if this "
            "is UAI's format, end the file's name in .evid."
        )
    index, pairs = {str(name): at for at, name in enumerate(tables.names)}, []
    cells = (map(str.strip, table.column(columns[each])) for each in ("variable", "value"))
    for row, (name, value) in enumerate(zip(*cells, strict=True)):
        at = variable_index(index, _as_known(name, index), place := table.place(row))
        values = list(map(str, tables.values_of(at)))
        pairs.append((at, value_index(values, name, _as_known(value, values), place)))
    return np.array(pairs, np.int64).reshape(-1, 2), table.place


def _as_known(cell: str, known: Container[str]) -> str:
    """A column of floats spells 6 as 6.0."""
    return cell if cell in known else re.sub(r"^(-?\d+)\.0+$", r"\1", cell)


def _uai(path: Path, tables: Tables) -> tuple[Pairs, Place]:
    text = plain(read_text(path))
    # UAI counts variables and values from 0, so it would misname those of the other formats.
    if tables.objective != "probability" or re.match(r'(?i)\s*"?variable\b', text):
        raise InputError(
            f"{path}: only a model of probabilities takes evidence in UAI's format. Give a table "
            "with the header 'variable,value', in a file whose name ends in .csv."
        )
    numerals = Numerals(text, path)
    numbers = numerals.wholes(slice(None), "a number in evidence").astype(np.int64)
    first = _first_pair(numerals, numbers)
    pairs = numbers[first:].reshape(-1, 2)

    def place(at: int) -> str:
        return numerals.place(first + 2 * at)

    variables, values = pairs.T
    if (unknown := variables >= len(tables.sizes)).any():
        raise InputError(
            f"{place(int(unknown.argmax()))}: there is no variable {variables[unknown.argmax()]}, "
            f"as the model's are 0 to {len(tables.sizes) - 1}. Correct it."
        )
    if (unknown := values >= tables.sizes[variables]).any():
        at = int(unknown.argmax())
        raise InputError(
            f"{place(at)}: the variable {variables[at]} has no value {values[at]}, as its values "
            f"are 0 to {tables.sizes[variables[at]] - 1}. Correct it."
        )
    return pairs, place


def _first_pair(numerals: Numerals, numbers: NDArray[np.int64]) -> int:
    """The older format starts with a count of samples, so it holds an even count of numbers."""
    if not len(numbers):
        return 0
    rows = np.flatnonzero(np.diff(numerals.lines, prepend=0))
    widths = np.diff(rows, append=len(numbers))
    is_sample = widths[1:] == 1 + 2 * numbers[rows[1:]]
    if widths[0] == 1 and numbers[0] == len(is_sample) > 1 and is_sample.all():
        raise numerals.error(
            0,
            f"the file holds {numbers[0]} samples of evidence, and a run takes one. "
            "Put each sample's line in a file of its own.",
        )
    has_samples = numbers[0] == 1 and (len(numbers) % 2 == 0 or len(numbers) > 3)
    first = 2 if has_samples else 1
    if len(numbers) - first != 2 * numbers[first - 1]:
        raise numerals.error(
            first - 1,
            f"it declares {numbers[first - 1]:,} observed variables, which take "
            f"{2 * numbers[first - 1]:,} numbers, and {len(numbers) - first:,} follow. Give one "
            "sample: its count, and then each variable and its value.",
        )
    return first
