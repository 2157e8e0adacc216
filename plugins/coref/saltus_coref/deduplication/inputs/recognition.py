"""Recognises the records of a run among the rows of an earlier output."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import attrs
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz import fuzz, process

from saltus_coref.deduplication.inputs.coding import codes, combined, plain_values
from saltus_coref.deduplication.inputs.records import Records
from saltus_coref.matching.arrays import Array, occurrences
from saltus_formats import is_blank

# What a reference keeps in every format that it is written to.
CITED = {"author", "title", "journal", "year"}
_SAMPLE = 1000
_ALIKE = 80  # of 100, which a slip or an added word stays above


@attrs.frozen(eq=False)
class Recogniser:
    """A key gives a number to each new row and then each old one, the same to those that match."""

    new: Records
    old: Records

    @property
    def shared(self) -> list[str]:
        return [c for c in self.new.content if self.old.table.position(c) is not None]

    def is_whole(self, match: Array) -> bool:
        """Say whether the input holds most of the old rows."""
        return 2 * int(np.count_nonzero(match >= 0)) > len(self.old)

    def match(self) -> Array:
        """Return each new row's old one, or -1. The strictest keys go first."""
        match = np.full(len(self.new), -1, np.int64)
        if len(self.new) and len(self.old):
            for key in self._by_content() if self.new.id is None else self._by_id(self.new.id):
                self._pair_off(key, match)
                if np.count_nonzero(match >= 0) == min(len(self.new), len(self.old)):
                    break
        return match

    def same_file(self, match: Array) -> Array:
        return self._agree(self._files, match)

    def edited(self, match: Array) -> int:
        if self.new.id is None or not (match >= 0).any():
            return 0
        return int(np.count_nonzero((match >= 0) & ~self._agree(self._values, match)))

    def strangers(self, match: Array) -> Array:
        """Return the rows that share only an id with their old ones, if most matched rows do."""
        rows = np.flatnonzero(match >= 0)[:_SAMPLE]
        if self.new.id is None or not len(rows):
            return rows[:0]
        alike, differ = np.zeros((2, len(rows)), bool)
        for column in (each for each in self._compared if each != self.new.id):
            old = self.old.text(column)
            if 2 * len(old[:_SAMPLE].unique()) <= len(old[:_SAMPLE]):
                continue  # strangers share a country or a status too
            sides = self.new.text(column).take(rows), old.take(match[rows])
            filled = ~(is_blank(sides[0]) | is_blank(sides[1]))
            texts = (plain_values(each).to_pylist() for each in sides)
            is_near = process.cpdist(*texts, scorer=fuzz.token_set_ratio) >= _ALIKE
            alike, differ = alike | (filled & is_near), differ | (filled & ~is_near)
        found: Array = rows[differ & ~alike]
        return found if 2 * len(found) > len(rows) else rows[:0]

    def rewritten(self) -> list[str]:
        """Return the columns of dates and numbers, if they alone hide most of the old rows."""
        numeric = [column for column in self._compared if _is_numeric(self.new.text(column))]
        words = [column for column in self._compared if column not in numeric]
        if not numeric or not words or not self._may_be_whole:
            return []
        key, match = self._key(words), np.full(len(self.new), -1, np.int64)
        self._pair_off(key, match)
        telling = 2 * len(np.unique(key[len(self.new) :])) > len(self.old)
        if not telling or not self.is_whole(match):
            return []
        return [c for c in numeric if not self._agree(self._key([c]), match)[match >= 0].all()]

    def _by_id(self, column: str) -> Iterator[Array]:
        ids, new, old = codes(self._cells(column)), self.new, self.old
        yield combined(self._files, ids)
        yield combined(ids, self._values)
        # Each file may count its ids from 1, so an id alone tells only where there is one file.
        if not old.several_files and not (new.several_files and old.file_column):
            yield ids

    def _by_content(self) -> Iterator[Array]:
        ignored = [column for column in self.shared if column in self.new.ignored]
        exact = combined(self._values, self._key(ignored))
        yield from (combined(self._files, exact), exact)
        if self._compared:
            yield self._values
            if self._may_be_whole:
                yield self._key(self._compared, loose=True)
        if self.new.table.is_references and set(self.shared) >= CITED:
            cited = self._key([c for c in self.shared if c in {*CITED, "doi"}], loose=True)
            yield from (combined(self._files, cited), cited)

    @property
    def _may_be_whole(self) -> bool:
        return 2 * len(self.new) > len(self.old)

    @property
    def _compared(self) -> list[str]:
        return [column for column in self.shared if column not in self.new.ignored]

    @functools.cached_property
    def _values(self) -> Array:
        return self._key(self._compared)

    @functools.cached_property
    def _files(self) -> Array:
        new, old = self.new.files, self.old.files
        files = codes(pa.array([*new.names, *old.names], pa.string()))
        return np.asarray(files[np.concatenate([new.number, len(new.names) + old.number])])

    def _cells(self, column: str) -> Any:
        return pa.concat_arrays([r.text(column).cast("large_string") for r in (self.new, self.old)])

    def _key(self, columns: Sequence[str], loose: bool = False) -> Array:
        """A `loose` key sees no difference in case, spacing or the form of a character."""
        key = np.zeros(len(self.new) + len(self.old), np.int64)
        for column in columns:
            cells = pc.dictionary_encode(self._cells(column))
            values, number = cells.dictionary, np.arange(len(cells.dictionary))
            if loose:
                number = codes(plain_values(values))
            key = combined(key, np.where(is_blank(values), 0, number + 1)[cells.indices.to_numpy()])
        return key

    def _agree(self, key: Array, match: Array) -> Array:
        return np.asarray(key[: len(self.new)] == np.append(key[len(self.new) :], -1)[match])

    def _pair_off(self, key: Array, match: Array) -> None:
        """Among the rows not yet in `match`, pair a key's first with its first, and so on."""
        free = np.ones(len(self.old) + 1, bool)
        free[match] = False
        rows, olds = np.flatnonzero(match < 0), np.flatnonzero(free[:-1])
        sides = [key[rows], key[len(self.new) + olds]]
        turns = combined(np.concatenate(sides), np.concatenate([occurrences(s) for s in sides]))
        holder = np.full(len(turns), -1, np.int64)
        holder[turns[len(rows) :]] = olds
        match[rows] = holder[turns[: len(rows)]]


def _is_numeric(cells: Any) -> bool:
    """Say whether most cells are numbers or dates, which may spell a month."""
    sample = cells[:_SAMPLE].filter(pa.array(~is_blank(cells[:_SAMPLE])))
    numeric = pc.match_substring_regex(sample, r"^\PL*(\pL{1,3}\PL+)?\d\PL*$")
    return bool(2 * numeric.true_count > len(sample))
