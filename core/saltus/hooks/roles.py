"""Finds the proposers that stand for another domain's, by their roles."""

from saltus.errors import InputError
from saltus.files.options_file import OptionsFile
from saltus.hooks.registry import find, serving
from saltus.moves.mapping import Mapping
from saltus.moves.option import Option, renamed
from saltus.moves.proposer import Proposer
from saltus.parts.domain import Domain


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


def rebuild(option: Option, content: OptionsFile, domain: Domain) -> Option:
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
