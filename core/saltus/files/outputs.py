"""Refuses, before any work, an output that cannot be written or that would destroy a file."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from saltus.errors import InputError
from saltus.files.drafts import is_stream
from saltus.files.reading import FilePath


def check_outputs(outputs: Iterable[FilePath | None], inputs: Iterable[Any]) -> None:
    """Refuse an output that cannot be written, or that is an input or another output.

    An output that is None is passed over, as is an input that is no path.
    """
    paths = (each for each in inputs if isinstance(each, str | os.PathLike))
    read = [Path(each) for each in paths if os.path.exists(each)]  # noqa: PTH110, as it never raises
    written: list[Path] = []
    for name in (each for each in outputs if each is not None):
        path = Path(os.path.realpath(name))
        try:
            cause = _obstacle(Path(name), path)
        except OSError as error:
            cause = f"the system refuses it ({error.strerror})"
        if cause:
            raise InputError(f"{name}: cannot write it, as {cause}. Choose another place.")
        if is_stream(Path(name)):
            continue
        for other in read:
            if _same_file(path, other):
                alias = "" if Path(name) == other else f" {other}"
                raise InputError(
                    f"{name}: writing it would replace the input{alias}. Choose another name."
                )
            if any(_same_file(folder, other) for folder in path.parents):
                raise InputError(f"{name}: it is inside the input {other}. Choose another place.")
        if any(_same_file(path, other) for other in written):
            raise InputError(f"{name}: two outputs would be written to it. Choose another name.")
        written.append(path)


def _obstacle(name: Path, path: Path) -> str | None:
    if is_stream(name):
        return None
    if path.is_dir():
        return "it is a folder"
    if path.is_symlink():
        return "it is a loop of links"
    if not path.parent.is_dir():
        return "its folder does not exist"
    return None if os.access(path.parent, os.W_OK) else "its folder is read-only"


def _same_file(path: Path, other: Path) -> bool:
    try:
        return path.samefile(other)  # sees through hard links, and names that differ in case
    except OSError:
        return path == Path(os.path.realpath(other))
