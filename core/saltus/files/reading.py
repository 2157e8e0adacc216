"""Opens a file, or says why it cannot, and notes what a run has read."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from saltus.arguments import check_path
from saltus.errors import InputError

FilePath = str | os.PathLike[str]
STANDARD = "-"  # as a path: standard input or output
Reads = set[tuple[str, str | None]]  # real paths, each with the table that was read, if any
_reads: ContextVar[Reads | None] = ContextVar("reads", default=None)


@contextmanager
def noting_reads() -> Iterator[Reads]:
    """Collect what a block reads. A block within another shares its set."""
    outer = _reads.get()
    token = _reads.set(reads := set() if outer is None else outer)
    try:
        yield reads
    finally:
        _reads.reset(token)


def note_read(path: FilePath) -> None:
    with noting_reads() as reads:
        reads.add((os.path.realpath(path), None))


def read_bytes(path: FilePath) -> bytes:
    """Return a file's content, or raise an InputError that says why not. `-` is standard input."""
    check_path(path)
    try:
        if os.fspath(path) == STANDARD:
            return sys.stdin.buffer.read()
        note_read(path)
        return Path(path).read_bytes()
    except FileNotFoundError:
        raise InputError(f"{path}: no such file. Check the path.") from None
    except OSError as error:
        raise InputError(f"{path}: cannot read it ({error.strerror}). Check the path.") from None
