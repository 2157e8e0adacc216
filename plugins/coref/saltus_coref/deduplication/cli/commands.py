"""The commands `dedupe`, `lookup`, `coref label` and `coref explain`. Their work loads on use."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from saltus import InputError
from saltus_coref.deduplication.settings import Settings

Command = Callable[..., None]


def _flag(name: str, metavar: str, text: str, **more: Any) -> Callable[[Command], Command]:
    return click.option(*name.split(), metavar=metavar, help=text, **more)


_FILES = click.argument("files", metavar="FILE...", nargs=-1, required=True)
_LABELS = _flag("--labels", "FILE", "Pairs known to be the same or different.")
_LEARN = click.option(
    "--learn-from-labels", is_flag=True, help="Let all labels change the odds of other pairs."
)
_OUTPUT = _flag(
    "-o --output", "FILE", "Where to write the records. Its extension is its format.", required=True
)
_REPLACE = click.option("--replace", is_flag=True, help="Replace a database's table of that name.")
_COMPARING = [
    _flag("--id", "COL", "Column that names each record. It is never compared."),
    _flag("--source", "COL", "Column that says where a record is from. Default: its file."),
    _flag("--ignore", "COLS", "Columns never to compare, with commas.", multiple=True),
    _flag("--query", "SQL", "Read the records from a database by this SELECT."),
    _flag("--must-agree", "COL", "No entity holds two values of this column.", multiple=True),
    _flag("--same-if", "COL", "Records with one value of it are one entity.", multiple=True),
    _flag("--rows", "KIND", "What a row is, such as person or event. Default: inferred."),
    _flag("--blank", "[COL=]VALUE", "A value that stands for none.", multiple=True),
    _flag("--kind", "COL=KIND", "Compare a column as this kind, such as phone.", multiple=True),
    _flag("--map", "OLD=NEW", "Take one column for another.", multiple=True),
    _flag("--model", "FILE", "Use a saved model. Default: learn from the records."),
    _flag("--seed", "N", "The same seed gives the same result. Default: 0.", type=int, default=0),
    _flag("--workers", "N", "Threads for bulk work. Default: one a core.", type=int),
]
_CLUSTERING = [
    _flag(
        "--threshold", "P", "The probability from which a pair matches. Default: 0.5.", type=float
    ),
    _flag(
        "--unique-within",
        "SOURCE",
        "A source or file that holds no duplicates. Repeat it, or name the source column for all.",
        multiple=True,
    ),
    _flag("--time-limit", "SECONDS", "Cut the search short after this long.", type=float),
]


def _with(*flags: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: functools.reduce(lambda made, flag: flag(made), flags[::-1], command)


_PREVIOUS = _with(
    _flag("--previous", "OUT", "An earlier output, whose entities keep their ids."),
    click.option(
        "--drop-missing", is_flag=True, help="The input is the whole data: drop rows that it lacks."
    ),
)
_matching = _with(*_COMPARING, *_CLUSTERING)


@contextmanager
def _printable_errors() -> Iterator[None]:
    """Messages quote the user's files, which may hold control characters."""
    try:
        yield
    except InputError as error:
        from saltus_coref.deduplication.display import printable

        raise InputError("\n".join(map(printable, str(error).split("\n")))) from error


@click.command(epilog="Example: saltus dedupe people.csv -o found.csv --report review.html")
@_FILES
@_OUTPUT
@click.option("--merged", is_flag=True, help="Write one record for each entity, blanks filled.")
@click.option(
    "--merge-versions", is_flag=True, help="Merge the versions of a work, such as preprints."
)
@click.option("--combine", is_flag=True, help="Build that record from all, field by field.")
@_flag(
    "--combine-by",
    "COL=RULE",
    "most-common (the default), longest, latest:DATECOL, preferred or all.",
    multiple=True,
)
@_flag("--prefer", "FILE", "The file or source whose record --merged keeps.", multiple=True)
@_flag("--report", "FILE", "Write an HTML page on which to review and correct the entities.")
@_flag("--pairs", "FILE", "Write the scored pairs, with what each column adds.")
@_LABELS
@_LEARN
@_PREVIOUS
@_matching
@_flag("--save-model", "FILE", "Write the model, for --model.")
@_flag("--stats", "FILE", "Write the counts, weights and times as JSON.")
@_REPLACE
@_flag("--scheduler", "ADDRESS", "Run on this cluster, from Parquet to a folder of Parquet.")
@_printable_errors()
def dedupe(files: tuple[str, ...], scheduler: str | None, **settings: Any) -> None:
    """Find the duplicates in tables or reference files, without labels or rules.

    Writes every record, in order, with its entity and a confidence from 0 to 1. A FILE may be
    `-` for standard input or output, or a table of SQLite or DuckDB, as in crm.db:customers.
    A workbook's sheet is named likewise.
    """
    if scheduler is None:
        from saltus_coref.deduplication.cli.running import run

        run(files, Settings(**settings))
    else:
        from saltus_coref.deduplication.cli.on_cluster import run_on_cluster

        run_on_cluster(files, scheduler, Settings(**settings))


@click.command(epilog="Example: saltus lookup new.csv --in found.csv -o matches.csv --id id")
@click.argument("new")
@_flag("--in found", "FOUND", "An output of `saltus dedupe`. It is only read.", required=True)
@_OUTPUT
@_flag("--top", "N", "List up to N entities for a record, near misses too.", type=int)
@_flag("--threshold", "P", "The least probability. Default: 0.5, or 0.01 with --top.", type=float)
@_with(*_COMPARING)
@_REPLACE
@_printable_errors()
def lookup(new: str, found: str, top: int | None, **settings: Any) -> None:
    """Find the entities that new records belong to, and change nothing.

    Writes each record with its entity and a probability. Both are blank if it has none.
    """
    from saltus_coref.deduplication.cli.looking_up import run

    run(new, found, top, Settings(**settings))


@click.group(epilog="Example: saltus coref label people.csv --id id")
def coref() -> None:
    """Cluster the rows of a table that refer to the same thing."""


@coref.command(epilog="Example: saltus coref label people.csv --id id --labels labels.csv")
@_FILES
@_flag("-o --labels", "FILE", "The labels to start or go on with. Default: FILE.labels.csv.")
@_matching
@_printable_errors()
def label(files: tuple[str, ...], **settings: Any) -> None:
    """Answer questions about the pairs that dedupe would learn most from.

    Each answer is saved at once. Run it again to go on.
    """
    from saltus_coref.deduplication.cli import labelling

    labelling.label(files, Settings(**settings))


@coref.command(epilog="Example: saltus coref explain people.csv r12 r40 --id id")
@_FILES
@click.argument("first", metavar="A")
@click.argument("second", metavar="B")
@_LABELS
@_LEARN
@_PREVIOUS
@_matching
@_printable_errors()
def explain(files: tuple[str, ...], first: str, second: str, **settings: Any) -> None:
    """Show why dedupe puts two records together or apart.

    A and B are ids or, without --id, numbers from 1. With several files, write FILE:A. Give the
    flags that dedupe had.
    """
    from saltus_coref.deduplication.cli import explaining

    for line in explaining.explain(files, (first, second), Settings(**settings)):
        click.echo(line)


COMMANDS: list[click.Command] = [dedupe, lookup, coref]
