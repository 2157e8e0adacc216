"""What a resolution can say of its own reasons."""

from typing import NamedTuple

import numpy as np

from saltus import execute, kernel
from saltus_coref.domain.graph import BIAS, ENTITY, HARD, VOTE, votes_of
from saltus_coref.matching.arrays import Array, in_chunks
from saltus_coref.matching.pairs import features
from saltus_coref.matching.pairs.candidates import CHUNK
from saltus_coref.matching.pairs.comparison import compare
from saltus_coref.matching.pairs.features import field_start
from saltus_coref.matching.scoring import evidence
from saltus_coref.matching.scoring.bounds import bounds_of
from saltus_coref.matching.scoring.evidence import LEVELS, levels_of, weight_of
from saltus_coref.matching.scoring.matcher import EVEN, above
from saltus_coref.matching.text.rarity import NAT
from saltus_coref.pipeline.resolution import Resolution

Factor = tuple[str, str, float]
NOTICE = "one is a preprint, another version or an erratum, and the other is not"


def factors_of(found: Resolution, first: int, second: int) -> list[Factor]:
    """The factors up to `neighbours` add up to the pair's log odds. The rest are the entity's."""
    one, other = sorted(found.prepared.record[[first, second]].tolist())
    if one == other:
        return [("identical rows", "they differ in no compared column", HARD)]
    factors = _of_pair(found, one, other)
    place = np.flatnonzero((found.scored.pairs == (one, other)).all(axis=1))
    if len(place) and np.isinf(log_odds := found.scored.log_odds[place[0]]):
        labelled = np.sort(found.prepared.record[found.answers.pairs], axis=1)
        name = "label" if (labelled == (one, other)).all(axis=1).any() else "rule"
        verdict = "the same" if log_odds > 0 else "different"
        factors.append((name, verdict, HARD * np.sign(log_odds)))
    elif len(place):
        change = float(log_odds - sum(score for *_, score in factors))
        factors.append(("neighbours", "records that vouch for the pair, or rival it", change))
    return factors + _of_entities(found, one, other)


class Contributions(NamedTuple):
    """Of some pairs, each judged alone. The first four add up to `total`."""

    prior: Array
    fields: Array  # float[pairs, fields]
    source: Array
    whole: Array  # what the network and the bounds make of them all
    total: Array
    reasons: Array  # object[pairs]: why it is held down, or ""


def contributions(found: Resolution, pairs: Array) -> Contributions:
    candidates, matcher, known = found.prepared.candidates, found.matcher, found.matcher.evidence
    scale = candidates.rarity.log_entity_count

    def part(first: int, last: int) -> Contributions:
        rows = compare(candidates.records, candidates.rarity, pairs[first:last])
        levels, summary = levels_of(rows), matcher.summary(rows, scale)
        fields = np.zeros((len(rows), len(matcher.columns)))
        execute(_weigh, rows, levels, known.log_m, known.log_u, fields)
        fields *= [each.novelty for each in matcher.columns]
        prior, total = np.full(len(rows), known.prior(scale)), matcher.decide(rows, summary)
        across = known.weights()[-1, levels[:, -1]]
        source = np.where(rows[:, -1], -known.purity[rows[:, -1]], across)
        reasons = np.full(len(rows), "", object)
        held = [(bound.reason, applies) for bound, applies in bounds_of(summary, matcher.columns)]
        keys = (f"{matcher.columns[field].label} tells rows apart" for field in matcher.rows.keys)
        held += zip(keys, matcher.rows.parts(rows, matcher.columns).T, strict=True)
        for reason, applies in held:
            reasons[applies] += np.where(reasons[applies] == "", reason, f"; {reason}")
        reasons[matcher.parted(rows)] = NOTICE
        whole = total - prior - source - fields.sum(axis=1)
        return Contributions(prior, fields, source, whole, total, reasons)

    parts = in_chunks(part, len(pairs), CHUNK, found.task.budget.workers)
    return Contributions(*map(np.concatenate, zip(*parts, strict=True)))


@kernel
def _weigh(rows: Array, levels: Array, log_m: Array, log_u: Array, out: Array) -> None:
    for pair in range(len(out)):
        for field in range(out.shape[1]):
            rarity = rows[pair, field_start(field) + features.RARITY] / NAT
            out[pair, field] = weight_of(log_m[field], log_u[field], levels[pair, field], rarity)


def _of_pair(found: Resolution, one: int, other: int) -> list[Factor]:
    candidates, pair = found.prepared.candidates, np.array([[one, other]])
    prior, weights, by_source, rest, _, reason = (each[0] for each in contributions(found, pair))
    rows = compare(candidates.records, candidates.rarity, pair)
    *levels, source = levels_of(rows)[0].tolist()
    factors = [("two random records", "the odds before any evidence", prior)]
    for at, (column, level) in enumerate(zip(found.task.columns, levels, strict=False)):
        detail, rarity = LEVELS[level], rows[0, field_start(at) + features.RARITY] / NAT
        if level == evidence.EQUAL:
            detail += f", and about 1 in {np.exp(rarity):,.0f} has this value"
        factors.append((column.label, detail, weights[at]))
    if source != evidence.BLANK:
        factors.append(("source", LEVELS[source], by_source))
    if reason:
        return [*factors, ("notice" if reason == NOTICE else "related records", reason, rest)]
    return [*factors, ("whole records", "how the fields combine, and the text as a whole", rest)]


def _of_entities(found: Resolution, one: int, other: int) -> list[Factor]:
    """Score joining the two entities or, within one, keeping `other` in it."""
    entity, pairs = found.entity[found.prepared.rows], found.scored.pairs
    together, side = entity[one] == entity[other], np.zeros(len(entity), int)
    side[entity == entity[one]] = 1
    side[other if together else entity == entity[other]] = 2
    across = side[pairs[:, 0]] * side[pairs[:, 1]] == 2
    weights = np.concatenate(
        [found.model.weights[f"coref.{n}"] for n in ("pair-odds", "entity-count")]
    )
    log_odds = above(found.scored.log_odds[across], found.matcher.threshold)
    votes = weights[VOTE] * votes_of(log_odds) + weights[BIAS]
    between = "one and the rest of the entity" if together else "the two entities"
    detail = f"{(log_odds > 0).sum()} for and {(log_odds <= 0).sum()} against, between {between}"
    detail += f", at the threshold {found.matcher.threshold:g}" * (found.matcher.threshold != EVEN)
    factors = [
        ("all pairs", detail, float(np.clip(votes.sum(), -HARD, HARD))),
        ("entity count", "joining leaves one entity fewer", -float(weights[ENTITY])),
    ]
    clean, agreed = found.mentions.clean, found.mentions.agreed
    if not together:
        if np.intersect1d(clean[side == 1], clean[(side == 2) & (clean >= 0)]).size:
            factors.append(("one per source", "both hold a record of one clean source", -HARD))
        ours, theirs = (0, 0) if agreed is None else (agreed[side == n].max(axis=0) for n in (1, 2))
        if np.any((ours != theirs) & (ours != 0) & (theirs != 0)):
            factors.append(("must agree", "they hold different values of such a column", -HARD))
    return factors
