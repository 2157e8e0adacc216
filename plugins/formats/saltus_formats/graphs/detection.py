"""Tells a file's format by its content, and then by its extension."""

import re
from contextlib import suppress
from pathlib import Path

from saltus import InputError
from saltus_formats.files import extension, read_text
from saltus_formats.graphs import (
    cplib,
    edge_lists,
    graphml,
    layouts,
    lines,
    matrix_market,
    metis,
    tables,
)
from saltus_formats.graphs.network import Network
from saltus_formats.graphs.weights import Weighting

_READERS = {"metis": metis, "cplib": cplib, "matrix-market": matrix_market, "graphml": graphml}
_NAMED = {".graph": "metis", ".metis": "metis", ".mtx": "matrix-market", ".graphml": "graphml"}
_WORKBOOKS = (".xlsx", ".xlsm", ".xls")
_RECORDS = (".parquet", ".json", ".jsonl", ".ndjson")
_DELIMITED = (".csv", ".tsv", ".tab", ".psv")
_UNREAD = {
    r"<[?!]\w|<(gexf|html)\b": "XML other than GraphML",
    r"(?i:\*(vertices|network)\b)": "Pajek's format",
    r'(Creator\s+".*\s+)?(Version.*\s+)?graph\s*\[': "GML",
    r"(strict\s+)?(di)?graph\b[^\n{]*\s*\{\s*\n": "Graphviz's format",
    r"(c\b.*\n)*p\s+[a-z]+\s+\d+\s+\d+": "DIMACS's format",
}


def read(path: Path, weighting: Weighting, format: str | None) -> Network:
    suffix, declared = extension(path), format == "table"
    if format in (None, "table") and (path.is_dir() or suffix in _WORKBOOKS + _RECORDS):
        return tables.read(path, weighting, declared=declared, judge=suffix in _WORKBOOKS)
    text = read_text(path)
    if not (sample := lines.head(text)):
        return Network.of([], [])
    format = format or _format(text, sample, path)
    if format in _READERS:
        network: Network = _READERS[format].read(text, sample[0], path, weighting)
        return network
    if format is None and _may_be_metis(text, sample[0]):
        # Lines that mirror each other and match both counts do not happen by chance.
        with suppress(InputError):
            return metis.read(text, sample[0], path, weighting)
    layout = layouts.of(text, path, format)
    # The reader of tables knows cells of several lines, but not comments. It reads the file anew.
    is_table = layout.header and suffix in _DELIMITED and layout.separator != " "
    if is_table and path.is_file() and not layout.has_titles and not _has_comments(text, layout):
        del text
        return tables.read(path, weighting, declared=declared, judge=True)
    return edge_lists.read(text, layout, path, weighting, format)


def _format(text: str, sample: list[lines.Line], path: Path) -> str | None:
    top = "\n".join(each.text.strip() for each in sample)
    if re.match(r"(?i)\s*%%?MatrixMarket", text):
        return "matrix-market"
    if top.startswith("<") and "<graphml" in top:
        return "graphml"
    for start, name in _UNREAD.items():
        if re.match(start, top):
            raise InputError(f"{path}: this is {name}. Export it as GraphML, or one edge a line.")
    if len(lines.integers(sample[0].text)) == 1 and extension(path) not in _DELIMITED:
        return "cplib"
    return _NAMED.get(extension(path))


def _may_be_metis(text: str, top: lines.Line) -> bool:
    sizes = lines.integers(top.text)
    return len(sizes) > 1 and sizes[1] > 0 and 0 < sizes[0] <= text.count("\n") <= 2 * sizes[0] + 9


def _has_comments(text: str, layout: layouts.Layout) -> bool:
    """Below a header, a name such as #python does not start a comment."""
    above = text[: lines.BLOCK].split("\n", layout.first.number)[: layout.first.number]
    return any(each.lstrip().startswith(lines.COMMENT) for each in above) or bool(
        re.search(r"\n[#%]+\s", text)
    )
