"""Progress of long work. The library reports it; a front end may choose to show it."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[float], None]
Display = Callable[[str, float | None], AbstractContextManager[Advance]]

display: ContextVar[Display | None] = ContextVar("display", default=None)


@contextmanager
def progress(label: str, total: float | None = None) -> Iterator[Advance]:
    """Yield a function that advances a progress bar. Work nested inside it shows no bar."""
    show = display.get()
    if show is None:
        yield lambda _: None
        return
    token = display.set(None)
    try:
        with show(label, total) as advance:
            yield advance
    finally:
        display.reset(token)


@contextmanager
def warning_once() -> Iterator[None]:
    """Drop the repeats of a warning, for work that reads or searches the same data many times."""
    logger, said = logging.getLogger("saltus"), set[str]()

    def is_new(record: logging.LogRecord) -> bool:
        is_repeat = record.levelno >= logging.WARNING and record.getMessage() in said
        said.add(record.getMessage())
        return not is_repeat

    logger.addFilter(is_new)
    try:
        yield
    finally:
        logger.removeFilter(is_new)
