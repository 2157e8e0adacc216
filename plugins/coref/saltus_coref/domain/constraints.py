"""Tells where records break a clean source, a rule that values must agree, or a label."""

import numpy as np

from saltus_coref.domain.instance import Mentions
from saltus_coref.matching.arrays import Array, firsts_of


def held_values(label: Array, agreed: Array) -> Array:
    """Return, for each record and rule, a value that its entity holds, or 0."""
    held = np.zeros_like(agreed)
    for own, values in zip(held.T, agreed.T, strict=True):
        np.maximum.at(own, label, values)
    found: Array = held[label]
    return found


def clashes(label: Array, parted: Array, mentions: Mentions) -> Array:
    """Flag one record of each two that are together and must not be."""
    clean, agreed, broken = mentions.clean, mentions.agreed, np.zeros(len(label), bool)
    broken[parted[label[parted[:, 0]] == label[parted[:, 1]], 0]] = True
    own = np.flatnonzero(clean >= 0)
    broken[own] |= firsts_of(clean[own].astype(np.int64) << 32 | label[own]) != np.arange(len(own))
    if agreed is not None:
        broken |= ((agreed != 0) & (agreed != held_values(label, agreed))).any(axis=1)
    return broken


def ruled_apart(mentions: Mentions, pairs: Array) -> Array:
    """Tell which pairs are of one clean source, or hold two values that must agree."""
    first, second = mentions.clean[pairs].T
    apart: Array = (first == second) & (first >= 0)
    for values in () if mentions.agreed is None else mentions.agreed.T:
        first, second = values[pairs].T
        apart |= (first != second) & (first != 0) & (second != 0)
    return apart
