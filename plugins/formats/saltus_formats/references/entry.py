"""A reference as its file had it, and as a row of a table."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import attrs
import numpy as np

from saltus_formats.references import values
from saltus_formats.tables.limits import check_width
from saltus_formats.tables.origins import Origins
from saltus_formats.tables.table import Table, assemble

COLUMNS = (
    *("type", "author", "title", "journal", "year", "volume", "number", "pages", "doi", "pmid"),
    *("abstract", "journal_abbreviation", "date", "editor", "series", "edition", "publisher"),
    *("address", "issn", "isbn", "url", "keywords", "language", "publication_type"),
    *("affiliation", "note", "id"),
)
Passed = list[tuple[int, str]]  # the lines, and their numbers, that are in no reference


class Field(NamedTuple):
    tag: str
    column: str
    text: str  # what it adds to the cell
    raw: Any  # as the file had it


@attrs.frozen
class Entry:
    format: str
    line: int
    fields: Sequence[Field]
    cells: Mapping[str, str]
    preamble: Sequence[str] = ()  # what its file holds besides entries
    is_closed: bool = True


@attrs.frozen
class Reference:
    """A row to write. `entry` is what it was read from, if that was a file of references."""

    cells: Mapping[str, str]
    entry: Entry | None

    @property
    def is_bibtex(self) -> bool:
        return self.entry is not None and self.entry.format == "bibtex"

    def split(self, format: str) -> tuple[list[Field], dict[str, str]]:
        """Return the fields that can be written as they were read, and the cells that cannot."""
        entry = self.entry
        if entry is None or entry.format != format:
            return [], dict(self.cells)
        kept = [
            field
            for field in entry.fields
            if self.cells.get(field.column, "") == entry.cells.get(field.column, "")
        ]
        return kept, {k: v for k, v in self.cells.items() if v != entry.cells.get(k)}


def make_entry(format: str, line: int, fields: Sequence[Field], **found: str) -> Entry:
    """Gather the fields into cells. `found` has cells that other tags gave away."""
    texts: dict[str, list[str]] = {}
    for field in fields:
        if field.text.strip():
            texts.setdefault(field.column, []).append(field.text.strip())
    cells = {column: values.cell(column, each) for column, each in texts.items()}
    implied = {"year": values.year(cells.get("date", ""))} | values.identifiers(
        cells.get("url", "")
    )
    for column, cell in [*found.items(), *implied.items()]:
        if cell and not cells.get(column):
            cells[column] = cell
    return Entry(format, line, fields, {column: cell for column, cell in cells.items() if cell})


def columns_of(tags: Sequence[str], choices: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Give each column the first of its tags that is present and not yet taken.

    A choice such as "SP EP" takes all of those tags.
    """
    present = set(tags)
    taken: dict[str, str] = {}
    for column, options in choices.items():
        for option in options:
            if free := [tag for tag in option.split() if tag in present and tag not in taken]:
                taken |= dict.fromkeys(free, column)
                break
    return taken


def tabulate(entries: Sequence[Entry], path: Path, passed: Passed) -> Table:
    from saltus_formats.tables import cells

    present = dict.fromkeys(column for each in entries for column in each.cells)
    check_width(len(present), str(path))
    columns = in_order(list(present) or ["title"])
    origins = Origins.of(str(path), "line", [each.line for each in entries])
    table = assemble(
        columns,
        [cells.from_values([each.cells.get(column) for each in entries]) for column in columns],
        str(path),
        attrs.evolve(origins, entry=np.fromiter(entries, object, len(entries))),
    )
    table.is_references = True
    if entries and not entries[-1].is_closed:
        table._notes = (f"{table.place(-1)}: this record has no ER, so the file may be cut short.",)
    # Ovid numbers its records, which is no loss.
    if lost := [each for each in passed if not re.fullmatch(r"[\W\d]*", each[1])]:
        more = f" ({len(lost):,} such lines in all)" if len(lost) > 1 else ""
        place, text = f"{path}, line {lost[0][0]}", lost[0][1].strip()[:40]
        table._notes += (f"{place}: {text!r} is in no reference, and is left out{more}.",)
    return table


def in_order(columns: Sequence[str]) -> list[str]:
    return [c for c in COLUMNS if c in columns] + [c for c in columns if c not in COLUMNS]


def references(table: Table) -> Iterator[Reference]:
    entries = table._origins.entry
    columns = {name: table.column(name, "the output") for name in table.columns}
    for row in range(len(table)):
        cells = {name: each[row] for name, each in columns.items() if each[row].strip()}
        yield Reference(cells, None if entries is None else entries[row])
