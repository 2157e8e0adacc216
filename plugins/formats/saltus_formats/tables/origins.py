"""Where the rows of a table came from."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray


@attrs.frozen(eq=False)
class Origins:
    files: tuple[tuple[str, str], ...]  # a name, and what its numbers count: "line" or "row"
    file: NDArray[np.int32]  # [rows], an index into `files`
    number: NDArray[np.int64]  # [rows]
    # [rows], each reference as its file had it, so that writing it back loses nothing.
    entry: NDArray[np.object_] | None = None

    @classmethod
    def of(cls, source: str, unit: str, numbers: Any) -> "Origins":
        numbers = np.asarray(numbers, np.int64)
        return cls(((source, unit),), np.zeros(len(numbers), np.int32), numbers)

    @classmethod
    def joined(cls, parts: Sequence["Origins"]) -> "Origins":
        starts = np.cumsum([0, *(len(each.files) for each in parts)]).tolist()
        entries = None
        if any(each.entry is not None for each in parts):
            entries = np.concatenate(
                [np.full(len(p.file), None) if p.entry is None else p.entry for p in parts]
            )
        return cls(
            tuple(file for each in parts for file in each.files),
            np.concatenate([each.file + starts[at] for at, each in enumerate(parts)]),
            np.concatenate([each.number for each in parts]),
            entries,
        )

    def take(self, rows: NDArray[np.int64]) -> "Origins":
        entry = None if self.entry is None else self.entry[rows]
        return Origins(self.files, self.file[rows], self.number[rows], entry)

    def place(self, row: int, short: bool) -> str:
        name, unit = self.files[self.file[row]]
        return f"{unit} {self.number[row]}" if short else f"{name}, {unit} {self.number[row]}"
