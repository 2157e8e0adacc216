"""Carries options from one domain to another, with the roles of their proposers."""

from collections.abc import Sequence

from saltus.files.options_file import OptionsFile, write_options
from saltus.files.reading import FilePath
from saltus.hooks.registry import find
from saltus.hooks.roles import signature
from saltus.moves.option import Option, primitives
from saltus.moves.proposer import Proposer
from saltus.parts.domain import Domain


def save_options(path: FilePath, options: Sequence[Option], domain: str) -> None:
    """Write options, with the role of each proposer in them."""
    names = sorted({name for option in options for name in primitives(option)})
    owner = find(Domain, domain)
    roles = {name: signature(find(Proposer, name, domain), owner) for name in names}
    write_options(path, OptionsFile(domain, options, {k: v for k, v in roles.items() if v}))
