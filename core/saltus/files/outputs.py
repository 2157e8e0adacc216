"""Refuses, before any work, an output that cannot be written or that would destroy a file."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from saltus.errors import InputError
from saltus.files.drafts import is_stream
from saltus.files.kinds import check_kind, kind_named
from saltus.files.reading import STANDARD, FilePath


def check_outputs(
    outputs: Iterable[FilePath | None],
    inputs: Iterable[Any],
    *,
    formats: Mapping[Any, str] | None = None,
) -> None:
    """Refuse an output that cannot be written, or that is an input or another output.

    An output that is None is passed over, as is an input that is no path. `formats` gives
    some outputs' usual extensions, such as ".json": those may replace only files of their kind.
    """
    paths = [os.fspath(each) for each in inputs if isinstance(each, str | os.PathLike)]
    outputs = list(outputs)
    if paths.count(STANDARD) > 1:
        raise InputError("Only one input can be '-', standard input. Name a file for the others.")
    if sum(os.fspath(each) == STANDARD for each in outputs if each is not None) > 1:
        raise InputError("Only one output can be '-', standard output. Name a file for the others.")
    read = [each for each in map(_holder, paths) if each is not None]
    # A file is added to by an output that names a part of it, and no other may replace it.
    parts = (os.fspath(each) for each in outputs if each is not None)
    read += [file for each in parts if (file := _holder(each)) and file != Path(each)]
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
        if formats and name in formats:
            check_kind(name, kind_named(formats[name]))
        written.append(path)


def _holder(name: str) -> Path | None:
    """Return what exists at a path or, for a name such as FILE:TABLE, the file."""
    if os.path.exists(name):  # noqa: PTH110, as it never raises
        return Path(name)
    heads = (name[:at] for at, letter in enumerate(name) if letter == ":")
    return next(map(Path, filter(os.path.isfile, heads)), None)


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
