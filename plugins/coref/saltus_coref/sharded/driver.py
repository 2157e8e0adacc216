"""Resolves Parquet files on a cluster. The client sees samples and totals, and no more."""

import logging
import math
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import attrs

import saltus
from saltus_coref.models import matcher_of
from saltus_coref.odds.matcher import Matcher
from saltus_coref.pairs.closure import partners_for
from saltus_coref.resolving import OUT_OF_TIME, choose_columns
from saltus_coref.sampling import Effort
from saltus_coref.sharded.blocking import survey
from saltus_coref.sharded.folders import check_shared
from saltus_coref.sharded.folding import Fields, distinct_records, sample_rows
from saltus_coref.sharded.learning import learn
from saltus_coref.sharded.parts import Layout
from saltus_coref.sharded.rounds import resolve_rounds
from saltus_coref.sharded.scoring import score
from saltus_coref.sharded.shard import Method
from saltus_coref.sharded.stages import Homes, Stages
from saltus_coref.sharded.writing import Census, write_parts
from saltus_coref.text.columns import KINDS, Column, blank_column

PART, SHARD = 250_000, 100_000  # rows of a part, at most; records of a shard, about


@attrs.frozen(eq=False, kw_only=True)
class Request:
    """As the keywords of `resolving.resolve`."""

    ignore: Sequence[str] = ()
    source: str | None = None
    model: saltus.Model | None = None
    seed: int = 0
    time_limit: float | None = None


class Report(NamedTuple):
    columns: Sequence[Column]
    source: str | None
    matcher: Matcher
    records: int  # distinct ones
    candidates: int
    census: Census
    samples: int
    rounds: int
    seconds: dict[str, float]
    cpu: dict[str, float]


def _describe(stages: Stages, layout: Layout, request: Request) -> tuple[Sequence[Column], Fields]:
    sample = layout.head if request.model else sample_rows(stages, layout)
    roles = request.ignore, request.source, request.model
    described, source = choose_columns(sample, *roles, int(layout.starts[-1]))
    columns = tuple(each for each in described if each.kind in KINDS)
    for each in columns:
        sample.array(each.name, "the model")  # raises the error for a column that is missing
    if columns:
        return described, Fields(columns, source, tuple(request.ignore))
    blank = blank_column(sample)
    return described, Fields((blank,), source, (blank.name,))


def resolve_parts(
    executor: saltus.Executor, layout: Layout, request: Request, scratch: Path, folder: Path
) -> Report:
    """Write a Parquet file for each part into `folder`."""
    deadline = math.inf if request.time_limit is None else time.time() + request.time_limit
    workers = check_shared(executor, [each.path for each in layout.files], scratch)
    stages, model = Stages(executor, scratch, Homes(layout.starts), workers), request.model
    with stages.stage("describing"):
        described, fields = _describe(stages, layout, request)
        columns = fields.columns
    with stages.stage("normalising"):
        records = distinct_records(stages, layout, fields)
        count = int(records.counts.sum())
    with stages.stage("blocking"):
        surveyed = survey(stages, records, columns)
    with stages.stage("learning"):
        matcher = (
            matcher_of(model) if model else learn(stages, surveyed, count, columns, request.seed)
        )
    with stages.stage("scoring"):
        edges = score(stages, surveyed, records.twins, matcher, deadline)
    with stages.stage("sampling"):
        effort = Effort(request.seed, 1, deadline)
        method = Method(matcher, model, surveyed.scale, partners_for(count), effort)
        found = resolve_rounds(stages, surveyed.batches, edges, method, SHARD)
    if not found.finished:
        logging.getLogger("saltus").warning(OUT_OF_TIME)
    with stages.stage("writing"):
        census = write_parts(stages, layout, found.states, records.copies, scratch, folder)
    totals = int(surveyed.counts.sum()), census, found.samples, found.rounds
    return Report(described, fields.source, matcher, count, *totals, stages.seconds, stages.cpu)
