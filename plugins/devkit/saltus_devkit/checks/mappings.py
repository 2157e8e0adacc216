"""Checks of a mapping."""

from typing import Any

import attrs

import saltus
from saltus import Domain, Link, Mapping, World
from saltus_devkit.checks.case import Skip, Violation, chains, make_problem, once

STEPS = 10


def _choices(mapping: Mapping, domain: Domain) -> list[tuple[str, list[int], float]]:
    """Put the mapping between every two proposers. Return what it chose, and how it explains it."""
    seen: list[tuple[str, list[int], float]] = []

    def choose(world: World, data: Any, link: Link) -> bool:
        if saltus.execute(mapping.choose, world, data, link):
            explained = saltus.execute(mapping.explain, world, data, link)
            seen.append((f"from {first} to {second}", list(link.arguments), explained))
        return False

    problem = make_problem(domain)
    if mapping.applies and not mapping.applies(problem.instance):
        raise Skip(f"it does not apply to the example of {domain.name}")
    names = [e.name for e in saltus.installed() if e.kind == "proposer" and e.domain == domain.name]
    spy = attrs.evolve(mapping, name=f"{mapping.name}-under-check", choose=choose)
    with saltus.using(spy):
        for first, second in ((a, b) for a in names for b in names):
            option = saltus.Option(first, spy.name, second, pass_on=True)
            for chain in chains(problem, 1, proposers=(), options=[option]):
                for _ in range(STEPS):
                    if chain.propose():
                        chain.reject()
    if not seen:
        raise Skip(f"it chose nothing between any two proposers of {domain.name}")
    return seen


def _first_choices(mapping: Mapping, domain: Domain) -> list[tuple[str, list[int], float]]:
    return once(lambda: _choices(mapping, domain), domain, "choices", str(mapping))


def explains_its_choices(mapping: Mapping, domain: Domain) -> None:
    for between, arguments, explained in _first_choices(mapping, domain):
        if explained < 1:
            raise Violation(
                f"{between} it chose the arguments {arguments}, which its own explain rejects, so "
                "discovery cannot find it. Make explain return the number of choices for all "
                "that choose can give."
            )


def follows_the_seed(mapping: Mapping, domain: Domain) -> None:
    if _first_choices(mapping, domain) != _choices(mapping, domain):
        raise Violation(
            "one seed gave two different runs. Draw only from world.randint and world.random."
        )


CHECKS = (explains_its_choices, follows_the_seed)
