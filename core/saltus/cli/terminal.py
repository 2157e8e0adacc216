"""Shows progress, notices and tables."""

import logging
import math
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import click

from saltus.progress import Advance, display

QUIET_SECONDS = 30.0  # between two lines of progress


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr)


@contextmanager
def _bar(label: str, total: float | None) -> Iterator[Advance]:
    from rich.console import Console
    from rich.progress import Progress, TimeElapsedColumn

    columns = *Progress.get_default_columns(), TimeElapsedColumn()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bars:
        task = bars.add_task(label, total=total)
        yield lambda amount: bars.advance(task, amount)


@contextmanager
def _lines(label: str, total: float | None) -> Iterator[Advance]:
    """A log has no use for a bar, but long work should still give signs of life."""
    done, due = 0.0, math.inf

    def advance(amount: float) -> None:
        nonlocal done, due
        done, now = done + amount, time.monotonic()
        if now >= due:
            share = f"{done / total:.0%}" if total else f"{done:,.0f}"
            print(f"{label}: {share} done.", file=sys.stderr)
        if now >= due or due == math.inf:
            due = now + QUIET_SECONDS

    yield advance


@contextmanager
def showing_progress() -> Iterator[None]:
    """Send notices to standard error, and progress too: as bars if it is a terminal."""
    logger, handler = logging.getLogger("saltus"), _Notices()
    token = display.set(_bar if sys.stderr.isatty() else _lines)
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
