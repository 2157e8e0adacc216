"""Coreference: clusters the records of a table that refer to the same thing."""

from collections.abc import Iterator, Mapping
from typing import Any

__all__ = ["Index", "dedupe", "lookup"]

_INDEXING = (
    *("id", "source", "ignore", "must_agree", "same_if", "kind", "map"),
    *("rows", "blank", "model", "seed", "workers"),
)


def dedupe(data: Any, *, scheduler: str | None = None, **settings: Any) -> Any:
    """Find the duplicates in a table, and return it with the columns `entity` and `confidence`.

    `data` is a pandas or polars frame, an Arrow table or a list of dictionaries, and the result
    is of the same kind, with its index and types. For a path or a list of paths, the result is a
    `saltus_formats.Table`. `data` is not changed.

    The keywords are the flags of `saltus dedupe`: `id`, `source`, `ignore`, `query`, `threshold`,
    `must_agree`, `same_if`, `rows`, `blank`, `kind`, `map`, `unique_within`, `merged`, `combine`,
    `combine_by`, `prefer`, `merge_versions`, `labels`, `learn_from_labels`, `previous`,
    `drop_missing`, `model`, `seed`, `workers`, `time_limit`, `replace`, and the files to write:
    `output`, `pairs`, `save_model`, `report` and `stats`.
    `labels` and `previous` may be tables, `model` a `saltus.Model`, and `kind`, `map` and
    `combine_by` dictionaries. Bad input raises `saltus.InputError`.

    With `scheduler`, `data` is the path of Parquet files and `output` that of a folder. The
    result is then the dictionary that `stats` would hold.
    """
    # Imported here, since listing the plugins must load neither Arrow nor numba.
    from saltus_coref.deduplication.cli.running import run
    from saltus_coref.deduplication.outputs.frames import like
    from saltus_coref.deduplication.settings import settings_from

    if scheduler is not None:
        from saltus_coref.deduplication.cli.on_cluster import run_on_cluster

        return run_on_cluster(data, scheduler, settings_from(settings))
    data = list(data) if isinstance(data, Iterator) else data
    return like(data, run(data, settings_from(settings)))


def lookup(data: Any, found: Any, *, top: int | None = None, **settings: Any) -> Any:
    """Return the records of `data` with the `entity` of `found` that each belongs to.

    `found` is an output of `dedupe`, as a table or a path. `data` is as for `Index.lookup`, and
    so is the result. The keywords are the flags of `saltus lookup`.
    """
    from saltus_coref.deduplication.cli.looking_up import run
    from saltus_coref.deduplication.settings import settings_from

    known = (*_INDEXING, "threshold", "query", "output", "replace")
    return run(_several(data), _several(found), top, settings_from(settings, known))


class Index:
    """An output of `dedupe`, held in memory for many lookups.

    `found` is a table or a path. The keywords are `id`, `source`, `ignore`, `must_agree`,
    `same_if`, `rows`, `blank`, `kind`, `map`, `model`, `seed` and `workers`, as for `dedupe`.
    """

    def __init__(self, found: Any, **settings: Any) -> None:
        from saltus_coref.deduplication.lookup.index import EntityIndex
        from saltus_coref.deduplication.settings import settings_from

        self._index = EntityIndex(_several(found), settings_from(settings, _INDEXING))

    def lookup(
        self, data: Any, *, top: int | None = None, threshold: float | None = None, map: Any = None
    ) -> Any:
        """Return each record with its `entity` and `probability`, which are null if it has none.

        `data` is as for `dedupe`, or one dictionary, which gives a list of them. With `top`, a
        record comes once for each of so many entities, near misses included. `threshold` is the
        least probability. `map` pairs the records' own columns with those of the index.
        """
        from saltus_coref.deduplication.inputs.records import read_data
        from saltus_coref.deduplication.outputs.frames import rows_like
        from saltus_coref.deduplication.settings import Settings

        table = read_data(data := _several(data))[0]
        found = self._index.matches(table, top, threshold, Settings(map=map).map)
        return rows_like(data, table, *found)


def _several(data: Any) -> Any:
    if isinstance(data, Mapping):
        return [data]
    return list(data) if isinstance(data, Iterator) else data
