"""Resolves a table into entities, with whatever labels there are: none, a few pairs, or a model."""

import contextlib
import logging
import math
import os
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import attrs
import numpy as np

import saltus
from saltus_coref import explaining
from saltus_coref.arrays import Array, among, codes_of, distinct, pairs_of, renumbered
from saltus_coref.copies import fingerprints, originals
from saltus_coref.graph import NEVER
from saltus_coref.models import matcher_of, model_of
from saltus_coref.odds.matcher import Matcher, Scored
from saltus_coref.odds.unlabelled import MIN_RECORDS, learn_answers, learn_unlabelled, sample_of
from saltus_coref.pairs.survey import Survey, survey_of
from saltus_coref.sampling import Effort, cluster
from saltus_coref.text.columns import KINDS, Column, blank_column, describe
from saltus_coref.text.prepared import prepare
from saltus_formats import Table

NO_PAIRS = np.zeros((0, 2), np.int64)
OUT_OF_TIME = "Time ran out, so these are the best entities so far, with rough confidences."
_log = logging.getLogger("saltus")


class Constraints(NamedTuple):
    """Rows by number. They must not contradict each other."""

    same: Array = NO_PAIRS
    different: Array = NO_PAIRS
    clean: Array | None = None  # int[rows]: the number of a source with no duplicates, or -1

    def labelled(self) -> tuple[Array, Array]:
        """Return the labelled pairs, and whether each is the same."""
        same, different = (np.reshape(each, (-1, 2)) for each in self[:2])
        pairs = np.vstack([same, different]).astype(np.int64)
        return pairs, np.arange(len(pairs)) < len(same)


@attrs.frozen(eq=False)
class Task:
    """What was asked."""

    table: Table
    kinds: dict[str, str]
    columns: tuple[Column, ...]
    source: str | None
    model: saltus.Model | None
    start: Array | None
    effort: Effort


@attrs.frozen(eq=False)
class Study:
    """A table's distinct records, and what was learned from them before any labels."""

    rows: Array  # of each distinct record
    record: Array  # of each row
    twin: Array  # each record's first identical one, of any source
    survey: Survey
    matcher: Matcher
    _unaided: list[Scored] = attrs.field(factory=list, init=False)

    def unaided(self, workers: int) -> Scored:
        """Return the odds without labels, which each round of answers is measured against."""
        if not self._unaided:
            self._unaided.append(self.matcher.score(self.survey, workers))
        return self._unaided[0]


@attrs.frozen(eq=False, kw_only=True)
class Resolution:
    """`confidence` is the expected overlap of a row's entity with its true one."""

    entity: Array
    confidence: Array
    samples: int
    stages: dict[str, float]
    constraints: Constraints
    task: Task
    study: Study
    matcher: Matcher
    scored: Scored  # of distinct records

    @property
    def kinds(self) -> dict[str, str]:
        return self.task.kinds

    @property
    def fields(self) -> list[str]:
        return [each.name for each in self.task.columns]

    @property
    def learned(self) -> bool:
        return self.task.model is not None or len(self.study.rows) >= MIN_RECORDS

    @property
    def weights(self) -> dict[str, tuple[float, float]]:
        """Each field's log odds of agreeing, and of differing."""
        return explaining.field_weights(self.matcher, self.fields)

    @property
    def pairs(self) -> Array:
        rows: Array = self.study.rows[self.scored.pairs]
        return rows

    @property
    def odds(self) -> Array:
        return np.clip(self.scored.odds, NEVER, -NEVER)

    @property
    def model(self) -> saltus.Model:
        return model_of(self.matcher, self.task.source, self.task.model)

    def explain(self, first: int, second: int) -> list[tuple[str, str, float]]:
        """Return the factors on two rows, each with a detail and a score."""
        return explaining.explain(self, first, second)

    def questions(self, count: int) -> Array:
        """Return the unlabelled pairs of rows that would teach the most, the best first."""
        return explaining.questions(self, count)

    def relearn(self, constraints: Constraints) -> "Resolution":
        """Resolve again under other labels."""
        named, study = constraints.labelled()[0].ravel(), self.study
        if (np.bincount(study.record)[study.record[named]] > 1).any():
            study = _study(self.task, constraints, {})  # a labelled row must leave its copies
        return _decide(self.task, study, constraints, {})


def resolve(
    table: Table,
    *,
    ignore: Sequence[str] = (),
    source: str | None = None,
    model: saltus.Model | None = None,
    constraints: Constraints | None = None,
    start: Array | None = None,
    seed: int = 0,
    workers: int | None = None,
    time_limit: float | None = None,
) -> Resolution:
    """`start` has each row's previous entity, or -1. Columns in `ignore` are never compared."""
    deadline = math.inf if time_limit is None else time.time() + time_limit
    effort, stages = Effort(seed, workers or os.cpu_count() or 1, deadline), dict[str, float]()
    with _stage(stages, "describing"):
        described, source = choose_columns(table, ignore, source, model)
    kinds = {each.name: each.kind for each in described}
    columns = tuple(each for each in described if each.kind in KINDS)
    task = Task(table, kinds, columns, source, model, start, effort)
    constraints = constraints or Constraints()
    return _decide(task, _study(task, constraints, stages), constraints, stages)


def choose_columns(
    table: Table,
    ignore: Sequence[str],
    source: str | None,
    model: saltus.Model | None,
    drawn_from: int = 0,
) -> tuple[Sequence[Column], str | None]:
    """Return the columns, described, and the source column if there is one."""
    if model is not None:
        saved = model.settings.get("source") if model.settings.get("uses_source") else None
        present = isinstance(saved, str) and table.position(saved) is not None
        return matcher_of(model).columns, source or (saved if present else None)
    left_out = {table.position(name) for name in (*ignore, source, table.file_column) if name}
    names = [name for at, name in enumerate(table.columns) if at not in left_out]
    return describe(table, names, drawn_from), source


@contextlib.contextmanager
def _stage(stages: dict[str, float], name: str) -> Iterator[None]:
    began = time.perf_counter()
    with saltus.progress(name.capitalize()) if name != "sampling" else contextlib.nullcontext():
        yield
    stages[name] = stages.get(name, 0.0) + time.perf_counter() - began


def _study(task: Task, constraints: Constraints, stages: dict[str, float]) -> Study:
    table, effort, columns = task.table, task.effort, task.columns
    if not columns:
        columns = (blank_column(table),)
        table = table.with_column(columns[0].name, [""] * len(table))
    with _stage(stages, "normalising"):
        records = prepare(table, columns, task.source, effort.workers)
        original, twin = originals(fingerprints(records), records.source)
        apart = np.zeros(len(table), bool) if constraints.clean is None else constraints.clean >= 0
        apart[constraints.labelled()[0]] = True
        stands = apart | (original == np.arange(len(table)))
        rows, number = np.flatnonzero(stands), np.cumsum(stands) - 1
        record = number[np.where(stands, np.arange(len(table)), original)]
        records = records.take(rows, effort.workers)
    with _stage(stages, "blocking"):
        survey = survey_of(records, columns, effort.workers)
    with _stage(stages, "learning"):
        if task.model is None:
            matcher = learn_unlabelled(sample_of(survey, effort.seed, effort.workers), columns)
        else:
            matcher = matcher_of(task.model)
    return Study(rows, record, record[twin[rows]], survey, matcher)


def _decide(
    task: Task, study: Study, constraints: Constraints, stages: dict[str, float]
) -> Resolution:
    effort, count = task.effort, len(study.rows)
    labelled, same = constraints.labelled()
    labelled = study.record[labelled]
    with _stage(stages, "scoring"):
        matcher = study.matcher
        if len(labelled) and not matcher.alone.trained:
            before = study.unaided(effort.workers)
            matcher = learn_answers(matcher, study.survey, before, labelled, same, effort.seed)
        twins = np.flatnonzero(study.twin != np.arange(count))
        known = _known(np.column_stack([twins, study.twin[twins]]), labelled, same)
        scored = matcher.score(study.survey, effort.workers, known, effort.deadline)
    in_time = time.time() <= effort.deadline
    clean = np.full(count, -1) if constraints.clean is None else constraints.clean[study.rows]
    previous = np.full(count, -1)
    if task.start is not None:
        np.maximum.at(previous, study.record, task.start)
    with _stage(stages, "sampling"):
        found = cluster(model_of(matcher, task.source, task.model), scored, clean, previous, effort)
    if not (in_time and found.finished):
        _log.warning(OUT_OF_TIME)
    return Resolution(
        entity=renumbered(found.label[study.record]),
        confidence=found.confidence[study.record],
        samples=found.samples,
        stages=stages,
        constraints=constraints,
        task=task,
        study=study,
        matcher=matcher,
        scored=scored,
    )


def _known(twins: Array, labelled: Array, same: Array) -> Scored:
    """Return the pairs whose odds need no judging. A label outranks being identical."""
    codes = distinct(codes_of(np.vstack([twins, labelled[labelled[:, 0] != labelled[:, 1]]])))
    odds = np.full(len(codes), -NEVER, np.float32)
    for value, pairs in ((math.inf, labelled[same]), (-math.inf, labelled[~same])):
        odds[among(codes, distinct(codes_of(pairs)))] = value
    return Scored(pairs_of(codes), odds)
