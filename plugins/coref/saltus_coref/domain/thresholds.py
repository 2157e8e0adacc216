"""Estimates how many more or fewer merges other thresholds would give."""

import math
from collections.abc import Sequence

import attrs
import numpy as np

import saltus
from saltus_coref.domain.clustering import POSSIBLE, SearchBudget, cluster, sweeps_for
from saltus_coref.domain.instance import Mentions
from saltus_coref.matching.arrays import Array
from saltus_coref.matching.pairs.adjacency import components
from saltus_coref.matching.scoring.matcher import Scored, above
from saltus_coref.matching.scoring.storage import threshold_of

RECORDS = 5000  # about so many are clustered again, in whole components
USUAL = 10  # records; a larger component is that much likelier to be drawn
LARGE = 20_000  # pairs, from which a component's merges are only counted along its matches
HASTE = 10  # the search gets this many times fewer samples


def merges_gained(
    model: saltus.Model,
    scored: Scored,
    mentions: Mentions,
    thresholds: Sequence[float],
    budget: SearchBudget,
) -> list[int]:
    """Cluster a sample briefly under each threshold, and compare with the model's own."""
    tried, count = [threshold_of(model.settings), *thresholds], len(mentions.clean)
    least, most = (math.log(each / (1 - each)) for each in (min(tried), max(tried)))
    root = components(scored.pairs[scored.log_odds > min(least, POSSIBLE)], count)
    inside = root[scored.pairs[:, 0]] == root[scored.pairs[:, 1]]
    sizes = np.zeros(count)
    doubted = root[scored.pairs[inside & (scored.log_odds < most + 1), 0]]
    sizes[doubted] = np.bincount(root)[doubted]
    is_large = np.bincount(root[scored.pairs[inside, 0]], minlength=count) > LARGE
    large, sizes[is_large] = scored.where(inside & is_large[root[scored.pairs[:, 0]]]), 0
    appeal = np.maximum(sizes / USUAL, sizes > 0)
    chance = np.minimum(appeal * RECORDS / max(np.minimum(appeal, USUAL) @ sizes, 1), 1)
    drawn = (np.random.default_rng(budget.seed).random(count) < chance)[root]
    records, place = np.flatnonzero(drawn), np.cumsum(drawn) - 1
    scored = scored.where(inside & drawn[scored.pairs[:, 0]])
    given = scored._replace(pairs=place[scored.pairs].astype(np.int32)), mentions.take(records)
    brief = attrs.evolve(budget, sweeps=sweeps_for(HASTE * len(records)), confident=False)

    def merges(threshold: float) -> float:
        other = attrs.evolve(model, settings={**model.settings, "threshold": threshold})
        label: Array = cluster(other, *given, np.full(len(records), -1), brief).label
        sampled = np.sum((label != np.arange(len(label))) / chance[root[records]])
        chained = components(large.pairs[above(large.log_odds, threshold) > 0], count)
        return float(sampled + np.count_nonzero(chained != np.arange(count)))

    own, *others = map(merges, tried)
    return [round(each - own) for each in others]
