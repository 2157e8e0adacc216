"""Matrix Market. scipy's reader allocates whatever is declared, and reads `1 2 0,5` as 0."""

import re
from pathlib import Path

import numpy as np

from saltus import InputError
from saltus_formats.graphs import lines
from saltus_formats.graphs.limits import check_size
from saltus_formats.graphs.matrices import check_square, from_entries
from saltus_formats.graphs.network import Network, pair_keys
from saltus_formats.graphs.weights import Weighting

_BANNER = re.compile(
    r"(?i)\s*%%?MatrixMarket\s+matrix\s+(coordinate|array)\s+(real|double|integer|pattern)"
    r"\s+(general|symmetric)\b"
)


def read(text: str, top: lines.Line, path: Path, weighting: Weighting) -> Network:
    weighting.check_unnamed(str(path))
    if not (banner := _BANNER.match(text)):
        raise InputError(
            f"{path}, line 1: this is not the banner of a real, integer or pattern matrix that is "
            "general or symmetric. Start with one, such as "
            "'%%MatrixMarket matrix coordinate real general'."
        )
    layout, field, symmetry = (each.lower() for each in banner.groups())
    heading, sizes, is_dense = (
        f"{path}, line {top.number}",
        lines.integers(top.text),
        layout == "array",
    )
    if len(sizes) != (2 if is_dense else 3):
        wanted = "rows columns" if is_dense else "rows columns entries"
        raise InputError(f"{heading}: this line must give the sizes, as '{wanted}'. Correct it.")
    check_square(sizes[:2], heading)
    size = sizes[0]
    cells = size * size if symmetry == "general" else size * (size + 1) // 2
    expected = cells if is_dense else sizes[2]
    check_size(heading, size, expected)
    found = lines.numbers(text, top.number, path)
    counts, place = (
        found.counts[found.counts > 0],
        lines.at_lines(path, found.lines[found.counts > 0]),
    )
    width = 1 if is_dense else 2 if field == "pattern" else 3
    if (odd := counts != width).any():
        raise InputError(
            f"{place(int(odd.argmax()))}: it has {counts[odd.argmax()]} numbers, and the banner "
            f"asks for {width}. Correct either line."
        )
    if len(counts) != expected:
        raise InputError(
            f"{heading}: it declares {expected:,} entries, and there are {len(counts):,}. "
            "Correct the count, or get a whole copy of the file."
        )
    entries = found.values.reshape(-1, width)
    values = np.ones(expected) if field == "pattern" else weighting.checked(entries[:, -1], place)
    nodes = range(1, size + 1)
    if not is_dense:
        rows, columns = (lines.positions(entries[:, at], nodes, place) for at in (0, 1))
    elif symmetry == "general":  # an array goes column by column
        columns, rows = np.divmod(np.arange(expected, dtype=np.int32), size)
    else:
        columns, rows = (each.astype(np.int32) for each in np.triu_indices(size))
    if symmetry == "general":
        return from_entries(nodes, rows, columns, values, weighting)
    upper = np.flatnonzero(rows < columns)
    twice = upper[np.isin(pair_keys(columns[upper], rows[upper]), pair_keys(rows, columns))]
    if twice.size:
        raise InputError(
            f"{place(twice[0])}: a symmetric file lists one triangle, and this entry is in "
            "both. Write 'general' in the banner."
        )
    return Network.of(nodes, np.column_stack((rows, columns)), values)
