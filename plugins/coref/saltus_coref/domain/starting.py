"""Clusterings to start a search from. They obey the constraints, so that every later one does."""

import math
from collections import Counter, defaultdict

import numpy as np

from saltus_coref.domain.constraints import clashes, held_values
from saltus_coref.domain.instance import Mentions
from saltus_coref.matching.arrays import Array, any_in, firsts_of
from saltus_coref.matching.pairs.adjacency import components
from saltus_coref.matching.scoring.matcher import Scored

STRONG = 2.0  # the log odds of a pair that starts together


def start_of(
    scored: Scored, mentions: Mentions, previous: Array, earlier: Array
) -> tuple[Array, Array]:
    """Join the strong pairs and the `earlier` ones. Also flag what the constraints moved."""
    (first, second), log_odds, count = scored.pairs.T, scored.log_odds, len(previous)
    strong = log_odds > STRONG
    if (previous >= 0).any():
        strong &= (previous[first] < 0) & (previous[second] < 0)
    label = components(np.vstack([scored.pairs[strong], earlier]), count)
    bound, parted = scored.pairs[log_odds == math.inf], scored.pairs[log_odds == -math.inf]
    mixed = np.zeros(count, bool)
    if mentions.agreed is not None:
        label, mixed = _by_values(label, mentions.agreed, components(bound, count))
    broken = clashes(label, parted, mentions)
    broken[bound[label[bound[:, 0]] != label[bound[:, 1]]]] = True
    if not broken.any():
        return label, mixed
    # An entity that a constraint touches starts from its bound pairs alone.
    broken[bound] = True
    mended = any_in(label, broken)
    return np.where(mended, components(bound, count), label), mended | mixed


def _by_values(label: Array, agreed: Array, bound: Array) -> tuple[Array, Array]:
    """Cut the entities that hold two values of a rule. Bound records go by their group's."""
    agreed = held_values(bound, agreed)
    mixed = any_in(label, ((agreed != 0) & (agreed != held_values(label, agreed))).any(axis=1))
    for values in agreed.T:
        label = firsts_of(label.astype(np.int64) << 32 | values * mixed)
    return label, mixed


def rehomed(label: Array, scored: Scored, mentions: Mentions) -> Array:
    """Obey new constraints by moving only the records that they name.

    Each group of bound records goes to the entity that most of them had. Where that breaks a
    constraint, those that it would clash with stay and the group is left alone, for the search.
    """
    count, log_odds = len(label), scored.log_odds
    bound, parted = scored.pairs[log_odds == math.inf], scored.pairs[log_odds == -math.inf]
    group, sizes = components(bound, count), np.bincount(label)
    torn = np.flatnonzero(any_in(group, label != label[group]))
    homes: dict[int, Counter[int]] = defaultdict(Counter)
    for own, entity in zip(group[torn].tolist(), label[torn].tolist(), strict=True):
        homes[own][entity] += 1
    home = {own: max(n, key=lambda e: (n[e], sizes[e])) for own, n in homes.items()}
    moved = label.astype(np.int64)
    moved[torn] = [home[own] for own in group[torn].tolist()]
    # Of two that are parted, the one with less support leaves.
    inside = (moved[scored.pairs[:, 0]] == moved[scored.pairs[:, 1]]) & np.isfinite(log_odds)
    support = np.bincount(scored.pairs[inside].ravel(), np.repeat(log_odds[inside], 2), count)
    support = np.bincount(group, support, count)[group]
    parted = np.take_along_axis(parted, np.argsort(support[parted], axis=1, kind="stable"), 1)
    leaves = any_in(group, clashes(firsts_of(moved), parted, Mentions(np.full(count, -1))))
    moved = firsts_of(np.where(leaves, count + group, moved))
    leaves = any_in(moved, clashes(moved, parted, mentions)) & np.isin(group, list(home))
    return firsts_of(np.where(leaves, count + group, moved))
