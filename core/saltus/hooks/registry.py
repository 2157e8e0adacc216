"""Looks parts up by name."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, TypeVar

import click

from saltus.arguments import wrong_type
from saltus.errors import InputError, unknown
from saltus.hooks.inheritance import inherited
from saltus.hooks.loading import Entry, entries_of, load_plugins
from saltus.parts.part import Part
from saltus.tracebacks import concise

AnyPart = TypeVar("AnyPart", bound=Part)
HOW_TO_ADD = (
    "Run `saltus plugins` to see what is installed. Your own must come from a hook of an "
    "installed package, or be used within `with saltus.using(...)`."
)
_added: list[Entry] = []
_listed: list[list[Entry]] = [[], []]  # the latest entries, and what `installed` made of them
_loaded: list[tuple[list[Entry], dict[str, str]]] = []
_loading = threading.RLock()


def _load() -> tuple[list[Entry], dict[str, str]]:
    """Load the plugins once. A hook that asks meanwhile sees those loaded so far."""
    with _loading:  # or another thread would see them half loaded
        if not _loaded:
            _loaded.append(([], {}))
            try:
                load_plugins(*_loaded[0])
            except BaseException:
                _loaded.clear()
                raise
    return _loaded[0]


def installed() -> list[Entry]:
    """Return every part and command: its `kind`, `domain`, `name`, `package` and `part`."""
    given = _load()[0] + _added
    if list(map(id, given)) != list(map(id, _listed[0])):
        entries = given + _of_structures(given)
        _listed[:] = (
            given,
            sorted(entries, key=lambda e: (e.kind, e.domain or "", e.name, e.package)),
        )
    return list(_listed[1])


def _of_structures(entries: list[Entry]) -> list[Entry]:
    """Return the parts that domains have from their structures, unless they have their own."""
    structures = {e.name: e.part for e in entries if e.kind == "structure"}
    own = {(e.kind, e.domain, e.name) for e in entries}
    found = []
    for each in (e for e in entries if e.kind == "domain"):
        named = (structures[name] for name in each.part.structures if name in structures)
        given = (part for structure in named for part in structure._parts_for(each.part))
        parts = (p for p in given if (p.kind, p.domain, p.name) not in own)
        found += [Entry(p.kind, p.domain, p.name, each.package, p) for p in parts]
    return found


@concise
def using(*parts: Part) -> AbstractContextManager[None]:
    """Treat parts as installed, within a `with` block. For notebooks and tests."""
    for part in parts:
        if not isinstance(part, Part | click.Command):
            wanted = "a Domain, a template, a `Proposer(name, kinds, function)` or the like"
            raise wrong_type("a part", part, wanted)
    return _adding(parts)


@contextmanager
def _adding(parts: tuple[Part, ...]) -> Iterator[None]:
    before = len(_added)
    _added.extend(entry for part in parts for entry in entries_of(part, "(this program)"))
    try:
        yield
    finally:
        del _added[before:]


def plugin_faults() -> list[str]:
    """Return a message for each plugin that failed to load and each name that two claim."""
    claims: dict[Any, list[Entry]] = {}
    for entry in installed():
        top_level = entry.kind in ("domain", "command")  # both are words after `saltus`
        claims.setdefault((top_level or entry.kind, entry.domain, entry.name), []).append(entry)
    return [*_load()[1].values(), *(_clash(each) for each in claims.values() if len(each) > 1)]


def _clash(entries: list[Entry]) -> str:
    first = entries[0]
    name = f"{first.domain}.{first.name}" if first.domain else first.name
    packages = " and ".join(entry.package for entry in entries)
    return f"The {first.kind} '{name}' is given by both {packages}. Rename or uninstall one."


def _usable(kind: type[Part], domain: str | None) -> list[Entry]:
    """Return the general entries, the domain's, and those that it inherits and does not shadow."""
    entries = installed()
    usable = [e for e in entries if e.kind == kind.kind and e.domain in (None, domain)]
    own = {entry.name for entry in usable if entry.domain}
    for owner in [e for e in entries if e.kind == "domain" and e.name == domain][:1]:
        parts = inherited(owner.part, kind.kind, lambda name: serving(kind, name))
        usable += [
            Entry(p.kind, domain, p.name, owner.package, p) for p in parts if p.name not in own
        ]
    return usable


def serving(kind: type[AnyPart], domain: str | None) -> list[AnyPart]:
    """Return the parts of a kind that a domain can name, leaving out those that clash."""
    parts = [entry.part for entry in _usable(kind, domain)]
    names = [part.full_name for part in parts]
    own = {part.name for part in parts if part.domain}
    return [p for p in parts if names.count(p.full_name) == 1 and (p.domain or p.name not in own)]


def find(kind: type[AnyPart], name: str, domain: str | None = None) -> AnyPart:
    """Return a part by its full or short name. A domain's own part wins over a general one.

    An inherited part also answers to the full name that it has in its own domain.
    """
    if not isinstance(name, str):
        raise InputError(f"Give the name of a {kind.kind}, in place of {name!s:.80}.")
    scope, _, short = name.rpartition(".")
    usable = _usable(kind, domain)
    searches = [
        [e for e in usable if e.name == short and e.domain == wanted]
        for wanted in ([scope] if scope else [domain, None])
    ]
    theirs = [e for e in usable if getattr(e.part, "_origin", ())[:1] == (scope,)]
    searches.append([e for e in theirs if e.name in (short, f"{scope}-{short}")])
    for matches in searches:
        if len(matches) > 1:
            raise InputError(_clash(matches))
        if matches:
            part: AnyPart = matches[0].part
            return part
    advice = HOW_TO_ADD
    for other in (e for e in installed() if domain and (e.kind, e.name) == (kind.kind, name)):
        advice = f"The {other.part} serves another domain. {HOW_TO_ADD}"
    raise unknown(kind.kind, name, (entry.name for entry in usable), advice)
