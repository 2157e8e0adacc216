"""Each kind of column's own comparison of two cells that are not equal."""

import math

from saltus import kernel, unchecked_kernel
from saltus_coref.matching.arrays import Array
from saltus_coref.matching.kinds.catalogue import (
    AS_CODE,
    AS_DATE,
    AS_PERSON,
    AS_YEAR,
    BY_DISTANCE,
    BY_RATIO,
    EXACTLY,
)
from saltus_coref.matching.pairs import features as at
from saltus_coref.matching.pairs import words
from saltus_coref.matching.pairs.features import SCALE, byte
from saltus_coref.matching.pairs.words import Pairing

NEARBY = 10.0  # steps of a coordinate, about 110 m, at which nearness is a half


@unchecked_kernel
def describe_pairing(pairing: Pairing, style: int, log_entity_count: float, out: Array) -> None:
    one, other, took = pairing.left[0], pairing.left[1], pairing.took
    share = one[words.LEFT_WEIGHT] / (one[words.WEIGHT] + 1e-9)
    share_too = other[words.LEFT_WEIGHT] / (other[words.WEIGHT] + 1e-9)
    out[at.REPLACED], out[at.DROPPED] = byte(min(share, share_too)), byte(max(share, share_too))
    for place, sum_at, half in (
        (at.REPLACED_WORDS, words.LEFT_WORDS, 1.0),
        (at.REPLACED_RARITY, words.LEFT_RAREST, log_entity_count),
        (at.NUMERAL_REPLACED, words.LEFT_NUMERALS, 0.5),
    ):
        less, more = min(one[sum_at], other[sum_at]), max(one[sum_at], other[sum_at])
        out[place], out[place + 1] = byte(less / (less + half)), byte(more / (more + half))
    out[at.FIRST_REPLACED] = byte((one[words.LEFT_FIRST] + other[words.LEFT_FIRST]) / 2)
    out[at.GIVEN_REPLACED] = byte(min(one[words.LEFT_GIVEN], other[words.LEFT_GIVEN]))
    for place, count in (
        (at.SLIPS, words.SLIPS),
        (at.ABBREVIATED, words.ABBREVIATIONS),
        (at.MOVED, words.MOVED),
        (at.REWORDED, words.REWORDED),
    ):
        out[place] = byte(took[count] / (took[count] + 1))
    out[at.SLIP_RARITY] = byte(took[words.SLIP_RAREST] / log_entity_count)
    # A slip makes a word that nobody else has. Two words that are both in use are two words.
    in_use = max(1 - took[words.SLIP_COMMONEST] / log_entity_count, 0.0)
    out[at.NEARNESS] = byte(2 * in_use + 0.5 * (style == AS_PERSON and took[words.OTHER_NAMES] > 0))
    out[at.CONFLICT] = SCALE * (min(share, share_too) > 0)


@kernel
def _year_of(date: int) -> int:
    return date // 10**4 if date >= 10**7 else date if 1000 <= date <= 9999 else 0


@unchecked_kernel
def compare_values(style: int, first: int, second: int, own: Array, out: Array) -> None:
    """Compare two cells as wholes. `own` has their spelling, and the numbers are their first."""
    gap, is_slip = abs(first - second), own[at.TYPO] == SCALE
    within = own[at.PREFIX] == SCALE or own[at.WORDS_MORE] == SCALE
    nearness, conflict = 0.0, False
    if style == AS_CODE:
        # Numbers that are handed out in turn go to twins and to neighbours.
        nearness, conflict = 1 / (1 + math.log10(gap + 1.0)), not (is_slip or within)
    elif style == EXACTLY:
        nearness, conflict = 1 / (1 + gap / 5), True
    elif style == AS_DATE and min(first, second) >= 10**7:
        years, days = abs(first // 10**4 - second // 10**4), (first % 10**4, second % 10**4)
        swapped = days[0] == days[1] // 100 + days[1] % 100 * 100
        vague = 101 in days or 0 in days  # the first of January stands for a day that is unknown
        is_slip |= (years == 0 and (swapped or vague)) or (years == 1 and days[0] == days[1])
        nearness, conflict = 1 / (1 + years / 2), not is_slip
    elif style == AS_DATE:
        one, other = _year_of(first), _year_of(second)
        years = abs(one - other) if one and other else 2  # a mistyped date tells no age
        nearness, conflict = 1 / (1 + years / 2), years > 1 and not (within or is_slip)
    elif style == AS_YEAR:
        nearness, conflict = 1 / (1 + gap / 2), gap > 1 and not (within or (is_slip and gap > 99))
    elif style == BY_RATIO:
        nearness = (min(first, second) + 1) / (max(first, second) + 1)
        conflict, within = nearness < 0.5, False
        # Its level goes by the ratio too, since 599 is no slip of 799.
        own[at.TYPO] = own[at.PREFIX] = own[at.NUMBERS_DIFFER] = own[at.EDITS] = 0
        own[at.GRAMS_LESS : at.WORDS_MORE + 1] = byte(0.85 * nearness**3)
    elif style == BY_DISTANCE:
        nearness, conflict = NEARBY / (NEARBY + gap), gap > 100 * NEARBY
    out[at.NEARNESS], out[at.CONFLICT] = byte(nearness), SCALE * conflict
    out[at.REPLACED] = 0 if within else SCALE - max(own[at.EDITS], own[at.WORDS_MORE])
    out[at.DROPPED] = SCALE - own[at.GRAMS_LESS]
    out[at.NUMERAL_REPLACED] = own[at.NUMBERS_DIFFER]
    out[at.SLIPS] = own[at.TYPO] // 2
