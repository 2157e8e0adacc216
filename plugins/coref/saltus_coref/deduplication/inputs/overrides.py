"""Reads --rows, --kind, --map and --blank, which overrule what would be inferred of a table."""

import difflib
from collections.abc import Iterator, Sequence

from saltus import InputError
from saltus_coref.deduplication.display import listed, shorten
from saltus_coref.deduplication.inputs.records import Records
from saltus_coref.deduplication.settings import Settings
from saltus_coref.matching.kinds.catalogue import KINDS, added_kinds
from saltus_coref.matching.kinds.row_kinds import ROW_KINDS
from saltus_coref.matching.records.column import Column, Map
from saltus_coref.matching.records.describing import Overrides
from saltus_formats import Table


def overrides_of(records: Records, settings: Settings, saved: Sequence[Column] | None) -> Overrides:
    """`saved` has the columns of the model, if one was given."""
    known = [*records.table.columns, *(name for each in saved or () for name in each.headers)]
    maps = read_maps(settings.map, records.table.columns, known)
    for old, new in maps:
        for name in (name for name in old if name in records.left_out):
            if new not in records.left_out:
                raise InputError(_left_out("--map", name, records))
    targets, kinds = {old[0]: new for old, new in maps if len(old) == 1}, {}
    for text in settings.kind:
        name, kind = next(sides(text, "--kind", "COL=KIND"))
        name, kind = spelt(name, known, "--kind"), _kind(kind, "--kind", [*KINDS, *added_kinds()])
        if name in records.left_out:
            raise InputError(_left_out("--kind", name, records))
        name = targets.get(name, name)
        if saved is not None and kind not in (e.kind for e in saved if name in e.headers):
            raise InputError(
                f"--kind {text}: the model did not learn its weights with that kind. "
                "Leave out --kind or --model."
            )
        kinds[name] = kind
    rows = "" if settings.rows is None else _kind(str(settings.rows), "--rows", [*ROW_KINDS])
    return Overrides(kinds, maps, tuple(_blank(text, known) for text in settings.blank), rows)


def _blank(text: str, known: Sequence[str]) -> tuple[str, str]:
    """A value may hold `=` too, so what comes before that counts only if it is a column."""
    splits = sides(text, "--blank", "COL=VALUE") if "=" in text else ()
    named = ((_find(name, known), value) for name, value in splits)
    name, value = next(((name, value) for name, value in named if name is not None), ("", text))
    return name, value.strip().lower()


def read_maps(texts: Sequence[str], olds: Sequence[str], news: Sequence[str]) -> tuple[Map, ...]:
    maps = []
    for text in texts:
        # A header may hold either sign.
        splits = list(sides(text, "--map", "OLD=NEW"))
        left, right = next((each for each in splits if _find(each[1], news) is not None), splits[0])
        parts = [left] if _find(left, olds) is not None else left.split("+")
        maps.append((tuple(spelt(e, olds, "--map") for e in parts), spelt(right, news, "--map")))
    for old, new in maps:
        for other, newer in maps:
            if newer != new and ({new, *old} & set(other)):
                raise InputError(
                    f"--map sends '{' + '.join(old)}' to '{new}', and '{' + '.join(other)}' to "
                    f"'{newer}'. Map the columns that mean the same all to one of them."
                )
    return tuple(dict.fromkeys(maps))


def sides(text: str, flag: str, form: str) -> Iterator[tuple[str, str]]:
    """Yield each way to cut a flag's value at `=`, the last first."""
    if "=" not in text:
        raise InputError(f"{flag} is '{shorten(text, 60)}'. Write it as {form}.")
    for at in reversed([at for at, letter in enumerate(text) if letter == "="]):
        yield text[:at], text[at + 1 :]


def spelt(name: str, known: Sequence[str], flag: str) -> str:
    """Find a column as a table would, among these names."""
    if (found := _find(name, known)) is None:
        known = list(dict.fromkeys(known))
        raise InputError(
            f"{flag} names the column '{shorten(name, 60)}', and there is none."
            f"{guess(name, known)} The columns are: {listed(known, 100)}."
        )
    return found


def guess(word: str, known: Sequence[str]) -> str:
    return "".join(f" Did you mean '{e}'?" for e in difflib.get_close_matches(word, known, n=1))


def _find(name: str, known: Sequence[str]) -> str | None:
    table = Table(list(dict.fromkeys(known)), [])
    return None if (at := table.position(name)) is None else table.columns[at]


def _kind(text: str, flag: str, known: Sequence[str]) -> str:
    for kind in (text, "-".join(text.casefold().replace("_", " ").split())):
        if kind in known:
            return kind
    raise InputError(
        f"{flag} names the kind '{shorten(text, 60)}', which is unknown.{guess(text, known)} "
        f"Choose from: {', '.join(sorted(known))}."
    )


def _left_out(flag: str, name: str, records: Records) -> str:
    return (
        f"{flag} names '{name}', which is not compared ({records.left_out[name]}). "
        "Drop one of the two."
    )
