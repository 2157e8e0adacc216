"""Refuses, before any work, an output that cannot be written or that would destroy a file."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from saltus import InputError
from saltus_coref.deduplication.settings import FilePath, is_path


def check_outputs(outputs: Iterable[FilePath | None], inputs: Iterable[Any]) -> None:
    """Inputs that are not paths, such as frames, are passed over."""
    read = [Path(each) for each in inputs if is_path(each)]
    written: list[Path] = []
    for name in (each for each in outputs if each is not None):
        path = Path(os.path.realpath(name))
        try:
            cause = _obstacle(Path(name), path)
        except OSError as error:
            cause = f"the system refuses it ({error.strerror})"
        if cause:
            raise InputError(f"{name}: cannot write it, as {cause}. Choose another place.")
        if _is_stream(Path(name)):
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


def _is_stream(path: Path) -> bool:
    return path.exists() and not path.is_file() and not path.is_dir()


def _obstacle(name: Path, path: Path) -> str | None:
    if _is_stream(name):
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
