"""Finds the proposers that stand for another domain's, by their roles."""

from collections.abc import Sequence

from saltus.errors import InputError
from saltus.files.options_file import OptionsFile
from saltus.hooks.registry import find, serving
from saltus.moves.mapping import Mapping
from saltus.moves.option import Option, has_agenda, renamed
from saltus.moves.proposer import Proposer
from saltus.parts.domain import Domain

# Each gives one item another value. An agenda finds the arguments of either; a mapping may not.
AKIN = ("relabel(item)", "move(item, group)")
OF_ITEMS = ("relabel", "swap")  # roles that take items, even in a domain that does not name those


def signature(proposer: Proposer, domain: Domain) -> str | None:
    """Return a role over item and group, such as "pull(item, group)"."""
    for name in proposer._origin:  # an inherited proposer's roles are those of its own domain
        domain = next(each for each in domain._joins if each.name == name)
    words = dict.fromkeys((domain.item, *domain.structures.values()), "item")
    words[domain.group] = "group"
    if set(words) == {None} and len(set(proposer.arguments)) == 1 and proposer.role in OF_ITEMS:
        return f"{proposer.role}({', '.join(['item'] * len(proposer.arguments))})"
    if proposer.role is None or not all(kind in words for kind in proposer.arguments):
        return None
    if domain.item == domain.group:  # one kind is both, so its role says which
        taken = {"split": ["group"], "merge": ["group"] * 2, "pull": ["item", "group"]}
        return f"{proposer.role}({', '.join(taken.get(proposer.role, ['item']))})"
    return f"{proposer.role}({', '.join(words[kind] for kind in proposer.arguments)})"


def rebuild(
    option: Option, content: OptionsFile, domain: Domain, among: Sequence[Proposer] | None = None
) -> Option:
    """Return an option in a domain's own proposers: any of them, or those `among`."""
    parts = serving(Proposer, domain.name) if among is None else among

    def proposer(name: str) -> str:
        short = name.rpartition(".")[2]
        if content.domain == domain.name:
            own = find(Proposer, name, domain.name).name
        elif any(each.name == content.domain for each in domain._joins):
            own = find(Proposer, f"{content.domain}.{short}", domain.name).name
        else:
            own = None
        if own and (among is None or any(each.name == own for each in among)):
            return own
        return _by_role(short, content.roles.get(name), domain, parts, has_agenda(option))

    return renamed(option, proposer, lambda name: find(Mapping, name, domain.name).name)


def _by_role(
    name: str, role: object, domain: Domain, parts: Sequence[Proposer], loops: bool
) -> str:
    candidates = [
        part.name
        for part in parts
        if (signature(part, domain) == role if role else part.name == name)
    ]
    if not candidates and loops and role in AKIN:
        candidates = [part.name for part in parts if signature(part, domain) in AKIN]
    if not candidates:
        raise InputError(
            f"{domain.name} has no proposer with the role {role}, to stand for '{name}'"
            if role
            else f"'{name}' has no role, and {domain.name} has no proposer of that name"
        )
    return min(candidates, key=lambda each: (each != name, each not in domain.proposers, each))
