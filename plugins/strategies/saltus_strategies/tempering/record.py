"""What a chain keeps of its draws."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from saltus_strategies.fields import (
    Array,
)
from saltus_strategies.tempering.history import History
from saltus_strategies.tempering.tallies import tally_of

KEPT_DRAWS = (4, 2**14)  # at least and at most
KEPT_VALUES = 2**22
# R-hat needs long histories, so a large model has them for only some variables of each kind.
WATCHED, WATCHED_VALUES = 512, 2**20


def watched(count: int) -> Array:
    """Return indices spread by the golden ratio, which no grid's period lines up with."""
    if count <= WATCHED:
        return np.arange(count)
    return np.unique((np.arange(WATCHED) * (5**0.5 - 1) / 2 % 1 * count).astype(np.int64))


class Record:
    """The lists go by kind. In a history, a group is named by its first item."""

    def __init__(self, kinds: Sequence[Any], draws_only: bool = False) -> None:
        self.kinds, self.count = kinds, 0
        sizes = [len(each.variables) for each in kinds]
        self.ends, self.watched = np.cumsum(sizes), [watched(each) for each in sizes]
        kept = int(np.clip(KEPT_VALUES // sum(sizes), *KEPT_DRAWS))
        traced = int(np.clip(WATCHED_VALUES // sum(map(len, self.watched)), *KEPT_DRAWS))
        self.tallies = [] if draws_only else [tally_of(each) for each in kinds]
        self.draws = [History(kept, (each,), np.int32) for each in sizes]
        self.traces = [History(traced, each.shape, np.int32) for each in self.watched]
        self.scores, self.score_trace = History(kept, (), float), History(traced, (), float)

    def add(self, draws: Array, scores: Array) -> None:
        self.count += len(draws)
        self.scores.add(scores)
        self.score_trace.add(scores)
        for at, own in enumerate(np.split(draws, self.ends[:-1], axis=1)):
            own = _by_first_item(own) if self.kinds[at].is_partition else own
            self.draws[at].add(own)
            if self.tallies:
                self.tallies[at].add(own)
                self.traces[at].add(own[:, self.watched[at]])


def _by_first_item(groups: Array) -> Array:
    draws, count = groups.shape
    places = groups + count * np.arange(draws)[:, None]
    first = np.full(groups.size, count)
    np.minimum.at(first, places.ravel(), np.tile(np.arange(count), draws))
    named: Array = first[places]
    return named
