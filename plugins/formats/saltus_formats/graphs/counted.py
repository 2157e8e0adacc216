"""Edge lists that start with the counts `nodes edges`, as Gset's do."""

from typing import Any

import numpy as np
import pyarrow as pa

from saltus import InputError
from saltus_formats.graphs import lines
from saltus_formats.graphs.limits import check_size
from saltus_formats.graphs.lines import Ints
from saltus_formats.tables.table import Table


def sizes_of(table: Table, format: str | None) -> list[int] | None:
    """Return the counts, if that is what the first row holds. Raises if unsure."""
    top, *second = ([cell for cell in row if cell] for row in table.take([0, 1][: len(table)]).rows)
    sizes = lines.integers(" ".join(top))
    if format == "gset" and len(sizes) < 2:
        raise InputError(
            f"{table.place(0)}: a Gset file starts with 'nodes edges'. Add that, or use "
            "--format edges."
        )
    if format == "gset" or (len(sizes) == 2 and [*map(len, second)] == [3]):
        return sizes
    if len(sizes) < 2 or len(set(sizes[:-1])) > 1 or sizes[-1] != len(table) - 1:
        return None
    names = pa.chunked_array([table.array(each)[1:] for each in table.columns[:2]]).unique()
    values, bad = lines.floats(names)
    if len(names) > sizes[0] or (bad is None and values.max(initial=0) > sizes[0]):
        return None
    # As an edge, it would bring in a node whose number is past all the others.
    if len(sizes) == 2 and bad is None and sizes[1] > sizes[0] + 1:
        return sizes
    raise InputError(
        f"{table.place(0)}: '{' '.join(top)}' could be an edge, or the counts of nodes and edges. "
        "If it is an edge, use --format edges. If not, use --format gset."
    )


def numbered(sizes: list[int], names: Any, pairs: Ints, table: Table) -> tuple[range, Ints]:
    """Nodes are numbered from 1, or from 0 if there is a node 0."""
    if sizes[-1] != len(pairs):
        raise InputError(
            f"{table.place(0)}: as 'nodes edges' it declares {sizes[-1]:,} edges, and there are "
            f"{len(pairs):,}. Correct the count or get a whole copy. If it is an edge, give it a "
            "weight like the others."
        )
    check_size(table.place(0), sizes[0], len(pairs))

    def first_use(name: int) -> str:
        return table.place(1 + int((pairs == name).any(axis=1).argmax()))

    values, bad = lines.floats(names)
    if bad is not None:
        raise InputError(
            f"{first_use(bad)}: below 'nodes edges', nodes are numbers, and "
            f"'{names[bad].as_py()[:40]}' is not. Correct it, or remove the counts."
        )
    start = int(np.all(values))
    nodes = range(start, start + sizes[0])
    return nodes, lines.positions(values, nodes, first_use)[pairs]
