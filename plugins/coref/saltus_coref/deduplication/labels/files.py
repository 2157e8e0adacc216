"""The labels file: a table of two records' names and whether they are the same."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import attrs

import saltus
from saltus import InputError
from saltus_coref.deduplication.display import listed, shorten
from saltus_coref.deduplication.inputs.names import Names
from saltus_coref.deduplication.inputs.records import table_argument
from saltus_coref.deduplication.settings import is_path
from saltus_formats import Table, read_table

VERSION = 1
FORMAT = f"saltus-labels {VERSION}"
HEADER = ("first", "second", "label", "format")
ASKED = "asked"  # a further column, with `yes` beside the answers to `label`
WORDS = {True: "same", False: "different", None: "unsure"}


def _spellings(words: str, meaning: bool | None) -> dict[str, bool | None]:
    return dict.fromkeys(words.split(), meaning)


VERDICTS = {
    **_spellings("same yes y true t 1 1.0 match matches matched duplicate dup positive =", True),
    **_spellings("different diff differ distinct no n false f 0 0.0 -1 negative != ≠", False),
    **_spellings("nonmatch nomatch notmatch mismatch notsame notduplicate nonduplicate", False),
    **_spellings("notamatch notthesame notaduplicate", False),
    **_spellings("unsure skip skipped unknown maybe ? na n/a null", None),
    "": None,
}
_LABEL = re.compile(
    r"(is)?(label|same|match|duplicate|dup|different|distinct|verdict|answer|decision|relation"
    r"|judge?ment|truth|same(or|/)?different|clericalmatchscore)\??"
)
_SIDE = r"first|second|left|right|ltable|rtable|[12ablrxy]"
_RECORD = r"(unique|record|row)?(id|record|row|name|key)?"
_NAME = re.compile(rf"{_RECORD}({_SIDE})|({_SIDE})\.?{_RECORD}")


class Label(NamedTuple):
    first: int
    second: int
    same: bool | None  # None: the pair was skipped
    row: int = -1  # in the labels file
    rule: str = ""  # if it is no label, but what a rule says of the pair
    asked: bool = False


@attrs.frozen(eq=False)
class Labels:
    """A labels file as it was written, and what it says. `columns` are its first three roles."""

    table: Table = attrs.field(factory=lambda: Table(HEADER, []))
    columns: Sequence[str] = HEADER[:3]
    pairs: Sequence[Label] = ()

    def extended(self, answers: Sequence[Label], names: Names) -> Table:
        """Return the file with answers added. What a person wrote in it stays."""
        first, second, label = self.columns
        version = _version_column(self.table) or self.table.free_name("format")
        columns = list(dict.fromkeys([*self.table.columns, version]))
        columns += [ASKED] * (ASKED not in columns and any(each.asked for each in answers))
        rows = [dict(zip(self.table.columns, row, strict=True)) for row in self.table.rows]
        named = iter(names.stable([row for each in answers for row in each[:2]]))
        for answer in answers:
            same = answer.same
            word = WORDS[same]
            if same is not None and _asks_if_different(label):
                word = "no" if same else "yes"
            rows.append({first: next(named), second: next(named), label: word})
            rows[-1][ASKED] = "yes" * answer.asked
        cells = [[(row | {version: FORMAT}).get(c, "") for c in columns] for row in rows]
        return Table(columns, cells)


def read_labels(data: Any, names: Names) -> Labels:
    """Read a path or a table. Each label is checked alone: see `check_contradictions`."""
    with saltus.using_encoding(None):  # --encoding is for the records, not for what we wrote
        table = read_table(data, any_header=True) if is_path(data) else _from_python(data)
    if not table.columns:
        return Labels()
    _check_version(table)
    table = _with_header(table, names)
    columns = _roles(table)
    firsts, seconds, words = (table.column(name, "--labels") for name in columns)
    verdicts = [_verdict(word, columns[2], table, row) for row, word in enumerate(words)]
    written = [name for pair in zip(firsts, seconds, strict=True) for name in pair]
    for at, name in enumerate(written):
        if not name.strip():
            raise InputError(
                f"{table.place(at // 2)}: a record's name is missing. Name two records a line."
            )
    rows = names.find(written, lambda at: table.place(at // 2)).reshape(-1, 2).tolist()
    notes = table.column(ASKED) if ASKED in table.columns else [""] * len(table)
    asked = [_plain(each) == "yes" for each in notes]
    pairs = [Label(a, b, verdicts[row], row, asked=asked[row]) for row, (a, b) in enumerate(rows)]
    return Labels(table, columns, pairs)


def _from_python(data: Any) -> Table:
    if isinstance(data, list | tuple) and all(isinstance(row, list | tuple) for row in data):
        return Table(HEADER[:3], data, "the labels")
    return table_argument("labels", data)


def _plain(text: str) -> str:
    return re.sub(r"[\s_]+|(?<=\w)-", "", text.casefold())


def _asks_if_different(column: str) -> bool:
    return re.fullmatch(r"(is)?(different|distinct)\??", _plain(column)) is not None


def _verdict(word: str, column: str, table: Table, row: int) -> bool | None:
    plain = _plain(word)
    if plain not in VERDICTS:
        raise InputError(
            f"{table.place(row)}: '{shorten(word, 60)}', in the column '{column}', is not a "
            "label. Write same, different or unsure."
        )
    same = VERDICTS[plain]
    yes_or_no = re.fullmatch(r"y(es)?|no?|t(rue)?|f(alse)?|[01](\.0)?", plain)
    return not same if yes_or_no and _asks_if_different(column) else same


def _version_column(table: Table) -> str | None:
    for column in table.columns:
        if re.fullmatch(r"(saltus)*format", _plain(column)):
            cells = [cell for cell in table.column(column, "--labels") if cell.strip()]
            if not cells or any(_plain(cell).startswith("saltuslabels") for cell in cells):
                return column
    return None


def _check_version(table: Table) -> None:
    if (column := _version_column(table)) is None:
        return
    for row, cell in enumerate(table.column(column, "--labels")):
        found = re.fullmatch(r"saltuslabels([0-9]{1,9})", _plain(cell))
        if found and int(found[1]) > VERSION:
            raise InputError(
                f"{table.place(row)}: these labels are of format version {found[1]}, and this "
                f"saltus reads up to {VERSION}. Upgrade saltus."
            )
        if cell.strip() and not found:
            raise InputError(
                f"{table.place(row)}: '{shorten(cell, 60)}' is not a format of labels. "
                f"Write '{FORMAT}', or leave the cell empty."
            )


def _with_header(table: Table, names: Names) -> Table:
    """Take the header for a label if it is one. 'a,b,same' is either, so ask the records."""
    if len(table.columns) != 3 or _plain(table.columns[2]) not in VERDICTS:
        return table
    first, second, label = table.columns
    if _LABEL.fullmatch(_plain(label)) and not (
        _names_a_record(first, names) or _names_a_record(second, names)
    ):
        return table
    lines = [max(table.lines[0] - 1, 1), *table.lines] if table.lines else [1] * (not len(table))
    return Table(HEADER[:3], [table.columns, *table.rows], table.name, lines)


def _names_a_record(text: str, names: Names) -> bool:
    try:
        names.find([text], str)
    except InputError:
        return False
    return True


def _roles(table: Table) -> tuple[str, str, str]:
    """Find the columns of the two names and of the label: by their headers, or else in order."""
    columns = [c for c in table.columns if c.strip() and c != _version_column(table)]
    if len(columns) < 3:
        raise InputError(
            f"{table.name}: labels need three columns, but it has: {listed(columns)}. "
            "Start it with the line 'first,second,label', and label each pair same or different."
        )
    label = next((c for c in columns if _LABEL.fullmatch(_plain(c))), None)
    others = [c for c in columns if c != label]
    named = [c for c in others if _NAME.fullmatch(_plain(c))]
    keyed = [c for c in named if "id" in _plain(c)]
    first, second = next(each for each in (keyed, named, others) if len(each) >= 2)[:2]
    return first, second, label or next(c for c in others if c not in (first, second))
