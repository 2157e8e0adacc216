"""One run of `dedupe`, from checking its outputs to writing them."""

import json
import logging
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import saltus
from saltus_coref.deduplication.cli.destinations import check_inputs_stay, check_tables
from saltus_coref.deduplication.display import printable
from saltus_coref.deduplication.inputs.records import paths_of
from saltus_coref.deduplication.inputs.sources import preference
from saltus_coref.deduplication.job import prepare
from saltus_coref.deduplication.outputs import summary
from saltus_coref.deduplication.outputs.outcome import Outcome
from saltus_coref.deduplication.outputs.pairs import pairs_table
from saltus_coref.deduplication.outputs.totals import totals
from saltus_coref.deduplication.report.page import page
from saltus_coref.deduplication.settings import FilePath, Settings, is_path
from saltus_formats import Table, check_format, locate_table, write_table

_logger = logging.getLogger("saltus")


def run(data: Any, settings: Settings) -> Outcome:
    tables = [settings.output, settings.pairs]
    outputs = [*tables, settings.report, settings.stats, settings.save_model]
    saltus.check_outputs(
        outputs, [*paths_of(data), settings.labels, settings.previous, settings.model]
    )
    check_tables(tables, settings)
    if settings.pairs is not None:
        like = Table(["first"], [[""]], "the table of --pairs")
        check_format(settings.pairs, like, replace=settings.replace)
    job = prepare(data, settings)
    read = [(each, job.records.table) for each in paths_of(data)]
    for path, given in ((settings.labels, job.labels), (settings.previous, job.history)):
        read += [(path, given.table)] if given and is_path(path) else []
    check_inputs_stay(tables, read, settings)
    if settings.output is not None:
        check_format(settings.output, job.records.table, replace=settings.replace)
    rank = preference(job.records, settings.prefer)
    say(summary.reading(job))
    warn(summary.warnings(job))
    outcome = Outcome.of(job, job.resolve(), rank)
    figures = totals(outcome)
    say(summary.findings(outcome, figures))
    warn(summary.cautions(figures))
    _write(outcome, figures)
    if written := [printable(str(each)) for each in outputs if each is not None]:
        say([f"Wrote {', '.join(written)}."])
    return outcome


def say(lines: Iterable[str]) -> None:
    for line in lines:
        _logger.info("%s", line)


def warn(lines: Iterable[str]) -> None:
    for line in lines:
        _logger.warning("%s", line)


def _write(outcome: Outcome, figures: dict[str, Any]) -> None:
    """Write every output or none: the others take their places only after the table has."""
    settings = outcome.job.settings
    with ExitStack() as drafts:

        def draft(path: FilePath) -> Path:
            return drafts.enter_context(saltus.replacing(path))

        if settings.report is not None:
            draft(settings.report).write_text(page(outcome, figures), "utf-8")
        if settings.stats is not None:
            draft(settings.stats).write_text(json.dumps(figures) + "\n", "utf-8")
        if settings.save_model is not None:
            outcome.model.save(draft(settings.save_model))
        pairs = None if settings.pairs is None else pairs_table(outcome)
        if pairs is not None and settings.pairs and not locate_table(settings.pairs):
            write_table(draft(settings.pairs), pairs)
        if settings.output is not None:
            write_table(settings.output, outcome.table(), replace=settings.replace)
        if pairs is not None and settings.pairs and locate_table(settings.pairs):
            write_table(settings.pairs, pairs, replace=settings.replace)  # a table has no draft
