"""Carries options from one domain to another, by the roles of their proposers."""

import logging
import os
from collections.abc import Sequence

from saltus.errors import InputError
from saltus.files.reading import FilePath
from saltus.hooks.registry import find, serving
from saltus.inference.settings import Search
from saltus.model.documents import located
from saltus.model.domain import Domain
from saltus.model.option import Option, nested, primitives, renamed
from saltus.moves.mapping import Mapping
from saltus.moves.options_file import OptionsFile, read_options, write_options
from saltus.moves.proposer import Proposer


def signature(proposer: Proposer, domain: Domain) -> str | None:
    """Return a role over item and group, such as "pull(item, group)"."""
    for name in proposer._origin:  # an inherited proposer's roles are those of its own domain
        domain = next(each for each in domain._joins if each.name == name)
    words = {domain.item: "item", domain.group: "group"}
    if proposer.role is None or not all(kind in words for kind in proposer.arguments):
        return None
    if domain.item == domain.group:  # one kind is both, so its role says which
        taken = {"split": ["group"], "merge": ["group"] * 2, "pull": ["item", "group"]}
        return f"{proposer.role}({', '.join(taken.get(proposer.role, ['item']))})"
    return f"{proposer.role}({', '.join(words[kind] for kind in proposer.arguments)})"


def save_options(path: FilePath, options: Sequence[Option], domain: str) -> None:
    """Write options, with the role of each proposer in them."""
    names = sorted({name for option in options for name in primitives(option)})
    owner = find(Domain, domain)
    roles = {name: signature(find(Proposer, name, domain), owner) for name in names}
    write_options(path, OptionsFile(domain, options, {k: v for k, v in roles.items() if v}))


def load_options(path: FilePath, domain: str) -> list[Option]:
    """Read options for a domain. Another domain's are rebuilt by role.

    Those that cannot be rebuilt are logged with the reason. It is an error if none can.
    """
    content, target = read_options(path), find(Domain, domain)
    options, reasons = [], []
    for number, option in enumerate(content.options, 1):
        try:
            with located(f"{path}, option {number}"):
                options.append(_rebuild(option, content, target))
        except InputError as error:
            if content.domain == domain:
                raise
            reasons.append(str(error))
    if reasons and not options:
        heading = f"{path}: no option of {content.domain} can be rebuilt for {domain}."
        raise InputError(
            "\n".join([f"{heading} Run `saltus {domain} discover` instead.", *reasons])
        )
    for reason in reasons:
        logging.getLogger("saltus").warning("Left out: %s", reason)
    return list(dict.fromkeys(options))


def _rebuild(option: Option, content: OptionsFile, domain: Domain) -> Option:
    def proposer(name: str) -> str:
        if content.domain == domain.name:
            return find(Proposer, name, domain.name).name
        if any(each.name == content.domain for each in domain._joins):
            return find(Proposer, f"{content.domain}.{name.rpartition('.')[2]}", domain.name).name
        return _by_role(name.rpartition(".")[2], content.roles.get(name), domain)

    return renamed(option, proposer, lambda name: find(Mapping, name, domain.name).name)


def _by_role(name: str, role: object, domain: Domain) -> str:
    candidates = [
        part.name
        for part in serving(Proposer, domain.name)
        if (signature(part, domain) == role if role else part.name == name)
    ]
    if not candidates:
        raise InputError(
            f"{domain.name} has no proposer with the role {role}, to stand for '{name}'"
            if role
            else f"'{name}' has no role, and {domain.name} has no proposer of that name"
        )
    return min(candidates, key=lambda each: (each != name, each not in domain.proposers, each))


def chosen_options(search: Search, default: Sequence[Option], domain: str) -> tuple[Option, ...]:
    """Return a search's options, less those that need a mapping which it may not use."""
    given = search.options
    if isinstance(given, str | os.PathLike):
        given = () if given == "none" else load_options(given, domain)
    options = tuple(default if given is None else given)
    if search.mappings is None:
        return options
    allowed = {find(Mapping, name, domain).name for name in search.mappings}
    return tuple(o for o in options if all(allowed >= set(each.mappings) for each in nested(o)))
