"""Registers the mappings."""

import saltus
from saltus import Mapping
from saltus_mappings import neighbour, sets


def _no_data(world: saltus.World, instance: object) -> None:
    """These read nothing of a domain's, so one compilation serves them all."""


@saltus.hookimpl
def saltus_mappings() -> list[Mapping]:
    by_sets = [
        ("exact", sets.choose_exact, sets.explain_exact, "just what has changed"),
        ("any-one", sets.choose_one, sets.explain_one, "any one that has changed"),
        ("any-two", sets.choose_two, sets.explain_two, "any two that have changed"),
        ("any-all", sets.choose_any_all, sets.explain_any_all, "a changed one and any other"),
        ("random-subset", sets.choose_subset, sets.explain_subset, "some that have changed"),
    ]
    by_factors = ("neighbour", neighbour.choose_neighbour, neighbour.explain_neighbour)
    return [
        *(
            Mapping(name, choose, explain, data=_no_data, stateless=True, phrase=phrase)
            for name, choose, explain, phrase in by_sets
        ),
        Mapping(*by_factors, data=_no_data, paper=False, phrase="a strongly joined neighbour"),
    ]
