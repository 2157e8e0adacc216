"""Checks of a structure, on a domain that names it."""

import contextlib

import saltus
from saltus import Domain, Structure
from saltus_devkit.checks import mappings, proposers
from saltus_devkit.checks.case import Skip, Violation, run_check


def parts_keep_their_contracts(structure: Structure, domain: Domain) -> None:
    if structure.name not in domain.structures:
        raise Skip(f"no installed domain has structure='{structure.name}'")
    given = {(part.kind, part.name) for part in structure.parts}
    for entry in saltus.installed():
        if entry.domain != domain.name or (entry.kind, entry.name) not in given:
            continue
        checks = proposers.checks_of(entry.part) if entry.kind == "proposer" else mappings.CHECKS
        for check in checks:
            try:
                with contextlib.suppress(Skip):
                    run_check(check, entry.part, domain)
            except Violation as error:
                raise Violation(f"of its {entry.kind} '{entry.name}': {error}") from None


CHECKS = (parts_keep_their_contracts,)
