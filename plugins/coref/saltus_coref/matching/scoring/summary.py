"""Sums up a comparison in features that fit any table: pooled over the fields, and by role."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from saltus import execute, kernel, unchecked_kernel
from saltus_coref.matching.arrays import Array
from saltus_coref.matching.kinds.catalogue import DESCRIBING, Role
from saltus_coref.matching.pairs import features as at
from saltus_coref.matching.pairs.features import (
    FIELD_WIDTH,
    KIND_WIDTH,
    RECORD_WIDTH,
    SCALE,
    byte,
    field_start,
    kind_start,
)
from saltus_coref.matching.records.column import SHAPES, Column, naming_column
from saltus_coref.matching.scoring.evidence import (
    BLANK,
    DIFFERENT,
    EQUAL,
    LOOSE,
    Evidence,
    levels_of,
    weight_of,
)
from saltus_coref.matching.text.rarity import NAT

# Version 1 has the records' features, then those pooled over the fields, then those of each shape.
NET, PLAIN, AGREEING, WITHOUT_BEST, BEST, SECOND, THIRD, LOSS, WORST, NEXT_WORST = range(10)
SOURCE, SURPRISE, SHARE_EQUAL, SHARE_ALIKE, FIELDS, RATE, ONE_FIELD, MEAN_SURPRISE = range(10, 18)
RARE_SHARE, RARE_ALIKE, RARE_UNLIKE, STRONG, WEAK, CLASHES, BEST_SHARE, SECOND_SHARE, POOLED = (
    range(18, 27)
)
BY_SHAPE = 4
FIRST_WIDTH = RECORD_WIDTH + POOLED + BY_SHAPE * len(SHAPES)
# Version 2 appends those of the table and the pair, the naming column's, and those of each role.
OVER_RELATED, RELATED_RATE, SIZE, ESSENTIAL, CONFLICTS, INFORMATION, MISSING = range(7)
NAME_USUAL, NAME_REPEATS, NAME_WEIGHT, WITHOUT_NAME, OVERALL = range(7, 12)
NAMING_START = FIRST_WIDTH + OVERALL
ROLES_START = NAMING_START + FIELD_WIDTH + KIND_WIDTH
PRESENT, SAME, CONFLICT, REPLACED, DROPPED, NUMERALS, NEARNESS, GAIN, COST, BY_ROLE = range(10)
WIDTH = ROLES_START + BY_ROLE * len(Role)
_SHAPES = len(SHAPES)


class _Plan(NamedTuple):
    log_m: Array
    log_u: Array
    log_r: Array
    purity: Array
    shape: Array  # int64[fields]
    role: Array  # int64[fields], or -1
    describes: Array  # bool[fields]
    novelty: Array  # float[fields]
    naming: int  # a field, or -1
    prior: float  # the log odds that a random pair matches
    rate: float
    related_rate: float
    over_related: float  # the log odds of a match against a related pair
    log_entity_count: float
    weights: Array  # float[fields], scratch
    shapes: Array  # float[shapes, BY_SHAPE], scratch


def summarise(
    rows: Array, evidence: Evidence, columns: Sequence[Column], log_entity_count: float
) -> Array:
    """Return uint8[pairs, WIDTH]."""
    roles, naming = [each.role for each in columns], naming_column(columns)
    plan = _Plan(
        evidence.log_m,
        evidence.log_u,
        evidence.log_r,
        evidence.purity,
        np.array([SHAPES.index(each.shape) for each in columns]),
        np.array([-1 if each is None else int(each) for each in roles]),
        np.array([each in DESCRIBING for each in roles]),
        np.array([each.novelty for each in columns], float),
        -1 if naming is None else naming,
        evidence.prior(log_entity_count),
        float(evidence.rate),
        float(evidence.related_rate),
        math.log(evidence.rate / evidence.related_rate),
        log_entity_count,
        np.zeros(len(columns)),
        np.zeros((len(SHAPES), BY_SHAPE)),
    )
    out = np.zeros((len(rows), WIDTH), np.uint8)
    execute(_summarise, rows, levels_of(rows), plan, out)
    return out


def of_role(summary: Array, role: Role, feature: int) -> Array:
    return summary[:, ROLES_START + BY_ROLE * role + feature]


def agreeing_log_odds(summary: Array) -> Array:
    """Return what the log odds would be, if the fields that differ were left out."""
    signed = np.clip(summary[:, RECORD_WIDTH + AGREEING] / (SCALE / 2) - 1, -0.99, 0.99)
    nats: Array = 10 * signed / (1 - np.abs(signed))
    return nats


@kernel
def _signed(nats: float) -> int:
    return byte(0.5 + 0.5 * nats / (abs(nats) + 10))


@kernel
def _size(nats: float) -> int:
    return byte(nats / (nats + 10))


@unchecked_kernel
def _pool(row: Array, levels: Array, plan: _Plan, source: float, out: Array) -> None:
    fields, shapes, scale = len(plan.shape), plan.shapes, plan.log_entity_count
    shapes[:] = 0.0
    gain = loss = plain = best = second = third = worst = next_worst = 0.0
    present = equal = alike = surprise = 0.0
    rare = rare_alike = rare_unlike = strong = weak = clash = 0.0
    for field in range(fields):
        own, level, weight = row[field_start(field) :], levels[field], plan.weights[field]
        if level == BLANK:
            continue
        novelty, sums = plan.novelty[field], shapes[plan.shape[field]]
        plain += weight
        third = max(third, min(second, weight * novelty))
        second, best = max(second, min(best, weight * novelty)), max(best, weight * novelty)
        next_worst, worst = max(next_worst, min(worst, -weight)), max(worst, -weight)
        gain += max(weight, 0.0) * novelty
        loss += max(-weight, 0.0) * novelty
        surprise += (plan.log_m[field, EQUAL] - plan.log_m[field, level]) * novelty
        likeness = max(own[at.GRAMS_MORE], own[at.EDITS] * own[at.EDITS] / SCALE) / SCALE
        present += novelty
        equal += novelty * (level == EQUAL)
        alike += novelty * likeness
        # Common values agree together by chance, as a town and its postcode do. Rare ones tell.
        power = novelty * min(own[at.RARITY] / NAT / scale, 1.0) ** 4
        rare += power
        rare_alike += power * likeness
        rare_unlike += power * (level in (DIFFERENT, LOOSE))
        strong += max(weight - 0.6 * scale, 0.0) * novelty
        weak += max(weight, 0.0) * novelty * (weight < 0.6 * scale)
        clash += novelty * (weight < -1.5)
        sums[0] += max(weight, 0.0) * novelty
        sums[1] += max(-weight, 0.0) * novelty
        sums[2] = max(sums[2], 1 - likeness)
        sums[3] = max(sums[3], max(own[at.UNSHARED], own[at.NUMBERS_DIFFER]) / SCALE)
    prior = plan.prior + source
    out[NET], out[PLAIN] = _signed(gain - loss + prior), _signed(plain + prior)
    out[AGREEING], out[WITHOUT_BEST] = _signed(gain + prior), _signed(gain - best + prior)
    out[BEST], out[SECOND], out[THIRD] = _size(best), _size(second), _size(third)
    out[LOSS], out[WORST], out[NEXT_WORST] = (
        _size(3 * loss),
        _size(3 * worst),
        _size(3 * next_worst),
    )
    out[SOURCE], out[SURPRISE] = _signed(3 * source), _signed(surprise)
    out[SHARE_EQUAL] = byte(equal / (present + 1e-9))
    out[SHARE_ALIKE] = byte(alike / (present + 1e-9))
    out[FIELDS], out[RATE] = byte(present / (present + 3)), byte(plan.rate / (plan.rate + 0.5))
    out[ONE_FIELD] = SCALE * (fields == 1)
    out[MEAN_SURPRISE] = _signed(surprise / (present + 1e-9) * 5)
    out[RARE_SHARE], out[RARE_ALIKE] = (
        byte(rare_alike / (rare + 1e-3)),
        byte(rare_alike / (rare_alike + 1.5)),
    )
    out[RARE_UNLIKE], out[STRONG] = (
        byte(rare_unlike / (rare_unlike + 1)),
        byte(strong / (strong + scale / 2)),
    )
    out[WEAK], out[CLASHES] = byte(weak / (weak + scale)), byte(clash / (clash + 1.5))
    out[BEST_SHARE], out[SECOND_SHARE] = byte(best / scale), byte(second / scale)
    for shape in range(_SHAPES):
        place, sums = POOLED + BY_SHAPE * shape, shapes[shape]
        out[place], out[place + 1] = _size(sums[0]), _size(3 * sums[1])
        out[place + 2], out[place + 3] = byte(sums[2]), byte(sums[3])


@unchecked_kernel
def _add_to_role(level: int, weight: float, by_kind: Array, out: Array) -> None:
    """Where several columns have one role, each feature is the greatest of theirs."""
    out[PRESENT], out[SAME] = SCALE, max(out[SAME] + 0, SCALE * (level == EQUAL))
    for place, feature in (
        (CONFLICT, at.CONFLICT),
        (REPLACED, at.REPLACED),
        (DROPPED, at.DROPPED),
        (NUMERALS, at.NUMERAL_REPLACED),
        (NEARNESS, at.NEARNESS),
    ):
        out[place] = max(out[place], by_kind[feature])
    out[GAIN] = max(out[GAIN] + 0, _size(2 * max(weight, 0.0)))
    out[COST] = max(out[COST] + 0, _size(3 * max(-weight, 0.0)))


@unchecked_kernel
def _by_meaning(row: Array, levels: Array, plan: _Plan, source: float, out: Array) -> None:
    fields, overall, scale = len(plan.shape), out[FIRST_WIDTH:], plan.log_entity_count
    essential, over_related = plan.prior + source, plan.over_related
    conflicts = information = missing = named = 0.0
    for field in range(fields):
        level, novelty, weight = levels[field], plan.novelty[field], plan.weights[field]
        if not plan.describes[field] and field != plan.naming:
            information -= plan.log_u[field, EQUAL] * novelty
            missing -= plan.log_u[field, EQUAL] * novelty * (level == BLANK)
        if level == BLANK or plan.role[field] < 0:
            continue
        by_kind = row[kind_start(field, fields) :]
        _add_to_role(level, weight, by_kind, out[ROLES_START + BY_ROLE * plan.role[field] :])
        over_related += (plan.log_m[field, level] - plan.log_r[field, level]) * novelty
        essential += (max(weight, 0.0) if plan.describes[field] else weight) * novelty
        conflicts += novelty * (by_kind[at.CONFLICT] > 0 and not plan.describes[field])
        if field == plan.naming:
            named = weight * novelty
            overall[NAME_USUAL] = byte(1 + plan.log_m[field, level] / 6)
            overall[NAME_REPEATS] = _signed(3 * (plan.log_u[field, EQUAL] + min(scale, 10.0)))
            overall[NAME_WEIGHT] = _signed(2 * (weight - scale))
            for place in range(FIELD_WIDTH):
                out[NAMING_START + place] = row[field_start(field) + place]
            for place in range(KIND_WIDTH):
                out[NAMING_START + FIELD_WIDTH + place] = by_kind[place]
    overall[OVER_RELATED], overall[SIZE] = _signed(2 * over_related), byte(min(scale, 11.0) / 11)
    overall[RELATED_RATE] = byte(plan.related_rate / (plan.related_rate + 0.5))
    overall[ESSENTIAL], overall[WITHOUT_NAME] = _signed(essential), _signed(essential - named)
    overall[CONFLICTS] = byte(conflicts / (conflicts + 1.5))
    overall[INFORMATION], overall[MISSING] = (
        _size(information),
        byte(missing / (information + 1e-9)),
    )


@unchecked_kernel
def _summarise(rows: Array, levels: Array, plan: _Plan, out: Array) -> None:
    fields = len(plan.shape)
    for pair in range(len(rows)):
        row, own = rows[pair], levels[pair]
        for place in range(RECORD_WIDTH):
            out[pair, place] = row[place]
        for field in range(fields):
            rarity = row[field_start(field) + at.RARITY] / NAT
            plan.weights[field] = weight_of(
                plan.log_m[field], plan.log_u[field], own[field], rarity
            )
        source = -plan.purity[row[len(row) - 1]] * (own[fields] == EQUAL)
        if own[fields] == DIFFERENT:
            source = plan.log_m[fields, DIFFERENT] - plan.log_u[fields, DIFFERENT]
        _pool(row, own, plan, source, out[pair, RECORD_WIDTH:])
        _by_meaning(row, own, plan, source, out[pair])
