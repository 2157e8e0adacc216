"""Learns from a table whose true entities are known."""

from collections.abc import Sequence

import attrs
import numpy as np

import saltus
from saltus_coref.arrays import Array, in_chunks
from saltus_coref.odds import storage
from saltus_coref.odds.context import FLOOR
from saltus_coref.odds.evidence import Evidence, estimate, levels_of, tally
from saltus_coref.odds.matcher import Matcher, Scored, closed
from saltus_coref.odds.network import Lesson, Network, Recipe, fit_network
from saltus_coref.odds.unlabelled import SAMPLE, floor_of, random_tally
from saltus_coref.pairs.closure import partners_for
from saltus_coref.pairs.survey import CHUNK, Survey, compare_all
from saltus_coref.text.columns import Column

FOLDS = 4
MAX_PAIRS = 300_000  # learned from
ALONE = Recipe(hidden=(48,), steps=1200, decay=0.3, dropout=0.1)
IN_CONTEXT = Recipe(hidden=(16,), steps=600, decay=0.3)


def is_match(truth: Array, pairs: Array) -> Array:
    matches: Array = truth[pairs[:, 0]] == truth[pairs[:, 1]]
    return matches


def true_evidence(survey: Survey, truth: Array, rng: np.random.Generator, workers: int) -> Evidence:
    matches = survey.pairs[is_match(truth, survey.pairs)]
    chosen = matches[np.sort(rng.permutation(len(matches))[:SAMPLE])]
    matched = tally(levels_of(compare_all(survey, chosen, workers)))
    return estimate(matched, random_tally(survey, rng, workers), len(truth), len(matches))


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
    lesson: Lesson, fold: Array, recipe: Recipe, seed: int, workers: int
) -> tuple[Network, ...]:
    """Fit a network without each fold. The penalty counts as a fixed number of pairs."""
    total = max(lesson.weight.sum(), 1)
    steps = int(np.clip(lesson.weight @ lesson.matches / 2, recipe.steps / 3, 3 * recipe.steps))
    recipe = recipe._replace(decay=recipe.decay * 10 / total, steps=steps)

    def fit(held: int) -> Network:
        own = lesson._replace(weight=lesson.weight * (fold != held))
        return fit_network(own, recipe, seed * FOLDS + held)

    return tuple(saltus.in_parallel(fit, range(FOLDS), workers))


def _held_out(networks: Sequence[Network], features: Array, odds: Array, fold: Array) -> Array:
    odds = odds.copy()
    for held, network in enumerate(networks):
        odds[fold == held] += network.odds(features[fold == held])
    return odds


def learn_labelled(
    survey: Survey, columns: Sequence[Column], truth: Array, seed: int, workers: int
) -> tuple[Matcher, Scored]:
    """Return the matcher, and the table's odds by networks that never saw each pair's entity.

    The judge in context learns from such odds too.
    """
    rng, most = np.random.default_rng(seed), survey.rarity.most
    matcher = Matcher(tuple(columns), true_evidence(survey, truth, rng, workers), *storage.prior())
    pairs = survey.pairs[np.sort(rng.permutation(len(survey.pairs))[:MAX_PAIRS])]
    odds, features = matcher.features(compare_all(survey, pairs, workers), most)
    lesson = Lesson(features, odds, 1.0 * is_match(truth, pairs), pair_weights(truth, pairs))
    networks = _cross_fit(lesson, _folds(truth, pairs), ALONE, seed, workers)
    del lesson, features

    def held_out(pairs: Array) -> Array:
        def part(first: int, last: int) -> Array:
            odds, features = matcher.features(compare_all(survey, pairs[first:last], 1), most)
            return _held_out(networks, features, odds, _folds(truth, pairs[first:last]))

        return np.concatenate(in_chunks(part, len(pairs), CHUNK, workers))

    first = Scored(survey.pairs, held_out(survey.pairs))
    scored = closed(first, len(truth), partners_for(len(truth)), held_out)
    features, pairs = matcher.context(scored, survey.records.source, workers), scored.pairs
    odds = np.maximum(scored.odds, FLOOR) + matcher.in_context.prior.odds(features)
    lesson = Lesson(features, odds, 1.0 * is_match(truth, pairs), pair_weights(truth, pairs))
    in_context = _cross_fit(lesson, _folds(truth, pairs), IN_CONTEXT, seed, workers)
    matcher = attrs.evolve(
        matcher,
        alone=matcher.alone._replace(trained=networks),
        in_context=matcher.in_context._replace(trained=in_context),
        floor=floor_of(survey.likeness, 1.0 * is_match(truth, survey.pairs), len(survey.pairs)),
    )
    return matcher, Scored(pairs, _held_out(in_context, features, odds, _folds(truth, pairs)))
