"""Learns from a table whose true entities are known."""

from collections.abc import Sequence

import attrs
import numpy as np

import saltus
from saltus_coref.matching.arrays import Array, in_chunks, sigmoid
from saltus_coref.matching.pairs.candidates import CHUNK, CandidatePairs, compare_all
from saltus_coref.matching.pairs.closure import partners_for
from saltus_coref.matching.pairs.features import NOTICE
from saltus_coref.matching.records.column import Column
from saltus_coref.matching.scoring import storage
from saltus_coref.matching.scoring.context import FLOOR
from saltus_coref.matching.scoring.evidence import Evidence, Tally, estimate
from saltus_coref.matching.scoring.matcher import Matcher, Scored, closed
from saltus_coref.matching.scoring.network import Hyperparameters, Network, TrainingSet, fit_network
from saltus_coref.matching.scoring.sample import SAMPLE, chance_of
from saltus_coref.matching.scoring.summary import agreeing_log_odds, summarise
from saltus_coref.matching.scoring.unlabelled import floor_of

FOLDS = 4
MAX_PAIRS = 300_000  # learned from
COUNTEREXAMPLES = 10  # more true than false matches, among vetoed pairs, that lift the veto
ALONE = Hyperparameters(hidden=(48,), steps=1200, decay=0.3, dropout=0.1)
IN_CONTEXT = Hyperparameters(hidden=(16,), steps=600, decay=0.3)


def is_match(truth: Array, pairs: Array) -> Array:
    matches: Array = truth[pairs[:, 0]] == truth[pairs[:, 1]]
    return matches


def true_evidence(
    candidates: CandidatePairs, columns: Sequence[Column], truth: Array, seed: int, workers: int
) -> Evidence:
    rng, log_entity_count = np.random.default_rng(seed), candidates.rarity.log_entity_count
    random = chance_of(candidates, columns, rng, workers).random
    matches = candidates.pairs[is_match(truth, candidates.pairs)]
    rows = compare_all(
        candidates, matches[np.sort(rng.permutation(len(matches))[:SAMPLE])], workers
    )
    same = Tally.of(rows, np.full(len(rows), len(matches) / max(len(rows), 1)))
    evidence = estimate(same, same.emptied(), random, columns, len(truth))
    others = candidates.pairs[~is_match(truth, candidates.pairs)]
    rows = compare_all(candidates, others[np.sort(rng.permutation(len(others))[:SAMPLE])], workers)
    agreeing = agreeing_log_odds(summarise(rows, evidence, columns, log_entity_count))
    related = Tally.of(rows, sigmoid(2 * agreeing) * len(others) / max(len(rows), 1))
    return estimate(same, related, random, columns, len(truth))


def pair_weights(truth: Array, pairs: Array) -> Array:
    """The pairs of a large entity are many and alike, so each counts for less."""
    sizes = np.bincount(truth)[truth]
    weights: Array = 1 / np.maximum(np.sqrt(sizes[pairs].prod(axis=1)) / 4, 1)
    return weights


def _folds(truth: Array, pairs: Array) -> Array:
    fold = np.random.default_rng(0).permutation(truth.max() + 1) % FOLDS
    folds: Array = fold[truth[pairs].min(axis=1)]
    return folds


def _cross_fit(
    training: TrainingSet, fold: Array, hyper: Hyperparameters, seed: int, workers: int
) -> tuple[Network, ...]:
    """Fit a network without each fold. The penalty counts as a fixed number of pairs."""
    total = max(training.weight.sum(), 1)
    steps = int(np.clip(training.weight @ training.matches / 2, hyper.steps / 3, 3 * hyper.steps))
    hyper = hyper._replace(decay=hyper.decay * 10 / total, steps=steps)

    def fit(held: int) -> Network:
        own = training._replace(weight=training.weight * (fold != held))
        return fit_network(own, hyper, seed * FOLDS + held)

    return tuple(saltus.in_parallel(fit, range(FOLDS), workers))


def _held_out(networks: Sequence[Network], features: Array, log_odds: Array, fold: Array) -> Array:
    log_odds = log_odds.copy()
    for held, network in enumerate(networks):
        log_odds[fold == held] += network.log_odds(features[fold == held])
    return log_odds


def _parts_versions(candidates: CandidatePairs, likely: Array, truth: Array, workers: int) -> bool:
    """Whether the truth bears out the veto on versions. An author's entity holds both kinds."""
    status = candidates.records.status[likely]
    pairs = likely[status[:, 0] != status[:, 1]][:MAX_PAIRS]
    matches = is_match(truth, pairs[compare_all(candidates, pairs, workers)[:, NOTICE] > 0])
    return bool(matches.sum() - (~matches).sum() < COUNTEREXAMPLES)


def learn_labelled(
    candidates: CandidatePairs, columns: Sequence[Column], truth: Array, seed: int, workers: int
) -> tuple[Matcher, Scored]:
    """Return the matcher, and the table's odds by networks that never saw each pair's entity.

    The judge in context learns from such odds too.
    """
    rng, log_entity_count = np.random.default_rng(seed), candidates.rarity.log_entity_count
    matcher = Matcher(
        tuple(columns), true_evidence(candidates, columns, truth, seed, workers), *storage.prior()
    )
    pairs = candidates.pairs[np.sort(rng.permutation(len(candidates.pairs))[:MAX_PAIRS])]
    log_odds, features = matcher.features(compare_all(candidates, pairs, workers), log_entity_count)
    training = TrainingSet(
        features, log_odds, 1.0 * is_match(truth, pairs), pair_weights(truth, pairs)
    )
    networks = _cross_fit(training, _folds(truth, pairs), ALONE, seed, workers)
    del training, features

    def held_out(pairs: Array) -> Array:
        def part(first: int, last: int) -> Array:
            log_odds, features = matcher.features(
                compare_all(candidates, pairs[first:last], 1), log_entity_count
            )
            return _held_out(networks, features, log_odds, _folds(truth, pairs[first:last]))

        return np.concatenate(in_chunks(part, len(pairs), CHUNK, workers))

    first = Scored(candidates.pairs, held_out(candidates.pairs))
    scored = closed(first, len(truth), partners_for(len(truth)), held_out)
    features, pairs = matcher.context(scored, candidates.records.source, workers), scored.pairs
    log_odds = np.maximum(scored.log_odds, FLOOR) + matcher.in_context.prior(features)
    training = TrainingSet(
        features, log_odds, 1.0 * is_match(truth, pairs), pair_weights(truth, pairs)
    )
    in_context = _cross_fit(training, _folds(truth, pairs), IN_CONTEXT, seed, workers)
    matcher = attrs.evolve(
        matcher,
        alone=matcher.alone._replace(trained=networks),
        in_context=matcher.in_context._replace(trained=in_context),
        floor=floor_of(
            candidates.likeness, 1.0 * is_match(truth, candidates.pairs), len(candidates.pairs)
        ),
        parts_versions=_parts_versions(candidates, first.pairs[first.log_odds > 0], truth, workers),
    )
    return matcher, Scored(pairs, _held_out(in_context, features, log_odds, _folds(truth, pairs)))
