"""Applies labelled pairs to a table that was resolved without them."""

import time

import attrs
import numpy as np

import saltus
from saltus_coref.domain.clustering import Clustering
from saltus_coref.domain.constraints import clashes
from saltus_coref.domain.models import model_of
from saltus_coref.domain.revising import revise
from saltus_coref.matching.arrays import Array, any_in, codes_of, firsts_of
from saltus_coref.matching.pairs.adjacency import components
from saltus_coref.matching.scoring.answers import learn_answers, propagated
from saltus_coref.matching.scoring.unlabelled import MIN_RECORDS
from saltus_coref.pipeline.clean_sources import proven_clean
from saltus_coref.pipeline.local import bound_pairs, known_pairs, resolve_task
from saltus_coref.pipeline.resolution import Answers, PreparedTable, Resolution

# Up to the first number of decisions, labels move only their own entities. By the second, what
# they teach about other pairs counts in full.
LEARNING = (10, 30)


def answer(found: Resolution, answers: Answers) -> Resolution:
    """Honour the answers, in place of any earlier ones, and learn from them if they are enough."""
    unaided, began = found.unaided or found, time.perf_counter()
    if not len(answers.same):
        return unaided
    weight = _weights(unaided, answers)
    trust = float(np.interp(round(weight.sum()), LEARNING, (0, 1)))
    trust *= len(unaided.prepared.rows) >= MIN_RECORDS and not unaided.matcher.alone.trained
    base = _with_clean(found, proven_clean(unaided, answers)) if trust else unaided
    task, matcher, budget = base.task, base.matcher, base.task.budget
    with saltus.progress("Applying the labels"):
        if trust:
            joined = np.ptp(unaided.entity[answers.pairs], axis=1) == 0
            side = np.where(answers.asked, 0, np.where(joined, -1, 1))
            labelled = base.prepared.record[answers.pairs], answers.same, side, weight
            matcher = learn_answers(matcher, base.prepared.candidates, base.scored, labelled, trust)
        prepared, original = _with_copies_parted(base, answers)
        known, pairs = known_pairs(task, prepared, answers), prepared.record[answers.pairs]
        scored = matcher.score(prepared.candidates, budget.workers, known, budget.deadline)
        scored = propagated(scored, prepared.candidates, pairs, answers.same) if trust else scored
    label, confidence, misplaced = (each[original] for each in base.clustering[:3])
    before = Clustering(firsts_of(label), confidence, misplaced, *base.clustering[3:])
    mentions, model = base.mentions.take(original), model_of(matcher, task.source, base.model)
    if task.constraints.clean is not None:  # a copy need not be of its original's source
        mentions = mentions._replace(clean=task.constraints.clean[prepared.rows])
    return Resolution(
        task=task,
        prepared=prepared,
        matcher=matcher,
        scored=scored,
        mentions=mentions,
        clustering=revise(model, scored, mentions, before, pairs, budget, bool(trust)),
        stages=unaided.stages | {"labels": time.perf_counter() - began},
        answers=answers,
        taught=bool(trust),
        unaided=unaided,
        base=base,
    )


def _with_clean(found: Resolution, sources: list[Array]) -> Resolution:
    """Resolve again with these sources taken as clean, unless that was done for `found`."""
    unaided = found.unaided or found
    if not sources:
        return unaided
    task, given = unaided.task, unaided.task.constraints.clean
    clean = np.full(len(task.table), -1) if given is None else given.copy()
    for rows in sources:
        clean[rows] = clean.max() + 1
    if found.base and np.array_equal(found.base.mentions.clean[found.base.prepared.record], clean):
        return found.base
    return resolve_task(attrs.evolve(task, constraints=task.constraints._replace(clean=clean)))


def _weights(found: Resolution, answers: Answers) -> Array:
    """One decision may take many labels, as when a record leaves a large entity. They share 1."""
    group = components(answers.pairs[answers.same], len(found.entity))[answers.pairs]
    decision = firsts_of(codes_of(group))
    weights: Array = 1 / np.bincount(decision)[decision]
    return weights


def _with_copies_parted(found: Resolution, answers: Answers) -> tuple[PreparedTable, Array]:
    """A label holds for a row's copies too. Where it cannot, the row becomes a record of its own.

    Also returns the record that each one, old or new, was before.
    """
    prepared, count = found.prepared, len(found.prepared.rows)
    labelled = prepared.record[answers.pairs]
    ties = np.vstack([bound_pairs(found.task, prepared), labelled[answers.same]])
    group = components(ties, count)
    torn = any_in(group, clashes(group, labelled[~answers.same], found.mentions))
    if not torn.any():
        return prepared, np.arange(count)
    leaves = np.zeros(len(prepared.record), bool)
    leaves[answers.pairs[torn[labelled]]] = True
    # A record keeps its first row with no label or, if all have one, its first.
    order = np.argsort(leaves, kind="stable")
    rows = order[np.unique(prepared.record[order], return_index=True)[1]]
    leaves[rows] = False
    record, original = prepared.record.copy(), np.r_[np.arange(count), prepared.record[leaves]]
    record[leaves] = np.arange(count, len(original))
    rows, twin = np.r_[rows, np.flatnonzero(leaves)], prepared.twin[original]
    candidates = prepared.candidates.with_copies(original[count:])
    return attrs.evolve(
        prepared, rows=rows, record=record, twin=twin, candidates=candidates
    ), original
