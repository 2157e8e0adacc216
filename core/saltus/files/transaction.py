"""The outputs of a run, which take their places all together or not at all."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Protocol

from saltus.errors import InputError
from saltus.files.reading import FilePath, Reads, noting_reads

ENDING = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
PATIENCE = 10.0  # seconds that a process which must end waits for outputs to take their places


class Pending(Protocol):
    """An output that is ready, but not yet in its place."""

    @property
    def can_undo(self) -> bool: ...

    def publish(self) -> None:
        """Put it in its place, or raise an InputError."""

    def undo(self) -> None:
        """Bring back what it replaced. Called only after `publish`, and only if `can_undo`."""

    def close(self) -> None:
        """Delete what is left over. Any thread may call this, more than once."""


class Transaction:
    """`pending` has the outputs by their real paths. `replace` lets a database's table be lost."""

    def __init__(self, reads: Reads, replace: bool) -> None:
        self.pending: dict[str, Pending] = {}
        self.replace, self._reads = replace, reads
        self._drafts: dict[Path, Path] = {}  # those being written, and the names that they are for
        self._streams: list[Pending] = []

    def note_read(self, file: FilePath, table: str | None = None) -> None:
        self._reads.add((os.path.realpath(file), table and table.casefold()))

    def check_unread(self, file: FilePath, table: str | None = None) -> None:
        """Refuse to replace a file that the run has read from, or a table of it that it read."""
        for other, part in self._reads:
            is_part = table is None or part == table.casefold()
            with suppress(OSError):
                if is_part and Path(file).samefile(other):
                    name = f"{file}:{table}" if table else file
                    raise InputError(
                        f"{name}: writing it would replace an input. Choose another name."
                    )

    def destination(self, path: FilePath) -> Path:
        """Return the name that a draft is for, or else the path itself."""
        return self._drafts.get(Path(path), Path(path))

    def _publish(self) -> None:
        """What cannot be undone goes last, when nothing else is left to fail."""
        with _uninterrupted(), ExitStack() as on_failure:
            for each in sorted(self.pending.values(), key=lambda each: not each.can_undo):
                each.publish()
                if each.can_undo:
                    on_failure.callback(each.undo)
            undoing = on_failure.pop_all()
        try:
            for each in self._streams:  # a slow reader may hold these up, so Ctrl-C must work
                each.publish()
        except InputError:
            undoing.close()
            raise

    def _close(self) -> None:
        for each in [*self.pending.values(), *self._streams]:
            each.close()


_current: ContextVar[Transaction | None] = ContextVar("transaction", default=None)
_open: set[Transaction] = set()
_publishing = threading.RLock()


@contextmanager
def transaction(*, replace: bool = False) -> Iterator[Transaction]:
    """Hold back the outputs of a block until it succeeds, and keep them off all that it reads.

    A block within another joins it.
    """
    if (outer := _current.get()) is not None:
        yield outer
        return
    with noting_reads() as reads:
        _open.add(own := Transaction(reads, replace))
        token = _current.set(own)
        try:
            yield own
            if own.pending or own._streams:
                own._publish()
        finally:
            _current.reset(token)
            own._close()
            _open.discard(own)


def abandon_all() -> None:
    """Drop every unfinished output, for a process that must end without unwinding."""
    _publishing.acquire(timeout=PATIENCE)
    for each in list(_open):
        each._close()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Put off Ctrl-C and its kin, which would otherwise fall between two outputs."""
    received: list[int] = []

    def pass_on() -> None:
        if received:
            signal.raise_signal(received[0])

    with _publishing, ExitStack() as afterwards:
        afterwards.callback(pass_on)
        for each in ENDING if threading.current_thread() is threading.main_thread() else ():
            if (usual := signal.getsignal(each)) is not None:
                signal.signal(each, lambda number, _: received.append(number))
                afterwards.callback(signal.signal, each, usual)
        yield
