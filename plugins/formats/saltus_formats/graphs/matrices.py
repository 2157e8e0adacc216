"""Reads an adjacency matrix as a graph."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from saltus import InputError
from saltus_formats.graphs.limits import check_size
from saltus_formats.graphs.network import Network, key_pairs, pair_keys, summed
from saltus_formats.graphs.weights import Floats, Weighting
from saltus_formats.tables.table import Table

ROUNDING = 1e-6  # the relative gap between mirrored entries that still counts as symmetric


def from_matrix(
    matrix: Any, weighting: Weighting, source: str, names: Sequence[Any] = ()
) -> Network:
    """Read a numpy or scipy matrix. Without `names`, its nodes are numbered from 0."""
    weighting.check_unnamed(source)
    check_square(matrix.shape, source)
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"{source}: it holds {matrix.dtype}. Give a matrix of real numbers.")
    if isinstance(matrix, np.ndarray):
        dense = np.ma.filled(matrix, 0)
        rows, columns = np.nonzero(dense)
        entries = np.asarray(dense)[rows, columns]
    else:
        sparse = matrix.tocoo()
        rows, columns, entries = sparse.row, sparse.col, sparse.data
    names = names or range(matrix.shape[0])
    values = weighting.checked(
        entries.astype(np.float64),
        lambda at: f"{source}, row {names[rows[at]]}, column {names[columns[at]]}",
    )
    return from_entries(names, rows, columns, values, weighting)


def from_entries(
    names: Sequence[Any], rows: Any, columns: Any, values: Floats, weighting: Weighting
) -> Network:
    """A symmetric matrix lists each edge twice, and a triangular one once. Others are directed."""
    keys, values = summed(pair_keys(rows, columns), values)
    rows, columns = key_pairs(keys)
    is_symmetric = unmirrored(rows, columns, values) is None
    is_triangular = (rows <= columns).all() or (rows >= columns).all()
    directed = weighting.directs(not (is_symmetric or is_triangular))
    kept = rows <= columns if is_symmetric and not directed else slice(None)
    pairs = np.column_stack((rows[kept], columns[kept]))
    return Network.of(names, pairs, values[kept], directed=directed)


def from_table(table: Table, has_header: bool, weighting: Weighting) -> Network:
    """The header names the nodes. A first column may name them too, in any order."""
    labels = _row_labels(table) if has_header else None
    columns = table.columns[labels is not None :]
    check_square((len(table), len(columns)), table.name)
    names = [each.strip() for each in columns] if has_header else range(1, len(columns) + 1)
    # All the entries together show which mark is the decimal one.
    entries = copy.copy(table)
    entries.columns, entries._values = [], []
    entries = entries.take(np.tile(np.arange(len(table)), len(columns)))
    cells = [cell for each in columns for cell in table.column(each)]
    values = entries.with_column(columns[0], cells).numbers(columns[0], "the entry", blank=0.0)
    matrix = values.reshape(len(columns), -1).T
    if labels is not None:
        matrix = matrix[[labels.index(each) for each in columns]]
    return from_matrix(matrix, weighting, table.name, names)


def _row_labels(table: Table) -> list[str] | None:
    if len(table.columns) != len(table) + 1:
        return None
    spelt = {each.strip(): each for each in table.columns[1:]}
    labels = [spelt.get(each.strip(), "") for each in table.column(table.columns[0])]
    return labels if sorted(labels) == sorted(table.columns[1:]) else None


def has_labels(table: Table) -> bool:
    """Tell whether the first column names the rows as the header names the other columns."""
    if len(table) > 1 and _row_labels(table) is not None:
        return True
    if not 2 < len(table) < 2 * len(table.columns):
        return False
    names = {each.strip().lower() for each in table.columns[1:]}
    if 2 * sum(each.strip().lower() in names for each in table.column(table.columns[0])) > len(
        table
    ):
        raise InputError(
            f"{table.name}: this looks like an adjacency matrix, but its rows and its columns name "
            "different nodes. Give each node one of each, spelt alike, and remove any totals."
        )
    return False


def check_square(shape: Sequence[int], source: str) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(
            f"{source}: its shape is {tuple(shape)}, and an adjacency matrix is square. "
            "Give a square one, or a list of edges."
        )
    check_size(source, shape[0])


def unmirrored(rows: NDArray[Any], columns: NDArray[Any], values: Floats) -> tuple[int, int] | None:
    """Return a pair whose entry differs from its mirror image, if there is one."""
    upper, lower = rows < columns, rows > columns
    above, these = summed(pair_keys(rows[upper], columns[upper]), values[upper])
    below, those = summed(pair_keys(columns[lower], rows[lower]), values[lower])
    if np.array_equal(above, below):
        odd = above[~np.isclose(these, those, rtol=ROUNDING, atol=0)]
    else:
        odd = np.setxor1d(above, below, assume_unique=True)
    low, high = key_pairs(odd[:1])
    return (int(low[0]), int(high[0])) if len(odd) else None


def is_adjacency(rows: Sequence[Sequence[Any]]) -> bool:
    """Say whether a few rows, which could be edges, also make a matrix without loops."""
    size = len(rows)
    return (
        size > 2
        and all(len(row) == size for row in rows)
        and all(str(rows[at][at]) in ("0", "0.0") for at in range(size))
    )
