"""One run of `dedupe --scheduler`, from Parquet files to a folder of them."""

from pathlib import Path
from typing import Any

import saltus
from saltus import InputError
from saltus_coref.deduplication.cli.running import say, warn, write_stats
from saltus_coref.deduplication.display import counted, printable
from saltus_coref.deduplication.inputs.records import Records, paths_of, read_records
from saltus_coref.deduplication.inputs.rules import has_rules
from saltus_coref.deduplication.job import load_model, request_for
from saltus_coref.deduplication.outputs import summary
from saltus_coref.deduplication.outputs.totals import column_figures, row_figures, self_check
from saltus_coref.deduplication.settings import Settings
from saltus_coref.domain.models import model_of, outside_templates
from saltus_coref.matching.scoring.unlabelled import MIN_RECORDS
from saltus_coref.pipeline.distributed import driver
from saltus_coref.pipeline.distributed.folders import check_folder, replacing_folder
from saltus_coref.pipeline.distributed.parts import lay_out
from saltus_formats import locate_table

NEED_EVERY_RECORD = (
    *("combine", "combine_by", "merged", "prefer", "report", "pairs", "labels", "previous"),
    *("unique_within", "must_agree", "same_if", "merge_versions"),
)


def run_on_cluster(data: Any, address: str, settings: Settings) -> dict[str, Any]:
    """Return the figures that --stats writes."""
    source, output = _checked(data, settings)
    model, layout = load_model(settings), lay_out(source, driver.PART)
    if model is not None and (outside := outside_templates(model)):
        raise InputError(
            f"{model.name}: its template '{outside[0]}' may read any column, and a cluster's "
            "shards hold only those that are compared. Leave out --scheduler."
        )
    if model is not None and has_rules(settings, model):
        raise InputError(
            f"{model.name}: it has a rule of --must-agree or --same-if, which needs all the "
            "records in one process. Leave out --scheduler."
        )
    head, rows = read_records(layout.head, settings), int(layout.starts[-1])
    request = request_for(head, settings, model)
    with saltus.transaction():
        with replacing_folder(output) as folders, saltus.connect(address, ["coref"]) as executor:
            report = driver.resolve_parts(executor, layout, request, *folders)
        figures = _figures(report, head, rows, model is not None)
        write_stats(settings.stats, figures)
        if settings.save_model is not None:
            model_of(report.matcher, report.source, model).save(settings.save_model)
    say([f"Read {counted(rows, 'record')}."])
    say(summary.weights(figures, model) if rows > 1 else [])
    say([summary.count(figures, report.census.several, report.census.largest)])
    say(summary.errors(figures))
    say(summary.siblings(figures))
    warn(summary.cautions(figures))
    say([f"Wrote {counted(len(layout.parts), 'Parquet file')} in {printable(str(output))}."])
    return figures


def _checked(data: Any, settings: Settings) -> tuple[Path, Path]:
    for name in NEED_EVERY_RECORD:
        value = getattr(settings, name)
        if value is not None and not (isinstance(value, bool | tuple) and not value):
            raise InputError(
                f"--{name.replace('_', '-')} needs all the records in one process, so it cannot "
                "go with --scheduler. Leave out one of the two."
            )
    if settings.workers is not None:
        raise InputError(
            "--workers counts this process's threads, and a cluster has its own. Leave it out, "
            "and start more with `dask worker`."
        )
    if len(paths := paths_of(data)) != 1 or settings.output is None:
        raise InputError(
            "--scheduler reads one folder of Parquet files, or one file, and needs -o."
        )
    given = {
        "--query": settings.query,
        "--replace": settings.replace,
        "A database": locate_table(paths[0]) or locate_table(settings.output),
        "'-'": "-" in (str(paths[0]), str(settings.output)),
    }
    for name in filter(given.get, given):
        raise InputError(
            f"{name} cannot go with --scheduler, which reads and writes Parquet files. "
            "Leave out one of the two."
        )
    source, output = Path(paths[0]), Path(settings.output)
    check_folder(output, source)
    formats = {settings.stats: ".json", settings.save_model: ".saltus"}
    saltus.check_outputs(
        [settings.stats, settings.save_model], [source, settings.model], formats=formats
    )
    for other in filter(None, (settings.stats, settings.save_model)):
        if Path(other).resolve().is_relative_to(output.resolve()):
            raise InputError(f"{other}: it is in the output {output}. Choose another place.")
    return source, output


def _figures(report: driver.Report, head: Records, rows: int, has_model: bool) -> dict[str, Any]:
    kinds, census = {each.name: each.kind for each in report.columns}, report.census
    return {
        "records": rows,
        "entities": census.entities,
        "duplicates": rows - census.entities,
        "doubtful": census.doubtful,
        **self_check(report.false_merges, rows - census.entities),
        "threshold": report.matcher.threshold,
        "columns": column_figures(head, kinds, report.matcher),
        **row_figures(report.matcher, report.siblings),
        "learned": has_model or report.records >= MIN_RECORDS,
        "candidates": report.candidates,
        "samples": report.samples,
        "rounds": report.rounds,
        "seconds": sum(report.seconds.values()),
        "stages": report.seconds,
        "cpu": report.cpu,
    }
