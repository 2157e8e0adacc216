"""Opens the executor at an address, and checks that its workers have the plugins in use."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import PackageNotFoundError, version

from saltus.arguments import check_types
from saltus.errors import InputError
from saltus.hooks.registry import installed, plugin_faults
from saltus.parts.executor import LOCAL, Executor, Scheduler


@contextmanager
def connect(address: str, needs: Iterable[str] = ()) -> Iterator[Executor]:
    """Yield the executor at an address. "local" is one that runs tasks in this process.

    `needs` has the full names of domains and parts. Every worker must have them, from packages
    of the same versions as here.
    """
    check_types(scheduler=address)
    with _scheduler_for(address).connect(address) as executor:
        wanted = _providers(frozenset(needs))
        for worker, found in sorted(executor.everywhere(_providers, frozenset(wanted)).items()):
            for name, package in wanted.items():
                if found.get(name) != package:
                    has = f"has it from {found[name]}" if name in found else "lacks it"
                    raise InputError(
                        f"This needs '{name}' from {package}, but the worker {worker} {has}. "
                        f"Install {package} on every worker, and restart them."
                    )
        yield executor


def _scheduler_for(address: str) -> Scheduler:
    scheme = address.partition("://")[0] if "://" in address or address == "local" else "tcp"
    schedulers: list[Scheduler] = [e.part for e in installed() if e.kind == Scheduler.kind]
    for scheduler in (LOCAL, *schedulers):
        if scheme in scheduler.schemes:
            return scheduler
    known = "".join(f"{each}://HOST:PORT or " for s in schedulers for each in s.schemes)
    more = " A plugin failed to load: see `saltus plugins`." if plugin_faults() else ""
    raise InputError(f"No installed scheduler serves '{address}'. Give {known}local.{more}")


def _providers(names: frozenset[str]) -> dict[str, str]:
    """Return the package and version behind each of the names that is installed."""
    found = {}
    for entry in installed():
        if entry.kind != "command" and entry.part.full_name in names:
            found[entry.part.full_name] = entry.package
            with suppress(PackageNotFoundError):  # as for the parts of `using`
                found[entry.part.full_name] += f" {version(entry.package)}"
    return found
