"""Registers the mrf domain and its parts."""

import saltus
from saltus_mrf import examples, factors, field, interface, shipped


@saltus.hookimpl
def saltus_domains() -> list[saltus.Domain]:
    domain = saltus.Domain(
        "mrf",
        "Find the best state or the marginals of a discrete factor graph.",
        settings=interface.SETTINGS,
        read=interface.read,
        build=interface.build,
        write=interface.write,
        check_output=interface.check_output,
        answer=interface.answer,
        report=interface.report,
        names=lambda field: {"variable": (field.tables.names, field.tables.states)},
        marginal_writers={".MAR": interface.write_mar},
        starts={"random": field.start_random},
        item="variable",
        proposers=["set"],
        options=shipped.OPTIONS,
        templates=["tables"],
        weights={"tables": [1.0]},
        example=examples.example,
    )
    return [domain]


@saltus.hookimpl
def saltus_proposers() -> list[saltus.Proposer]:
    set_value = saltus.Proposer(
        "set", ["variable"], field.set_value, role="relabel", exact=True, domain="mrf"
    )
    return [set_value]


@saltus.hookimpl
def saltus_factor_templates() -> list[saltus.FactorTemplate]:
    return [factors.TEMPLATE]
