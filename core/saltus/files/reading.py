"""Opens a file, or says why it cannot."""

import os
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
