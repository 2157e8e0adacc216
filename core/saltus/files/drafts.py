"""An output is written as a hidden draft, which takes its place only once it is whole."""

import os
import shutil
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from saltus.arguments import check_path
from saltus.errors import InputError
from saltus.files.reading import STANDARD, FilePath

_drafts: set[Path] = set()


def is_stream(path: Path) -> bool:
    """Tell a pipe or a device, which can be written to but not replaced."""
    return is_stdout(path) or (path.exists() and not path.is_file() and not path.is_dir())


def is_stdout(path: FilePath) -> bool:
    return os.fspath(path) in (STANDARD, "/dev/stdout", "/dev/fd/1")


@contextmanager
def replacing(path: FilePath, *, folder: bool = False) -> Iterator[Path]:
    """Yield a temporary path that takes the place of `path` only if the block succeeds.

    With `folder` it is an empty folder, and all that `path` held before is deleted on success.
    """
    check_path(path)
    try:
        if is_stdout(path):
            # Not reopened by name, which would empty a file that the shell appends to.
            with _beside(Path(tempfile.gettempdir(), "output")) as draft:
                draft.touch(0o600)
                yield draft
                with draft.open("rb") as file:
                    shutil.copyfileobj(file, sys.stdout.buffer)
                sys.stdout.flush()
            return
        if is_stream(Path(path)):
            yield Path(path)
            return
        target = Path(path).resolve()
        with _beside(target) as draft:
            if folder:
                draft.mkdir(0o700 if target.exists() else 0o777)
            elif target.exists():  # it may be private, and the draft takes its mode at the end
                draft.touch(0o600)
            try:
                yield draft
            except InputError as error:  # the user has never heard of the draft
                raise InputError(str(error).replace(str(draft), str(path))) from None
            if target.exists():
                draft.chmod(target.stat().st_mode)
            if folder and target.is_dir():
                _swap(draft, target)
            else:
                draft.replace(target)
    except BrokenPipeError:
        raise  # the reader has seen enough, as `head` has, and click exits quietly
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise InputError(f"{path}: cannot write it ({cause}). Choose another place.") from None


def discard_drafts() -> None:
    """Delete every unfinished output, for a process that must end without unwinding."""
    for draft in list(_drafts):
        _delete(draft)


def _hidden(target: Path) -> Path:
    return target.with_name(f".{uuid.uuid4().hex[:8]}-{target.name}")


@contextmanager
def _beside(target: Path) -> Iterator[Path]:
    _drafts.add(draft := _hidden(target))
    try:
        yield draft
    finally:
        _delete(draft)
        _drafts.discard(draft)


def _swap(draft: Path, target: Path) -> None:
    """A folder that is not empty cannot be replaced in one step."""
    old = _hidden(target)
    try:
        target.rename(old)
        draft.rename(target)
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
    _delete(old)


def _delete(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
    for _ in range(3):  # a task that is still running may add a file meanwhile
        shutil.rmtree(path, ignore_errors=True)
