"""Decides what a table's rows are, and which columns tell them apart.

Any clumpy table has pairs that agree in most columns: aircraft of one model, the songs of an album.
Such siblings are clean, because what they share was copied from one place. Duplicates were written
twice, so those that plainly differ in one column often have a slip in another.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from saltus_coref.matching.arrays import Array
from saltus_coref.matching.kinds.catalogue import NAMING, Role
from saltus_coref.matching.kinds.row_kinds import BY_NAMING, ROW_KINDS, RowKind
from saltus_coref.matching.pairs import features as at
from saltus_coref.matching.records.column import Column, naming_column, naming_role
from saltus_coref.matching.records.describing import SAMPLE
from saltus_coref.matching.scoring.differences import differs, miswritten
from saltus_coref.matching.scoring.evidence import DIFFERENT, EQUAL
from saltus_coref.matching.scoring.sample import Sample

# The share of differing pairs that are also miswritten is mostly under 0.11 among siblings, and
# over 0.3 among duplicates. A sibling's mistyped copy adds to it, but only so far.
MESSY, BY_COPIES = 0.16, 0.2
CLEAN_PAIRS, LIKE_TABLE = 10, 6  # pairs that are assumed: clean ones, and ones like the table's
BY_CHANCE = 0.01  # pairs for each record
RENAMED = 0.25  # of the pairs across sources
FEW_WITHIN = 0.75  # of the pairs within a source that chance would give
ABUNDANT, SPOTLESS = 0.5, 0.8  # pairs for each record, and the share that agree in all else
REPEATS = 0.3  # distinct values for each record, below which a column names no rows
_WORDED = (*NAMING, Role.PLACE, Role.WORDS)
_BOOKKEEPING = ("entry-date", "origin")


class Rows(NamedTuple):
    """What was decided. A model that learned from true entities needs none of it."""

    kind: str = ""
    keys: tuple[int, ...] = ()  # the fields that tell rows apart
    # From 0 to 1: how plainly its duplicates are messy, and those within a source. Not saved.
    messy: float = 0.0
    messy_within: float = 0.0

    def parts(self, rows: Array, columns: Sequence[Column]) -> Array:
        """Return bool[pairs, keys]: which of the keys each comparison differs in."""
        found = [differs(rows, field, columns[field]) for field in self.keys]
        return np.array(found, bool).reshape(len(self.keys), len(rows)).T


class Siblings(NamedTuple):
    """The pairs that only the keys keep apart."""

    pairs: int = 0
    fields: tuple[int, ...] = ()  # that most of them differ in, the commonest first
    is_one_enough: bool = False  # whether half of them differ in nothing but the first
    merged: float = 0.0  # the share of the matches that look like siblings, and were let through

    @classmethod
    def of(cls, parted: Array, keys: Sequence[int], each: float) -> "Siblings":
        """`parted` is as from `Rows.parts`, and each of its pairs stands for so many."""
        parted = parted[parted.any(axis=1)]
        if not len(parted):
            return cls()
        order = np.argsort(-parted.sum(axis=0), kind="stable")
        fields = [keys[at] for at in order if parted[:, at].mean() >= 0.5] or [keys[order[0]]]
        alone = parted[:, order[0]] & (parted.sum(axis=1) == 1)
        return cls(round(each * len(parted)), tuple(fields), bool(alone.mean() >= 0.5))


def decide_rows(sample: Sample, alike: Array, columns: Sequence[Column], given: str = "") -> Rows:
    """`alike` flags the sample's pairs that would match. `given` is the user's kind of row."""
    name = given or named_kind(columns)
    if len(columns) < 2:  # siblings agree in some columns, and differ in others
        return Rows(name)
    rows, each = sample.rows[alike], sample.candidates / max(len(sample.rows), 1)
    differing, slips = (
        np.array([test(rows, field, column) for field, column in enumerate(columns)])
        for test in (differs, miswritten)
    )
    shown, is_messy = _shown_to_differ(sample, rows, differing, slips, naming_column(columns))
    meanings = {column.meaning for column in columns}
    if not given:
        if "amount" in meanings and meanings & {"date", "entry-date"}:
            name = "event"
        elif not is_messy or (name == "thing" and "serial-number" in meanings):
            siblings = each * differing.sum(axis=1) / max(sample.records, 1)
            name = _tidy_kind(
                name, columns, sample.records, siblings, _spotless(rows, differing, columns)
            )
    kind, keys = ROW_KINDS[name], []
    anchored = is_anchored(name, columns)
    for field, column in enumerate(columns):
        is_free = _changes(kind, column)
        if given and not kind.identifying:
            is_free |= column.role not in kind.fixed
        elif anchored:
            is_free |= column.role not in kind.fixed and column.meaning not in (
                "date",
                "national-id",
            )
        # However messy they are, rows with other dates and nothing more to go by may be events.
        is_open = column.meaning != "date" or anchored or name in ("person", "work")
        if column.role in kind.identifying or not (is_free or (is_open and shown[field])):
            keys.append(field)
    # Sources that differ from each other may each be tidy.
    within = rows[:, at.OTHER_SOURCE] == 0
    anywhere = np.interp(_slip_share(sample, differing, slips), (MESSY / 4, 2 * MESSY / 3), (0, 1))
    share = _slip_share(sample, differing[:, within], slips[:, within])
    inside = np.interp(share, (MESSY, 2 * MESSY), (0, 1))
    return Rows(name, tuple(keys), is_messy * float(anywhere), is_messy * float(inside))


def is_anchored(kind: str, columns: Sequence[Column]) -> bool:
    return any(column.role in ROW_KINDS[kind].anchors for column in columns)


def _changes(kind: RowKind, column: Column) -> bool:
    return not {column.role, column.meaning}.isdisjoint((*kind.changes, *_BOOKKEEPING))


def named_kind(columns: Sequence[Column]) -> str:
    """Return the kind of thing that the rows name."""
    role, meanings = naming_role(columns), {column.meaning for column in columns}
    if role == Role.NAME and meanings & {"organisation", "address", "phone", "email"}:
        return "organisation"
    return "thing" if role is None else BY_NAMING.get(role, "thing")


def _shown_to_differ(
    sample: Sample, rows: Array, differing: Array, slips: Array, naming: int | None
) -> tuple[Array, bool]:
    """Flag the fields in which duplicates plainly do differ, and say if the table has any such."""
    differ, slipped = differing.any(axis=0), slips.any(axis=0)
    copies = np.sum(slipped & ~differ) * sample.candidates / max(len(sample.rows), 1)
    least = MESSY + min(2 * copies / max(sample.records, 1), BY_COPIES)
    usual = _slip_share(sample, differing, slips)
    shares = ((differing & slipped).sum(axis=1) + LIKE_TABLE * usual) / (
        differing.sum(axis=1) + LIKE_TABLE
    )
    if naming is not None:  # its own slips are hidden where it differs
        shares[naming] = usual
    # Each source has its own habits, so a difference that hardly occurs within one is among those.
    within, across = sample.chance.random.levels[-1, [EQUAL, DIFFERENT]]
    inner, outer = (
        np.sum(np.vstack([differing, differ]) & (rows[:, each] > 0), axis=1)
        for each in (at.SAME_SOURCE, at.OTHER_SOURCE)
    )
    by_source = (inner + 1) * across < FEW_WITHIN * outer * within
    by_source[inner + outer < LIKE_TABLE] = by_source[-1]
    if naming is not None:  # where two sources mostly agree on names, another name is another thing
        by_source[naming] &= outer[naming] > RENAMED * np.sum(rows[:, at.OTHER_SOURCE] > 0)
    shown = (np.minimum(2 * shares, usual) > least) | by_source[:-1]
    return shown, bool(usual > least or by_source[-1])


def _slip_share(sample: Sample, differing: Array, slips: Array) -> float:
    """A few pairs of any large table look like slips by chance, so more clean ones are assumed."""
    differ = differing.any(axis=0)
    clean = CLEAN_PAIRS + BY_CHANCE * sample.records * len(sample.rows) / max(sample.candidates, 1)
    return float(np.sum(differ & slips.any(axis=0)) / (differ.sum() + clean))


def _spotless(rows: Array, differing: Array, columns: Sequence[Column]) -> bool:
    """Tell whether the pairs that differ nearly always have equal names."""
    if (naming := naming_column(columns)) is None or not differing.any():
        return True
    return bool(
        np.mean(rows[differing.any(axis=0), at.field_start(naming) + at.EQUAL] > 0) > SPOTLESS
    )


def _tidy_kind(
    name: str, columns: Sequence[Column], records: int, siblings: Array, spotless: bool
) -> str:
    """Rows that repeat one name, and differ elsewhere, are not of the thing that they name.

    `siblings` has, for each field, the pairs for each record that differ in it.
    """
    kind, meanings = ROW_KINDS[name], {column.meaning for column in columns}
    variety = [math.exp(e.information) / max(min(records, SAMPLE), 1) for e in columns]
    varying = {
        column.meaning: share
        for column, share in zip(columns, siblings, strict=True)
        if not _changes(kind, column)
    }
    repeats = spotless and max(varying.values(), default=0) > ABUNDANT
    if not is_anchored(name, columns):
        names = (v for v, e in zip(variety, columns, strict=True) if e.role in _WORDED)
        repeats |= max(names, default=0) < REPEATS and "family-name" not in meanings
        repeats |= name == "thing" and "serial-number" in meanings
    if not repeats:
        return name
    serials = [v for v, e in zip(variety, columns, strict=True) if e.role == Role.IDENTIFIER]
    if max(serials, default=0) > 0.8:
        return "unit"
    return "event" if "date" in meanings else "observation"
