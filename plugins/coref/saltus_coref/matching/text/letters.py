"""Cells as bytes, with case, accents and punctuation folded away."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from saltus import execute, kernel, unchecked_kernel
from saltus_coref.matching.arrays import Array, in_chunks
from saltus_coref.matching.text.scripts import romanised
from saltus_formats import is_blank

MAX_LETTERS = 500  # of a cell that are compared
SPACE, ZERO, NINE = b" 09"
IDEOGRAPHS = 0x2E80  # from here on a character says as much as two letters
CHUNK = 50_000


class Texts(NamedTuple):
    """Record by record, so that comparing two reads two stretches of memory."""

    letters: Array  # uint8; one space between words
    start: Array  # int64[records * fields + 1], offsets into `letters`
    fields: int

    @property
    def records(self) -> int:
        return (len(self.start) - 1) // self.fields

    def cell(self, record: int, field: int) -> bytes:
        at = record * self.fields + field
        return bytes(self.letters[self.start[at] : self.start[at + 1]])

    def take(self, records: Array, workers: int = 1) -> "Texts":
        parts = in_chunks(lambda a, b: self._taken(records[a:b]), len(records), CHUNK, workers)
        return joined(parts)

    def without(self, cells: Array) -> "Texts":
        """Blank the cells that bool[records, fields] flags."""
        start = np.r_[0, np.cumsum(np.diff(self.start) * ~cells.ravel())]
        kept = Texts(np.empty(start[-1], np.uint8), start, self.fields)
        execute(copy_runs, self.letters, self.start[:-1], kept.letters, start)
        return kept

    def _taken(self, records: Array) -> "Texts":
        cells = np.asarray(records)[:, None] * self.fields + np.arange(self.fields + 1)
        lengths = np.diff(self.start[cells])
        start = np.r_[0, np.cumsum(lengths)]
        taken = Texts(np.empty(start[-1], np.uint8), start, self.fields)
        source = self.start[cells[:, 0]]
        execute(copy_runs, self.letters, source, taken.letters, start[:: self.fields].copy())
        return taken


def joined(parts: Sequence[Texts]) -> Texts:
    ends = np.cumsum([0, *(len(each.letters) for each in parts)])
    starts = [each.start[:-1] + end for each, end in zip(parts, ends, strict=False)]
    letters = np.concatenate([each.letters for each in parts])
    return Texts(letters, np.concatenate([*starts, ends[-1:]]), parts[0].fields)


def side_by_side(columns: Sequence[Texts]) -> Texts:
    """Make records of texts that have one field each."""
    ends = np.cumsum([0, *(len(each.letters) for each in columns)])
    source = np.column_stack([e.start[:-1] + at for e, at in zip(columns, ends, strict=False)])
    start = np.r_[0, np.cumsum(np.column_stack([np.diff(each.start) for each in columns]))]
    texts = Texts(np.empty(start[-1], np.uint8), start, len(columns))
    letters = np.concatenate([each.letters for each in columns])
    execute(copy_runs, letters, source.ravel(), texts.letters, start)
    return texts


def fold(columns: Sequence[Any]) -> Texts:
    return side_by_side([fold_column(romanised(each)) for each in columns])


def fold_column(cells: Any) -> Texts:
    """Fold an Arrow array of romanised strings. A placeholder such as NULL becomes empty."""
    import pyarrow as pa

    blank = np.ascontiguousarray(is_blank(cells))
    cells = cells.cast(pa.large_string())
    _, offsets, content = cells.buffers()
    ends = np.frombuffer(offsets, np.int64)[cells.offset : cells.offset + len(cells) + 1]
    out = Texts(np.empty(ends[-1] - ends[0], np.uint8), np.zeros(len(cells) + 1, np.int64), 1)
    execute(_fold, np.frombuffer(content or b"", np.uint8), ends, blank, out)
    return out._replace(letters=out.letters[: out.start[-1]])


@kernel
def is_digit(letter: int) -> bool:
    return ZERO <= letter <= NINE


@kernel
def _is_mark(code: int) -> bool:
    if code < 0xC0:
        return not (is_digit(code) or 97 <= code | 32 <= 122)
    return 0x2000 <= code < 0x2070 or 0x3000 <= code < 0x3005 or code == 0xFFFD


@kernel
def _whole_number(content: Array, first: int, last: int) -> tuple[int, int]:
    """Trim what spreadsheets add to a number or drop from it: a final .0, and leading zeros."""
    end = last
    if end - first > 2 and content[end - 2] == 46 and content[end - 1] == ZERO:
        end -= 2
    for at in range(first, end):
        if not is_digit(content[at]):
            return first, last
    while first < end - 1 and content[first] == ZERO:
        first += 1
    return first, end


@kernel
def _fold(content: Array, ends: Array, blank: Array, out: Texts) -> None:
    """A script that stays beyond ASCII maps one to one onto the upper 128 bytes."""
    letters, size = out.letters, 0
    for cell in range(len(blank)):
        at, last = _whole_number(content, ends[cell], ends[cell + 1])
        first, gap = size, False
        while at < last and size - first < MAX_LETTERS - 2 and not blank[cell]:
            code, width = content[at] + 0, 1
            if code >= 0xC0:
                width = 2 + (code >= 0xE0) + (code >= 0xF0)
                code &= 0x7F >> width
                for more in range(at + 1, at + width):
                    code = code << 6 | content[more] & 0x3F
            at += width
            if _is_mark(code):
                gap = size > first
            else:
                if gap:
                    letters[size], size, gap = SPACE, size + 1, False
                if code >= IDEOGRAPHS:
                    letters[size], size = 128 | code >> 7 & 127, size + 1
                letters[size] = code | 32 if code < 128 else 128 | code & 127
                size += 1
        out.start[cell + 1] = size


@unchecked_kernel
def copy_runs(values: Array, source: Array, out: Array, start: Array) -> None:
    """Fill each range of `out` from its place in `values`."""
    for run in range(len(source)):
        shift = source[run] - start[run]
        for at in range(start[run], start[run + 1]):
            out[at] = values[at + shift]
