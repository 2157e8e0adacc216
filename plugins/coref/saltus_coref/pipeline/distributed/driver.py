"""Resolves Parquet files on a cluster. The client sees samples and totals, and no more."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import saltus
from saltus_coref.domain.clustering import SearchBudget
from saltus_coref.matching.pairs.closure import partners_for
from saltus_coref.matching.records.column import Column
from saltus_coref.matching.records.describing import blank_column
from saltus_coref.matching.scoring.matcher import Matcher
from saltus_coref.matching.scoring.siblings import Siblings
from saltus_coref.pipeline.distributed.blocking import block
from saltus_coref.pipeline.distributed.folders import check_shared
from saltus_coref.pipeline.distributed.folding import Fields, distinct_records, sample_rows
from saltus_coref.pipeline.distributed.learning import learn
from saltus_coref.pipeline.distributed.parts import Layout
from saltus_coref.pipeline.distributed.rounds import resolve_rounds
from saltus_coref.pipeline.distributed.scoring import score
from saltus_coref.pipeline.distributed.shard import Method
from saltus_coref.pipeline.distributed.tasks import Homes, Tasks
from saltus_coref.pipeline.distributed.writing import Census, write_parts
from saltus_coref.pipeline.stages import (
    OUT_OF_TIME,
    FalseMerges,
    Request,
    choose_columns,
    run_stages,
)

PART, SHARD = 250_000, 100_000  # rows of a part, at most; records of a shard, about


class Report(NamedTuple):
    columns: Sequence[Column]
    source: str | None
    matcher: Matcher
    siblings: Siblings
    records: int  # distinct ones
    candidates: int
    census: Census
    false_merges: FalseMerges
    samples: int
    rounds: int
    seconds: dict[str, float]
    cpu: dict[str, float]


def resolve_parts(
    executor: saltus.Executor, layout: Layout, request: Request, scratch: Path, folder: Path
) -> Report:
    """Write a Parquet file for each part into `folder`."""
    workers = check_shared(executor, [each.path for each in layout.files], scratch)
    tasks = Tasks(executor, scratch, Homes(layout.starts), workers)
    run = _Run(tasks, layout, request)
    run_stages(run, tasks.stage)
    if not (found := run.found).finished:
        logging.getLogger("saltus").warning(OUT_OF_TIME)
    with tasks.stage("writing"):
        census = write_parts(tasks, layout, found.states, run.records.copies, scratch, folder)
    wrong = FalseMerges(found.misplaced, run.by_chance, run.siblings.merged)
    totals = run.count, int(run.blocked.counts.sum()), census, wrong, found.samples, found.rounds
    columns, source = run.described, run.fields.source
    return Report(columns, source, run.matcher, run.siblings, *totals, tasks.seconds, tasks.cpu)


class _Run:
    def __init__(self, tasks: Tasks, layout: Layout, request: Request) -> None:
        self.tasks, self.layout, self.request = tasks, layout, request
        self.budget = SearchBudget(request.seed, 1, request.deadline())

    def describe(self) -> None:
        layout, request = self.layout, self.request
        sample = layout.head if request.model else sample_rows(self.tasks, layout)
        self.described, source = choose_columns(sample, request, int(layout.starts[-1]))
        columns = tuple(each for each in self.described if each.is_compared)
        for each in columns:
            each.cells(sample)  # raises the error for a column that is missing
        if columns:
            self.fields = Fields(columns, source, tuple(request.ignore))
        else:
            blank = blank_column(sample)
            self.fields = Fields((blank,), source, (blank.name,))

    def normalise(self) -> None:
        self.records = distinct_records(self.tasks, self.layout, self.fields)
        self.count = int(self.records.counts.sum())

    def block(self) -> None:
        self.blocked = block(self.tasks, self.records, self.fields.columns)

    def learn(self) -> None:
        given = self.count, self.fields.columns, self.request
        self.matcher, self.by_chance, self.siblings = learn(self.tasks, self.blocked, *given)

    def score(self) -> None:
        given = self.records.twins, self.matcher, self.budget.deadline
        self.edges = score(self.tasks, self.blocked, *given)

    def cluster(self) -> None:
        given = self.request.model, self.blocked.scale, partners_for(self.count), self.budget
        method = Method(self.matcher, *given)
        self.found = resolve_rounds(self.tasks, self.blocked.batches, self.edges, method, SHARD)
