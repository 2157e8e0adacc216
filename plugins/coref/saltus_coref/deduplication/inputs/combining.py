"""Reads --combine-by: how each column of a combined record gets its value."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from saltus import InputError
from saltus_coref.deduplication.display import shorten
from saltus_coref.deduplication.inputs.overrides import guess, spelt
from saltus_coref.deduplication.inputs.records import Records
from saltus_coref.deduplication.settings import Settings
from saltus_coref.matching.arrays import Array
from saltus_formats import is_blank

NAMES = ("most-common", "longest", "latest", "preferred", "all")
MOST_COMMON, LONGEST, LATEST, PREFERRED, ALL = NAMES
_DAYS = (
    *(f"%Y{mark}%m{mark}%d" for mark in "-/."),
    *(f"%{a}{mark}%{b}{mark}%{y}" for y in "yY" for a, b in ("dm", "md") for mark in "/.-"),
    *(f"%d{mark}%b{mark}%{year}" for year in "yY" for mark in " -"),
    *("%b %d, %Y", "%b %d %Y", "%Y-%m", "%b %Y", "%Y"),
)
_CLOCK = r"^(?P<day>.*?)(?:,?[ T](?P<clock>\d\d?:\d\d(?::\d\d)?) ?(?P<half>(?i:[ap]m))?)?$"


class Choice(NamedTuple):
    rule: str
    order: Array | None = None  # for `latest`: each row's rank in time, and -1 for a blank


def choices_of(records: Records, settings: Settings) -> Mapping[str, Choice]:
    """Return a choice for each column to combine. One with no `COL=` is for all the others."""
    if not (settings.combine or settings.combine_by):
        return {}
    usual, chosen = Choice(MOST_COMMON), {}
    for text in settings.combine_by:
        # A header may hold either sign.
        cuts = [at for at, letter in enumerate(text) if letter == "="]
        known = (at for at in cuts if records.table.position(text[:at]) is not None)
        if (cut := next(known, cuts[0] if cuts else None)) is None:
            usual = _choice(text, records, settings)
        else:
            name = spelt(text[:cut], records.content, "--combine-by")
            chosen[name] = _choice(text[cut + 1 :], records, settings)
    # An id and a source say which record stands for the entity.
    others = (name for name in records.content if name not in (records.id, records.source))
    return dict.fromkeys(others, usual) | chosen


def _choice(text: str, records: Records, settings: Settings) -> Choice:
    word, _, column = text.partition(":")
    rule = "-".join(word.casefold().replace("_", " ").split())
    if rule not in NAMES or bool(column) != (rule == LATEST):
        known = [f"{each}:COL" if each == LATEST else each for each in NAMES]
        raise InputError(
            f"--combine-by has the rule '{shorten(text, 60)}', which is unknown."
            f"{guess(word, known)} Write COL=RULE, with one of: {', '.join(known)}."
        )
    if rule == PREFERRED and not settings.prefer:
        raise InputError("--combine-by has the rule 'preferred'. Name the source with --prefer.")
    if rule != LATEST:
        return Choice(rule)
    return Choice(rule, _in_time(records, spelt(column, records.table.columns, "--combine-by")))


def _in_time(records: Records, column: str) -> Array:
    """Rank a column of dates or numbers. Each file may have a form of its own."""
    cells = records.text(column)
    filled, times = ~is_blank(cells), np.zeros(len(cells))
    for file in range(len(records.files.names)):
        rows = np.flatnonzero(filled & (records.files.number == file))
        coded = cells.take(rows).dictionary_encode()
        at = coded.indices.to_numpy()
        readings = _readings(coded.dictionary)
        best = max(readings, key=lambda each: np.count_nonzero(~np.isnan(each)))
        if np.isnan(best).any():
            row = int(rows[np.argmax(np.isnan(best)[at])])
            value = f"'{shorten(cells[row].as_py(), 60)}'"
            raise InputError(
                f"{records.table.place(row)}: --combine-by needs dates of one form in '{column}', "
                f"and this is {'another' if column in records.ignored else value}. "
                "Write them as 2024-12-31."
            )
        if len({np.argsort(e).tobytes() for e in readings if not np.isnan(e).any()}) > 1:
            raise InputError(
                f"{records.table.place(int(rows[0]))}: the dates in '{column}' may have the day "
                "or the month first, and --combine-by cannot tell. Write them as 2024-12-31."
            )
        times[rows] = best[at]
    return np.where(filled, np.unique(times, return_inverse=True)[1], -1)


def _readings(texts: Any) -> list[Array]:
    """Return the values by each form, with NaN where one does not fit."""
    for kind in (pa.timestamp("us"), pa.timestamp("us", "UTC"), pa.float64()):
        try:
            values = texts.cast(kind)
        except pa.ArrowException:
            continue
        return [
            values.to_numpy() if kind == pa.float64() else values.cast("int64").to_numpy() / 1e6
        ]
    day, clock, half = pc.extract_regex(texts, _CLOCK).flatten()
    padded = pc.replace_substring_regex(pc.if_else(pc.equal(clock, ""), "0:00", clock), "$", ":00")
    hour, minute, second = (
        pc.list_element(pc.split_pattern(padded, ":"), at).cast("float64").to_numpy(False)
        for at in range(3)
    )
    half = pc.utf8_lower(half).to_numpy(False)
    seconds = 3600 * np.where(half == "", hour, hour % 12 + 12 * (half == "pm")) + 60 * minute

    def read(form: str) -> Array:
        found = pc.strptime(day, form, "s", error_is_null=True)
        found = pc.if_else(pc.less(pc.year(found), 1000), None, found)  # a short year is not %Y
        return np.asarray(found.cast("int64").to_numpy(False) + seconds + second, float)

    return list(map(read, _DAYS))
