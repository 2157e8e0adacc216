"""Applies labelled pairs to a table that was resolved without them."""

import math
import time

import attrs
import numpy as np

import saltus
from saltus_coref.domain.clustering import Clustering, cluster
from saltus_coref.domain.constraints import clashes
from saltus_coref.domain.revising import revise
from saltus_coref.domain.starting import rehomed
from saltus_coref.matching.arrays import Array, any_in, codes_of, firsts_of
from saltus_coref.matching.pairs.adjacency import components
from saltus_coref.matching.scoring.answers import learn_answers, propagated
from saltus_coref.matching.scoring.matcher import overruled
from saltus_coref.matching.scoring.unlabelled import MIN_RECORDS
from saltus_coref.pipeline.clean_sources import proven_clean
from saltus_coref.pipeline.local import bound_pairs, known_pairs, resolve_task
from saltus_coref.pipeline.resolution import Answers, Resolution

# Nothing is learned from up to the first number of decisions. From the second, they count in full.
LEARNING = (10, 30)


def answer(found: Resolution, answers: Answers, learn_from_all: bool = False) -> Resolution:
    """Honour the labels, in place of any earlier ones. By default only `asked` ones train."""
    if not len(answers.same):
        return found.unaided or found
    began = time.perf_counter()
    with saltus.progress("Applying the labels"):
        found = corrected(retrained(found, answers, learn_from_all), answers)
    return attrs.evolve(found, stages=found.stages | {"labels": time.perf_counter() - began})


def corrected(found: Resolution, answers: Answers) -> Resolution:
    """Make the labels constraints. The odds of other pairs stay, and so do other entities."""
    if len(answers.same) == len(found.answers.same):  # there are none, or all were trained on
        return found
    own = _with_copies_parted(found, answers)
    scored = overruled(own.scored, known_pairs(own.task, own.prepared, answers), math.inf)
    labelled = own.prepared.record[answers.pairs]
    revised = revise(own.model, scored, own.mentions, own.clustering, labelled, own.task.budget)
    unaided = found.unaided or found
    return attrs.evolve(own, scored=scored, clustering=revised, answers=answers, unaided=unaided)


def retrained(found: Resolution, answers: Answers, learn_from_all: bool = False) -> Resolution:
    """Learn from the labels that may train, if they are enough, and search everywhere again."""
    unaided, asked = found.unaided or found, np.broadcast_to(answers.asked, len(answers.same))
    trains = asked | learn_from_all
    training = Answers(answers.pairs[trains], answers.same[trains], asked[trains])
    can_learn = len(unaided.prepared.rows) >= MIN_RECORDS and not unaided.matcher.alone.trained
    if not (can_learn and trains.any()):
        return unaided
    weight = _weights(unaided, training)
    if not (trust := float(np.interp(round(weight.sum()), LEARNING, (0, 1)))):
        return unaided
    # Any `same` label can show that a source is not clean.
    evidence = Answers(answers.pairs[trains | answers.same], answers.same[trains | answers.same])
    base = _with_clean(found, proven_clean(unaided, evidence))
    joined = np.ptp(unaided.entity[training.pairs], axis=1) == 0
    side = np.where(training.asked, 0, np.where(joined, -1, 1))
    labelled = base.prepared.record[training.pairs], training.same, side, weight
    matcher = learn_answers(base.matcher, base.prepared.candidates, base.scored, labelled, trust)

    own = attrs.evolve(_with_copies_parted(base, training), matcher=matcher)
    prepared, budget = own.prepared, own.task.budget
    known = known_pairs(own.task, prepared, training)
    scored = matcher.score(prepared.candidates, budget.workers, known, budget.deadline)
    scored = propagated(scored, prepared.candidates, prepared.record[training.pairs], training.same)
    own = attrs.evolve(own, scored=scored, taught=True, unaided=unaided, base=base)
    if not learn_from_all and _already_applied(own.task.start, training):
        return own
    start = rehomed(own.clustering.label, scored, own.mentions)
    searched = cluster(own.model, scored, own.mentions, start, budget, np.ones(len(start), bool))
    searched = searched._replace(
        samples=own.clustering.samples + searched.samples,
        finished=own.clustering.finished and searched.finished,
    )
    return attrs.evolve(own, clustering=searched, answers=training)


def _already_applied(previous: Array | None, answers: Answers) -> bool:
    """Say whether an earlier output holds every row and honours the answers, as their run's does.

    To search it again would move entities that no newer label names.
    """
    if previous is None or (previous < 0).any():
        return False
    return np.array_equal(np.ptp(previous[answers.pairs], axis=1) == 0, answers.same)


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


def _with_copies_parted(found: Resolution, answers: Answers) -> Resolution:
    """A label holds for a row's copies too. Where it cannot, the row becomes its own record."""
    prepared, count = found.prepared, len(found.prepared.rows)
    labelled = prepared.record[answers.pairs]
    ties = np.vstack([bound_pairs(found.task, prepared), labelled[answers.same]])
    group = components(ties, count)
    torn = any_in(group, clashes(group, labelled[~answers.same], found.mentions))
    if not torn.any():
        return found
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
    prepared = attrs.evolve(prepared, rows=rows, record=record, twin=twin, candidates=candidates)
    label, confidence, misplaced = (each[original] for each in found.clustering[:3])
    clustering = Clustering(firsts_of(label), confidence, misplaced, *found.clustering[3:])
    mentions, clean = found.mentions.take(original), found.task.constraints.clean
    if clean is not None:  # a copy need not be of its original's source
        mentions = mentions._replace(clean=clean[rows])
    return attrs.evolve(found, prepared=prepared, mentions=mentions, clustering=clustering)
