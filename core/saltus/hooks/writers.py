"""Finds the installed writer of a table's file."""

from pathlib import Path

from saltus.compiler.routine import call_plugin
from saltus.hooks.registry import serving
from saltus.parts.table_writer import TableWriter


def table_writer(path: Path, domain: str) -> TableWriter | None:
    writers = serving(TableWriter, domain)
    return next((each for each in writers if call_plugin(str(each), each.takes, path)), None)
