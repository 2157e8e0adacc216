"""Checks, before any work, all that a command is to write."""

import os
from collections.abc import Sequence
from typing import Any

import saltus
from saltus_coref.deduplication.settings import Settings
from saltus_formats import Table, check_format, locate_table, table_format


def check_destinations(settings: Settings, inputs: Sequence[Any]) -> list[Any]:
    """Return the outputs that were asked for."""
    tables = [each for each in (settings.output, settings.pairs) if each is not None]
    others = {settings.report: ".html", settings.stats: ".json", settings.save_model: ".saltus"}
    formats = {each: f".{table_format(each)}" for each in tables if _is_plain(each)} | others
    outputs = [*tables, *filter(None, (settings.report, settings.stats, settings.save_model))]
    saltus.check_outputs(outputs, inputs, formats=formats)
    places = [
        (os.path.realpath(e[0]), (e[1] or e[0].stem).lower())
        for e in map(locate_table, tables)
        if e
    ]
    if len(set(places)) < len(places):
        raise saltus.InputError(f"{tables[-1]}: two outputs would be written to it. Name another.")
    check_tables(settings, None)
    return outputs


def _is_plain(path: Any) -> bool:
    return table_format(path) in ("csv", "tsv", "xlsx", "parquet", "json", "jsonl")


def check_tables(settings: Settings, records: Table | None) -> None:
    """Once the `records` are read, this also refuses to replace a table that they came from."""
    pairs = Table(["first"], [[""]], "the table of --pairs")
    for path, like in ((settings.output, records), (settings.pairs, pairs)):
        if path is not None:
            check_format(path, like, replace=settings.replace)
