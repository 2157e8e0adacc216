"""Matches the records of a run to the rows of an earlier output."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from saltus import InputError
from saltus_coref.arrays import Array
from saltus_coref.deduplication.added import FILE, added_columns, columns_like
from saltus_coref.deduplication.coding import Coded, coded, codes, combined, occurrence
from saltus_coref.deduplication.records import Records, check_ids
from saltus_coref.deduplication.settings import is_path
from saltus_formats import Table, as_table, is_blank, read_table
from saltus_formats.joining import join
from saltus_formats.references.headers import aligned

# What a reference keeps in every format that it is written to.
_CITED = {"author", "title", "journal", "year"}


@attrs.frozen(eq=False)
class History:
    """What an earlier output says of the records of this run."""

    table: Table
    before: Array  # int[rows]: the id that each record's entity had, or -1
    highest: int  # of the earlier ids
    carried: Array  # the earlier rows that were put before the input's
    edited: int  # records that were matched by id, but have other values
    dropped: int  # earlier rows that the input no longer has


def continue_from(previous: Any, records: Records) -> tuple[Records, History]:
    """Return the records to resolve, and their history.

    An input that holds most of the earlier rows is the whole data, and those that it lacks are
    gone. Any other input is a batch of new records, to add to the earlier ones.
    """
    table = read_table(previous) if is_path(previous) else as_table(previous)
    ours = {name: columns[-1] for name, columns in added_columns(table).items()}
    entity = _entities(table, ours.get("entity"))
    records = _aligned_with(table, records)
    old = _as_records(table, ours, records)
    match, edited = _match(records, old)
    if 2 * np.count_nonzero(match >= 0) > len(old):
        carried = np.arange(0)
    else:
        if records.id is None:
            # A new record that equals an old one is its duplicate, unless it is of the same file.
            file = _file_numbers(records, old)
            match[file[: len(records)] != np.append(file[len(records) :], -1)[match]] = -1
        carried = np.setdiff1d(np.arange(len(old)), match)
    before = np.concatenate([entity[carried], np.append(entity, -1)[match]])
    dropped = len(old) - len(carried) - int(np.count_nonzero(match >= 0))
    history = History(table, before, int(entity.max(initial=-1)), carried, edited, dropped)
    return (_joined(old, carried, records, ours) if len(carried) else records), history


def _entities(table: Table, column: str | None) -> Array:
    if column is None:
        fix = "Give --previous an output of `saltus dedupe`."
        if table.position("entity") is None:
            raise InputError(f"{table.source}: there is no column 'entity'. {fix}")
        cells = table.array("entity", "--previous")
        row = pc.index(pc.match_substring_regex(cells, r"^\s*\d{0,15}\s*$"), False).as_py()
        raise InputError(f"{table.locate(row)}: its entity is not a whole number. {fix}")
    cells = pc.utf8_trim_whitespace(table.array(column, "--previous"))
    numbers = pc.if_else(pc.equal(cells, ""), "-1", cells).cast(pa.float64())
    return np.asarray(numbers.to_numpy(), np.int64)


def _aligned_with(earlier: Table, new: Records) -> Records:
    """Give a database's CSV export the columns of the references that it is added to."""
    if not set(earlier.columns) >= _CITED or set(new.table.columns) >= _CITED:
        return new
    table = aligned(new.table)
    renamed = dict(zip(new.table.columns, table.columns, strict=False))
    return attrs.evolve(
        new,
        table=table,
        id=new.id and renamed[new.id],
        source=new.source and renamed[new.source],
        ignored=tuple(renamed[column] for column in new.ignored),
    )


def _as_records(table: Table, ours: dict[str, str], new: Records) -> Records:
    """View the earlier output as records, with the input's spelling of each column."""
    for column, flag in ((new.id, "--id"), (new.source, "--source")):
        if column is not None and len(table) and column != new.file_column:
            table.array(column, flag)
    files = Coded([Path(table.source).name], np.zeros(len(table), np.int32))
    if FILE in ours:
        files = coded(table.array(ours[FILE], "--previous"))
    added = tuple(c for name, c in ours.items() if name != FILE)
    old = Records(table, files, ours.get(FILE), new.id, added=added)
    if len(table) and len(new) and not _shared(new, old):
        raise InputError(
            f"{table.source}: it has no column in common with {new.table.source}. "
            "Give --previous an earlier output for the same kind of records."
        )
    return old


def _shared(new: Records, old: Records) -> list[str]:
    return [column for column in new.content if old.table.position(column) is not None]


def _file_numbers(new: Records, old: Records) -> Array:
    """Number the files of the new rows, and then of the old, by their names."""
    files = codes(pa.array([*new.files.names, *old.files.names], pa.string()))
    rows = np.concatenate([new.files.number, len(new.files.names) + old.files.number])
    return np.asarray(files[rows])


def _match(new: Records, old: Records) -> tuple[Array, int]:
    """Return each record's earlier row or -1, and how many of those were edited."""
    match = np.full(len(new), -1, np.int64)
    if not len(new) or not len(old):
        return match, 0

    def key(columns: Sequence[str], start: Array) -> Array:
        for column in columns:
            cells = pa.concat_arrays(
                [each.text(column).cast("large_string") for each in (new, old)]
            )
            values = pc.dictionary_encode(cells)
            number = np.asarray(values.indices.to_numpy(), np.int64)
            start = combined(start, np.where(is_blank(values.dictionary)[number], 0, number + 1))
        return start

    shared, nothing = _shared(new, old), np.zeros(len(new) + len(old), np.int64)
    compared = [column for column in shared if column not in new.ignored]
    values = key(compared, nothing)
    exact = key([column for column in shared if column in new.ignored], values)
    file = _file_numbers(new, old)
    keys = [combined(file, exact), exact, *([values] if compared else [])]
    if new.table.is_references and set(shared) >= _CITED:
        cited = key([column for column in shared if column in {*_CITED, "doi"}], nothing)
        keys += [combined(file, cited), cited]
    if new.id is not None:
        ids = codes(pa.concat_arrays([r.text(new.id).cast("large_string") for r in (new, old)]))
        keys = [combined(file, ids), combined(ids, values)]
        # Each file may count its ids from 1, so an id alone tells only where there is one file.
        if not old.several_files and not (new.several_files and old.file_column):
            keys.append(ids)
    for each in keys:
        _pair_off(each[: len(new)], each[len(new) :], match)
    found = np.flatnonzero(match >= 0)
    return match, int(np.count_nonzero(values[found] != values[len(new) + match[found]]))


def _pair_off(new: Array, old: Array, match: Array) -> None:
    """Among the rows not yet in `match`, pair a key's first with its first, and so on."""
    free = np.ones(len(old) + 1, bool)
    free[match] = False
    rows, olds = np.flatnonzero(match < 0), np.flatnonzero(free[:-1])
    if len(rows) and len(olds):
        turns = np.concatenate([occurrence(new[rows]), occurrence(old[olds])])
        keys = combined(np.concatenate([new[rows], old[olds]]), turns)
        holder = np.full(len(keys), -1, np.int64)
        holder[keys[len(rows) :]] = olds
        match[rows] = holder[keys[: len(rows)]]


def _joined(old: Records, carried: Array, new: Records, ours: dict[str, str]) -> Records:
    """Put the carried rows before the input's."""
    first, second = old.table.take(carried), new.table
    reused = {}
    for name, column in ours.items():
        if name != FILE and second.position(column) is None:
            reused[name] = column
        elif name in ("entity", "confidence"):  # the input has a column of its own by this name
            first = first.with_column(column, pa.nulls(len(first), pa.string()))
    named = [pa.array(r.files.names, pa.string()) for r in (old, new)]
    each_file = [named[0].take(old.files.number[carried]), named[1].take(new.files.number)]
    file_column = new.file_column or old.file_column
    if file_column is not None:
        first = first.with_column(file_column, each_file[0])
        second = second.with_column(file_column, each_file[1])
    table = join([first, second], f"{old.table.source}, {new.table.source}")
    table.file_column = file_column
    names, number = coded(pa.concat_arrays(each_file))

    def spelt(column: str) -> str:
        return table.columns[table.position(column) or 0]

    earlier = [*old.added, *new.added, *columns_like(table, FILE)]
    records = Records(
        table,
        Coded(list(dict.fromkeys([*names, *new.files.names])), number),
        file_column,
        id=new.id and spelt(new.id),
        source=new.source and spelt(new.source),
        ignored=tuple(map(spelt, new.ignored)),
        added=tuple(spelt(column) for column in earlier if column != file_column),
        reused=reused,
    )
    check_ids(records)
    return records
