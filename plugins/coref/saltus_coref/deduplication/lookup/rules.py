"""Applies --must-agree and --same-if to the entities that were found for new records."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from saltus import InputError
from saltus_coref.deduplication.inputs.coding import plain_values
from saltus_coref.deduplication.inputs.records import bare
from saltus_coref.deduplication.inputs.rules import Rule, Rules
from saltus_coref.matching.arrays import Array, among, distinct, ranges
from saltus_coref.matching.records.column import Map
from saltus_coref.pipeline.linking import Links
from saltus_formats import Table, is_blank


class _Holders:
    """Which entities hold each value of a rule."""

    def __init__(self, rule: Rule, entity: Array) -> None:
        self.rule, rows = rule, np.flatnonzero(rule.values)
        self.hashes, value = np.unique(_hashes(rule.cells.take(rows)), return_inverse=True)
        self.entries = distinct(value << 32 | entity[rows])
        self.held = np.bincount(self.entries & 0xFFFFFFFF, minlength=len(entity))

    def values(self, table: Table, maps: Sequence[Map]) -> Array:
        """Number the rows' values. One that no entity holds is past them all, and a blank is -1."""
        column = self.rule.column.with_maps(maps)
        if not column.is_in(table):
            return np.full(len(table), -1)
        cells = bare(column.cells(table))
        hashes = _hashes(cells)
        found = np.where(among(hashes, self.hashes), self.hashes.searchsorted(hashes), 2**30)
        return np.where(is_blank(cells), -1, found)


def _hashes(cells: Any) -> Array:
    """They differ between processes, and never leave this one."""
    return np.fromiter(map(hash, plain_values(cells).to_pylist()), np.int64, len(cells))


class IndexedRules:
    def __init__(self, rules: Rules, entity: Array, ids: Array) -> None:
        self._ids = ids
        self._must_agree = [_Holders(each, entity) for each in rules.must_agree]
        self._same_if = [_Holders(each, entity) for each in rules.same_if]

    def applied(self, links: Links, table: Table, maps: Sequence[Map]) -> Links:
        bound = 0
        for each in self._same_if:
            values = each.values(table, maps)
            first, last = (each.entries.searchsorted(v << 32) for v in (values, values + 1))
            record = np.repeat(np.arange(len(table)), last - first)
            entity = each.entries[ranges(first, last - first)] & 0xFFFFFFFF
            sure, bound = (record, entity, np.ones(len(record))), bound + len(record)
            links = Links(*map(np.concatenate, zip(sure, links, strict=True)))
        kept = np.arange(len(links.record))
        kept = kept[(kept < bound) | ~np.isin(links.record, links.record[:bound])]
        for each in self._must_agree:
            values, entity = each.values(table, maps)[links.record[kept]], links.entity[kept]
            agrees = among(values << 32 | entity, each.entries)
            clash = (values >= 0) & (each.held[entity] > 0) & ~agrees
            for at in kept[clash & (kept < bound)]:
                raise InputError(
                    f"{table.place(links.record[at])}: --same-if puts it in the entity "
                    f"{self._ids[links.entity[at]]}, and {each.rule} keeps it out. "
                    "Correct the record, or leave out a rule."
                )
            kept = kept[~clash]
        once = np.unique((links.record << 32 | links.entity)[kept], return_index=True)[1]
        kept = kept[np.sort(once)]
        return Links(*(e[kept[np.argsort(links.record[kept], kind="stable")]] for e in links))
