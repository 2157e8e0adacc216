"""Tells from its first lines how a text file of edges is laid out."""

import re
from pathlib import Path

import attrs

from saltus import InputError
from saltus_formats.files import extension
from saltus_formats.graphs import cells, headers, lines
from saltus_formats.graphs.matrices import is_adjacency
from saltus_formats.graphs.weights import Weighting

MAX_TITLES = 10  # lines above a header
MAX_UNNAMED = 4  # columns: source, target, weight and time


@attrs.frozen
class Layout:
    separator: str
    first: lines.Line  # the header, or else the first edge
    width: int  # of that line, in cells
    header: list[str] | None = None
    sizes: lines.Line | None = None  # a line of counts above the first edge
    has_attributes: bool = False
    has_titles: bool = False


def of(text: str, path: Path, format: str | None) -> Layout:
    """`format` settles the first line: "table" has a header, "gset" counts, and "edges" neither."""
    sample = lines.head(text)
    declared = re.fullmatch(r'(?i)"?sep=(.)"?[,;\t]*', sample[0].text)
    sample = [each for each in sample[bool(declared) :] if each.text.strip(",; \t")] or sample
    place = f"{path}, line {sample[0].number}"
    texts, is_tsv = [each.text for each in sample], extension(path) == ".tsv"
    separator = declared[1] if declared else cells.separator_of(texts, place, is_tsv=is_tsv)
    rows = [cells.of_line(each.text, separator) for each in sample]
    if format in (None, "table"):
        if found := _header(sample, rows, path, format):
            line, header = found
            return Layout(separator, line, len(header), header, has_titles=line != sample[0])
        if found := _commented_header(text, sample[0], len(rows[0]), separator):
            return Layout(separator, found[0], len(found[1]), found[1])
    has_attributes = bool(re.search(cells.ATTRIBUTES, sample[0].text))
    if format is None and is_adjacency(rows):
        raise InputError(
            f"{place}: this looks like an adjacency matrix. Save it as Matrix Market or one edge "
            "a line, or if these are edges, use --format edges."
        )
    is_narrow = len(rows) > 1 and len(rows[0]) == 2 and len(rows[1]) == 3
    if format == "gset" or (format is None and is_narrow and lines.integers(sample[0].text)):
        at = min(1, len(rows) - 1)
        return Layout(separator, sample[at], len(rows[at]), sizes=sample[0])
    return Layout(separator, sample[0], len(rows[0]), has_attributes=has_attributes)


def columns(
    layout: Layout, weighting: Weighting, path: Path, format: str | None
) -> headers.Columns:
    place, width = f"{path}, line {layout.first.number}", layout.width
    if layout.header:
        return headers.columns(layout.header, weighting, place, by_order=format == "table")
    if width < 2 or (layout.has_attributes and width > 2):
        raise InputError(
            f"{place}: '{layout.first.text[:60]}' is not an edge. Write two names, with a comma or "
            "a tab between them if they hold spaces, or name the file's format with --format."
        )
    if weighting.ignored or layout.has_attributes:
        return headers.Columns(0, 1, None)
    if weighting.name in (numbers := [str(at) for at in range(3, width + 1)]):
        return headers.Columns(0, 1, 2 + numbers.index(weighting.name))
    if weighting.name is not None:
        raise InputError(
            f"{place}: there is no header, so no column is named '{weighting.name}'. Add a header, "
            "give --weight a column's number from 3, or leave it out."
        )
    if width > MAX_UNNAMED and format is None:
        raise InputError(
            f"{place}: there are {width} cells and no header, so this may not be an edge. Add a "
            "header with 'source' and 'target', or name the file's format with --format."
        )
    return headers.Columns(0, 1, 2 if width > 2 else None)


def _header(
    sample: list[lines.Line], rows: list[list[str]], path: Path, format: str | None
) -> tuple[lines.Line, list[str]] | None:
    for at, row in enumerate(rows[:MAX_TITLES]):
        if not headers.named_ends(row) or any(map(headers.is_number, row)):
            continue
        # A line as wide as the header is no title, so this one may be an edge.
        if at and all(sum(map(bool, above)) != len(row) for above in rows[:at]):
            return sample[at], row
        place = f"{path}, line {sample[at].number}"
        if at and not any(set(row) & set(other) for other in rows if other is not row):
            raise InputError(
                f"{place}: this looks like a header, below lines that could be edges. Start "
                "those with '#', or if this is an edge, use --format edges."
            )
        break
    place = f"{path}, line {sample[0].number}"
    if format == "table" or (len(rows[0]) > 1 and headers.is_header(rows[0], rows[1:], place)):
        return sample[0], rows[0]
    return None


def _commented_header(
    text: str, top: lines.Line, width: int, separator: str
) -> tuple[lines.Line, list[str]] | None:
    """SNAP and others name the columns in the last comment above the edges."""
    above = text[: lines.BLOCK].split("\n", top.number)[top.number - 2 : top.number - 1]
    row = cells.of_line("".join(above).lstrip("#% \t"), separator)
    # Prose such as "edges from to" is no header.
    if len(row) == width and set(headers.named_ends(row) or ()) == {0, 1}:
        return lines.Line(top.number - 1, above[0]), row
    return None
