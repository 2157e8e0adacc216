"""Chooses the pairs whose labels would mend the most."""

import numpy as np

from saltus_coref.domain.constraints import ruled_apart
from saltus_coref.matching.arrays import Array, codes_of, firsts_of, sigmoid
from saltus_coref.matching.pairs.adjacency import components
from saltus_coref.matching.pairs.candidates import compare_all
from saltus_coref.matching.pairs.features import SCALE
from saltus_coref.matching.scoring.matcher import above
from saltus_coref.pipeline.clean_sources import probes
from saltus_coref.pipeline.resolution import Resolution

POOL = 400  # doubtful pairs that questions are chosen from
DOUBT = 2.0  # the odds are divided by this, so that fairly sure pairs are asked about too


def questions(found: Resolution, count: int) -> Array:
    """Return rows. Prefer doubtful pairs that decide many others, and are unlike each other."""
    first = probes(found.unaided or found, found.answers)[:count]
    best, worth = _worth(found, max(POOL, count))
    pairs, candidates = found.scored.pairs[best], found.prepared.candidates
    rows = compare_all(candidates, pairs, 1)
    shape = found.matcher.summary(rows, candidates.rarity.log_entity_count) / SCALE
    chosen: list[int] = []
    for _ in range(min(count - len(first), len(best))):
        chosen.append(int(np.argmax(worth)))
        worth *= 1 - 0.8 * np.exp(-((shape - shape[chosen[-1]]) ** 2).sum(axis=1) / 2)
        worth[chosen] = -1
    return np.vstack([first, found.prepared.rows[pairs[chosen]]])


def _worth(found: Resolution, most: int) -> tuple[Array, Array]:
    """Return a pair for each entity and each two, and a measure of what hangs on it.

    Within an entity it is the pair that best shows a rift. Between two it is of typical records.
    """
    (pairs, log_odds), entity = found.scored, found.clustering.label
    copies, count = np.bincount(found.prepared.record), len(entity)
    sizes = np.bincount(entity, copies)[entity]
    chance = sigmoid(above(log_odds, found.matcher.threshold).astype(float) / DOUBT)
    together = entity[pairs[:, 0]] == entity[pairs[:, 1]]
    link = firsts_of(codes_of(entity[pairs]))
    bound = components(pairs[log_odds == np.inf], count)
    settled = np.isin(link, link[log_odds == -np.inf]) | ruled_apart(found.mentions, pairs)
    settled |= bound[pairs[:, 0]] == bound[pairs[:, 1]]
    wrong = np.where(together, 1 - chance, chance) * ~settled

    def within(values: Array) -> Array:
        weights = values[together, None] * copies[pairs[together, ::-1]]
        sums: Array = np.bincount(pairs[together].ravel(), weights.ravel(), count)
        return sums

    rift, typical = np.sqrt(within(wrong)), ((within(chance) + copies) / sizes) ** 2
    fit = wrong * np.where(together, rift[pairs].prod(axis=1), typical[pairs].prod(axis=1))
    best = np.argsort(-fit, kind="stable")[: np.count_nonzero(fit)]
    best = best[np.unique(link[best], return_index=True)[1]]
    at_stake = np.bincount(link, wrong * copies[pairs].prod(axis=1))[link[best]] / wrong[best]
    worth = np.minimum(wrong[best], 0.6) * np.sqrt(at_stake)
    order = np.argsort(-worth, kind="stable")[:most]
    return best[order], worth[order]
