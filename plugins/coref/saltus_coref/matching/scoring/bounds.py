"""Differences that tell related things apart, however alike they are otherwise.

Each holds a pair's log odds below a bound, which nothing learned without labels can move.
"""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from saltus_coref.matching.arrays import Array
from saltus_coref.matching.kinds.catalogue import PERSONS, Role
from saltus_coref.matching.pairs import features
from saltus_coref.matching.pairs.features import FIELD_WIDTH, SCALE
from saltus_coref.matching.records.column import Column, naming_role
from saltus_coref.matching.scoring.context import FLOOR
from saltus_coref.matching.scoring.summary import (
    CONFLICT,
    NAMING_START,
    NEARNESS,
    NUMERALS,
    PRESENT,
    REPLACED,
    SAME,
    of_role,
)

NEVER = -30.0  # the log odds of a veto
APART = -3.0  # of a pair that only other records can vouch for
DOUBTFUL = -1.0  # of a pair that is left for review
VAGUE = 1.5  # of a pair that any exact one outranks
DECADE_APART = SCALE // 6  # the nearness of dates ten years apart
FOUR_LETTERS = SCALE // 3

Sign = Callable[[Array], Array]  # from summaries to a flag for each pair


def _has(feature: int, *roles: Role) -> Sign:
    return lambda summary: np.any([of_role(summary, each, feature) for each in roles], axis=0)


def _agree(role: Role) -> Sign:
    """Equal, or nearly so."""
    return lambda summary: of_role(summary, role, PRESENT) > of_role(summary, role, CONFLICT)


def _in_name(feature: int, above: int = 0) -> Sign:
    return lambda summary: summary[:, NAMING_START + FIELD_WIDTH + feature] > above


def _all(*signs: Sign) -> Sign:
    return lambda summary: functools.reduce(np.logical_and, (sign(summary) for sign in signs))


def _any(*signs: Sign) -> Sign:
    return lambda summary: functools.reduce(np.logical_or, (sign(summary) for sign in signs))


def _decade_apart(summary: Array) -> Array:
    return of_role(summary, Role.BORN, NEARNESS) < DECADE_APART


def _other_street(summary: Array) -> Array:
    """More is replaced than a house number could account for."""
    replaced, numbers = (of_role(summary, Role.ADDRESS, each) for each in (REPLACED, NUMERALS))
    return np.asarray(replaced > np.where(numbers, 0.7 * SCALE, 0.4 * SCALE))


def _written_twice(summary: Array) -> Array:
    """Variants come from one hand, so they are not reworded, nor in two sources."""
    return np.asarray(
        _in_name(features.REWORDED)(summary) | (summary[:, features.OTHER_SOURCE] > 0)
    )


def _is_acronym(summary: Array) -> Array:
    return summary[:, NAMING_START + features.SHORTER] <= FOUR_LETTERS


# A household shares its phone and may share its email, and twins share a birthday.
_PROVEN = _any(_has(SAME, Role.IDENTIFIER), _all(_has(SAME, Role.BORN), _has(SAME, Role.EMAIL)))
_NAMED = _any(_has(SAME, *PERSONS), _agree(Role.PERSON), _PROVEN)
_OWN = _any(_has(SAME, Role.EMAIL), _agree(Role.IDENTIFIER))
_KNOWN = _any(_agree(Role.BORN), _OWN)
_CODED = _has(SAME, Role.IDENTIFIER, Role.MODEL, Role.DOI, Role.PAGES)
_LOCATED = _any(_has(SAME, Role.POSTCODE, Role.PHONE, Role.EMAIL, Role.CODE), _agree(Role.ADDRESS))
_SAME_DOI = _has(SAME, Role.DOI)
_CONTACTS = (Role.ADDRESS, Role.UNIT, Role.PHONE, Role.EMAIL)
_THINGS, _WORKS = (Role.NAME, Role.PRODUCT, Role.TITLE), (Role.TITLE,)


class Bound(NamedTuple):
    named_by: tuple[Role, ...]  # the tables that it is for
    reason: str
    log_odds: float  # at most
    when: Sign
    unless: Sign | None = None


# fmt: off
BOUNDS = (
    Bound(PERSONS, "other given names", APART,
          _any(_has(CONFLICT, Role.GIVEN), _in_name(features.GIVEN_REPLACED)), _NAMED),
    Bound(PERSONS, "other sexes", APART, _has(CONFLICT, Role.SEX), _NAMED),
    Bound(PERSONS, "other family names", APART,
          _all(_has(CONFLICT, Role.FAMILY, Role.PERSON), _has(PRESENT, *_CONTACTS)), _KNOWN),
    Bound(PERSONS, "other generations or initials", APART,
          _has(NUMERALS, Role.FAMILY, *PERSONS), _any(_has(SAME, Role.BORN), _PROVEN)),
    Bound(PERSONS, "born over ten years apart", APART,
          _all(_has(CONFLICT, Role.BORN), _has(NUMERALS, Role.BORN), _decade_apart), _OWN),
    Bound(PERSONS, "other house numbers, and only a name in common", DOUBTFUL,
          _has(NUMERALS, Role.ADDRESS, Role.UNIT), _any(_KNOWN, _has(SAME, Role.PHONE))),
    Bound((Role.GIVEN,), "nothing that tells a household's members apart", VAGUE,
          lambda summary: np.ones(len(summary), bool),
          _has(PRESENT, *PERSONS, Role.BORN, Role.IDENTIFIER, Role.EMAIL)),
    Bound((Role.ADDRESS,), "the same but for a number", APART,
          _has(NUMERALS, Role.ADDRESS, Role.UNIT), _CODED),
    Bound(_THINGS, "the same but for a number", APART,
          _in_name(features.NUMERAL_REPLACED),
          _any(_in_name(features.REPLACED_WORDS), _CODED, _written_twice)),
    Bound((Role.NAME,), "another word in a bare name", APART,
          _any(_in_name(features.REPLACED_WORDS), _all(_is_acronym, _in_name(features.SLIPS))),
          _any(_LOCATED, _CODED)),
    Bound((Role.NAME,), "another street", APART,
          _other_street, _CODED),
    Bound(_WORKS, "other DOIs or ISBNs", NEVER,
          _all(_has(CONFLICT, Role.DOI), _has(REPLACED, Role.DOI)), _SAME_DOI),
    Bound(_WORKS, "other editions", NEVER, _has(NUMERALS, Role.EDITION)),
    Bound(_WORKS, "other pages", APART,
          _all(_has(NUMERALS, Role.PAGES), _has(REPLACED, Role.PAGES), _has(PRESENT, Role.VOLUME)),
          _SAME_DOI),
    Bound(_WORKS, "other volumes or issues", APART,
          _has(NUMERALS, Role.VOLUME), _has(SAME, Role.PAGES, Role.DOI)),
    Bound(_WORKS, "other titles and authors", APART,
          _all(_in_name(features.REPLACED, SCALE // 4), _has(CONFLICT, Role.PEOPLE),
               _has(PRESENT, Role.PAGES))),
    Bound(_WORKS, "other titles", APART,
          _all(_in_name(features.REPLACED, SCALE // 3), _SAME_DOI), _has(SAME, Role.PAGES)),
)
# fmt: on


def bounds_of(summary: Array, columns: Sequence[Column]) -> Iterator[tuple[Bound, Array]]:
    """Yield the bounds for such a table, each with a flag for the pairs that it holds down."""
    role = naming_role(columns)
    for bound in (each for each in BOUNDS if role in each.named_by):
        applies = bound.when(summary)
        yield bound, applies if bound.unless is None else applies & ~bound.unless(summary)


def bounded(log_odds: Array, summary: Array, columns: Sequence[Column], labelled: bool) -> Array:
    """Lower the log odds to their bounds. True entities replace those, and can overrule a veto."""
    for bound, applies in bounds_of(summary, columns):
        if not labelled or bound.log_odds == NEVER:
            np.minimum(log_odds, FLOOR if labelled else bound.log_odds, out=log_odds, where=applies)
    return log_odds
