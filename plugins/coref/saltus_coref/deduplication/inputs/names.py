"""Names records, and finds them by name.

A name is the record's id or else its number from 1, after `FILE:` if there are several files.
A number that we write ends in `#` and a digest of the values, so it survives sorting the file.
"""

import functools
import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Callable, Sequence

import attrs
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from saltus import InputError
from saltus_coref.deduplication.display import listed, shorten
from saltus_coref.deduplication.inputs.records import Records, bare
from saltus_coref.deduplication.inputs.sources import find_file
from saltus_coref.matching.arrays import Array, occurrences

_NUMBERED = re.compile(r"(?:(.*):)?([0-9]{1,15})(?:\.0+)?(?:#([0-9a-f]{8}))?", re.S)
_BATCH = 50_000  # rows held as Python strings at once


class _NotFoundError(Exception):
    """The cause and the fix, to follow the name in a message."""


@attrs.frozen(eq=False)
class Names:
    records: Records

    def short(self, rows: Sequence[int] | Array) -> list[str]:
        """Return the names that people read and type."""
        records, rows = self.records, np.asarray(rows, np.int64)
        if records.id is not None:
            names = [name.strip() for name in records.table.take(rows).column(records.id, "--id")]
        else:
            numbers = self._within_file[rows] if records.several_files else rows
            names = [str(number + 1) for number in numbers.tolist()]
        if not records.several_files:
            return names
        files = [records.files.names[at] for at in records.files.number[rows]]
        return [f"{file}:{name}" for file, name in zip(files, names, strict=True)]

    def stable(self, rows: Sequence[int] | Array) -> list[str]:
        """Return the names to keep in a file."""
        if self.records.id is not None:
            return self.short(rows)
        return [f"{n}#{d}" for n, d in zip(self.short(rows), self._digests(rows), strict=True)]

    def find(self, names: Sequence[str], locate: Callable[[int], str]) -> Array:
        """Return each name's row. `locate` says where a name is written, given its position."""
        names = bare(pa.array(names, pa.string())).to_pylist()
        lookup = self._by_number(names) if self.records.id is None else self._by_id(names)
        rows = np.empty(len(names), np.int64)
        for at, name in enumerate(names):
            try:
                rows[at] = lookup(name)
            except _NotFoundError as error:
                raise InputError(f"{locate(at)}: '{shorten(name, 60)}' {error}") from None
        return rows

    def _by_id(self, names: Sequence[str]) -> Callable[[str], int]:
        records = self.records
        ids = records.text(str(records.id))
        wanted = {*names, *(rest for name in names for _, rest in _splits(name))}
        rows = np.flatnonzero(pc.is_in(ids, pa.array(wanted, ids.type)))
        holders = defaultdict(list)
        for row, each in zip(rows.tolist(), ids.take(rows).to_pylist(), strict=True):
            holders[each].append(row)
        file_of = functools.cache(functools.partial(find_file, records.files.names))

        def lookup(name: str) -> int:
            found = holders.get(name, [])
            qualified = [
                row
                for file, rest in _splits(name)
                for row in holders.get(rest, [])
                if records.files.number[row] == file_of(file)
            ]
            found = (qualified or found) if records.several_files else (found or qualified)
            if len(found) == 1:
                return found[0]
            if found:
                choices = listed(self.short(found))
                raise _NotFoundError(f"is an id in several files. Write one of: {choices}.")
            if (numbered := _NUMBERED.fullmatch(name)) and numbered[3]:
                raise _NotFoundError("was named by a run without --id. Leave --id out.")
            raise _NotFoundError(
                f"is not an id in the column '{records.id}' of {records.table.name}. "
                "Correct it, or leave it out."
            )

        return lookup

    def _by_number(self, names: Sequence[str]) -> Callable[[str], int]:
        @functools.cache
        def rows_of(file: str | None) -> Array:
            if file is None:
                return np.arange(len(self.records))
            return np.flatnonzero(
                self.records.files.number == find_file(self.records.files.names, file)
            )

        def stated(name: str) -> int | None:
            parts = _NUMBERED.fullmatch(name)
            if parts is None or not 1 <= int(parts[2]) <= len(rows_of(parts[1])):
                return None
            return int(rows_of(parts[1])[int(parts[2]) - 1])

        rows = sorted({row for name in names if (row := stated(name)) is not None})
        digests = dict(zip(rows, self._digests(rows), strict=True))

        def lookup(name: str) -> int:
            if (parts := _NUMBERED.fullmatch(name)) is None:
                raise _NotFoundError(f"is not a record's number. {self._advice(name)}")
            row, digest = stated(name), parts[3]
            if row is not None and digest in (None, digests[row]):
                return row
            if digest is not None:
                return self._moved(digest, rows_of(parts[1]))
            files = self.records.files.names
            if parts[1] is not None and find_file(files, parts[1]) is None:
                raise _NotFoundError(f"names no input file. Choose from: {listed(files)}.")
            raise _NotFoundError(
                f"is not a record's number: they run from 1 to {len(rows_of(parts[1])):,}. "
                f"{self._advice(name)}"
            )

        return lookup

    def _moved(self, digest: str, in_file: Array) -> int:
        found = np.flatnonzero(self._all_digests == int(digest, 16))
        if not len(found):
            raise _NotFoundError(
                "names a record that has since been changed or removed. Leave it out. "
                "To edit records and keep their labels, name them by a column, with --id."
            )
        return int(found[np.argmax(np.isin(found, in_file))])

    def _advice(self, name: str) -> str:
        for column in self.records.content:
            if pc.index(self.records.text(column), name).as_py() >= 0:
                return f"It is in the column '{column}': add --id {column}."
        return "Count records from 1, or name their column of ids with --id."

    def _digests(self, rows: Sequence[int] | Array) -> list[str]:
        # Blanks are left out, because joining another file adds empty columns.
        return [
            hashlib.blake2s(
                json.dumps(sorted(" ".join(v.split()) for v in values if v)).encode(), digest_size=4
            ).hexdigest()
            for values in self.records.values(rows, self.records.content)
        ]

    @functools.cached_property
    def _all_digests(self) -> Array:
        rows = np.arange(len(self.records))
        batches = (rows[start : start + _BATCH] for start in range(0, len(rows), _BATCH))
        return np.fromiter((int(d, 16) for each in batches for d in self._digests(each)), np.int64)

    @functools.cached_property
    def _within_file(self) -> Array:
        return occurrences(self.records.files.number)


def _splits(name: str) -> list[tuple[str, str]]:
    """Return each way to read `FILE:ID`, since either may hold a colon."""
    return [(name[:at], name[at + 1 :].strip()) for at, each in enumerate(name) if each == ":"]
