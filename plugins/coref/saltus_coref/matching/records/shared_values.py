"""Finds the contact details that many entities share, such as a switchboard's number."""

from collections.abc import Sequence

import numpy as np

from saltus_coref.matching.arrays import Array, distinct, firsts_of
from saltus_coref.matching.kinds.catalogue import Role
from saltus_coref.matching.records.column import Column, naming_column
from saltus_coref.matching.text.letters import Texts
from saltus_coref.matching.text.terms import cell_hashes

MANY = 5  # entities
OPENING = 2  # letters, by which names are told apart. Slips seldom fall there.
MOSTLY = 0.6  # the share of a value's records that must open differently
_OWN = (Role.PHONE, Role.EMAIL, Role.IDENTIFIER)


def without_shared_values(texts: Texts, columns: Sequence[Column]) -> Texts:
    """Blank each phone, email or identifier whose records have many names, or many streets."""
    roles, naming = [each.role for each in columns], naming_column(columns)
    if naming is None or roles[naming] not in (Role.GIVEN, Role.PERSON, Role.NAME):
        return texts
    owners = [naming]
    if roles[naming] == Role.NAME and Role.ADDRESS in roles:
        owners.append(roles.index(Role.ADDRESS))
    shared = np.zeros((texts.records, texts.fields), bool)
    for field in (at for at, role in enumerate(roles) if role in _OWN):
        value = cell_hashes(texts, field)
        group = firsts_of(value)
        rows = np.flatnonzero((np.bincount(group)[group] >= MANY) & (value != 0))
        for owner in owners if len(rows) else ():
            shared[rows, field] |= _varies(cell_hashes(texts, owner, OPENING)[rows], group[rows])
    return texts.without(shared) if shared.any() else texts


def _varies(opening: Array, group: Array) -> Array:
    size = group.max() + 1
    codes = distinct((group << 32 | opening & 0xFFFFFFFF)[opening != 0])
    entities, records = np.bincount(codes >> 32, minlength=size), np.bincount(group)
    found: Array = (entities >= np.maximum(MANY, MOSTLY * records))[group]
    return found
