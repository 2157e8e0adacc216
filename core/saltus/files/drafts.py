"""An output is written as a hidden draft, which takes its place only once it is whole."""

import os
import shutil
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from saltus.arguments import check_path
from saltus.errors import InputError
from saltus.files.kinds import check_kind, kind_named, kind_of
from saltus.files.reading import STANDARD, FilePath
from saltus.files.transaction import Transaction, transaction


def is_stream(path: Path) -> bool:
    """Tell a pipe or a device, which can be written to but not replaced."""
    return is_stdout(path) or (path.exists() and not path.is_file() and not path.is_dir())


def is_stdout(path: FilePath) -> bool:
    return os.fspath(path) in (STANDARD, "/dev/stdout", "/dev/fd/1")


@contextmanager
def replacing(path: FilePath, *, folder: bool = False) -> Iterator[Path]:
    """Yield a temporary path that takes the place of `path` only if the block succeeds.

    With `folder` it is an empty folder, and all that `path` held before is deleted on success.
    Within a `transaction`, that happens when the transaction ends.
    """
    check_path(path)
    path = Path(path)
    with transaction() as outputs, _explained(path):
        path = next((own for own, name in outputs._drafts.items() if name == path), path)
        if any(path.is_relative_to(each) for each in outputs._drafts):  # it is part of a draft
            if folder:
                path.mkdir(exist_ok=True)
            yield path
            return
        draft, key = _Stream(path) if is_stream(path) else _Draft(path), os.path.realpath(path)
        if isinstance(draft, _Stream):
            outputs._streams.append(draft)
        elif outputs.pending.setdefault(key, draft) is not draft:
            raise InputError(f"{path}: two outputs would be written to it. Choose another name.")
        try:
            draft.open(folder)
            outputs._drafts[draft.path] = path
            yield draft.path
            draft.check(outputs)
        except BaseException as error:
            draft.close()
            if isinstance(error, InputError):  # the user has never heard of the draft
                raise InputError(str(error).replace(str(draft.path), str(path))) from None
            raise
        finally:
            outputs._drafts.pop(draft.path, None)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # the reader has seen enough, as `head` has, and click exits quietly
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise InputError(f"{path}: cannot write it ({cause}). Choose another place.") from None


class _Draft:
    """It is in a hidden folder of its own, beside its target and under the same name.

    A writer that leaves no file there has put its output elsewhere, such as in a database.
    """

    can_undo = True

    def __init__(self, name: Path, target: Path | None = None) -> None:
        self.name, self.target = name, target or Path(os.path.realpath(name))
        self._hidden = self.target.with_name(f".saltus-{uuid.uuid4().hex[:8]}")
        self.path, self._old = self._hidden / name.name, self._hidden / ".replaced"
        self._has_moved = False

    def open(self, folder: bool) -> None:
        # What it replaces may be private. A new folder may be filled by other users' workers.
        self._hidden.mkdir(0o777 if folder and not self.target.exists() else 0o700)
        if folder:
            self.path.mkdir()

    def check(self, outputs: Transaction) -> None:
        if not self.path.is_file():
            return
        if self.target.is_dir():
            raise InputError(f"{self.name}: it is a folder. Choose another name.")
        file, colon, _ = self.name.name.rpartition(":")
        is_table = self.name.with_name(file or "-").is_file() or not _is_text_name(file)
        if colon and is_table and not self.target.exists():
            raise InputError(f"{self.name}: this output cannot be a part of {file}. Name a file.")
        outputs.check_unread(self.name)
        check_kind(self.name, kind_of(self.path))
        with self.path.open("rb+") as written:  # some disks say only now that they are full
            os.fsync(written.fileno())

    def publish(self) -> None:
        if not self.path.exists():
            return
        with _explained(self.name):
            try:
                if self.target.exists():
                    self.path.chmod(self.target.stat().st_mode)
                    self._set_aside()
                self.path.replace(self.target)
                self._has_moved = True
            except OSError:
                self.undo()
                raise

    def _set_aside(self) -> None:
        try:
            self._old.hardlink_to(self.target)  # so that the name is never without a file
        except OSError:  # a folder, or a disk that has no links
            self.target.rename(self._old)

    def undo(self) -> None:
        if self._has_moved:
            self.target.rename(self.path)
        if self._old.exists():
            self._old.replace(self.target)

    def close(self) -> None:
        for _ in range(3):  # a task that is still running may add a file meanwhile
            shutil.rmtree(self._hidden, ignore_errors=True)


def _is_text_name(name: str) -> bool:
    return kind_named(Path(name).suffix.lower()).is_text


class _Stream(_Draft):
    def __init__(self, name: Path) -> None:
        super().__init__(name, Path(tempfile.gettempdir(), "output"))

    def check(self, outputs: Transaction) -> None:
        """A stream holds nothing that could be lost."""

    def publish(self) -> None:
        if not self.path.exists():
            return
        # Standard output is not opened by name, which would empty a file that the shell appends to.
        with (
            _explained(self.name),
            self.path.open("rb") as file,
            nullcontext(sys.stdout.buffer) if is_stdout(self.name) else self.name.open("wb") as out,
        ):
            shutil.copyfileobj(file, out)
            out.flush()
