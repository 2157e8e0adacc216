"""Opens a file, or says why it cannot."""

import os
import sys
from pathlib import Path

from saltus.arguments import check_path
from saltus.errors import InputError

FilePath = str | os.PathLike[str]
STANDARD = "-"  # as a path: standard input or output


def read_bytes(path: FilePath) -> bytes:
    """Return a file's content, or raise an InputError that says why not. `-` is standard input."""
    check_path(path)
    try:
        if os.fspath(path) == STANDARD:
            return sys.stdin.buffer.read()
        return Path(path).read_bytes()
    except FileNotFoundError:
        raise InputError(f"{path}: no such file. Check the path.") from None
    except OSError as error:
        raise InputError(f"{path}: cannot read it ({error.strerror}). Check the path.") from None
