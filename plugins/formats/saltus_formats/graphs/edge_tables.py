"""A table with one edge a row, or an adjacency matrix."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from saltus import InputError
from saltus_formats.graphs import counted, headers, matrices
from saltus_formats.graphs.network import Network, numbered
from saltus_formats.graphs.nodes import encoded, respelt
from saltus_formats.graphs.weights import Floats, Weighting
from saltus_formats.tables.cells import flags
from saltus_formats.tables.numbers import is_number
from saltus_formats.tables.table import Table

SAMPLE = 200  # rows that show what a column holds
MAX_UNNAMED = 4  # columns: source, target, weight and time
UNIX_TIMES = (5e8, 2.5e9)  # seconds: 1985 to 2049


def from_file(
    table: Table, has_header: bool, weighting: Weighting, format: str | None, sides: bool = False
) -> Network:
    """Names are text. With `sides`, the two ends are nodes of different kinds."""
    if not len(table):
        return Network.of([], [])
    if format == "matrix" or (format is None and _is_matrix(table, has_header)):
        return matrices.from_table(table, has_header, weighting)
    sizes = None if has_header or format == "edges" else counted.sizes_of(table, format)
    edges = table.take(np.arange(1, len(table))) if sizes else table
    if has_header:
        chosen = _named_columns(table, weighting, by_order=format == "table")
        weights = _weights(table, chosen.weight, weighting)
    else:
        chosen, weights = headers.Columns(0, 1, None), _unnamed_weights(edges, weighting, format)
    ends = [pc.utf8_trim_whitespace(edges.array(table.columns[at])) for at in chosen[:2]]
    if sides:
        ends = [
            pc.utf8_replace_slice(e, 0, 0, f"{s} ")
            for e, s in zip(ends, ("left", "right"), strict=True)
        ]
    names, pairs = encoded([ends.pop(0)], [ends.pop()], edges.place)
    directed = weighting.directs(has_header and _says_directed(table))
    if sizes:
        nodes, pairs = counted.numbered(sizes, names, pairs, table)
        return Network.of(nodes, pairs, weights, directed=directed)
    return Network.of(*respelt(names, pairs, table), weights, directed=directed)


def from_frame(data: Any, table: Table, weighting: Weighting) -> Network:
    """Read `data`, which `table` was made from. Its names keep their types."""
    is_square = hasattr(data, "iloc") and len(data) == len(data.columns) > 1
    if is_square and set(data.index) == set(data.columns):
        matrix = data.loc[data.columns].fillna(0).infer_objects().to_numpy()
        return matrices.from_matrix(matrix, weighting, table.name, data.columns.tolist())
    if _is_matrix(table, True):
        return matrices.from_table(table, True, weighting)
    chosen, directed = _named_columns(table, weighting), weighting.directs(_says_directed(table))
    weights = _weights(table, chosen.weight, weighting)
    ends = [table.to_arrow().column(at) for at in chosen[:2]]
    kind = ends[0].type
    # Arrow has no type for most objects, so those are taken from the frame itself.
    if hasattr(data, "iloc") and any(data.dtypes.iloc[at].kind == "O" for at in chosen[:2]):
        values = [data.iloc[:, at].tolist() for at in chosen[:2]]
    elif isinstance(data, list):
        keys = list(dict.fromkeys(key for record in data for key in record))
        values = [[record.get(keys[at]) for record in data] for at in chosen[:2]]
    elif kind != ends[1].type or pa.types.is_dictionary(kind) or pa.types.is_nested(kind):
        values = [each.to_pylist() for each in ends]
    else:
        names, pairs = encoded(ends[0].chunks, ends[1].chunks, table.place)
        return Network.of(names.to_pylist(), pairs, weights, directed=directed)
    return Network.of(*numbered(zip(*values, strict=True), table.place), weights, directed=directed)


def _sample(table: Table, at: int) -> list[str]:
    cells = table.array(table.columns[at])[:SAMPLE].to_pylist()
    return [each.strip() for each in cells if each.strip()]


def _is_matrix(table: Table, has_header: bool) -> bool:
    if has_header and matrices.has_labels(table):
        return True
    width = len(table.columns)
    if width != len(table) or width < 3 or (has_header and headers.named_ends(table.columns)):
        return False
    if not all(is_number(cell) for at in range(width) for cell in _sample(table, at)):
        return False
    if width <= MAX_UNNAMED and not has_header and matrices.is_adjacency(table.rows):
        raise InputError(
            f"{table.place(0)}: this could be an adjacency matrix, or a list of edges. Say which, "
            "with --format matrix or --format edges."
        )
    return width > MAX_UNNAMED or (has_header and matrices.is_adjacency(table.rows))


def _says_directed(table: Table) -> bool:
    """Gephi has a column for it."""
    at = table.position("type")
    return at is not None and {each.lower() for each in _sample(table, at)} == {"directed"}


def _named_columns(table: Table, weighting: Weighting, by_order: bool = False) -> headers.Columns:
    def is_numeric(at: int) -> bool:
        return bool(cells := _sample(table, at)) and all(map(is_number, cells))

    return headers.columns(table.columns, weighting, table.name, is_numeric, by_order)


def _weights(table: Table, at: int | None, weighting: Weighting) -> Floats | None:
    if at is None:
        return None
    try:
        values = table.numbers(table.columns[at], "the weight")
    except InputError as error:
        raise InputError(f"{error} To ignore the weights, use --weight none.") from None
    return weighting.checked(values, table.place)


def _unnamed_weights(table: Table, weighting: Weighting, format: str | None) -> Floats | None:
    place, width = table.place(0) if len(table) else table.name, len(table.columns)
    if width < 2:
        raise InputError(
            f"{place}: this is not an edge. Write two names, with a comma or a tab between them if "
            "they hold spaces, or name the file's format with --format."
        )
    if weighting.ignored:
        return None
    if width == 3 and len(table) and table.array("3")[0].as_py().startswith("{"):
        return _weights(_from_dictionaries(table, weighting), 2, weighting)
    if weighting.name not in (None, *table.columns[2:]):
        raise InputError(
            f"{place}: there is no header, so no column is named '{weighting.name}'. Add a header, "
            "give --weight a column's number from 3, or leave it out."
        )
    if width > MAX_UNNAMED and weighting.name is format is None:
        raise InputError(
            f"{place}: there are {width} cells and no header, so this may not be an edge. Add a "
            "header with 'source' and 'target', or name the file's format with --format."
        )
    weights = _weights(table, int(weighting.name or 3) - 1, weighting) if width > 2 else None
    if weights is None or weighting.name or not len(weights):
        return weights
    if UNIX_TIMES[0] < weights.min() <= weights.max() < UNIX_TIMES[1]:
        raise InputError(
            f"{place}: the third column could be weights, but looks like times. Use --weight none "
            "to ignore it, or --weight 3."
        )
    return weights


def _from_dictionaries(table: Table, weighting: Weighting) -> Table:
    """Put each weight in place of networkx's dictionary. As there, a missing one is 1."""
    coded = table.array("3").dictionary_encode()  # most lines repeat a few
    if not (is_whole := flags(pc.match_substring_regex(coded.dictionary, r"^\{.*\}$"))).all():
        row = int(is_whole[coded.indices].argmin())
        raise InputError(f"{table.place(row)}: it ends in no dictionary, as others do. Add {{}}.")
    key = re.escape(weighting.name) if weighting.name else "[Ww]eight"
    pattern = (
        rf"""[{{,] ?['"]{key}['"]: *(?:np\.\w+\()?['"]?(?P<value>.*?)['"]?\)?(?:, ?['"]|\}}$)"""
    )
    values = pc.struct_field(pc.extract_regex(coded.dictionary, pattern), "value")
    if values.null_count == len(values):
        weighting.among(re.findall(r"'([^']*)':", coded.dictionary[0].as_py()), table.name)
    return table.with_column("3", values.fill_null("1").take(coded.indices))
