"""Lets the core write its own tables, such as marginals, in every format."""

import saltus
from saltus_formats.tables import writing


@saltus.hookimpl
def saltus_table_writers() -> list[saltus.TableWriter]:
    writer = saltus.TableWriter(
        "tables",
        takes=lambda path: writing.table_format(path) not in (None, *writing.REFERENCES),
        write=lambda path, columns: writing.write_table(path, writing.of_columns(columns)),
        check=writing.check_format,
    )
    return [writer]
