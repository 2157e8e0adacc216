"""Finds plugins through their entry points and asks each for its parts."""

from collections.abc import Iterable, Iterator
from importlib.metadata import entry_points
from typing import Any

import attrs
import click
import pluggy

from saltus.errors import InputError, unknown
from saltus.hooks import specs
from saltus.tracebacks import authors_line


@attrs.frozen
class Entry:
    """An installed part or command, and the package that it came from."""

    kind: str
    domain: str | None
    name: str
    package: str
    part: Any = attrs.field(repr=False)


def entries_of(part: Any, package: str) -> Iterator[Entry]:
    if isinstance(part, click.Group):
        for name in sorted(part.commands):
            yield Entry("command", None, f"{part.name} {name}", package, part)
    elif isinstance(part, click.Command):
        yield Entry("command", None, str(part.name), package, part)
    else:
        yield Entry(part.kind, part.domain, part.name, package, part)
        for each in getattr(part, "_parts", ()):
            yield from entries_of(each, package)


def load_plugins(entries: list[Entry], faults: dict[str, str]) -> None:
    """Add every installed entry, and by package what went wrong with those left out.

    A plugin that looks for a domain which has not loaded yet is asked again after the others.
    """
    waiting = sorted(entry_points(group="saltus"), key=lambda each: (each.name, each.value))
    while waiting:
        points, waiting = waiting, []
        for point in points:
            package = point.dist.name if point.dist else point.module
            faults.pop(key := f"{package}:{point.name}", None)
            try:
                entries += [
                    e for part in _parts_of(point.load()) for e in entries_of(part, package)
                ]
            except (Exception, SystemExit) as error:
                explained = isinstance(error, _PluginFaultError | InputError)
                cause = (str(error) if explained else f"{type(error).__name__}: {error}").rstrip(
                    "."
                )
                cause += authors_line(error, point.module.partition(".")[0])
                faults[key] = (
                    f"The plugin '{point.name}' of the package {package} is left out: "
                    f"{cause}. Fix or uninstall it."
                )
                waiting += [point] if isinstance(error, InputError) else []
        if len(waiting) == len(points):
            return


class _PluginFaultError(Exception):
    """A mistake that the message alone explains."""


def _parts_of(plugin: object) -> list[Any]:
    # A manager each, so that one plugin's fault cannot hide another's parts.
    manager = pluggy.PluginManager("saltus")
    manager.add_hookspecs(specs)
    manager.register(plugin)
    for name in dir(plugin):
        marked = manager.parse_hookimpl_opts(plugin, name) is not None
        if marked and name not in specs.GIVES:
            raise _PluginFaultError(unknown("hook", name, specs.GIVES))
        if not marked and name in specs.GIVES:
            raise _PluginFaultError(f"{name} lacks the decorator @saltus.hookimpl")
    manager.check_pending()
    parts = []
    for hook, wanted in specs.GIVES.items():
        for result in getattr(manager.hook, hook)():
            given = list(result) if isinstance(result, Iterable) else [result]
            if not all(isinstance(part, wanted) for part in given):
                raise _PluginFaultError(f"{hook} must return a list of {wanted.__name__}")
            parts += given
    return parts
