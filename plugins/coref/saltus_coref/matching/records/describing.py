"""Infers what each column holds, from a sample of its cells."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from saltus import InputError
from saltus_coref.matching.kinds.headers import hints
from saltus_coref.matching.kinds.inference import Cells, infer_meanings
from saltus_coref.matching.records.alignment import Draft, align, join_dates
from saltus_coref.matching.records.column import SHAPES, Column, Map, naming_column
from saltus_coref.matching.text.letters import fold
from saltus_coref.matching.text.scripts import mixes_scripts
from saltus_formats import Table

ROW_ID, EMPTY, DETAIL = "row id", "empty", "detail"  # these are not compared
# Of references. The other tags differ by exporter, and say nothing of the paper.
CITED = ("author", "title", "journal", "year", "volume", "number", "pages", "doi", "pmid")
BOOKS = ("isbn", "edition", "booktitle")
SAMPLE = 1000
MAX_SOURCES = 20  # whose columns are aligned
MAX_FIELDS = 100
FEW_ROWS = 50
DEPENDENT = 6.0  # nats by which the columns of a register may overstate what they tell together
_DATE = re.compile(
    rb"(1[5-9]|20)\d\d( ?[01]?\d( ?[0-3]?\d)?)?( ?t?\d\d \d\d.*)?"
    rb"|\d\d? (\d\d?|[a-z]{3,9}) (\d\d){1,2}( \d\d?( \d\d){1,2}( ?[ap] ?m)?)?"
    rb"|[a-z]{3,9} (\d\d? )?\d{4}( \d\d? \d\d.*)?"
)
_ID_NAME = re.compile(
    r"(?i)^(|unnamed.*|#|no\.?|index|key|(row|rec(ord)?|unique)?[ _-]?(u?u?id|n[or]))$"
)
_KEY_NAME = re.compile(r"(?i:[ _-](u?u?id|key)|guid)$|[a-z]I[dD]$")
_UUID = re.compile(r"(?i)\{?[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}\}?")
_SERIAL = re.compile(r"(\D*)(\d{1,15})(\D*)")


class Overrides(NamedTuple):
    """What the user says in place of what would be inferred."""

    kinds: Mapping[str, str]  # by column
    maps: tuple[Map, ...]  # a column that is mapped to itself is aligned with no other
    blanks: tuple[tuple[str, str], ...] = ()  # a column, or "" for all, and a value that is none
    rows: str = ""  # the kind of thing that a row is

    def applied(self, column: Column) -> Column:
        column = column.with_maps(self.maps)
        added = (value for name, value in self.blanks if name in ("", *column.headers))
        return column._replace(blanks=tuple(dict.fromkeys([*column.blanks, *added])))


NO_OVERRIDES = Overrides({}, ())


def blank_column(table: Table) -> Column:
    """With nothing to compare, a blank field leaves every row on its own."""
    return Column(table.free_name("blank"), SHAPES[0], 0.0, 1.0)


def describe(
    table: Table,
    names: Sequence[str],
    drawn_from: int = 0,
    *,
    source: str | None = None,
    meanings: bool = True,
    overrides: Overrides = NO_OVERRIDES,
) -> list[Column]:
    """Describe the named columns. Repeated rows count once.

    If the table is itself a sample, it was `drawn_from` so many rows. Columns that different
    sources fill are aligned, unless `meanings` is off and they are known by their shapes alone.
    """
    if not names:
        return []
    table, names = _mapped(table, names, overrides.maps)
    for name in names if overrides.blanks else ():
        table = table.with_column(name, overrides.applied(Column(name, "", 0.0, 1.0)).cells(table))
    wanted = {*overrides.kinds, *(new for _, new in overrides.maps)}
    sample, cells = _sample(table, names, source if meanings else None)
    total, shapes = drawn_from or len(table), {}
    for name, column in cells.items():
        if name in wanted:
            shapes[name] = _shape([cell for cell in column if cell])
        elif table.is_references and name not in CITED + BOOKS * meanings:
            shapes[name] = DETAIL
        elif len(names) > 1 and _is_row_id(name, sample.column(name, "the model"), table, total):
            shapes[name] = ROW_ID
        elif not any(column) and (len(table) <= SAMPLE or _is_empty(table, name)):
            shapes[name] = EMPTY
        else:
            shapes[name] = _shape([cell for cell in column if cell])
    compared = [Column(name, shapes[name], 0.0, 1.0) for name in names if shapes[name] in SHAPES]
    if len(compared) > MAX_FIELDS:
        raise InputError(
            f"{table.name}: it has {len(compared)} columns to compare, and the limit is "
            f"{MAX_FIELDS}. Keep those that describe the records."
        )
    if meanings:
        compared = _with_meanings(compared, sample, cells, source, overrides)
    compared = _measured(compared, sample)
    ids = [name for name in names if shapes[name] == ROW_ID]
    if meanings and ids and not overrides.rows and _repeat_by_chance(compared, total):
        shapes[ids[0]] = "code"
        compared += _measured([Column(ids[0], "code", 0.0, 1.0, "serial-number")], sample)
    described = [overrides.applied(each) for each in compared]
    described += [
        Column(name, shapes[name], 0.0, 1) for name in names if shapes[name] not in SHAPES
    ]
    return sorted(described, key=lambda each: names.index(each.name))


def _mapped(table: Table, names: Sequence[str], maps: Sequence[Map]) -> tuple[Table, list[str]]:
    """Move the cells of each mapped column into the blanks of the one that it is mapped to."""
    for name in dict.fromkeys(new for _, new in maps):
        table = table.with_column(name, Column(name, "", 0.0, 1.0).with_maps(maps).cells(table))
    moved = {name for old, new in maps for name in old if name != new}
    return table, [name for name in names if name not in moved]


def _sample(
    table: Table, names: Sequence[str], source: str | None
) -> tuple[Table, dict[str, list[bytes]]]:
    """Return some distinct rows, with a share for each source, and their folded cells."""
    order = np.random.default_rng(0).permutation(len(table))
    rows = order[:SAMPLE]
    if source is not None:
        number = table.array(source, "--source").dictionary_encode().indices.to_numpy()[order]
        if (count := int(number.max(initial=0)) + 1) <= MAX_SOURCES:
            rows = np.concatenate([order[number == at][: SAMPLE // count] for at in range(count)])
    sample = table.take(np.sort(rows))
    texts = fold([sample.array(name, "the model") for name in names])
    found = {tuple(texts.cell(at, f) for f in range(len(names))): at for at in range(len(sample))}
    cells = {name: [row[field] for row in found] for field, name in enumerate(names)}
    return sample.take(np.array(list(found.values()), np.int64)), cells


def _with_meanings(
    columns: Sequence[Column],
    sample: Table,
    cells: dict[str, list[bytes]],
    source: str | None,
    overrides: Overrides,
) -> list[Column]:
    origins = sample.column(source, "--source") if source else [""] * len(sample)
    origins = origins if len(set(origins)) <= MAX_SOURCES else [""] * len(sample)
    rows, filled = Counter(origins), {}
    for each in columns:
        filled[each.name] = [at for at, cell in enumerate(cells[each.name]) if cell]
    seen = [
        Cells(e.name, sample.take(np.array(filled[e.name], np.int64)).column(e.name), e.shape)
        for e in columns
    ]
    sources = [frozenset(origins[at] for at in filled[each.name]) for each in columns]
    meanings = infer_meanings(seen, sources if len(rows) > 1 else None, overrides.kinds)
    free: list[Draft] = []
    apart: list[Draft] = []
    for each, meaning, own in zip(columns, meanings, sources, strict=True):
        words = Counter(b" ".join(cells[each.name]).split())
        draft = Draft(meaning, ((each.name,),), own, words, each.name in overrides.kinds)
        (apart if ((each.name,), each.name) in overrides.maps else free).append(draft)
    aligned = [*align(join_dates(free)), *(one for each in apart for one in join_dates([each]))]
    shapes, joined = {each.name: each.shape for each in columns}, []
    for meaning, inputs, fillers, *_ in aligned:
        name, is_plain = inputs[0][0], inputs == (inputs[0][:1],)
        more = () if is_plain else inputs, len(fillers) == 1 < len(rows)
        joined.append(Column(name, shapes[name], 0.0, 1.0, meaning, *more))
    return joined


def _measured(columns: Sequence[Column], sample: Table) -> list[Column]:
    folded = [fold([each.cells(sample)]) for each in columns]
    cells = [[texts.cell(at, 0) for at in range(len(sample))] for texts in folded]
    holders = [
        Counter(word for cell in row for word in set(cell.split()))
        for row in zip(*cells, strict=True)
    ]
    return [
        each._replace(
            shape=_shape([cell for cell in own if cell]),
            information=_information(own),
            novelty=_novelty(own, holders),
            # Names that only sound alike become equal, so other columns must tell them apart.
            all_scripts=len(columns) > 1 and mixes_scripts(each.cells(sample)),
            versioned=each.meaning == "title" and sample.position("type") is not None,
        )
        for each, own in zip(columns, cells, strict=True)
    ]


def _is_empty(table: Table, name: str) -> bool:
    return not len(fold([table.array(name, "the model")]).letters)


def _is_row_id(name: str, cells: list[str], table: Table, rows: int) -> bool:
    """An id differs on every row, and is named so, is a UUID, or counts the rows."""
    if len(set(cells)) < len(cells) * (1 if rows <= SAMPLE else 0.99) or not all(cells):
        return False
    if _ID_NAME.match(name.strip()):
        return True
    if _KEY_NAME.search(name.strip()) or all(_UUID.fullmatch(cell.strip()) for cell in cells):
        # A customer's number is evidence if it ever repeats, which a sample may not show.
        return rows <= SAMPLE or len(table.array(name, "the model").unique()) == len(table)
    serials = [found for cell in cells if (found := _SERIAL.fullmatch(cell.strip()))]
    if len(serials) < max(len(cells), 3) or len({(e[1], e[3]) for e in serials}) > 1:
        return False
    numbers = [int(each[2]) for each in serials]
    return max(numbers) - min(numbers) < rows * (1 if rows < 50 else 3)


def _repeat_by_chance(columns: Sequence[Column], rows: int) -> bool:
    """Tell whether different things often have equal rows, so that only an id tells them apart."""
    naming = naming_column(columns)
    if rows < FEW_ROWS or len(columns) < 3 or (naming is not None and _is_named(columns[naming])):
        return False
    return sum(each.information for each in columns) < math.log(rows) + DEPENDENT


def _is_named(column: Column) -> bool:
    """Any column of words is taken for the name, where there is no better."""
    return column.meaning != "name" or "name" in hints(column.name) or column.information > 5


def _shape(cells: list[bytes]) -> str:
    if not cells:
        return "name"
    text = b"".join(cells).replace(b" ", b"")
    digits = len(text) - len(text.translate(None, b"0123456789"))
    words = sum(cell.count(b" ") + 1 for cell in cells) / len(cells)
    if sum(_DATE.fullmatch(cell) is not None for cell in cells) >= 0.6 * len(cells):
        return "date"
    if digits >= 0.3 * len(text):
        return "number" if len(text) <= 4 * len(cells) else "code"
    if len(cells) >= 50 and len(set(cells)) <= min(len(cells) / 10, 30):
        return "category"
    return "name" if words <= 3.5 else "text"


def _information(cells: list[bytes]) -> float:
    counts = Counter(cell for cell in cells if cell)
    return sum(n * math.log(counts.total() / n) for n in counts.values()) / max(len(cells), 1)


def _novelty(cells: list[bytes], holders: list[Counter[bytes]]) -> float:
    shares = [
        sum(len(word) / held[word] for word in words) / sum(map(len, words))
        for cell, held in zip(cells, holders, strict=True)
        if (words := cell.split())
    ]
    return sum(shares) / len(shares) if shares else 1.0
