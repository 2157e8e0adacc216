"""One run of `dedupe`, from checking its outputs to writing them."""

import json
import logging
from collections.abc import Iterable
from typing import Any

import saltus
from saltus_coref.deduplication.cli.destinations import check_destinations, check_tables
from saltus_coref.deduplication.display import printable
from saltus_coref.deduplication.inputs.records import paths_of
from saltus_coref.deduplication.inputs.sources import preference
from saltus_coref.deduplication.job import prepare
from saltus_coref.deduplication.outputs import summary
from saltus_coref.deduplication.outputs.outcome import Outcome
from saltus_coref.deduplication.outputs.pairs import pairs_table
from saltus_coref.deduplication.outputs.totals import totals
from saltus_coref.deduplication.report.page import page
from saltus_coref.deduplication.settings import FilePath, Settings
from saltus_formats import write_table

_logger = logging.getLogger("saltus")


def run(data: Any, settings: Settings) -> Outcome:
    with saltus.transaction():
        inputs = [*paths_of(data), settings.labels, settings.previous, settings.model]
        outputs = check_destinations(settings, inputs)
        job = prepare(data, settings)
        check_tables(settings, job.records.table)
        rank = preference(job.records, settings.prefer)
        say(summary.reading(job))
        warn(summary.warnings(job))
        outcome = Outcome.of(job, job.resolve(), rank)
        figures = totals(outcome)
        say(summary.findings(outcome, figures))
        warn(summary.cautions(figures))
        _write(outcome, figures)
    if outputs:
        say([printable(f"Wrote {', '.join(map(str, outputs))}.")])
    return outcome


def say(lines: Iterable[str]) -> None:
    for line in lines:
        _logger.info("%s", line)


def warn(lines: Iterable[str]) -> None:
    for line in lines:
        _logger.warning("%s", line)


def write_stats(path: FilePath | None, figures: dict[str, Any]) -> None:
    if path is not None:
        with saltus.replacing(path) as draft:
            draft.write_text(json.dumps(figures) + "\n", "utf-8")


def _write(outcome: Outcome, figures: dict[str, Any]) -> None:
    settings = outcome.job.settings
    if settings.report is not None:
        with saltus.replacing(settings.report) as draft:
            draft.write_text(page(outcome, figures), "utf-8")
    write_stats(settings.stats, figures)
    if settings.save_model is not None:
        outcome.model.save(settings.save_model)
    if settings.output is not None:
        write_table(settings.output, outcome.table(), replace=settings.replace)
    if settings.pairs is not None:
        write_table(settings.pairs, pairs_table(outcome), replace=settings.replace)
