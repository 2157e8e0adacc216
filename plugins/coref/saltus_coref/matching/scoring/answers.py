"""Learns from some labelled pairs: a correction to all odds, and a pull on the pairs nearby."""

import attrs
import numpy as np

from saltus_coref.matching.arrays import Array, among, codes_of, in_chunks, ranges, sigmoid
from saltus_coref.matching.pairs.adjacency import adjacency_of
from saltus_coref.matching.pairs.candidates import CandidatePairs, compare_all
from saltus_coref.matching.pairs.features import GRAM_COVER, SAME_SOURCE, SCALE
from saltus_coref.matching.scoring.bounds import NEVER
from saltus_coref.matching.scoring.context import FLOOR
from saltus_coref.matching.scoring.matcher import Matcher, Scored
from saltus_coref.matching.scoring.network import Network

# The correction's prior: standard deviations in log odds, for a typical doubtful pair.
BIAS, SPREAD, SOURCE = 2.0, 3.0, 3.0
SELECTION = 8.0  # the same, for how far a pair's being wrong made it likelier to be labelled
STEADY = 25  # added to a feature's own deviation, so that a rare one counts for little
TEMPERATURE = 1.5  # the odds of doubtful pairs are overconfident by about this factor
EXCEPTION = 12.0  # the log odds, either way, beyond which a label teaches nothing
BELIE = 3  # matches that differ in a column, from which it no longer tells rows apart
PROVE = 8  # and answers that part two rows which differ in it alone, from which it does
POOL, NEWTON_STEPS = 2000, 8
PULL = 3.0  # the log odds towards which a label draws the pairs that repeat it


def learn_answers(
    matcher: Matcher,
    candidates: CandidatePairs,
    before: Scored,
    labelled: tuple[Array, Array, Array, Array],
    trust: float,
) -> Matcher:
    """Add a linear correction, by Bayesian logistic regression on (pairs, same, side, weight).

    It corrects the odds `before`, which have their context, so it learns only what that missed.
    `trust` scales the prior's width, from 0 to 1.

    People mostly label what a run got wrong. So `side` is an input too: 1 for a pair that it left
    apart, -1 for one that it joined, and 0 for one that nobody chose. It absorbs the choice, as
    the intercept of a case-control study does, and is then dropped.
    """
    (pairs, same, side, weight), scale = labelled, candidates.rarity.log_entity_count
    rows = compare_all(candidates, pairs, 1)
    log_odds, features = matcher.features(rows, scale)
    codes, listed = codes_of(pairs), codes_of(before.pairs)
    found = among(codes, listed)
    log_odds[found] = before.log_odds[np.searchsorted(listed, codes[found])]
    matcher = _with_keys(
        matcher, rows, weight * same, weight * (~same & (side == 0) & (log_odds > 0))
    )
    weight = weight * (np.abs(log_odds) < EXCEPTION) * (pairs[:, 0] != pairs[:, 1])
    if not (weight.any() and len(listed)):
        return matcher
    pool = matcher.features(compare_all(candidates, _doubtful(before), 1), scale)[1]
    mean, deviation = pool.mean(axis=0), pool.std(axis=0)
    width = (deviation > 0) / (deviation + STEADY)
    width *= SPREAD / (np.linalg.norm(deviation * width) + 1e-9)
    width[SAME_SOURCE], mean[SAME_SOURCE] = SOURCE / SCALE * features[:, SAME_SOURCE].any(), 0
    used = np.flatnonzero(width)
    inputs = np.column_stack([(features - mean)[:, used] * width[used], np.full(len(pairs), BIAS)])
    inputs = np.column_stack([trust * inputs, SELECTION * side])
    given = inputs / TEMPERATURE, log_odds / TEMPERATURE, same, weight
    # In a chunk, which holds BLAS to one thread, so the result does not depend on the cores.
    (weights,) = in_chunks(lambda first, last: trust * _most_probable(*given)[:-1], 1, 1, 1)
    width[used] *= weights[:-1]
    layer = np.r_[width, BIAS * weights[-1] - width @ mean].astype(np.float32)[:, None]
    return attrs.evolve(matcher, alone=matcher.alone._replace(trained=(Network((layer,)),)))


def _with_keys(matcher: Matcher, rows: Array, same: Array, parted: Array) -> Matcher:
    """Revise which columns tell rows apart. `parted` weighs the answers that undo a match."""
    if not matcher.rows.kind or len(matcher.columns) < 2:
        return matcher
    fields = np.arange(len(matcher.columns))
    differing = matcher.rows._replace(keys=tuple(fields)).parts(rows, matcher.columns)
    matches, alone = same @ differing, parted @ (differing & (differing.sum(axis=1) == 1)[:, None])
    is_key = np.where(
        np.isin(fields, matcher.rows.keys), matches < BELIE, (alone >= PROVE) & (matches == 0)
    )
    return attrs.evolve(matcher, rows=matcher.rows._replace(keys=tuple(fields[is_key].tolist())))


def _doubtful(scored: Scored) -> Array:
    """Draw pairs by their doubt. Those of a record with many count for less."""
    chance = sigmoid(scored.log_odds.astype(float) / 2)
    doubt = chance * (1 - chance) + 1e-9
    load = np.bincount(scored.pairs.ravel(), np.repeat(doubt, 2))
    doubt /= np.maximum(load[scored.pairs].max(axis=1), 0.25)
    drawn = np.random.default_rng(0).choice(len(doubt), POOL, p=doubt / doubt.sum())
    pairs: Array = scored.pairs[np.sort(drawn)]
    return pairs


def _most_probable(inputs: Array, offset: Array, same: Array, weight: Array) -> Array:
    """Return the weights of a logistic regression with a standard normal prior."""

    def loss(weights: Array) -> float:
        signed = (offset + inputs @ weights) * np.where(same, -1, 1)
        return float(weight @ np.logaddexp(0, signed) + weights @ weights / 2)

    weights = np.zeros(inputs.shape[1])
    for _ in range(NEWTON_STEPS):
        chance = sigmoid(offset + inputs @ weights)
        curvature = (inputs.T * (weight * chance * (1 - chance))) @ inputs + np.eye(len(weights))
        step = np.linalg.solve(curvature, inputs.T @ (weight * (same - chance)) - weights)
        weights = min((weights + step / 2**halved for halved in range(6)), key=loss)
    return weights


def propagated(scored: Scored, candidates: CandidatePairs, pairs: Array, same: Array) -> Scored:
    """Carry each label over to the pairs between the records that match its two.

    Such pairs repeat one piece of evidence, so one answer can part or join two groups.
    """
    count, log_odds = candidates.records.texts.records, scored.log_odds
    edges, side = adjacency_of(scored.pairs, count), np.zeros(count)
    pulls = np.zeros((2, len(log_odds)), np.float32)  # apart, and together

    def around(record: int, other: int, together: bool) -> tuple[Array, Array]:
        """Return the records that stand in for one end of a label, and how far each does."""
        own = slice(edges.start[record], edges.start[record + 1])
        near, odds = edges.neighbour[own], log_odds[edges.pair[own]]
        near, chance = (each[(odds > 0) & (near != other)] for each in (near, sigmoid(odds)))
        if together or not len(near):
            return np.r_[near, record], np.r_[chance**4, 1]
        ends = np.repeat([record, other], [len(near) + 1, len(near)])
        rows = compare_all(candidates, np.column_stack([ends, np.r_[other, near, near]]), 1)
        alike = rows[:, GRAM_COVER : GRAM_COVER + 2].mean(axis=1) / SCALE
        lead = np.subtract(*np.split(alike[1:], 2)) / (1.02 - alike[0])
        return np.r_[near, record], np.r_[chance * np.clip(1.5 * lead, 0, 1), 1]

    for (first, second), together in zip(pairs.tolist(), same.tolist(), strict=True):
        if first == second:
            continue
        (near, shares), (far, far_shares) = (
            around(one, other, together) for one, other in ((first, second), (second, first))
        )
        side[far], degrees = far_shares, edges.start[near + 1] - edges.start[near]
        own = ranges(edges.start[near], degrees)
        strength = np.repeat(shares, degrees) * side[edges.neighbour[own]]
        np.maximum.at(pulls[int(together)], edges.pair[own], strength)
        side[far] = 0
    free = np.flatnonzero(pulls.any(axis=0) & (np.abs(log_odds) < -NEVER))
    (down, up), own, log_odds = pulls[:, free], log_odds[free], log_odds.copy()
    log_odds[free] += up * (down == 0) * np.maximum(PULL - np.maximum(own, FLOOR), 0)
    log_odds[free] -= down * np.maximum(own + PULL, 0)
    return scored._replace(log_odds=log_odds)
