"""Finds the pairs of records that were nearly merged."""

import numpy as np

from saltus_coref.deduplication.inputs.coding import combined
from saltus_coref.deduplication.outputs.outcome import Outcome
from saltus_coref.domain.constraints import ruled_apart
from saltus_coref.matching.arrays import Array, codes_of, occurrences

NEAR_MISS = -4.0  # the log odds of about one in fifty


def close_pairs(outcome: Outcome, least: float, each_once: bool = True) -> Array:
    """Return rows of two entities with log odds above `least`, the likeliest first.

    None that a label or a rule parts. With `each_once`, one pair stands for two entities.
    """
    found = outcome.resolution
    pairs: Array = found.pairs
    log_odds = found.log_odds
    close = np.flatnonzero(log_odds > least)
    close = close[found.entity[pairs[close, 0]] != found.entity[pairs[close, 1]]]
    close = close[~ruled_apart(found.mentions, found.scored.pairs[close])]
    pairs = pairs[close[np.argsort(-log_odds[close], kind="stable")]]
    parted = found.entity[found.answers.pairs[~found.answers.same]]
    pairs = pairs[~np.isin(codes_of(found.entity[pairs]), codes_of(parted))]
    if each_once:
        pairs = pairs[occurrences(combined(*np.sort(found.entity[pairs]).T)) == 0]
    return np.asarray(pairs)
