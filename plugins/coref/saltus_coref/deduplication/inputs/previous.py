"""Goes on from an earlier output: its entities, and its rows if the input lacks them."""

from pathlib import Path
from typing import Any

import attrs
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import saltus
from saltus import InputError
from saltus_coref.deduplication.inputs.added import FILE, added_columns, columns_like
from saltus_coref.deduplication.inputs.coding import Coded, coded
from saltus_coref.deduplication.inputs.recognition import CITED, Recogniser
from saltus_coref.deduplication.inputs.records import Records, check_ids, table_argument
from saltus_coref.deduplication.settings import is_path
from saltus_coref.matching.arrays import Array
from saltus_formats import Table, as_references, join_tables, read_table


@attrs.frozen(eq=False)
class History:
    """What an earlier output says of the records of this run."""

    table: Table
    before: Array  # int[rows]: the id that each record's entity had, or -1
    highest: int  # of the earlier ids
    carried: Array  # the earlier rows that were put before the input's
    edited: int  # records that were matched by id, but have other values
    dropped: int  # earlier rows that the input no longer has
    rewritten: list[str]  # columns whose changed form seems to be all that hides the earlier rows


def continue_from(
    previous: Any, records: Records, drop_missing: bool = False
) -> tuple[Records, History]:
    """Return the records to resolve, and their history.

    The earlier rows that the input lacks are put before it. With `drop_missing` the input is the
    whole data, and they are gone.
    """
    with saltus.using_encoding(None):  # --encoding is for the records, not for what we wrote
        table = read_table(previous) if is_path(previous) else table_argument("previous", previous)
    ours = {name: columns[-1] for name, columns in added_columns(table).items()}
    entity = entities_of(table, ours.get("entity"), "--previous")
    records = _aligned_with(table, records)
    old = _as_records(table, ours, records)
    recogniser = Recogniser(records, old)
    if len(old) and len(records) and not recogniser.shared:
        raise InputError(
            f"{table.name}: it has no column in common with {records.table.name}. "
            "Give --previous an earlier output for the same kind of records."
        )
    match = recogniser.match()
    rewritten = []
    if not drop_missing and len(rows := recogniser.strangers(match)):
        new_place, old_place = records.table.place(int(rows[0])), table.place(match[rows[0]])
        raise InputError(
            f"{new_place}: its id is also on {old_place}, which it would replace, but the two have "
            "nothing in common. If the input counts its ids afresh, use --ignore in place of --id. "
            "If it is the whole data, add --drop-missing."
        )
    if not (drop_missing or recogniser.is_whole(match)) and records.id is None:
        rewritten = recogniser.rewritten()
        # A new record that equals an old one is its duplicate, unless it is of the same file.
        match[~recogniser.same_file(match)] = -1
    missing = np.delete(np.arange(len(old)), match[match >= 0])
    carried, dropped = (missing[:0], len(missing)) if drop_missing else (missing, 0)
    before = np.concatenate([entity[carried], np.append(entity, -1)[match]])
    highest, edited = int(entity.max(initial=-1)), recogniser.edited(match)
    history = History(table, before, highest, carried, edited, dropped, rewritten)
    return (_joined(old, carried, records, ours) if len(carried) else records), history


def entities_of(table: Table, column: str | None, flag: str) -> Array:
    """Read an earlier output's entities, with -1 for a blank."""
    if column is None:
        fix = f"Give {flag} an output of `saltus dedupe`."
        if table.position("entity") is None:
            raise InputError(f"{table.name}: there is no column 'entity'. {fix}")
        cells = table.array("entity", flag)
        row = pc.index(pc.match_substring_regex(cells, r"^\s*\d{0,15}\s*$"), False).as_py()
        raise InputError(f"{table.place(row)}: its entity is not a whole number. {fix}")
    cells = pc.utf8_trim_whitespace(table.array(column, flag))
    numbers = pc.if_else(pc.equal(cells, ""), "-1", cells).cast(pa.float64())
    return np.asarray(numbers.to_numpy(), np.int64)


def _aligned_with(earlier: Table, new: Records) -> Records:
    """Give a database's CSV export the columns of the references that it is added to."""
    if not set(earlier.columns) >= CITED or set(new.table.columns) >= CITED:
        return new
    table = as_references(new.table)
    renamed = dict(zip(new.table.columns, table.columns, strict=False))
    return attrs.evolve(
        new,
        table=table,
        id=new.id and renamed[new.id],
        source=new.source and renamed[new.source],
        ignored=tuple(renamed[column] for column in new.ignored),
    )


def _as_records(table: Table, ours: dict[str, str], new: Records) -> Records:
    """View the earlier output as records. It needs the columns that the flags name."""
    for column, flag in ((new.id, "--id"), (new.source, "--source")):
        if column is not None and len(table) and column != new.file_column:
            table.array(column, flag)
    files = Coded([Path(table.name).name], np.zeros(len(table), np.int32))
    if FILE in ours:
        files = coded(table.array(ours[FILE], "--previous"))
    added = tuple(c for name, c in ours.items() if name != FILE)
    return Records(table, files, ours.get(FILE), new.id, added=added)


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
    table = join_tables([first, second], f"{old.table.name}, {new.table.name}")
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
