"""Checks of a table writer."""

import tempfile
from pathlib import Path

from saltus import Domain, TableWriter
from saltus_devkit.checks.case import Skip, Violation

NAMES = ("csv", "tsv", "txt", "json", "parquet", "arrow", "feather", "orc", "avro", "ods", "html")
COLUMNS = {"variable": ["=1+1", "Zoë", (0, 1)], "value": [0, 1, 2], "probability": [0.5, 0.0, 1.0]}


def writes_what_it_takes(writer: TableWriter, domain: Domain) -> None:
    with tempfile.TemporaryDirectory() as folder:
        paths = [each for each in (Path(folder, f"t.{e}") for e in NAMES) if writer.takes(each)]
        if not paths:
            raise Skip("it takes none of the usual extensions")
        for path in paths:
            writer.check(path)
            if path.exists():
                raise Violation(f"`check` made {path.name}. It must only refuse, and not write.")
            writer.write(path, COLUMNS)
            if not (path.is_file() and path.stat().st_size):
                raise Violation(f"it takes {path.name}, but wrote nothing there.")


CHECKS = (writes_what_it_takes,)
