"""Everything fitted that turns records into scored pairs."""

import functools
import math
import time
from collections.abc import Callable
from typing import NamedTuple

import attrs
import numpy as np

from saltus import in_parallel
from saltus_coref.matching.arrays import Array, among, codes_of, in_chunks, pairs_of
from saltus_coref.matching.pairs.candidates import CHUNK, CandidatePairs
from saltus_coref.matching.pairs.closure import closure, partners_for
from saltus_coref.matching.pairs.comparison import compare
from saltus_coref.matching.pairs.features import (
    FIELD_WIDTH,
    NOTICE,
    RECORD_WIDTH,
    SCALE,
    buckets_of,
    fields_of,
)
from saltus_coref.matching.records.column import Column
from saltus_coref.matching.scoring.bounds import NEVER, bounded
from saltus_coref.matching.scoring.context import FIRST_CONTEXT, FLOOR, context
from saltus_coref.matching.scoring.evidence import DIFFERENT, EQUAL, Evidence
from saltus_coref.matching.scoring.network import Network, mean_log_odds
from saltus_coref.matching.scoring.siblings import Rows
from saltus_coref.matching.scoring.summary import FIRST_WIDTH, summarise

EVEN = 0.5  # the default threshold
LIKELY = -1.5  # the log odds from which a pair links a chain
PLAIN = 5.0  # the log odds, either way, from which one network is enough
MANY = 300_000  # candidates, from which the least alike are skipped


class Scored(NamedTuple):
    pairs: Array  # sorted int32[pairs, 2]
    log_odds: Array  # float32[pairs], in logs

    def where(self, kept: Array) -> "Scored":
        return Scored(self.pairs[kept], self.log_odds[kept])


class Outside(NamedTuple):
    """Pairs with records that are elsewhere, numbered after those here. They are context only."""

    scored: Scored
    source: Array  # of those records


class PairClassifier(NamedTuple):
    """The mean of the prior networks, plus the mean of any that were trained on labels."""

    priors: tuple[Network, ...]
    trained: tuple[Network, ...] = ()

    def prior(self, features: Array) -> Array:
        """Networks that learned the same tables disagree on new ones, so several are steadier."""
        return mean_log_odds(self.priors, features, PLAIN)

    def correction(self, features: Array) -> Array:
        return mean_log_odds(self.trained, features)


@attrs.frozen(eq=False)
class Matcher:
    """A pair is judged alone, and then again in the context of the other pairs' odds."""

    columns: tuple[Column, ...]
    evidence: Evidence
    alone: PairClassifier
    in_context: PairClassifier
    floor: float = 0.0  # the likeness below which a large table's candidates are not compared
    shift: float = 0.0  # taken off the prior's log odds, where many pairs agree by chance
    threshold: float = EVEN  # the probability from which a pair counts as a match
    parts_versions: bool = (
        True  # whether an earlier version or an erratum is vetoed against an article
    )
    rows: Rows = Rows()  # noqa: RUF009 - a tuple

    def field_weights(self) -> dict[str, tuple[float, float]]:
        """Return each field's log odds of agreeing, and of differing."""
        weights = self.evidence.weights()[:-1, [EQUAL, DIFFERENT]].tolist()
        return {each.name: tuple(own) for each, own in zip(self.columns, weights, strict=True)}

    def summary(self, rows: Array, log_entity_count: float) -> Array:
        return summarise(rows, self.evidence, self.columns, log_entity_count)

    def features(self, rows: Array, log_entity_count: float) -> tuple[Array, Array]:
        """Return, from comparisons, the prior's odds and what trained networks read."""
        summary = self.summary(rows, log_entity_count)
        return self._by_prior(summary, True), _with_fields(summary, rows)

    def _by_prior(self, summary: Array, labelled: bool) -> Array:
        log_odds = self.alone.prior(summary) - np.float32(self.shift)
        return bounded(log_odds, summary, self.columns, labelled)

    def judge(self, rows: Array, log_entity_count: float) -> Array:
        """Return the odds of each pair alone, from its comparison."""
        return self.decide(rows, self.summary(rows, log_entity_count))

    def decide(self, rows: Array, summary: Array) -> Array:
        log_odds = self._by_prior(summary, bool(self.in_context.trained))
        if self.alone.trained:
            log_odds += self.alone.correction(_with_fields(summary, rows)) * (log_odds > NEVER)
        log_odds[self.parted(rows)] = NEVER
        if self.rows.keys:  # a veto, or a record with blanks would bridge two siblings
            live = np.flatnonzero(log_odds > FLOOR)
            log_odds[live[self.rows.parts(rows[live], self.columns).any(axis=1)]] = NEVER
        return log_odds

    def parted(self, rows: Array) -> Array:
        vetoed: Array = (rows[:, NOTICE] > 0) & self.parts_versions
        return vetoed

    def log_odds_alone(
        self, candidates: CandidatePairs, pairs: Array, workers: int, deadline: float = math.inf
    ) -> Array:
        """Pairs that there is no time for get the floor."""

        def part(first: int, last: int) -> Array:
            if time.time() > deadline:
                return np.full(last - first, FLOOR, np.float32)
            rows = compare(candidates.records, candidates.rarity, pairs[first:last])
            return self.judge(rows, candidates.rarity.log_entity_count)

        return np.concatenate(in_chunks(part, len(pairs), CHUNK, workers))

    def _purity(self, source: Array) -> Array:
        """Return, for each record, the weight against a match within its source."""
        purity: Array = self.evidence.purity[buckets_of(source)]
        return purity

    def context(self, scored: Scored, source: Array, workers: int) -> Array:
        features = context(*scored, source, self._purity(source), workers)
        rates = np.array([self.evidence.rate, self.evidence.rate / 8, self.evidence.related_rate])
        features[:, FIRST_CONTEXT:] = SCALE * rates / (rates + 0.3)
        return features

    def reconsider(self, scored: Scored, source: Array, workers: int) -> Scored:
        features = self.context(scored, source, workers)

        def part(first: int, last: int) -> Array:
            own, log_odds = features[first:last], scored.log_odds[first:last]
            change = self.in_context.prior(own)
            if self.in_context.trained:
                change += self.in_context.correction(own)
            revised = np.maximum(log_odds, FLOOR) + change
            return np.where(log_odds > NEVER, revised, NEVER)

        log_odds = np.concatenate(in_chunks(part, len(features), CHUNK, workers))
        return Scored(scored.pairs, log_odds.astype(np.float32))

    def score(
        self,
        candidates: CandidatePairs,
        workers: int,
        known: Scored | None = None,
        deadline: float = math.inf,
    ) -> Scored:
        """Judge a table's candidates, and the pairs that chains of them join."""
        pairs = candidates.pairs[candidates.likeness >= self.least_likeness(len(candidates.pairs))]
        scored = Scored(pairs, self.log_odds_alone(candidates, pairs, workers, deadline))
        partners = partners_for(candidates.records.texts.records)
        return self.refine(candidates, scored, partners, workers, known, deadline)

    def least_likeness(self, candidates: int) -> float:
        return self.floor * SCALE if candidates >= MANY else 0.0

    def refine(
        self,
        candidates: CandidatePairs,
        scored: Scored,
        partners: int,
        workers: int,
        known: Scored | None,
        deadline: float,
        outside: Outside | None = None,
    ) -> Scored:
        """Close the chains among pairs that were judged alone, and judge all again in context."""
        count, source = candidates.records.texts.records, candidates.records.source
        judge = functools.partial(
            self.log_odds_alone, candidates, workers=workers, deadline=deadline
        )
        scored = closed(overruled(scored, known, -NEVER / 3), count, partners, judge, workers)
        if outside is None:
            return overruled(self.reconsider(scored, source, workers), known, math.inf)
        scored = overruled(scored, outside.scored, -NEVER / 3)
        scored = self.reconsider(scored, np.r_[source, outside.source], workers)
        return overruled(scored.where(scored.pairs[:, 1] < count), known, math.inf)


def above(log_odds: Array, threshold: float) -> Array:
    """Measure log odds from a threshold. Vetoes, identical rows and constraints stay put."""
    if threshold == EVEN:
        return log_odds
    moved = np.clip(log_odds - math.log(threshold / (1 - threshold)), NEVER + 1, -NEVER - 1)
    return np.where((log_odds <= NEVER) | (log_odds >= -NEVER), log_odds, moved)


def _with_fields(summary: Array, rows: Array) -> Array:
    """Lay out what trained networks read. Those that depend on the kinds come last."""
    appended = RECORD_WIDTH + FIELD_WIDTH * fields_of(rows)
    first = summary[:, :FIRST_WIDTH], rows[:, RECORD_WIDTH:appended]
    return np.hstack([*first, summary[:, FIRST_WIDTH:], rows[:, appended:-1]])


def overruled(scored: Scored, known: Scored | None, limit: float) -> Scored:
    """Put known pairs in, with odds of at most `limit` either way."""
    if known is None or not len(known.log_odds):
        return scored
    others = scored.where(~among(codes_of(scored.pairs), codes_of(known.pairs)))
    return _inserted(others, known._replace(log_odds=np.clip(known.log_odds, -limit, limit)))


def _inserted(scored: Scored, more: Scored) -> Scored:
    codes, added = codes_of(scored.pairs), codes_of(more.pairs)
    places = np.searchsorted(codes, added)
    return Scored(
        pairs_of(np.insert(codes, places, added)), np.insert(scored.log_odds, places, more.log_odds)
    )


def closed(
    scored: Scored, count: int, partners: int, judge: Callable[[Array], Array], workers: int = 1
) -> Scored:
    """Add the pairs within chains, and drop the hopeless ones outside them."""
    codes = codes_of(scored.pairs)
    within = closure(scored.pairs[scored.log_odds > LIKELY], count, partners)
    both_ways = [(within, codes), (codes, within)]
    listed, chained = in_parallel(lambda each: among(*each), both_ways, workers)
    added = pairs_of(within[~listed])
    return _inserted(scored.where((scored.log_odds > FLOOR) | chained), Scored(added, judge(added)))
