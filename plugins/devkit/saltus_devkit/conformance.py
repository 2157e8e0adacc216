"""Picks the parts to check, and runs the checks of their kind."""

import difflib
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import saltus
from saltus_devkit.checks import (
    column_kinds,
    domains,
    gains,
    learners,
    mappings,
    proposers,
    scores,
    strategies,
    structures,
    table_writers,
)
from saltus_devkit.checks.case import SHARED, Skip, Violation, run_check

Check = Callable[[Any, saltus.Domain], str | None]  # it may return a remark on a pass
CHECKS: dict[str, Sequence[Check]] = {
    "domain": domains.CHECKS,
    "structure": structures.CHECKS,
    "strategy": strategies.CHECKS,
    "proposer": (),
    "mapping": mappings.CHECKS,
    "template": scores.TEMPLATE_CHECKS,
    "metric": scores.METRIC_CHECKS,
    "learner": learners.CHECKS,
    "column kind": column_kinds.CHECKS,
    "table writer": table_writers.CHECKS,
}


class Outcome(NamedTuple):
    """One check of one part. `status` is "passed", "failed" or "skipped"."""

    part: str
    check: str
    status: str
    message: str = ""

    def __str__(self) -> str:
        return f"{self.part}, {self.check}: {self.message or self.status}"


def _plain(name: str) -> str:
    return re.sub(r"[-_]+", "-", name.lower().rstrip("/"))


def _names(entry: Any) -> set[str]:
    return {_plain(n) for n in (entry.package, entry.domain, entry.name, entry.part.full_name) if n}


def check(name: str | None = None) -> Iterator[Outcome]:
    """Check the parts of a package, of a domain, or of that name; by default, all of them."""
    entries = [entry for entry in saltus.installed() if entry.kind in CHECKS]
    chosen = [entry for entry in entries if name is None or _plain(name) in _names(entry)]
    faults = [
        fault
        for fault in saltus.plugin_faults()
        if name is None or _plain(name) in re.findall(r"[\w-]+", _plain(fault))
    ]
    if not chosen and not faults:
        close = difflib.get_close_matches(str(name), {n for e in entries for n in _names(e)}, n=1)
        hint = f" Did you mean '{close[0]}'?" if close else ""
        raise saltus.InputError(
            f"No installed package, domain or part is named '{name}'.{hint} "
            "Install it with `pip install -e FOLDER`; `saltus plugins` lists what is there."
        )
    yield from (Outcome("plugins", "load", "failed", fault) for fault in faults)
    installed = [entry.part for entry in entries if entry.kind == "domain"]
    SHARED.clear()
    for entry in chosen:
        for each in _checks_of(entry.part):
            yield _run(each, entry.part, _hosts(entry, installed))


def _checks_of(part: Any) -> Sequence[Check]:
    if part.kind == "proposer":
        return proposers.checks_of(part)
    if part.kind == "strategy" and part.samples:
        return strategies.SAMPLING_CHECKS
    cut = domains.SHARD_CHECKS if getattr(part, "shards", None) else ()
    offered = (gains.gains_are_right,) if getattr(part, "gains", None) else ()
    return (*CHECKS[part.kind], *cut, *offered)


def _hosts(entry: Any, installed: list[saltus.Domain]) -> list[saltus.Domain]:
    """Return the domains to try a part on: its own or, for a general part, each in turn."""
    if entry.kind == "learner":
        return [learners.SEPARABLE]
    if entry.kind == "domain":
        return [entry.part]
    hosts = [domain for domain in installed if entry.domain in (None, domain.name)]
    if entry.kind == "strategy":  # a known objective needs no fitting, so it is the quickest
        hosts.sort(key=lambda domain: domain.weights is None)
    return hosts


def _run(function: Any, part: Any, hosts: list[saltus.Domain]) -> Outcome:
    label = str(part), function.__name__.replace("_", "-")
    outcome = Outcome(*label, "failed", f"its domain '{part.domain}' is not installed. Install it.")
    for domain in hosts:
        try:
            return Outcome(*label, "passed", run_check(function, part, domain) or "")
        except Skip as reason:
            outcome = Outcome(*label, "skipped", str(reason))
        except (Violation, saltus.PluginError, saltus.InputError) as error:
            return Outcome(*label, "failed", str(error))
        except Exception as error:
            return Outcome(*label, "failed", f"it raised {error!r}")
    return outcome


def assert_conforms(name: str | None = None) -> None:
    """For pytest: raise an AssertionError that lists every failed check, or if none could run."""
    __tracebackhide__ = True
    outcomes = list(check(name))
    failed = [each for each in outcomes if each.status == "failed"]
    if failed or all(each.status == "skipped" for each in outcomes):
        raise AssertionError("\n".join(map(str, failed or outcomes)))
