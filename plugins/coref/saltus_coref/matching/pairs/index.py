"""Finds the records of a table that are most like others, by an inverted index of rare terms."""

from collections.abc import Sequence

import numpy as np

from saltus_coref.matching.arrays import Array, distinct, occurrences, ranges
from saltus_coref.matching.pairs.blocking import ALL_PAIRS, effort_for, likeness_of
from saltus_coref.matching.pairs.candidates import CandidatePairs
from saltus_coref.matching.pairs.sketches import NO_KEY, plan_for, sketch_by
from saltus_coref.matching.records.column import Column
from saltus_coref.matching.records.prepared import Records
from saltus_coref.matching.text.rarity import WHOLE, count_terms, rarity_of, table_size

KEYS, QUERY_KEYS = 12, 32  # the rarest terms of an indexed record, and of a new one
READ, READ_EACH = 6000, 2000  # records that are sifted for a new one: in all, and for one term
NEAREST = 48
WORDS = 8  # of a signature, at least


class TermIndex:
    def __init__(self, candidates: CandidatePairs, columns: Sequence[Column], workers: int) -> None:
        self.candidates = candidates
        texts = candidates.records.texts
        count, size = texts.records, table_size(len(texts.letters))
        shares = np.ones(count) if candidates.shares is None else candidates.shares
        self._counts = count_terms(texts, shares, size, workers)
        # Blocking passes over a term that one record has, but a new record may be its second.
        plain = count_terms(texts, np.ones(count), size, workers)
        self._shared = plain._replace(term=plain.term + np.uint32(WHOLE))
        effort = effort_for(count, len(texts.letters) / max(count, 1), columns)
        self._plan = plan_for(columns, plain, max(effort.words, WORDS))
        sketches = sketch_by(self._plan, texts, self._shared, KEYS, workers)
        record, place = np.nonzero(sketches.keys != NO_KEY)
        self._entries = np.sort(sketches.keys[record, place].astype(np.int64) << 32 | record)
        self._bits = sketches.bits

    def nearest(self, new: Records) -> Array:
        """Return pairs of a new record and an indexed one, with each one's most alike first."""
        sketches, count = (
            sketch_by(self._plan, new.texts, self._shared, QUERY_KEYS),
            len(self._bits),
        )
        if count <= ALL_PAIRS:
            own, other = np.divmod(np.arange(new.texts.records * count), max(count, 1))
        else:
            keys = sketches.keys.astype(np.int64)
            first, last = (np.searchsorted(self._entries, each << 32) for each in (keys, keys + 1))
            lengths = np.minimum(last - first, READ_EACH)
            lengths = np.diff(np.minimum(lengths.cumsum(axis=1), READ), prepend=0)
            other = self._entries[ranges(first.ravel(), lengths.ravel())] & 0xFFFFFFFF
            codes = distinct(np.repeat(np.arange(len(keys)) << 32, lengths.sum(axis=1)) | other)
            own, other = codes >> 32, codes & 0xFFFFFFFF
        pairs = np.column_stack([own, other]).astype(np.int32)
        likeness = likeness_of(sketches.bits, pairs, others=self._bits).astype(np.int64)
        ranked = np.sort(own << 40 | 255 - likeness << 32 | other)
        ranked = ranked[occurrences(ranked >> 40) < NEAREST]
        return np.column_stack([ranked >> 40, ranked & 0xFFFFFFFF])

    def beside(self, new: Records, records: Array) -> CandidatePairs:
        """Return the new records and then these, for comparing. Rarity is that of the table."""
        old, rarity = self.candidates.taken(records), rarity_of(new.texts, self._counts)
        both = new.joined(old.records)
        word, value = np.r_[rarity.word, old.rarity.word], np.r_[rarity.value, old.rarity.value]
        return old._replace(records=both, rarity=old.rarity._replace(word=word, value=value))
