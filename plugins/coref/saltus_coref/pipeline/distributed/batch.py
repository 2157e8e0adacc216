"""Records in a form that can be posted: every array of two batches simply joins end to end."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from saltus import execute
from saltus_coref.matching.arrays import Array
from saltus_coref.matching.pairs.candidates import CandidatePairs
from saltus_coref.matching.records.prepared import Records
from saltus_coref.matching.text.letters import Texts, copy_runs
from saltus_coref.matching.text.rarity import Rarity

NONE = np.zeros(0, np.uint8)


class Scale(NamedTuple):
    """What comparing needs to know of the whole table."""

    gram: Array
    log_entity_count: float
    styles: Array  # of the fields


class Batch(NamedTuple):
    name: Array  # int32[records]: each one's row in the whole table
    lengths: Array  # uint16[records, fields]
    letters: Array
    source: Array
    status: Array
    word: Array = NONE  # these two are as in `Rarity`, once that is known
    value: Array = NONE

    @classmethod
    def of(cls, name: Array, records: Records) -> "Batch":
        texts = records.texts
        lengths = np.diff(texts.start).reshape(-1, texts.fields).astype(np.uint16)
        return cls(name.astype(np.int32), lengths, texts.letters, records.source, records.status)

    @classmethod
    def joined(cls, batches: Iterable[Sequence[Array]]) -> "Batch":
        return cls(*map(np.concatenate, zip(*batches, strict=True)))

    def texts(self) -> Texts:
        start = np.r_[0, np.cumsum(self.lengths, dtype=np.int64)]
        return Texts(self.letters, start, self.lengths.shape[1])

    def records(self, styles: Array) -> Records:
        return Records(self.texts(), self.source, self.status, styles)

    def candidates(self, scale: Scale) -> CandidatePairs:
        """Return what comparing two of the records needs. It lists no candidates."""
        rarity = Rarity(self.word, self.value, scale.gram, scale.log_entity_count)
        return CandidatePairs(self.records(scale.styles), rarity, np.zeros((0, 2), np.int32), NONE)

    def split(self, groups: Iterable[Array]) -> Iterable["Batch"]:
        """Yield a batch for each array of places. Rarity must be known."""
        fields = self.lengths.shape[1]
        start = np.r_[0, np.cumsum(self.lengths, dtype=np.int64)[fields - 1 :: fields]]
        for rows in groups:
            first = start[rows]
            ends = np.r_[0, np.cumsum(start[rows + 1] - first)]
            letters, word = np.empty((2, ends[-1]), np.uint8)
            execute(copy_runs, self.letters, first, letters, ends)
            execute(copy_runs, self.word, first, word, ends)
            value = self.value.reshape(-1, fields).take(rows, 0).ravel()
            lengths, source = self.lengths.take(rows, 0), self.source[rows]
            yield Batch(self.name[rows], lengths, letters, source, self.status[rows], word, value)
