"""Goes through a large text a block of lines at a time, so that memory stays small."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from saltus import InputError
from saltus_formats.graphs.weights import Floats, Place
from saltus_formats.tables.cells import flags

BLOCK = 2**21  # characters
SAMPLE = 200  # lines that decide the layout
Ints = NDArray[np.int32]
_FILLED = re.compile(r"(?m)^[^\S\n]*+([^\s#%].*)")
_FLOAT = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf|infinity)$"


class Line(NamedTuple):
    number: int
    text: str


class Numbers(NamedTuple):
    values: Floats  # every number, in order
    counts: Ints  # [lines], how many each line holds
    lines: Ints  # [lines], their numbers in the file

    def line_of(self, at: int) -> int:
        return int(self.lines[np.searchsorted(np.cumsum(self.counts), at, side="right")])


def head(text: str) -> list[Line]:
    """Return the first lines that are neither empty nor comments."""
    found, number, start = [], 1, 0
    for match in itertools.islice(_FILLED.finditer(text), SAMPLE):
        number, start = number + text.count("\n", start, match.start()), match.start()
        found.append(Line(number, match[0]))
    return found


def integers(line: str) -> list[int]:
    """Return a short line's whole numbers, or nothing if it holds anything else."""
    is_sizes = re.fullmatch(r"\s*(?:[0-9]{1,30}+[\s,;]*+){1,4}", line)
    return list(map(int, re.findall(r"\d+", line))) if is_sizes else []


def blocks(text: str, after: int = 0) -> Iterator[tuple[Any, Ints]]:
    """Yield the lines below line `after`, as Arrow text, with their numbers."""
    start, number = 0, 1
    while start < len(text):
        end = text.find("\n", start + BLOCK)
        end = len(text) if end < 0 else end
        lines = pc.split_pattern(pa.array([text[start:end]]), "\n").flatten()
        skipped = max(0, after + 1 - number)
        if skipped < len(lines):
            yield lines[skipped:], np.arange(number + skipped, number + len(lines), dtype=np.int32)
        start, number = end + 1, number + len(lines)


def numbers(text: str, after: int, path: Path) -> Numbers:
    """Read the numbers below line `after`. Empty lines are kept, and comments are not."""
    parts = [Numbers(np.empty(0), np.empty(0, np.int32), np.empty(0, np.int32))]
    for block, lines in blocks(text, after):
        trimmed = pc.utf8_trim_whitespace(block)
        kept = ~flags(pc.or_(pc.starts_with(trimmed, "#"), pc.starts_with(trimmed, "%")))
        parts.append(_numbers(trimmed.filter(kept), lines[kept], path))
    return Numbers(*(np.concatenate(each) for each in zip(*parts, strict=True)))


def floats(words: Any) -> tuple[Floats, int | None]:
    """Return text as numbers, or else the position of the first word that is not one."""
    try:
        return words.cast(pa.float64()).to_numpy(), None
    except pa.ArrowInvalid:
        return np.empty(0), int(flags(pc.match_substring_regex(words, _FLOAT)).argmin())


def at_lines(path: Path, lines: Ints) -> Place:
    return lambda at: f"{path}, line {lines[at]}"


def positions(values: Floats, nodes: range, place: Place) -> Ints:
    """Return where numbered nodes are in `nodes`."""
    known = (values >= nodes.start) & (values < nodes.stop) & (values == np.floor(values))
    if not known.all():
        at = int(known.argmin())
        raise InputError(
            f"{place(at)}: there is no node {values[at]:.15g}, as the nodes are {nodes.start} to "
            f"{nodes.stop - 1}. Correct it, or the number of nodes at the top."
        )
    return values.astype(np.int32) - np.int32(nodes.start)


def _numbers(trimmed: Any, lines: Ints, path: Path) -> Numbers:
    filled = flags(pc.not_equal(trimmed, ""))
    split = pc.utf8_split_whitespace(trimmed.filter(filled))
    counts = np.zeros(len(lines), np.int32)
    counts[filled] = pc.list_value_length(split).to_numpy()
    values, bad = floats(words := split.flatten())
    found = Numbers(values, counts, lines)
    if bad is not None:
        raise InputError(
            f"{path}, line {found.line_of(bad)}: '{words[bad].as_py()[:40]}' is not a number. "
            "Correct it, or name the file's format with --format."
        )
    return found
