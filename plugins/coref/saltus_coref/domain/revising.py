"""Changes a clustering as labels ask, and no further."""

import numpy as np

import saltus
from saltus_coref.domain.clustering import Clustering, SearchBudget, cluster
from saltus_coref.domain.instance import Mentions
from saltus_coref.domain.starting import rehomed
from saltus_coref.matching.arrays import Array, any_in, firsts_of
from saltus_coref.matching.pairs.adjacency import components
from saltus_coref.matching.scoring.matcher import Scored


def revise(
    model: saltus.Model,
    scored: Scored,
    mentions: Mentions,
    before: Clustering,
    labelled: Array,
    budget: SearchBudget,
    everywhere: bool,
) -> Clustering:
    """Search again around the `labelled` records or, if the odds changed, `everywhere`.

    A search can find small gains anywhere in a component. So a change is kept only if it shares
    records with an entity that a label contradicts.
    """
    count = len(before.label)
    start, scope = rehomed(before.label, scored, mentions), np.full(count, everywhere)
    scope[labelled] = True
    found = cluster(model, scored, mentions, start, budget, scope)
    own = np.tile(np.arange(count), 3)
    part = components(np.column_stack([own, np.r_[before.label, start, found.label]]), count)
    moves = any_in(part, start != before.label) | everywhere
    label = firsts_of(np.where(moves, found.label, before.label))
    judged = moves | (any_in(part, scope) & ~any_in(part, found.label != before.label))
    return Clustering(
        label,
        np.where(judged, found.confidence, before.confidence),
        np.where(judged, found.misplaced, before.misplaced),
        before.samples + found.samples,
        before.finished and found.finished,
    )
