"""Shrinks large groups of records that constraints bind, since a move costs its entity's size."""

import numpy as np

from saltus_coref.domain.constraints import held_values
from saltus_coref.domain.instance import Mentions
from saltus_coref.matching.arrays import Array, codes_of, firsts_of, occurrences, pairs_of
from saltus_coref.matching.pairs.adjacency import components
from saltus_coref.matching.scoring.matcher import Scored

MOST = 32  # records that stand for a group


def stand_ins(scored: Scored, mentions: Mentions) -> Array | None:
    """Return the record that stands for each, or None if every one stands for itself."""
    bound, count = scored.pairs[scored.log_odds == np.inf], len(mentions.clean)
    if len(bound) < MOST:
        return None
    group = components(bound, count).astype(np.int64)
    # A record of a clean source is a constraint of its own.
    group = np.where(mentions.clean < 0, group, count + np.arange(count))
    turn = occurrences(group)
    return firsts_of(group * MOST + turn % MOST) if turn.max() >= MOST else None


def contracted(
    scored: Scored, mentions: Mentions, node: Array, kept: Array
) -> tuple[Scored, Mentions]:
    """Merge each record into its `node`. Pairs that coincide get their mean odds."""
    ends = node[scored.pairs]
    between = ends[:, 0] != ends[:, 1]
    codes, pair = np.unique(codes_of(ends[between]), return_inverse=True)
    log_odds = np.bincount(pair, scored.log_odds[between]) / np.bincount(pair)
    if mentions.agreed is not None:
        mentions = mentions._replace(agreed=held_values(node, mentions.agreed))
    return Scored(pairs_of(codes), log_odds.astype(np.float32)), mentions.take(kept)
