"""Adds `saltus compile`, and `new` and `check` to `saltus plugins`."""

from collections import Counter
from pathlib import Path

import click

import saltus
from saltus_devkit import compiling, conformance, scaffold


@click.group()
def plugins() -> None:
    """Tools for plugin authors."""


@plugins.command(epilog="Example: saltus plugins new my-domain")
@click.argument("name", type=click.Path(path_type=Path))
@click.option(
    "--kind", type=click.Choice(list(scaffold.USAGE)), default="domain", show_default=True
)
def new(name: Path, kind: str) -> None:
    """Write the folder NAME: a working plugin, with tests and a README."""
    scaffold.create(name, kind)
    click.echo(f"Wrote {name}. Next:")
    click.echo(f"  pip install -e {name.parent}/{name.name}\n  saltus plugins check {name.name}")


@plugins.command(epilog="Example: saltus plugins check coref")
@click.argument("name", required=False)
@click.pass_context
def check(context: click.Context, name: str | None) -> None:
    """Check that a package, domain or part keeps its contracts. Exits 1 if not."""
    tally = Counter[str]()
    for outcome in conformance.check(name):
        tally[outcome.status] += 1
        colour = {"passed": "green", "failed": "red", "skipped": "yellow"}[outcome.status]
        detail = f": {outcome.message}" if outcome.message else ""
        status = click.style(f"{outcome.status:7}", fg=colour)
        click.echo(f"{status} {outcome.part}, {outcome.check}{detail}")
    click.echo(", ".join(f"{tally[each]} {each}" for each in ("passed", "failed", "skipped")))
    context.exit(1 if tally["failed"] else 0)


@click.command("compile", epilog="Example: saltus compile graph")
@click.argument("domains", nargs=-1)
@click.option("--workers", type=click.IntRange(min=1), help="Processes. Default: one a core.")
def compile_ahead(domains: tuple[str, ...], workers: int | None) -> None:
    """Fill the cache of compiled kernels, as for an image. Default: all installed domains."""
    for name in compiling.compile_domains(domains, workers):
        click.echo(f"Compiled {name}.", err=True)


@saltus.hookimpl
def saltus_commands() -> list[click.Command]:
    return [plugins, compile_ahead]
