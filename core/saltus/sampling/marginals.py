"""The share of the draws in which each variable had each value, as rows, an array or a file."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from saltus.compiler.layout import Array
from saltus.compiler.routine import call_plugin
from saltus.errors import InputError
from saltus.hooks.writers import table_writer
from saltus.parts.domain import Domain, MarginalWriter
from saltus.parts.table_writer import TableWriter
from saltus.sampling.kinds import Kind

CHUNK = 2**16  # rows that are Python objects at once
MOST_PADDED = 2**24  # entries of an array of probabilities that is mostly padding

Row = tuple[Any, Any, float]


class Marginals(NamedTuple):
    """Those of one kind. With several kinds, a variable's name starts with its kind's."""

    kind: Kind
    is_prefixed: bool
    variable: Array  # int[entries]
    value: Array
    probability: Array

    def name(self, index: int) -> Any:
        name = self.kind.names[index]
        return f"{self.kind.name} {name}" if self.is_prefixed else name

    def value_name(self, index: int, value: int) -> Any:
        if self.kind.is_partition:
            return self.name(value)
        return value if self.kind.value_names is None else self.kind.value_names[index][value]

    def rows(self) -> Iterator[Row]:
        columns = self.variable, self.value, self.probability
        for first in range(0, len(self.variable), CHUNK):
            chunk = (each[first : first + CHUNK].tolist() for each in columns)
            for index, value, probability in zip(*chunk, strict=True):
                yield self.name(index), self.value_name(index, value), probability

    def array(self) -> Array | list[Array]:
        """Return [variables, largest size], or a list of rows where padding would be too large.

        The kind's values must be declared.
        """
        shape = len(self.kind.variables), int(self.value.max()) + 1
        if shape[0] * shape[1] > max(MOST_PADDED, 2 * len(self.value)):
            return np.split(self.probability, np.flatnonzero(np.diff(self.variable)) + 1)
        array = np.zeros(shape)
        array[self.variable, self.value] = self.probability
        return array


def columns_of(kinds: Sequence[Marginals]) -> dict[str, list[Any]]:
    names, values, shares = list[Any](), list[Any](), list[float]()
    for name, value, share in (row for each in kinds for row in each.rows()):
        names.append(name)
        values.append(value)
        shares.append(float(f"{share:.9g}"))
    return {"variable": names, "value": values, "probability": shares}


def check_marginals(domain: Domain, path: Path) -> MarginalWriter | TableWriter:
    """Return the domain's writer for this extension, or else a table's. Refuse any other."""
    extension = Path(path.name.lower().removesuffix(".gz")).suffix
    for name, own in domain.marginal_writers.items():
        if name.lower() == extension:
            return own
    if (writer := table_writer(path, domain.name)) is None:
        known = ", ".join([".csv", ".parquet", ".xlsx", *domain.marginal_writers])
        raise InputError(
            f"{path}: marginals cannot be written as {extension}. Use a table's extension, or the "
            f"domain's own: {known}."
        )
    call_plugin(str(writer), writer.check, path)
    return writer
