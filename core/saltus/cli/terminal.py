"""Shows progress, notices and tables."""

import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import click

from saltus.progress import Advance, display


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr)


@contextmanager
def _bar(label: str, total: float | None) -> Iterator[Advance]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        task = bars.add_task(label, total=total)
        yield lambda amount: bars.advance(task, amount)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Send notices to standard error, and bars too if it is a terminal."""
    logger, handler = logging.getLogger("saltus"), _Notices()
    token = display.set(_bar if sys.stderr.isatty() else None)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        display.reset(token)


def print_table(
    header: Sequence[str], rows: Sequence[Sequence[str]], numeric: Sequence[int]
) -> None:
    """Print aligned columns, a row a line, so that grep and cut work on them."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for row in (header, *rows):
        cells = (
            cell.rjust(width) if at in numeric else cell.ljust(width)
            for at, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        click.echo("  ".join(cells).rstrip())
