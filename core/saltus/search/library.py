"""The library: every installed domain's options, which other domains take over by role."""

import contextlib
from collections.abc import Hashable, Sequence

import attrs

from saltus.arguments import list_of
from saltus.errors import InputError
from saltus.files.options_file import OptionsFile, write_options
from saltus.files.reading import FilePath
from saltus.hooks.registry import find, installed, serving
from saltus.hooks.roles import rebuild, signature
from saltus.moves.binding import Actions
from saltus.moves.option import Option, primitives, shape, uses_neighbours
from saltus.moves.proposer import Proposer
from saltus.parts.domain import Domain
from saltus.parts.structure import is_of_structure


def with_roles(options: Sequence[Option], owner: Domain) -> OptionsFile:
    names = sorted({name for option in options for name in primitives(option)})
    roles = {name: signature(find(Proposer, name, owner.name), owner) for name in names}
    return OptionsFile(owner.name, options, {k: v for k, v in roles.items() if v})


def save_options(path: FilePath, options: Sequence[Option], domain: str) -> None:
    """Write options, with the role of each proposer in them."""
    write_options(path, with_roles(list_of("options", options, Option), find(Domain, domain)))


def installed_options(
    domain: Domain, proposers: Sequence[Proposer], known: bool = False
) -> list[Option]:
    """Return the options that any domain ships, as far as these proposers can stand in them.

    With `known`, only those of the domains that have a known objective count.
    """
    found: dict[Hashable, Option] = {}
    packages = {each.name: each.package for each in installed() if each.kind == Domain.kind}
    for owner in serving(Domain, None):
        # A composed domain's options are its domains', or need its bridge.
        if known and (owner.weights is None or owner._joins or owner.name == domain.name):
            continue
        content = with_roles(owner.options, owner)
        for option in owner.options:
            with contextlib.suppress(InputError):
                rebuilt = rebuild(option, content, domain, among=proposers)
                # One package's domains may ship the same tree with other numbers. One is enough.
                found.setdefault((packages[owner.name], shape(rebuilt)), rebuilt)
    return list(dict.fromkeys(found.values()))


def borrowed_options(domain: Domain, actions: Actions, names: Sequence[str]) -> list[Option]:
    """Return the library's options for the proposers that none of a domain's own options use.

    An author's `draw` may keep a proposer from some variables, and an option would not heed it.
    """
    used = {name.rpartition(".")[2] for option in domain.options for name in primitives(option)}
    parts = list(filter(actions.binder.applies, map(actions.proposer, names)))
    free = [e for e in parts if e.name not in used and (not e.draw or is_of_structure(e))]
    if not any(each.role for each in parts):
        free = [_with_likely_role(each, actions) for each in free]
    found = installed_options(domain, free, known=True) if free else []
    return [each for each in found if not uses_neighbours(each) or _suits_neighbours(actions)]


def _suits_neighbours(actions: Actions) -> bool:
    """Tell whether a loop over the factor neighbours is safe to borrow.

    With no neighbours it is only its first step. And beside options an annealer keeps its
    penalties high, though such a loop cannot mend what single moves would cross at a low one.
    """
    graph = actions.graph
    is_tabled = all(each.part.gains for each in graph.templates)
    has_edges = any(len(each.pairs) for each in graph.edges(joint=True))
    return has_edges and (is_tabled or not graph.has_constraints())


def _with_likely_role(proposer: Proposer, actions: Actions) -> Proposer:
    """A move that takes one plain variable most likely gives it another value."""
    kinds = actions.kinds(proposer.name)
    is_plain = len(kinds) == 1 and not kinds[0]._linked and kinds[0]._members < 0
    return attrs.evolve(proposer, role="relabel") if is_plain else proposer
