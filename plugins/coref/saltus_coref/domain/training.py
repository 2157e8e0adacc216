"""What coref fits from labelled records, before any learner runs."""

import logging
from typing import Any

import attrs
import numpy as np

import saltus
from saltus import InputError
from saltus_coref.domain.clustering import SearchBudget, cluster
from saltus_coref.domain.entity_values import values_of
from saltus_coref.domain.instance import (
    Mentions,
    Settings,
    as_records,
    check_ids,
    labels_in,
    numbered,
    uses,
)
from saltus_coref.domain.models import model_of
from saltus_coref.matching.arrays import Array
from saltus_coref.matching.pairs.candidates import candidates_of
from saltus_coref.matching.records.describing import describe
from saltus_coref.matching.scoring import storage
from saltus_coref.matching.scoring.labelled import learn_labelled
from saltus_coref.matching.scoring.matcher import Matcher, Scored
from saltus_coref.matching.scoring.network import Network

THRESHOLD_SHIFTS = np.array([-1.0, 0.0, 1.0, 2.0, 3.0])  # in log odds
DOUBT = 0.03  # a shift must cut the error by this share for each unit
SWEEPS = 10


def fit(data: Any, settings: Settings) -> Settings:
    """Choose the columns to compare and, for pair-odds, learn how to judge a pair."""
    table, named = as_records(data), {}
    if settings["truth"] is None:
        raise InputError(f"{table.name}: training needs the true clusters. Name them with --truth.")
    for flag in ("id", "truth", "source"):
        if settings[flag] is not None:
            table.array(settings[flag], f"--{flag}")
            named[flag] = table.position(settings[flag])
    check_ids(table, settings)
    names = [name for at, name in enumerate(table.columns) if at not in named.values()]
    # The paper's model compares spelling alone.
    given = {"source": settings["source"], "meanings": uses(settings, "pair-odds")}
    described = describe(table, names, **given)
    columns = tuple(each for each in described if each.is_compared)
    if not columns:
        raise InputError(
            f"{table.name}: it has nothing to compare, besides the id, truth and source. "
            "Add a column that describes the records."
        )
    fitted = storage.columns_to_settings(columns) | {"uses_source": "source" in named}
    if not uses(settings, "pair-odds"):
        return fitted
    truth = numbered(labels_in(table, settings["truth"], "--truth"))
    budget = SearchBudget(settings["seed"], settings["workers"], sweeps=SWEEPS, confident=False)
    with saltus.progress("Learning to judge pairs"):
        candidates = candidates_of(table, columns, settings["source"], budget.workers)
        matcher, out_of_fold = learn_labelled(
            candidates, columns, truth, budget.seed, budget.workers
        )
        mentions = Mentions(np.full(len(truth), -1), values_of(candidates.records.texts, columns))
        matcher = _shifted(matcher, _best_shift(matcher, out_of_fold, mentions, truth, budget))
    logging.getLogger("saltus").info(
        "Learned to judge pairs from %s records of %s entities, by %s.",
        *(f"{len(truth):,}", f"{truth.max() + 1:,}", ", ".join(each.name for each in columns)),
    )
    return fitted | storage.to_settings(matcher)


def _best_shift(
    matcher: Matcher, out_of_fold: Scored, mentions: Mentions, truth: Array, budget: SearchBudget
) -> float:
    """Even odds need not give the best F1, least of all where entities are large and loose."""
    model, none, errors = model_of(matcher, None, None), np.full(len(truth), -1), []
    for shift in THRESHOLD_SHIFTS:
        found = cluster(
            model,
            out_of_fold._replace(log_odds=out_of_fold.log_odds + shift),
            mentions,
            none,
            budget,
        ).label
        both, claimed, true = map(_pairs, (found.astype(np.int64) << 32 | truth, found, truth))
        errors.append((claimed + true - 2 * both + 1) / (claimed + true + 1))
    return float(
        THRESHOLD_SHIFTS[np.argmin(np.array(errors) * (1 + DOUBT * np.abs(THRESHOLD_SHIFTS)))]
    )


def _pairs(labels: Array) -> int:
    sizes = np.unique(labels, return_counts=True)[1]
    return int(sizes @ (sizes - 1)) // 2


def _shifted(matcher: Matcher, shift: float) -> Matcher:
    networks = []
    for network in matcher.in_context.trained:
        last = network.layers[-1].copy()
        last[-1] += shift
        networks.append(Network((*network.layers[:-1], last)))
    return attrs.evolve(matcher, in_context=matcher.in_context._replace(trained=tuple(networks)))
