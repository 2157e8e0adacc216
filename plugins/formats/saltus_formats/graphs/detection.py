"""Tells a file's format by its content, and then by its extension."""

import functools
import re
from contextlib import suppress
from pathlib import Path

import attrs

from saltus import InputError
from saltus_formats.files import extension
from saltus_formats.graphs import cplib, edge_tables, graphml, headers, lines, matrix_market, metis
from saltus_formats.graphs.network import Network
from saltus_formats.graphs.weights import Weighting
from saltus_formats.tables.lists import ListFile

_READERS = {"metis": metis, "cplib": cplib, "matrix-market": matrix_market, "graphml": graphml}
_NAMED = {".graph": "metis", ".metis": "metis", ".mtx": "matrix-market", ".graphml": "graphml"}
_DELIMITED = (".csv", ".tsv", ".tab", ".psv")
_LGL, _ADJACENCY_LIST = "LGL's format", "a list of each node's neighbours"
_UNREAD_NAMES = {".lgl": _LGL, ".adjlist": _ADJACENCY_LIST, ".multiline_adjlist": _ADJACENCY_LIST}
_UNREAD = {
    r"<[?!]\w|<(gexf|html)\b": "XML other than GraphML",
    r"(?i:\*(vertices|network)\b)": "Pajek's format",
    r'(Creator\s+".*\s+)?(Version.*\s+)?graph\s*\[': "GML",
    r"(strict\s+)?(di)?graph\b[^\n{]*\s*\{\s*\n": "Graphviz's format",
    r"(c\b.*\n)*p\s+[a-z]+\s+\d+\s+\d+": "DIMACS's format",
}


def read(path: Path, weighting: Weighting, format: str | None) -> Network:
    file, comments = ListFile(path), ""
    if (text := file.text) is not None:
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
        comments = text[: text.index(sample[0].text)]
    elif format in _READERS:
        raise InputError(f"{path}: this is a table, and not {format}. Leave out --format.")
    del text
    # KONECT and SNAP say in a comment what kind of graph it is.
    if re.match(r"\s*(% asym|# Directed graph)\b", comments):
        weighting = attrs.evolve(weighting, directed=weighting.directs(True))
    table = file.table(functools.partial(headers.find_header, format, weighting.name))
    has_sides = bool(re.match(r"\s*% ?bip\b", comments))
    return edge_tables.from_file(table, file.has_header, weighting, format, has_sides)


def _format(text: str, sample: list[lines.Line], path: Path) -> str | None:
    top = "\n".join(each.text.strip() for each in sample)
    if re.match(r"(?i)\s*%%?MatrixMarket", text):
        return "matrix-market"
    if top.startswith("<") and "<graphml" in top:
        return "graphml"
    names = (name for start, name in _UNREAD.items() if re.match(start, top))
    if (
        name := next(names, None)
        or _UNREAD_NAMES.get(extension(path))
        or _by_comments(text, sample)
    ):
        raise InputError(f"{path}: this is {name}. Export it as GraphML, or one edge a line.")
    if len(lines.integers(sample[0].text)) == 1 and extension(path) not in _DELIMITED:
        return "cplib"
    return _NAMED.get(extension(path))


def _may_be_metis(text: str, top: lines.Line) -> bool:
    sizes = lines.integers(top.text)
    return len(sizes) > 1 and sizes[1] > 0 and 0 < sizes[0] <= text.count("\n") <= 2 * sizes[0] + 9


def _by_comments(text: str, sample: list[lines.Line]) -> str | None:
    """LGL heads each node's neighbours with `# name`. networkx signs its adjacency lists."""
    head = text[: 2**16]
    if re.match(r"#.*\n# GMT ", head):
        return _ADJACENCY_LIST
    headings = set(re.findall(r"(?m)^# (\S+)$", head))
    is_lgl = re.match(r"\s*# \S+\n", head) and all(len(e.text.split()) < 3 for e in sample)
    return _LGL if is_lgl and headings & {each.text.split()[0] for each in sample} else None
