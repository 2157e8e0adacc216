"""Resolves a table in one process, without labels."""

import contextlib
import logging
import math
import os
import time
from typing import Any

import attrs
import numpy as np

import saltus
from saltus_coref.domain.clustering import SearchBudget, cluster
from saltus_coref.domain.entity_values import values_of
from saltus_coref.domain.instance import Mentions
from saltus_coref.domain.models import model_of, outside_templates
from saltus_coref.matching.arrays import (
    Array,
    among,
    codes_of,
    distinct,
    firsts_of,
    pairs_of,
)
from saltus_coref.matching.pairs.candidates import find_candidates
from saltus_coref.matching.records.copies import fingerprints, originals
from saltus_coref.matching.records.describing import blank_column
from saltus_coref.matching.records.prepared import prepare
from saltus_coref.matching.scoring.bounds import NEVER
from saltus_coref.matching.scoring.matcher import Scored
from saltus_coref.matching.scoring.sample import sample_of
from saltus_coref.matching.scoring.unlabelled import clean_buckets
from saltus_coref.pipeline.resolution import (
    NO_PAIRS,
    Answers,
    Constraints,
    PreparedTable,
    Resolution,
    Task,
)
from saltus_coref.pipeline.stages import (
    OUT_OF_TIME,
    Request,
    choose_columns,
    learned_from,
    run_stages,
)
from saltus_formats import Table


def budget_of(request: Request, workers: int | None) -> SearchBudget:
    return SearchBudget(request.seed, workers or os.cpu_count() or 1, request.deadline())


def resolve(
    table: Table,
    *,
    constraints: Constraints | None = None,
    start: Array | None = None,
    workers: int | None = None,
    **more: Any,
) -> Resolution:
    """The other keywords are those of `Request`."""
    request = Request(**more)
    budget = budget_of(request, workers)
    return resolve_task(Task(table, request, constraints or Constraints(), budget, start))


def resolve_task(task: Task) -> Resolution:
    run = _Run(task)
    seconds = run_stages(run, _watch)
    if not (run.in_time and run.found.finished):
        logging.getLogger("saltus").warning(OUT_OF_TIME)
    return Resolution(
        task=run.task,
        prepared=run.prepared,
        matcher=run.prepared.matcher,
        scored=run.scored,
        mentions=run.mentions,
        clustering=run.found,
        stages=seconds,
    )


def learn(task: Task) -> tuple[Task, PreparedTable]:
    """Run only the stages that lead to a matcher."""
    run = _Run(task)
    run_stages(run, _watch, last="learning")
    return run.task, run.prepared


def bound_pairs(task: Task, prepared: PreparedTable) -> Array:
    """Return pairs of records that join all those that a rule makes one entity."""
    values = () if task.constraints.same_if is None else task.constraints.same_if[prepared.rows].T
    chains = [NO_PAIRS]
    # Chains, since a record's context costs the square of its pairs.
    for own in values:
        order = np.argsort(own, kind="stable")
        pairs = np.column_stack([order[:-1], order[1:]])
        chains.append(pairs[(own[order[:-1]] == own[order[1:]]) & (own[order[1:]] > 0)])
    return np.vstack(chains)


def known_pairs(task: Task, prepared: PreparedTable, answers: Answers) -> Scored:
    """Return the pairs whose odds need no judging. A label outranks being identical."""
    twins = np.flatnonzero(prepared.twin != np.arange(len(prepared.rows)))
    labelled = prepared.record[answers.pairs]
    bound = np.vstack([bound_pairs(task, prepared), labelled[answers.same]])
    pairs = np.vstack([np.column_stack([twins, prepared.twin[twins]]), bound, labelled])
    codes = distinct(codes_of(pairs[pairs[:, 0] != pairs[:, 1]]))
    log_odds = np.full(len(codes), -NEVER, np.float32)
    for value, pairs in ((math.inf, bound), (-math.inf, labelled[~answers.same])):
        log_odds[among(codes, distinct(codes_of(pairs)))] = value
    return Scored(pairs_of(codes), log_odds)


def _watch(stage: str) -> contextlib.AbstractContextManager[object]:
    return contextlib.nullcontext() if stage == "sampling" else saltus.progress(stage.capitalize())


class _Run:
    def __init__(self, task: Task) -> None:
        self.task, self.budget = task, task.budget

    def describe(self) -> None:
        described, source = choose_columns(self.task.table, self.task.request)
        kinds = {each.name: each.kind for each in described}
        columns = tuple(each for each in described if each.is_compared)
        self.task = attrs.evolve(self.task, kinds=kinds, columns=columns, source=source)

    def normalise(self) -> None:
        table, (clean, *rules), workers = (
            self.task.table,
            self.task.constraints,
            self.budget.workers,
        )
        self.columns = self.task.columns
        if not self.columns:
            self.columns = (blank_column(table),)
            table = table.with_column(self.columns[0].name, [""] * len(table))
        records = prepare(table, self.columns, self.task.source, workers)
        original, twin = originals(fingerprints(records), records.source)
        # A rule may read a column that is not compared, and so tell copies apart.
        for values in (each for rule in rules if rule is not None for each in rule.T):
            original = firsts_of(original << 32 | values)
        stands = (original == np.arange(len(table))) | (clean is not None and clean >= 0)
        rows, number = np.flatnonzero(stands), np.cumsum(stands) - 1
        record = number[np.where(stands, np.arange(len(table)), original)]
        self.records, self.copies = records.take(rows, workers), (rows, record, record[twin[rows]])

    def block(self) -> None:
        self.candidates = find_candidates(self.records, self.columns, self.budget.workers)

    def learn(self) -> None:
        budget, clean = self.budget, self.task.constraints.clean
        sample = sample_of(self.candidates, self.columns, budget.seed, budget.workers)
        known = () if clean is None else clean_buckets(self.records.source, clean[self.copies[0]])
        learned = learned_from(sample, self.columns, self.task.request, known)
        self.prepared = PreparedTable(*self.copies, self.candidates, *learned)

    def score(self) -> None:
        budget, known = self.budget, known_pairs(self.task, self.prepared, Answers())
        matcher = self.prepared.matcher
        self.scored = matcher.score(self.candidates, budget.workers, known, budget.deadline)
        self.in_time = time.time() <= budget.deadline

    def cluster(self) -> None:
        task, rows, (clean, agreed, _) = self.task, self.prepared.rows, self.task.constraints
        previous = np.full(len(rows), -1)
        if task.start is not None:
            np.maximum.at(previous, self.prepared.record, task.start)
        model = model_of(self.prepared.matcher, task.source, task.request.model)
        self.mentions = Mentions(
            np.full(len(rows), -1) if clean is None else clean[rows],
            values_of(self.records.texts, self.columns),
            task.table.take(rows) if outside_templates(model) else None,
            None if agreed is None else agreed[rows],
        )
        scope = np.ones(len(rows), bool) if task.reopen else None
        self.found = cluster(model, self.scored, self.mentions, previous, self.budget, scope)
