"""Changes a clustering as labels ask, and no further."""

import attrs
import numpy as np

import saltus
from saltus_coref.domain.clustering import POSSIBLE, Clustering, SearchBudget, cluster
from saltus_coref.domain.instance import Mentions
from saltus_coref.domain.starting import rehomed
from saltus_coref.matching.arrays import Array, any_in, ties_to_first
from saltus_coref.matching.pairs.adjacency import components
from saltus_coref.matching.scoring.matcher import Scored


def revise(
    model: saltus.Model,
    scored: Scored,
    mentions: Mentions,
    before: Clustering,
    labelled: Array,
    budget: SearchBudget,
) -> Clustering:
    """Search again within the entities that a label contradicts. No other gains or loses a record.

    Records of two earlier entities end up together only if a chain of `same` labels joins them.
    """
    count, start = len(before.label), rehomed(before.label, scored, mentions)
    bound, earlier = scored.pairs[scored.log_odds == np.inf], ties_to_first(before.label)
    part = components(np.vstack([bound, earlier]), count)
    contradicted = any_in(part, start != before.label)
    inside = scored.where(np.ptp(part[scored.pairs], axis=1) == 0)
    search_only = attrs.evolve(budget, confident=False)
    found = cluster(model, inside, mentions, start, search_only, contradicted)
    pieces = before.label.astype(np.int64) << 32 | found.label * contradicted
    label = components(np.vstack([bound, ties_to_first(pieces)]), count).astype(np.int64)

    # Confidence must still weigh the neighbouring entities, which the search did not see.
    named = any_in(part, np.isin(np.arange(count), labelled))
    first, second = scored.pairs.T
    links = np.vstack([scored.pairs[scored.log_odds > POSSIBLE], earlier])
    near = any_in(components(links, count), named)
    judged = cluster(model, scored.where(near[first] & near[second]), mentions, label, budget)
    return Clustering(
        label,
        np.where(named, judged.confidence, before.confidence),
        np.where(named, judged.misplaced, before.misplaced),
        before.samples + found.samples + judged.samples,
        before.finished and found.finished and judged.finished,
    )
