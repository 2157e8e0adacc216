"""A column as the matcher sees it, which may be put together from several of the table's."""

import functools
from collections.abc import Iterable, Sequence, Set
from typing import Any, NamedTuple

from saltus_coref.matching.kinds.catalogue import NAMING, Role, kind_of
from saltus_formats import Table, is_blank

SHAPES = ("name", "text", "category", "number", "date", "code")  # as the spelling alone tells


Map = tuple[tuple[str, ...], str]  # columns that, joined, fill another's blanks; and that other


class Column(NamedTuple):
    name: str
    shape: str  # one of SHAPES, or why the column is not compared
    information: float  # nats that a cell gives, on average, with blanks as 0
    novelty: float  # 1 over the number of columns that have its words
    meaning: str = ""  # its kind. A model that compares by spelling alone knows none.
    # A record's cell is the first of these that is not blank. Each is some columns, joined.
    inputs: tuple[tuple[str, ...], ...] = ()
    one_sided: bool = False  # only one of several sources fills it
    maps: tuple[Map, ...] = ()  # the user's, onto its inputs
    blanks: tuple[str, ...] = ()  # the user's stand-ins for a missing value, in lower case
    all_scripts: bool = False  # it mixes Latin letters with a script such as Chinese or Arabic
    versioned: bool = False  # it holds titles that a report, a paper and an article may share

    @property
    def kind(self) -> str:
        return self.meaning or self.shape

    @property
    def is_compared(self) -> bool:
        return self.shape in SHAPES

    @property
    def role(self) -> Role | None:
        return kind_of(self.meaning).role if self.meaning else None

    @property
    def headers(self) -> list[str]:
        own = [name for names in self.inputs for name in names] or [self.name]
        return own + [name for names, _ in self.maps for name in names]

    @property
    def label(self) -> str:
        def part(name: str, alone: bool) -> str:
            same = [name, *(" + ".join(old) for old, new in self.maps if new == name)]
            return " = ".join(same) if alone or len(same) == 1 else f"({' = '.join(same)})"

        inputs = self.inputs or ((self.name,),)
        return " = ".join(" + ".join(part(n, len(each) == 1) for n in each) for each in inputs)

    def is_among(self, roles_and_kinds: Set[Role | str]) -> bool:
        return self.role in roles_and_kinds or self.meaning in roles_and_kinds

    def with_maps(self, maps: Iterable[Map]) -> "Column":
        """Take on those maps that lead to one of the inputs."""
        own = self._replace(maps=()).headers
        added = (each for each in maps if each[1] in own and each[0] != each[1:])
        return self._replace(maps=tuple(dict.fromkeys([*self.maps, *added])))

    def is_in(self, table: Table) -> bool:
        return bool(self._present(table))

    def cells(self, table: Table) -> Any:
        """Return an Arrow array of strings. The table needs only one of the inputs."""
        inputs = self._present(table) or self.inputs or [(self.name,)]
        return _first_filled([_joined([self._part(table, n) for n in each]) for each in inputs])

    def _present(self, table: Table) -> list[tuple[str, ...]]:
        inputs = self.inputs or ((self.name,),)
        return [each for each in inputs if all(self._choices(table, name) for name in each)]

    def _choices(self, table: Table, name: str) -> list[tuple[str, ...]]:
        choices = [(name,), *(old for old, new in self.maps if new == name)]
        return [each for each in choices if None not in map(table.position, each)]

    def _part(self, table: Table, name: str) -> Any:
        choices = self._choices(table, name) or [(name,)]
        return _first_filled([_joined([self._read(table, n) for n in e]) for e in choices])

    def _read(self, table: Table, name: str) -> Any:
        import pyarrow as pa
        import pyarrow.compute as pc

        cells = table.array(name, "the model")
        if not self.blanks:
            return cells
        plain = pc.utf8_lower(pc.utf8_trim_whitespace(cells))
        return pc.if_else(pc.is_in(plain, pa.array(self.blanks, cells.type)), "", cells)


def _first_filled(choices: Sequence[Any]) -> Any:
    import pyarrow as pa
    import pyarrow.compute as pc

    return functools.reduce(lambda a, b: pc.if_else(pa.array(is_blank(a)), b, a), choices)


def _joined(parts: Sequence[Any]) -> Any:
    import pyarrow as pa
    import pyarrow.compute as pc

    if len(parts) == 1:
        return parts[0]
    parts = [pc.if_else(pa.array(is_blank(e)), "", e.cast(pa.large_string())) for e in parts]
    parts = [pc.replace_substring_regex(each, r"^(\d+)\.0$", r"\1") for each in parts]
    return pc.binary_join_element_wise(*parts, pa.scalar(" ", pa.large_string()))


def naming_column(columns: Sequence[Column]) -> int | None:
    """Return the place of the column that names the entities, if one does."""
    roles = [each.role for each in columns]
    return next((roles.index(role) for role in NAMING if role in roles), None)


def naming_role(columns: Sequence[Column]) -> Role | None:
    return None if (naming := naming_column(columns)) is None else columns[naming].role
