"""A table's records, ready to compare."""

import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from saltus_coref.matching.arrays import Array, in_chunks
from saltus_coref.matching.kinds.catalogue import NO_STYLE, PERSONS, Role, kind_of
from saltus_coref.matching.kinds.normal_forms import normalised
from saltus_coref.matching.kinds.stand_ins import GENERAL_MAILBOX
from saltus_coref.matching.records.column import Column, naming_role
from saltus_coref.matching.records.publication import publication_status
from saltus_coref.matching.records.shared_values import without_shared_values
from saltus_coref.matching.text.letters import CHUNK, Texts, joined, side_by_side
from saltus_formats import Table, is_blank

NO_SOURCE = -1
_DATED = r"^(?P<title>.*\S)\s*[(\[](?P<year>\d{4})(?:/\w+)?[)\]](?:\s*\(\pL{1,4}\))*\s*$"
_RESOLVER = r"(?i)^\s*(https?://(dx\.)?doi\.org/|doi:\s*)"


class Records(NamedTuple):
    texts: Texts
    source: Array  # int64[records]: a hash of its name, or NO_SOURCE
    status: Array  # uint32[records]: whether it is an erratum, and which version of its work
    styles: Array  # int64[fields]: how each is compared

    def take(self, records: Array, workers: int = 1) -> "Records":
        texts = self.texts.take(records, workers)
        return Records(texts, self.source[records], self.status[records], self.styles)

    def joined(self, other: "Records") -> "Records":
        source, status = np.r_[self.source, other.source], np.r_[self.status, other.status]
        return Records(joined([self.texts, other.texts]), source, status, self.styles)


def prepare(table: Table, columns: Sequence[Column], source: str | None, workers: int) -> Records:
    import pyarrow.compute as pc

    cells = [each.cells(table) for each in columns]
    for at, each in enumerate(columns):
        if "doi" in each.name.casefold():
            cells[at] = pc.replace_substring_regex(cells[at], _RESOLVER, "")
        if each.role == Role.EMAIL and naming_role(columns) in PERSONS:
            cells[at] = pc.if_else(
                pc.match_substring_regex(cells[at], GENERAL_MAILBOX), "", cells[at]
            )
    meanings = [each.meaning for each in columns]
    if "title" in meanings and "year" in meanings:
        title, year = meanings.index("title"), meanings.index("year")
        cells[title] = _undated(cells[title], cells[year])
    sources = np.full(len(table), NO_SOURCE)
    if source is not None:
        sources = _hashes(pc.utf8_trim_whitespace(table.array(source, "--source")))

    def part(first: int, last: int) -> Texts:
        own = zip((each.slice(first, last - first) for each in cells), columns, strict=True)
        return side_by_side([normalised(each, of.meaning, of.all_scripts) for each, of in own])

    texts = without_shared_values(joined(in_chunks(part, len(table), CHUNK, workers)), columns)
    return Records(texts, sources, publication_status(table, columns), styles_of(columns))


def _undated(titles: Any, years: Any) -> Any:
    """Drop a bracketed year from the end of a title, if the record gives that year anyway."""
    import pyarrow.compute as pc

    found, year = pc.extract_regex(titles, _DATED), pc.extract_regex(years, r"(?P<year>\d{4})")
    repeats = pc.equal(pc.struct_field(found, "year"), pc.struct_field(year, "year"))
    return pc.if_else(repeats.fill_null(False), pc.struct_field(found, "title"), titles)


def styles_of(columns: Sequence[Column]) -> Array:
    return np.array(
        [kind_of(e.meaning).style if e.meaning else NO_STYLE for e in columns], np.int64
    )


def _hashes(cells: Any) -> Array:
    coded = cells.dictionary_encode()
    names = np.array([zlib.crc32(e.encode()) for e in coded.dictionary.to_pylist()], np.int64)
    names[is_blank(coded.dictionary)] = NO_SOURCE
    hashes: Array = names[coded.indices.to_numpy()]
    return hashes
