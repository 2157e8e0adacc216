"""Pairs as they would be if the columns were shuffled. Those that match do so by chance.

A column that follows from another, as the seats do from an aircraft's model, moves with that one.

Agreement in several columns is too rare to meet at random, so decoys are built to agree often, and
each is weighted by how many of the shuffled table's pairs it stands for.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from saltus import execute
from saltus_coref.matching.arrays import Array
from saltus_coref.matching.kinds.catalogue import Role
from saltus_coref.matching.pairs.candidates import CandidatePairs, compare_all
from saltus_coref.matching.records.column import Column
from saltus_coref.matching.records.prepared import NO_SOURCE, Records
from saltus_coref.matching.scoring.evidence import BLANK, CLOSE, EQUAL, LEVELS, SLIP, WITHIN
from saltus_coref.matching.text.letters import Texts, copy_runs
from saltus_coref.matching.text.rarity import NAT

DECOYS = 8000
AGREEING = 0.5  # the share of decoys that are given equal values in a column
FOLLOWS, UNSEEN = 0.7, 5  # the share of agreement that makes one column follow; pairs that do not
LONE = 1.3  # entities; a value's count is rounded, and up to this it has one holder
# One such value is meant for one entity, so sharing it, or nearly, is no coincidence.
UNIQUE = (
    Role.DESCRIPTION,
    Role.NAME,
    Role.TITLE,
    Role.PRODUCT,
    Role.TEXT,
    Role.IDENTIFIER,
    Role.EMAIL,
    Role.DOI,
)


class Decoys(NamedTuple):
    rows: Array  # their comparisons
    weight: Array  # the pairs that each stands for


def leaders(levels: Array, columns: Sequence[Column]) -> Array:
    """Return, for each field, the one that it follows from among random pairs, or else itself."""
    equal, filled = (levels[:, :-1].T == EQUAL) * 1.0, (levels[:, :-1].T != BLANK) * 1.0
    fields = np.arange(len(columns))
    leader = fields.copy()
    usual = equal.sum(axis=1) / (filled.sum(axis=1) + 1)
    # Of the pairs that agree in the first field, the share that do in the second beyond chance.
    follows = ((equal @ equal.T) / (equal @ filled.T + UNSEEN) - usual) / (1 - usual) > FOLLOWS
    for field in np.argsort(usual, kind="stable"):
        if leader[field] == field and columns[field].role not in UNIQUE:
            leader[follows[field] & (usual >= usual[field]) & (leader == fields)] = field
    return np.asarray(leader[leader])


def draw_decoys(
    candidates: CandidatePairs,
    columns: Sequence[Column],
    pairs: Array,
    levels: Array,
    leader: Array,
    rng: np.random.Generator,
    workers: int,
) -> Decoys:
    """Build decoys from the cells of random `pairs`, whose levels are given."""
    texts, rarity, count = candidates.records.texts, candidates.rarity, min(DECOYS, len(pairs))
    entities, donors = math.exp(rarity.log_entity_count), np.zeros((count, 2, texts.fields), int)
    weight = np.full(count, entities * (entities - 1) / 2 / max(count, 1))
    for field, column in enumerate(columns if count else ()):
        if leader[field] != field:
            continue
        cells = pairs[:, 1].astype(np.int64) * texts.fields + field
        filled = texts.start[cells + 1] > texts.start[cells]
        holders = entities * filled.mean() * np.exp(rarity.value[cells] / -NAT)
        shared = (
            (holders - 1) / entities * (filled & (holders > LONE) & (column.role not in UNIQUE))
        )
        # Each random pair stands for two decoys: itself if it differs, and its second cell twice.
        own = levels[:, field]
        differs = ~np.isin(own, (EQUAL, SLIP, WITHIN, CLOSE) if column.role in UNIQUE else EQUAL)
        chance = np.r_[differs, shared] / len(pairs)
        rare = differs / np.bincount(own, minlength=len(LEVELS))[own]
        drawn = np.r_[_scaled(rare, 1 - AGREEING), _scaled(np.sqrt(shared), AGREEING)]
        if not drawn.any():  # every record has one value
            donors[:, :, field] = pairs[0]
            continue
        chosen = rng.choice(len(drawn), count, p=drawn / drawn.sum())
        weight *= chance[chosen] * drawn.sum() / drawn[chosen]
        donors[:, :, field] = np.vstack([pairs, pairs[:, [1, 1]]])[chosen]
    decoys = _assembled(candidates, donors[:, :, leader].reshape(-1, texts.fields))
    return Decoys(compare_all(decoys, np.arange(2 * count).reshape(-1, 2), workers), weight)


def _scaled(weights: Array, total: float) -> Array:
    scaled: Array = weights * total / (weights.sum() + 1e-300)
    return scaled


def _assembled(candidates: CandidatePairs, donors: Array) -> CandidatePairs:
    """Make records whose cells are from these records, field by field."""
    texts, rarity = candidates.records.texts, candidates.rarity
    cells = (donors * texts.fields + np.arange(texts.fields)).ravel()
    start = np.r_[0, np.cumsum(texts.start[cells + 1] - texts.start[cells])]
    letters, word = np.empty((2, start[-1]), np.uint8)
    execute(copy_runs, texts.letters, texts.start[cells], letters, start)
    execute(copy_runs, rarity.word, texts.start[cells], word, start)
    unknown = np.full(len(donors), NO_SOURCE), np.zeros(len(donors), np.uint32)
    records = Records(Texts(letters, start, texts.fields), *unknown, candidates.records.styles)
    rarity = rarity._replace(word=word, value=rarity.value[cells])
    return candidates._replace(records=records, rarity=rarity)
