"""Tells a header from an edge, and which of its columns hold what."""

import itertools
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from saltus import InputError
from saltus_formats.graphs.matrices import is_adjacency
from saltus_formats.graphs.weights import Weighting
from saltus_formats.tables.grid import SAMPLE
from saltus_formats.tables.numbers import is_number

Row = Sequence[str]
MAX_TITLES = 10  # lines above a header
_NODE = "(?:node|vertex|id|name|label|index|gene|protein|user|person|author|item|actor|character)"
# In order of preference: a table may have both `from,to` and the times `start,end`.
_ENDS = (
    ("source|src", "target|tgt|trg|dst|dest|destination"),
    ("from", "to"),
    ("origin", "dest|destination"),
    ("sender", "receiver|recipient"),
    ("follower", "followee|followed"),
    ("citing", "cited"),
    ("parent", "child"),
    ("ego", "alter"),
    ("head", "tail"),
    ("start", "end"),
)
_TWINS = {("1", "2"), ("0", "1"), ("a", "b"), ("u", "v"), ("i", "j"), ("x", "y"), ("l", "r")}
_WEIGHTS = "weights?|edgeweight|w|wt|value|rating|sign|strength|score|count|similarity|affinity"
_NO_WEIGHT = r".*(type|label|key|index|time|timestamp|date|year|month|day)|unnamed.*|column\d+"
_ID = r"(?i:(.*[\W_]|edge|row)?id)|.*[a-z]I[dD]"  # but not `paid` or `bid`
_EITHER = (
    "If it is a header, use --format table. If it is an edge, use --format edges, or put the "
    "header 'source,target' above it."
)


class Columns(NamedTuple):
    source: int
    target: int
    weight: int | None


def named_ends(row: Row) -> tuple[int, int] | None:
    """Find the columns that are called source and target, or the like."""
    words = [_plain(cell) for cell in row]
    for ends, affix in itertools.product(_ENDS, ("", f"{_NODE}{{0,2}}")):
        source, target = (
            [at for at, word in enumerate(words) if re.fullmatch(f"{affix}({end}){affix}", word)]
            for end in ends
        )
        if source and target:
            return source[0], target[0]
    return None


def find_header(
    format: str | None,
    weight: str | None,
    sample: Sequence[tuple[int, list[str]]],
    place: Callable[[int], str],
) -> int | None:
    """`format` settles the first row: "table" has a header, and "edges" and "gset" have none."""
    rows = [row for _, row in sample]
    if format in ("edges", "gset"):
        return None
    for at, row in enumerate(rows[:MAX_TITLES]):
        is_title = all(sum(map(bool, above)) != len(row) for above in rows[:at])
        if is_title and _heads_matrix(row, rows[at + 1 :]):
            return at
        if at and named_ends(row) and not any(map(is_number, row)):
            if is_title:
                return at
            # A line as wide as the header is no title, so this one may be an edge.
            if not any(set(row) & set(other) for other in rows if other is not row):
                raise InputError(
                    f"{place(sample[at][0])}: this looks like a header, below lines that could be "
                    "edges. Start those with '#', or if this is an edge, use --format edges."
                )
        if named_ends(row):
            break
    if format == "matrix":
        return None if all(map(is_number, rows[0])) else 0
    if format == "table" or (weight and weight in rows[0][2:] and not is_number(weight)):
        return 0
    return 0 if len(rows[0]) > 1 and _is_header(rows, place(sample[0][0])) else None


def _heads_matrix(first: Row, rest: Sequence[Row]) -> bool:
    """Its names are those that start the rows, or there is a row of numbers for each."""
    if len(first) < 3 or len(rest) < 2 or not all(is_number(c) for r in rest for c in r[1:] if c):
        return False
    if not is_number(first[0]) and {row[0] for row in rest} <= set(first[1:]):
        return True
    has_row_each = len(rest) == len(first) or SAMPLE - MAX_TITLES < len(rest) < len(first)
    is_named = list(first) == list(map(str, range(len(first)))) or not any(map(is_number, first))
    is_square = len(first) > 4 or is_adjacency(rest)
    return has_row_each and is_named and is_square and not named_ends(first)


def _is_header(rows: Sequence[Row], place: str) -> bool:
    """Judge a first row by the rows below it. Raises where it could be either."""
    first, *rest = rows
    rest = [row for row in rest if list(row) != list(first)]
    named, twins = named_ends(first), _twin_ends(first)
    ends = named or twins or (0, 1)
    names = {row[at] for row in rest for at in ends if at < len(row)}
    over_numbers = bool(rest) and any(
        all(is_number(row[at]) for row in rest if at < len(row)) for at in range(len(first))
    )
    has_weight = any(re.fullmatch(_WEIGHTS, _plain(cell)) for cell in first[2:])
    if any(map(is_number, first)):
        if not named or not rest or names & set(first[:2]):
            return False
    elif named:
        if over_numbers or len(first) > 2 or not names & set(first):
            return True
    elif twins:
        stem = _plain(first[twins[0]])[:-1]
        suffix = r"\d+" if _plain(first[twins[0]])[-1].isdigit() else "[a-z]"
        alike = any(re.fullmatch(stem + suffix, _plain(each)) for each in names)
        is_long = len(stem) > 1
        if has_weight or (not alike and (over_numbers or re.fullmatch(f"{_NODE}+", stem))):
            return True
        if not is_long and (not rest or (alike and _is_like_edges(first, names))):
            return False
    elif has_weight:
        return True
    elif not rest or names & set(first[:2]) or (not over_numbers and _is_like_edges(first, names)):
        return False
    shown = ", ".join(first)[:80]
    raise InputError(f"{place}: '{shown}' could be a header or an edge. {_EITHER}")


def _is_like_edges(first: Row, names: set[str]) -> bool:
    """Words that are on no other line may be a header, unless they are made as the names are."""

    def shape(name: str) -> str:
        return re.sub(r"\d+", "0", name) if len(name) > 1 else ""

    is_usual = first[0].lower() + first[1].lower() in ("uv", "ij", "xy")
    is_alike = {shape(each) for each in first[:2]} <= set(map(shape, names)) and not is_usual
    return is_alike or bool(names & set(first[:2])) or first[-1].startswith("{")


def columns(
    header: Row, weighting: Weighting, place: str, is_numeric: Callable[[int], bool], by_order: bool
) -> Columns:
    """Choose the columns. With `by_order`, the first two are the ends if no names say so."""
    words = [_plain(each) for each in header]
    ends = named_ends(header) or _twin_ends(header)
    chosen = weighting.among(header, place)
    others = [at for at, word in enumerate(words) if word and at not in (ends or ())]
    usual = [at for at in others if re.fullmatch(_WEIGHTS, words[at])]
    weights = usual if chosen is None else [header.index(chosen)]
    others = [at for at in others if at not in weights]
    if not ends and (len(others) == 2 or (by_order and len(others) > 2)):
        ends, others = (others[0], others[1]), others[2:]
    if not ends:
        raise InputError(
            f"{place}: cannot tell which columns hold the two ends of an edge, among "
            f"{', '.join(header)[:200]}. Name them 'source' and 'target'."
        )
    if weighting.ignored:
        return Columns(*ends, None)
    if len(weights) > 1:
        raise InputError(
            f"{place}: both '{header[weights[0]]}' and '{header[weights[1]]}' could be the weight. "
            "Choose with --weight, or use --weight none."
        )
    others = [at for at in others if not re.fullmatch(_ID, header[at].strip())]
    unread = (at for at in others if not re.fullmatch(_NO_WEIGHT, words[at]) and is_numeric(at))
    if not weights and (at := next(unread, None)) is not None:
        raise InputError(
            f"{place}: no column is named 'weight', but '{header[at][:40]}' could be it. Name the "
            "weight's column with --weight, or use --weight none."
        )
    return Columns(*ends, weights[0] if weights else None)


def _twin_ends(row: Row) -> tuple[int, int] | None:
    """Find neighbours such as `node1,node2` or `u,v`."""
    for at, (one, other) in enumerate(itertools.pairwise(map(_plain, row))):
        if one[:-1] == other[:-1] and (one[-1:], other[-1:]) in _TWINS:
            return at, at + 1
    return None


def _plain(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell[:100].lower())
