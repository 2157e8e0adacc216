"""The output folder, which is replaced whole or not at all, and the scratch folder in its draft."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import saltus
from saltus import InputError

PART_NAME = "entities-{:05}.parquet"
_OURS = re.compile(r"entities-\d{5}\.parquet")


def check_folder(output: Path, source: Path) -> None:
    """Refuse to replace anything but an earlier output."""
    target, read = output.resolve(), source.resolve()
    if target.is_relative_to(read) or read.is_relative_to(target):
        cause = f"it overlaps the input {source}"
    elif not target.parent.is_dir():
        cause = "the folder above it does not exist"
    elif target.exists() and not target.is_dir():
        cause = "it is a file, and --scheduler writes a folder of Parquet files"
    elif not target.exists() and target.suffix.lower() in (".csv", ".tsv", ".xlsx", ".jsonl"):
        cause = "--scheduler writes a folder of Parquet files"
    elif target.exists() and (
        other := [e for e in target.iterdir() if not _OURS.fullmatch(e.name)]
    ):
        cause = f"it holds {min(other).name}, which is no part of an earlier output"
    else:
        return
    raise InputError(f"{output}: cannot write it, as {cause}. Choose another place.")


@contextmanager
def replacing_folder(output: Path) -> Iterator[tuple[Path, Path]]:
    """Yield a scratch folder, and a draft that takes the place of `output` on success."""
    with saltus.replacing(output, folder=True) as draft:
        (scratch := draft / "scratch").mkdir()
        yield scratch, draft
        shutil.rmtree(scratch)


def check_shared(executor: saltus.Executor, inputs: Sequence[Path], scratch: Path) -> int:
    """Refuse workers that do not share the storage. Return the number of workers."""
    found = executor.everywhere(_out_of_reach, tuple(inputs), scratch)
    for worker, problem in sorted(found.items()):
        if problem:
            raise InputError(
                f"The worker {worker} cannot {problem}. Put the input and the output on storage "
                "that every worker has at the same path."
            )
    return max(len(found), 1)


def _out_of_reach(inputs: Sequence[Path], scratch: Path) -> str:
    for path in inputs:
        if not os.access(path, os.R_OK):
            return f"read {path}"
    return "" if os.access(scratch, os.W_OK) else f"write in {scratch.parents[2]}"
