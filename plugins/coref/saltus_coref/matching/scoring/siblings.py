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
from saltus_coref.matching.kinds.row_kinds import BY_NAMING, ROW_KINDS
from saltus_coref.matching.pairs import features as at
from saltus_coref.matching.records.column import Column, naming_column, naming_role
from saltus_coref.matching.records.describing import SAMPLE
from saltus_coref.matching.scoring.differences import differs, miswritten
from saltus_coref.matching.scoring.evidence import DIFFERENT, EQUAL, levels_of
from saltus_coref.matching.scoring.sample import Sample

# The share of differing pairs that are also miswritten is mostly under 0.11 among siblings, and
# over 0.3 among duplicates. A sibling's mistyped copy adds to it, but only so far.
MESSY, BY_COPIES = 0.16, 0.2
CLEAN_PAIRS, LIKE_TABLE = 10, 6  # pairs that are assumed: clean ones, and ones like the table's
BY_CHANCE = 0.01  # pairs for each record
RENAMED = 0.1  # of the pairs across sources
# Alike pairs for each record, over which messiness comes to count: anywhere, and within a source.
COMMON, COMMON_WITHIN = (0.03, 0.07), (0.1, 0.3)
FEW_WITHIN = 0.75  # of the pairs within a source that chance would give
ABUNDANT, SPOTLESS = 0.5, 0.8  # pairs for each record, and the share with equal names
REPEATS = 0.3  # distinct values for each record, below which a column names no rows
_WORDED = (*NAMING, Role.PLACE, Role.WORDS)
_BOOKKEEPING = {"entry-date", "origin"}


class Rows(NamedTuple):
    """What was decided. A model that learned from true entities needs none of it."""

    kind: str = ""
    keys: tuple[int, ...] = ()  # the fields that tell rows apart
    # From 0 to 1: how plainly its duplicates are messy, and those within a source. Not saved.
    messy: float = 0.0
    messy_within: float = 0.0

    def parts(self, rows: Array, columns: Sequence[Column]) -> Array:
        """Return bool[pairs, keys]: which of the keys each comparison differs in."""
        found = [differs(rows, field, columns[field], self.kind) for field in self.keys]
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


class _Alike(NamedTuple):
    """The sample's pairs that would match."""

    rows: Array
    differing: Array  # bool[fields, pairs]
    slips: Array  # the same
    sources: Array  # each pair's level: EQUAL, DIFFERENT or BLANK
    odds_within: float  # that a random pair is within one source
    each: float  # the pairs for each record that one of them stands for

    @classmethod
    def of(cls, sample: Sample, alike: Array, columns: Sequence[Column], kind: str) -> "_Alike":
        rows, fields = sample.rows[alike], list(enumerate(columns))
        differing = np.array([differs(rows, field, column, kind) for field, column in fields])
        slips = np.array([miswritten(rows, field, column, kind) for field, column in fields])
        random = sample.chance.random.levels
        origins = [field for field, column in fields if column.meaning == "origin"]
        source = -1 if random[-1].any() or not origins else origins[0]
        sources = levels_of(rows)[:, source]
        sources[sources > EQUAL] = DIFFERENT
        odds = random[source, EQUAL] / (random[source, EQUAL + 1 :].sum() + 1e-9)
        each = sample.candidates / max(len(sample.rows) * sample.records, 1)
        return cls(rows, differing, slips, sources, odds, each)

    def slip_share(self, among: Array | bool = True) -> float:
        """Some pairs of a large table look like slips by chance, so clean ones are added."""
        differ = self.differing.any(axis=0) & among
        clean = CLEAN_PAIRS + BY_CHANCE / (self.each or 1)
        return float(np.sum(differ & self.slips.any(axis=0)) / (differ.sum() + clean))


def decide_rows(sample: Sample, flags: Array, columns: Sequence[Column], given: str = "") -> Rows:
    """`flags` marks the sample's pairs that would match. `given` is the user's kind of row."""
    name, meanings = given or named_kind(columns), {column.meaning for column in columns}
    if len(columns) < 2:  # siblings agree in some columns, and differ in others
        return Rows(name)
    alike = _Alike.of(sample, flags, columns, name)
    shown, is_messy = _shown_to_differ(alike, naming := naming_column(columns))
    if naming is not None and sample.chance.random.levels[-1].any():
        # Sources that share little but names have few alike pairs, so equal names are asked too.
        named = _Alike.of(
            sample, sample.rows[:, at.field_start(naming) + at.EQUAL] > 0, columns, name
        )
        habits = _by_source(named)[:-1] & (np.arange(len(columns)) != naming)
        shown |= habits & (named.each * np.sum(named.sources == DIFFERENT) > COMMON[0])
    if not given and "amount" in meanings and meanings & {"date", "entry-date"}:
        name = "event"
    elif not given and (not is_messy or (name == "thing" and "serial-number" in meanings)):
        name = _tidy_kind(name, columns, sample.records, alike)
    keys = (at for at, e in enumerate(columns) if _is_key(e, columns, name, bool(given), shown[at]))
    # Sources that differ from each other may each be tidy.
    anywhere = np.interp(alike.slip_share(), (MESSY / 4, 2 * MESSY / 3), (0, 1))
    within = np.interp(alike.slip_share(alike.sources != DIFFERENT), (MESSY, 2 * MESSY), (0, 1))
    # Where duplicates are rare, near misses pass for messy ones, and must not be encouraged.
    anywhere *= np.interp(alike.each * np.sum(alike.sources != EQUAL), COMMON, (0, 1))
    within *= np.interp(alike.each * np.sum(alike.sources != DIFFERENT), COMMON_WITHIN, (0, 1))
    return Rows(name, tuple(keys), is_messy * float(anywhere), is_messy * float(within))


def _is_key(column: Column, columns: Sequence[Column], name: str, given: bool, shown: bool) -> bool:
    kind, anchored = ROW_KINDS[name], is_anchored(name, columns)
    if column.is_among(kind.identifying):
        return True
    if column.is_among(kind.changes | _BOOKKEEPING):
        return False
    if column.meaning == "identifier" and any(each.role == Role.BORN for each in columns):
        return False  # a person who is entered twice gets two numbers
    is_open = (given and not kind.identifying) or (anchored and not column.is_among(kind.guarded))
    if is_open and not column.is_among(kind.fixed):
        return False
    # However messy they are, rows with other dates and nothing more to go by may be events.
    return not shown or (
        column.role == Role.DATE and not anchored and name not in ("person", "work")
    )


def is_anchored(kind: str, columns: Sequence[Column]) -> bool:
    return any(column.is_among(ROW_KINDS[kind].anchors) for column in columns)


def named_kind(columns: Sequence[Column]) -> str:
    """Return the kind of thing that the rows name."""
    role, meanings = naming_role(columns), {column.meaning for column in columns}
    if role == Role.NAME and meanings & {"organisation", "address", "phone", "email"}:
        return "organisation"
    return "thing" if role is None else BY_NAMING.get(role, "thing")


def _shown_to_differ(alike: _Alike, naming: int | None) -> tuple[Array, bool]:
    """Flag the fields in which duplicates plainly do differ, and say if the table has any such."""
    differing, slipped, usual = alike.differing, alike.slips.any(axis=0), alike.slip_share()
    differ = differing.any(axis=0)
    least = MESSY + min(2 * alike.each * np.sum(slipped & ~differ), BY_COPIES)
    shares = ((differing & slipped).sum(axis=1) + LIKE_TABLE * usual) / (
        differing.sum(axis=1) + LIKE_TABLE
    )
    by_source = _by_source(alike)
    if naming is not None:
        shares[naming] = usual  # its own slips are hidden where it differs
        # Where two sources nearly always agree on names, another name is another thing.
        across = alike.sources == DIFFERENT
        by_source[naming] &= np.sum(differing[naming] & across) > RENAMED * across.sum()
    shown = (np.minimum(2 * shares, usual) > least) | by_source[:-1]
    return shown, bool(usual > least or by_source[-1])


def _by_source(alike: _Alike) -> Array:
    """Flag the fields, and last any field, in which pairs seldom differ but across sources."""
    differing = np.vstack([alike.differing, alike.differing.any(axis=0)])
    inner, outer = (np.sum(differing & (alike.sources == e), axis=1) for e in (EQUAL, DIFFERENT))
    found: Array = inner + 1 < FEW_WITHIN * outer * alike.odds_within
    found[inner + outer < LIKE_TABLE] = found[-1]
    return found


def _tidy_kind(name: str, columns: Sequence[Column], records: int, alike: _Alike) -> str:
    """Rows that repeat one name, and differ elsewhere, are not of the thing that they name."""
    meanings, naming = {column.meaning for column in columns}, naming_column(columns)
    variety = [math.exp(e.information) / max(min(records, SAMPLE), 1) for e in columns]
    telling = [not each.is_among(ROW_KINDS[name].changes | _BOOKKEEPING) for each in columns]
    repeats = alike.each * alike.differing[telling].sum(axis=1).max(initial=0) > ABUNDANT
    if repeats and naming is not None:
        repeats = (
            np.mean(alike.rows[alike.differing.any(axis=0), at.field_start(naming) + at.EQUAL] > 0)
            > SPOTLESS
        )
    if not is_anchored(name, columns):
        names = (v for v, e in zip(variety, columns, strict=True) if e.role in _WORDED)
        repeats |= max(names, default=0) < REPEATS and "family-name" not in meanings
        repeats |= name == "thing" and "serial-number" in meanings
    if not repeats:
        return name
    if any(v > 0.8 and e.role == Role.IDENTIFIER for v, e in zip(variety, columns, strict=True)):
        return "unit"
    return "event" if "date" in meanings else "observation"
