"""Averages what a table teaches by itself with what matchers learned from other, labelled ones.

Each errs in its own way: a trained matcher keeps to its training data's habits, and one that reads
parsed fields suffers from the parser's slips.
"""

from collections.abc import Sequence

import attrs
import numpy as np

from saltus_coref.domain.clustering import cluster
from saltus_coref.matching.arrays import codes_of, pairs_of
from saltus_coref.matching.pairs.candidates import candidates_of
from saltus_coref.matching.scoring.bounds import NEVER
from saltus_coref.matching.scoring.matcher import Matcher, Scored
from saltus_coref.pipeline.resolution import Resolution

MOST = 8.0  # the log odds that one matcher's opinion counts for


def averaged(found: Resolution, matchers: Sequence[Matcher]) -> Resolution:
    """Vetoes, labels and identical records stay as `found` has them."""
    table, budget = found.task.table.take(found.prepared.rows), found.task.budget
    opinions = [found.scored]
    for matcher in matchers:
        candidates = candidates_of(table, matcher.columns, None, budget.workers)
        opinions.append(matcher.score(candidates, budget.workers))
    pairs, log_odds = map(np.concatenate, zip(*opinions, strict=True))
    codes, place = np.unique(codes_of(pairs), return_inverse=True)
    mean = np.bincount(place, np.clip(log_odds, -MOST, MOST)) / np.bincount(place)
    fixed = np.flatnonzero(np.abs(found.scored.log_odds) >= -NEVER)
    mean[place[fixed]] = found.scored.log_odds[fixed]
    scored, none = Scored(pairs_of(codes), mean.astype(np.float32)), np.full(len(table), -1)
    clustering = cluster(found.model, scored, found.mentions, none, budget)
    return attrs.evolve(found, scored=scored, clustering=clustering, unaided=None)
