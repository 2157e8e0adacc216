"""From scored pairs to entities: the sampler runs on shards of whole components."""

import math
import time
from typing import Any, NamedTuple

import attrs
import numpy as np

import saltus
from saltus_coref.domain.contracting import contracted, stand_ins
from saltus_coref.domain.graph import CERTAIN, HARD, unlisted_vote
from saltus_coref.domain.instance import Mentions, Shard
from saltus_coref.domain.models import outside_templates
from saltus_coref.domain.starting import start_of
from saltus_coref.matching.arrays import Array, any_in, firsts_of, ties_to_first
from saltus_coref.matching.pairs.adjacency import components
from saltus_coref.matching.scoring.matcher import Scored, above
from saltus_coref.matching.scoring.storage import threshold_of

POSSIBLE = -CERTAIN  # the log odds of a pair that ties a component
SHARD = 10_000  # records, unless one component has more
BUDGET, SWEEPS = 300_000, (3, 200)  # samples in all, and their least and most for each record
USUAL_PAIRS = 200  # of an entity
DRAWS = (10, 50)  # clusterings that are sampled for confidence, at least and at most
EXACT = ("move-near", "split-merge-near")
# Components are small and the chain starts at their best, so it needs no warm-up and no tempering.
ONE_CHAIN: dict[str, Any] = {"start": "current", "chains": 1, "rungs": 1, "warmup": 0, "workers": 1}


class Clustering(NamedTuple):
    label: Array  # int[records]: the lowest record of each one's entity
    confidence: Array
    misplaced: Array  # float[records]: each one's share of the false merges that are expected
    samples: int
    finished: bool  # False if time ran out


@attrs.frozen
class SearchBudget:
    seed: int = 0
    workers: int = 1
    deadline: float = math.inf  # by time.time()
    sweeps: int | None = None  # samples for each record; by default, by the number in doubt
    confident: bool = True  # also sample clusterings, for confidence


def sweeps_for(records: int) -> int:
    return int(np.clip(BUDGET // max(records, 1), *SWEEPS))


def cluster(
    model: saltus.Model,
    scored: Scored,
    mentions: Mentions,
    previous: Array,
    budget: SearchBudget,
    scope: Array | None = None,
) -> Clustering:
    """Find the best clustering, and each record's confidence. Infinite odds are constraints.

    `previous` has each record's earlier entity, or -1. A component with nothing new keeps those.
    If `scope` flags some records, their components are searched, new or not, and no others are.
    """
    if (representative := stand_ins(scored, mentions)) is not None:
        kept, node = np.unique(representative, return_inverse=True)
        scope = None if scope is None else any_in(representative, scope)[kept]
        smaller = *contracted(scored, mentions, node, kept), previous[kept]
        found = cluster(model, *smaller, budget, scope)
        shared = found.misplaced / np.bincount(node)
        return Clustering(kept[found.label][node], found.confidence[node], shared[node], *found[3:])
    clean, count = mentions.clean, len(mentions.clean)
    threshold = threshold_of(model.settings)
    # The threshold moves the search. Confidence stays with the odds as they are.
    plain, scored = scored.log_odds, scored._replace(log_odds=above(scored.log_odds, threshold))
    unlisted = unlisted_vote(*scored, count)
    earlier = ties_to_first(previous)
    ties = scored.pairs[(scored.log_odds > POSSIBLE) | (plain > POSSIBLE)]
    root = components(np.vstack([ties, earlier]), count)
    inside = root[scored.pairs[:, 0]] == root[scored.pairs[:, 1]]
    plain, scored = plain[inside], scored.where(inside)
    label, mended = start_of(scored, mentions, previous, earlier)
    kept = ~any_in(root, (previous < 0) | mended) & (scope is None)
    doubted = np.full(count, bool(outside_templates(model)))
    doubted[scored.pairs[(scored.log_odds < CERTAIN) | (plain < CERTAIN), 0]] = True
    if scope is not None:  # an earlier entity may have no likely pair left to hold it together
        doubted |= components(ties, count) != root
    # Where every pair is beyond doubt and all are together already, no move can gain.
    is_open = any_in(root, doubted | mended | (label != label[root]))
    open_records = np.flatnonzero(is_open if scope is None else is_open & any_in(root, scope))
    sweeps = budget.sweeps or sweeps_for(len(open_records))
    hard = {"one-per-source": (clean >= 0).any(), "must-agree": mentions.agreed is not None}
    weights = {f"coref.{name}": np.array([-HARD]) for name, used in hard.items() if used}
    model = attrs.evolve(model, weights={**model.weights, **weights})

    def work(part: tuple[Array, Array, Array]) -> tuple[Array, Clustering]:
        records, pairs, edges = part
        own = mentions.take(records), unlisted, label[records]
        shard = Shard(pairs, scored.log_odds[edges], *own)
        effort = _affordable(sweeps, shard)
        return records, _search(model, shard, plain[edges], kept[records], effort, budget)

    confidence, misplaced, samples, finished = np.ones(count), np.zeros(count), 0, True
    shards = shards_of(open_records, root, scored.pairs, SHARD)
    with saltus.progress("Sampling", len(open_records)) as advance:
        for records, found in saltus.in_parallel(work, shards, budget.workers):
            label[records], confidence[records] = records[found.label], found.confidence
            misplaced[records] = found.misplaced
            samples, finished = samples + found.samples, finished and found.finished
            advance(len(records))
    return Clustering(label, confidence, misplaced, samples, finished)


def _affordable(sweeps: int, shard: Shard) -> int:
    """Splitting or merging an entity touches all its pairs, so large ones get fewer sweeps."""
    entity = firsts_of(np.asarray(shard.start))
    pairs = np.bincount(entity[shard.pairs[:, 0]], minlength=len(entity))[entity].mean()
    return min(sweeps, max(int(sweeps * math.sqrt(USUAL_PAIRS / (pairs + 1))), SWEEPS[0]))


def shards_of(
    records: Array, root: Array, pairs: Array, size: int
) -> list[tuple[Array, Array, Array]]:
    """Return each shard's records, its pairs in its own numbers, and their places in `pairs`."""
    sizes = np.bincount(root[records], minlength=len(root))
    shard, place = np.full(len(root), -1, np.int32), np.zeros(len(root), np.int32)
    shard[records] = ((np.cumsum(sizes) - sizes) // size)[root[records]]
    edges = np.flatnonzero(shard[pairs[:, 0]] >= 0)
    members, links = _split(records, shard[records]), _split(edges, shard[pairs[edges, 0]])
    for own in members.values():
        place[own] = np.arange(len(own))
    none = np.zeros(0, np.int64)
    return [
        (own, place[pairs[links.get(at, none)]], links.get(at, none)) for at, own in members.items()
    ]


def _split(items: Array, group: Array) -> dict[int, Array]:
    codes = np.sort(group.astype(np.int64) << 32 | items)
    parts = np.split(codes, np.flatnonzero(np.diff(codes >> 32)) + 1)
    return {int(part[0] >> 32): part & 0xFFFFFFFF for part in parts if len(part)}


def _search(
    model: saltus.Model, shard: Shard, plain: Array, kept: Array, sweeps: int, budget: SearchBudget
) -> Clustering:
    count, best = len(kept), firsts_of(np.asarray(shard.start))
    if time.time() > budget.deadline:
        return Clustering(best, np.full(count, 0.5), np.zeros(count), 0, False)
    left = None if budget.deadline == math.inf else max(budget.deadline - time.time(), 1e-3)
    result = saltus.Problem(model, shard).search(
        start="current", seed=budget.seed, max_samples=sweeps * count, time_limit=left
    )
    best = firsts_of(np.where(kept, best, count + result.values["mention"]))
    if not budget.confident:
        return Clustering(best, np.ones(count), np.zeros(count), result.samples, True)
    if time.time() > budget.deadline:
        return Clustering(best, np.full(count, 0.5), np.zeros(count), result.samples, False)
    draws = int(np.clip(sweeps, *DRAWS))
    posterior = saltus.sample(
        model,
        shard._replace(log_odds=plain, start=best, tempered=True, unlisted=0.0),
        **ONE_CHAIN,
        proposers=EXACT,
        draws_only=True,
        draws=draws,
        thin=max(sweeps // draws // len(EXACT), 1),
        seed=budget.seed,
    )
    against = [agreement(best, each) for each in posterior.draws["mention"][0]]
    confidence, misplaced = np.mean(against, axis=0)
    return Clustering(
        best, confidence, misplaced, result.samples + posterior.stats["samples"], True
    )


def agreement(found: Array, true: Array) -> tuple[Array, Array]:
    """Return each record's Jaccard overlap of its two clusters, and its share of the false merges.

    A cluster that holds records of three true ones has two false merges.
    """
    cell = firsts_of(found.astype(np.int64) << 32 | true)
    both, size = np.bincount(cell)[cell], np.bincount(found)[found]
    return both / (size + np.bincount(true)[true] - both), 1 / both - 1 / size
