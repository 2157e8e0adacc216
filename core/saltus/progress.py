"""Progress of long work. The library reports it; a front end may choose to show it."""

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
