"""Reads two things off a comparison: which cells plainly differ, and which are miswritten."""

import numpy as np

from saltus_coref.matching.arrays import Array
from saltus_coref.matching.kinds.catalogue import AS_PERSON, BY_WORD, PERSONS, Role, kind_of
from saltus_coref.matching.pairs import features as at
from saltus_coref.matching.pairs.features import SCALE, field_start, fields_of, kind_start
from saltus_coref.matching.records.column import Column

THREE_LETTERS, FIVE_LETTERS, TWENTY_LETTERS, SIXTY_LETTERS = (
    round(SCALE * e / (e + 8)) for e in (3, 5, 20, 60)
)
IN_USE = 0.4 * SCALE  # the nearness from which other records have both spellings of a word
RARE = 0.8 * SCALE  # of the rarity of a value that occurs once
# Two right values of these are seldom a slip apart, as two amounts or serial numbers often are.
_MISTYPED = (Role.BORN, Role.POSTCODE, Role.PHONE, Role.EMAIL)
_LOOSE = (Role.CATEGORY, Role.DESCRIPTION)
_WHOLE = ("name", "product", "words", "text")  # an added word makes these another value


def _features(rows: Array, field: int) -> tuple[Array, Array]:
    """Return a field's features of spelling, and of its kind, as [feature, pair]."""
    return rows[:, field_start(field) :].T, rows[:, kind_start(field, fields_of(rows)) :].T


def differs(rows: Array, field: int, column: Column, row_kind: str) -> Array:
    """Flag the pairs whose cells hold two values, and not one value written in two ways."""
    (own, by_kind), kind = _features(rows, field), kind_of(column.meaning)
    found, is_short = by_kind[at.CONFLICT] > 0, own[at.SHORTER] <= THREE_LETTERS
    if kind.style in (BY_WORD, AS_PERSON):
        in_use = by_kind[at.NEARNESS] > IN_USE
        found |= (by_kind[at.SLIPS] > 0) & (in_use | is_short & (column.meaning in _WHOLE))
        if column.meaning in _WHOLE and row_kind != "organisation":
            found |= (by_kind[at.DROPPED] > 0) & (own[at.TYPO] < SCALE)
        found |= (by_kind[at.NUMERAL_DROPPED] > 0) & (column.meaning in (*_WHOLE, "title"))
        if kind.role not in (*PERSONS, Role.FAMILY):  # a journey back is another journey
            found |= by_kind[at.MOVED] > 0
        else:  # two mistyped copies of a long name are several slips from each other
            is_close = (own[at.EDITS] > 0.8 * SCALE) & (own[at.SHORTER] >= TWENTY_LETTERS)
            found &= ~is_close | (by_kind[at.NUMERAL_REPLACED] > 0)
    elif kind.role == Role.DATE:
        found = own[at.PREFIX] < SCALE
    elif kind.role not in _MISTYPED:
        found = ~miswritten(rows, field, column, "")
    return np.asarray(found & (own[at.PRESENT] > own[at.EQUAL]) & (by_kind[at.OMITTED] == 0))


def miswritten(rows: Array, field: int, column: Column, row_kind: str) -> Array:
    """Flag the pairs whose cells show that two hands wrote them: a slip, or another word order."""
    (own, by_kind), kind = _features(rows, field), kind_of(column.meaning)
    is_rare = by_kind[at.RARER] > RARE
    found = (own[at.TYPO] == SCALE) & (own[at.SHORTER] >= FIVE_LETTERS) & is_rare
    if kind.style in (BY_WORD, AS_PERSON):
        found |= (by_kind[at.SLIPS] > 0) & (by_kind[at.NEARNESS] < IN_USE)
        found |= by_kind[at.ABBREVIATED] > 0
        found &= (by_kind[at.CONFLICT] == 0) & (own[at.SHORTER] > THREE_LETTERS) & is_rare
        found |= by_kind[at.REWORDED] > 0
    else:
        found &= (kind.role in _MISTYPED) | (own[at.NUMBERS_DIFFER] == 0) & (kind.role in _LOOSE)
    if row_kind == "work" and kind.role == Role.DESCRIPTION:  # a product's may follow a template
        found |= (own[at.SHORTER] >= SIXTY_LETTERS) & (own[at.GRAMS_LESS] > 0.7 * SCALE)
    return np.asarray(found & (own[at.EQUAL] == 0))
