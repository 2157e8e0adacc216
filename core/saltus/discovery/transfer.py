"""Carries options from one domain to another, with the roles of their proposers."""

import contextlib
from collections.abc import Sequence

from saltus.arguments import list_of
from saltus.errors import InputError
from saltus.files.options_file import OptionsFile, write_options
from saltus.files.reading import FilePath
from saltus.hooks.registry import find, serving
from saltus.hooks.roles import rebuild, signature
from saltus.moves.option import Option, primitives
from saltus.moves.proposer import Proposer
from saltus.parts.domain import Domain


def _with_roles(options: Sequence[Option], owner: Domain) -> OptionsFile:
    names = sorted({name for option in options for name in primitives(option)})
    roles = {name: signature(find(Proposer, name, owner.name), owner) for name in names}
    return OptionsFile(owner.name, options, {k: v for k, v in roles.items() if v})


def save_options(path: FilePath, options: Sequence[Option], domain: str) -> None:
    """Write options, with the role of each proposer in them."""
    write_options(path, _with_roles(list_of("options", options, Option), find(Domain, domain)))


def installed_options(domain: Domain, proposers: Sequence[str]) -> list[Option]:
    """Return the options that any domain ships, as far as these proposers can stand in them."""
    found = []
    for owner in serving(Domain, None):
        for option in owner.options:
            with contextlib.suppress(InputError):
                content = _with_roles([option], owner)
                found.append(rebuild(option, content, domain, among=proposers))
    return list(dict.fromkeys(found))
