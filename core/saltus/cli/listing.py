"""`saltus plugins`: what is installed."""

import json

import click

from saltus.cli.terminal import print_table
from saltus.hooks.registry import installed

COLUMNS = ("kind", "domain", "name", "package")


@click.group(invoke_without_command=True, epilog="Example: saltus plugins --json")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list.")
@click.pass_context
def plugins(context: click.Context, as_json: bool) -> None:
    """List every installed part, with its kind and package."""
    if context.invoked_subcommand:
        return
    rows = [{column: getattr(entry, column) for column in COLUMNS} for entry in installed()]
    if as_json:
        click.echo(json.dumps(rows, indent=2))
    else:
        print_table(COLUMNS, [[value or "-" for value in row.values()] for row in rows], ())
