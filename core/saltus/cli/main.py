"""The launcher: gathers every domain's verbs and every plugin's commands."""

import copy
import gc
import logging
import sys
from typing import Any

import click

from saltus.cli import interrupts
from saltus.cli.listing import plugins
from saltus.cli.terminal import showing_progress
from saltus.cli.verbs import domain_group
from saltus.errors import InputError, PluginError, unknown
from saltus.files.text import using_encoding
from saltus.hooks.registry import installed, plugin_faults
from saltus.tracebacks import wants_traceback

READ = ("data", "files", "new", "found", "trees")  # the arguments that name a command's input


class _Launcher(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        words = {e.name.split()[0] for e in installed() if e.kind in ("domain", "command")}
        return sorted(words | {"plugins"})

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        try:
            return super().resolve_command(ctx, args)
        except click.UsageError:
            if args[0].startswith("-"):
                raise
            advice = "See `saltus --help`. To add a plugin's, run `pip install -e` on its folder."
            raise unknown("command or domain", args[0], self.list_commands(ctx), advice) from None

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        found: list[click.Command] = [plugins] if cmd_name == "plugins" else []
        for entry in installed():
            if entry.kind == "domain" and entry.name == cmd_name:
                found.append(domain_group(entry.part))
            elif (
                entry.kind == "command" and entry.part.name == cmd_name and entry.part not in found
            ):
                found.append(entry.part)
        return _with_encoding(_merged(found)) if found else None


def _use_encoding(ctx: click.Context, _: click.Parameter, name: str | None) -> None:
    ctx.with_resource(using_encoding(name))


def _with_encoding(command: click.Command) -> click.Command:
    """Give the flag to every command that is given files, unless it has one of that name."""
    if isinstance(command, click.Group):
        for each in command.commands.values():
            _with_encoding(each)
    elif any(each.name in READ for each in command.params) and not any(
        "--encoding" in each.opts for each in command.params
    ):
        text = "The encoding of text files, such as cp1250. Default: detect it."
        quiet: dict[str, Any] = {"expose_value": False, "callback": _use_encoding}
        command.params.append(click.Option(["--encoding"], metavar="NAME", help=text, **quiet))
    return command


def _merged(commands: list[click.Command]) -> click.Command:
    """Join groups of one name. In a clash the first wins: a plugin's command, before a verb."""
    first = copy.copy(commands[0])  # the plugin's own group stays as it was given
    for other in commands[1:]:
        if isinstance(first, click.Group) and isinstance(other, click.Group):
            first.commands = {**other.commands, **first.commands}
    return first


@click.group(
    cls=_Launcher,
    epilog="Example: saltus demo",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="saltus", prog_name="saltus")
def launcher() -> None:
    """Fast search in structured prediction. Each domain has verbs, such as train and run."""


def main() -> None:
    """Run the command line. Bad input exits 2, a plugin's fault 1, and Ctrl-C 130."""
    for fault in plugin_faults():
        click.echo(f"Warning: {fault}", err=True)
    logging.getLogger("saltus").setLevel(logging.INFO)
    try:
        with showing_progress():
            sys.exit(launcher.main(prog_name="saltus", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except (InputError, PluginError) as error:
        if wants_traceback() or interrupts.interrupted():
            raise
        is_input = isinstance(error, InputError)
        more = "" if is_input else "\nSet SALTUS_TRACEBACK=1 to see the traceback."
        click.echo(f"Error: {error}{more}", err=True)
        sys.exit(2 if is_input else 1)
    except MemoryError:
        click.echo("Error: there is not enough memory. Split the input, or free some.", err=True)
        sys.exit(2)
    except (click.Abort, KeyboardInterrupt):
        if interrupts.interrupted():
            raise
        click.echo("Stopped.", err=True)
        sys.exit(130)


def run_process() -> None:
    """Run `main` as the whole of this process."""
    gc.set_threshold(100_000)  # imports make many objects, and next to no garbage
    try:
        interrupts.watch()
        main()
    finally:
        if interrupts.interrupted():  # whatever a library has made of the KeyboardInterrupt
            interrupts.stop()
        gc.freeze()  # or Python would search all of numba for garbage on its way out
