"""Opening users' files: clear errors on the way in, all or nothing on the way out."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from saltus.errors import InputError

FilePath = str | os.PathLike[str]


def read_bytes(path: FilePath) -> bytes:
    """Return a file's content, or raise an InputError that says why not."""
    try:
        return Path(path).read_bytes()
    except FileNotFoundError:
        raise InputError(f"{path}: no such file. Check the path.") from None
    except OSError as error:
        raise InputError(f"{path}: cannot read it ({error.strerror}). Check the path.") from None


def read_text(path: FilePath) -> str:
    """Return the text of a UTF-8 file, or of a UTF-16 one that has a byte-order mark."""
    content = read_bytes(path)
    try:
        return content.decode(
            "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
        )
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8. Save it as UTF-8.") from None


@contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
    """Yield a temporary path that takes the place of `path` only if the block succeeds."""
    target = Path(path)
    special = target.exists() and not target.is_file()  # a pipe or a device cannot be replaced
    if not special:
        target = target.resolve()
    draft = target if special else target.with_name(f".{uuid.uuid4().hex[:8]}-{target.name}")
    try:
        yield draft
        if not special:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
    except OSError as error:
        raise InputError(
            f"{path}: cannot write it ({error.strerror}). Choose another place."
        ) from None
    finally:
        if not special:
            with suppress(OSError):
                draft.unlink()
