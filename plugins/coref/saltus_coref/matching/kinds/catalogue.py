"""The kinds of column, and what is known of each before any table is seen."""

from enum import IntEnum
from typing import NamedTuple

import saltus
from saltus import InputError


class Role(IntEnum):
    """What a column says of an entity. The prior has inputs for each, so only ever append."""

    GIVEN = 0
    FAMILY = 1
    PERSON = 2
    SEX = 3
    BORN = 4
    DATE = 5
    ADDRESS = 6
    UNIT = 7
    POSTCODE = 8
    PLACE = 9
    EMAIL = 10
    PHONE = 11
    IDENTIFIER = 12
    NAME = 13
    TITLE = 14
    PRODUCT = 15
    PEOPLE = 16
    PARENT = 17
    VOLUME = 18
    PAGES = 19
    EDITION = 20
    DOI = 21
    MODEL = 22
    MEASURE = 23
    DESCRIPTION = 24
    TEXT = 25
    CATEGORY = 26
    CODE = 27
    WORDS = 28


# How two cells are compared, beyond their spelling. A column without a kind has no style.
NO_STYLE, BY_WORD, AS_PERSON, AS_CODE, EXACTLY, AS_DATE, AS_YEAR, BY_RATIO, BY_DISTANCE, LOOSELY = (
    range(10)
)


class Kind(NamedTuple):
    role: Role
    style: int
    changes: float  # the usual share of matches in which it differs outright
    bound: float = 1.0  # the most that EM may take that share to be


KINDS = {
    "given-name": Kind(Role.GIVEN, AS_PERSON, 0.02, 0.06),
    "family-name": Kind(Role.FAMILY, BY_WORD, 0.04, 0.15),
    "suffix": Kind(Role.FAMILY, BY_WORD, 0.01, 0.03),
    "full-name": Kind(Role.PERSON, AS_PERSON, 0.02, 0.06),
    "sex": Kind(Role.SEX, EXACTLY, 0.01, 0.03),
    "birth-date": Kind(Role.BORN, AS_DATE, 0.02, 0.08),
    "birth-year": Kind(Role.BORN, AS_YEAR, 0.02, 0.08),
    "date": Kind(Role.DATE, AS_DATE, 0.2),
    "entry-date": Kind(Role.DATE, AS_DATE, 0.4),
    "year": Kind(Role.DATE, AS_YEAR, 0.05, 0.3),
    "address": Kind(Role.ADDRESS, BY_WORD, 0.08, 0.4),
    "unit": Kind(Role.UNIT, AS_CODE, 0.08, 0.4),
    "postcode": Kind(Role.POSTCODE, AS_CODE, 0.08, 0.4),
    "place": Kind(Role.PLACE, BY_WORD, 0.06, 0.4),
    "email": Kind(Role.EMAIL, AS_CODE, 0.12),
    "phone": Kind(Role.PHONE, AS_CODE, 0.12),
    "identifier": Kind(Role.IDENTIFIER, AS_CODE, 0.05),
    "national-id": Kind(Role.IDENTIFIER, AS_CODE, 0.02),
    "serial-number": Kind(Role.IDENTIFIER, AS_CODE, 0.02),
    "name": Kind(Role.NAME, BY_WORD, 0.02, 0.1),
    "organisation": Kind(Role.NAME, BY_WORD, 0.02, 0.1),
    "title": Kind(Role.TITLE, BY_WORD, 0.01, 0.05),
    "product": Kind(Role.PRODUCT, BY_WORD, 0.02, 0.1),
    "people": Kind(Role.PEOPLE, BY_WORD, 0.1),
    "parent": Kind(Role.PARENT, BY_WORD, 0.12),
    "volume": Kind(Role.VOLUME, AS_CODE, 0.03, 0.15),
    "pages": Kind(Role.PAGES, EXACTLY, 0.03, 0.15),
    "edition": Kind(Role.EDITION, EXACTLY, 0.01, 0.03),
    "doi": Kind(Role.DOI, EXACTLY, 0.005, 0.02),
    "isbn": Kind(Role.DOI, EXACTLY, 0.005, 0.02),
    "model-number": Kind(Role.MODEL, AS_CODE, 0.05, 0.2),
    "measure": Kind(Role.MEASURE, BY_RATIO, 0.4),
    "price": Kind(Role.MEASURE, BY_RATIO, 0.4),
    "amount": Kind(Role.MEASURE, BY_RATIO, 0.4),
    "coordinate": Kind(Role.MEASURE, BY_DISTANCE, 0.3),
    "list": Kind(Role.DESCRIPTION, LOOSELY, 0.3),
    "description": Kind(Role.DESCRIPTION, LOOSELY, 0.3),
    "text": Kind(Role.TEXT, BY_WORD, 0.02, 0.1),
    "category": Kind(Role.CATEGORY, LOOSELY, 0.1),
    "origin": Kind(Role.CATEGORY, LOOSELY, 0.5),
    "code": Kind(Role.CODE, AS_CODE, 0.08),
    "number": Kind(Role.CODE, AS_CODE, 0.08),
    "words": Kind(Role.WORDS, BY_WORD, 0.08),
}
# The first of these that a table has is the column that names its entities.
NAMING = (Role.GIVEN, Role.PERSON, Role.PRODUCT, Role.TITLE, Role.NAME, Role.TEXT, Role.ADDRESS)
PERSONS = (Role.GIVEN, Role.PERSON)
DESCRIBING = (Role.PEOPLE, Role.MEASURE, Role.DESCRIPTION, Role.CATEGORY)


def added_kinds() -> dict[str, saltus.ColumnKind]:
    """Return the kinds that plugins add."""
    parts = (e.part for e in saltus.installed() if e.kind == saltus.ColumnKind.kind)
    return {part.name: part for part in parts if part.domain in (None, "coref")}


def built_in(meaning: str) -> str:
    """Return the kind of ours that a kind is compared like."""
    if meaning in KINDS:
        return meaning
    if (part := added_kinds().get(meaning)) is None:
        raise InputError(
            f"The model has a column of the kind '{meaning:.60}', which no plugin gives. "
            "Install the plugin that it was made with."
        )
    if part.like not in KINDS:
        raise saltus.PluginError(
            f"The {part} is like '{part.like}', which is unknown. Choose from: {', '.join(KINDS)}."
        )
    return part.like


def kind_of(meaning: str) -> Kind:
    return KINDS[built_in(meaning)]
