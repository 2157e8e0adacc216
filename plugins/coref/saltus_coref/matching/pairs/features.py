"""The places of a comparison's features: the records', each field's, and then those of its kind.

Each runs from 0 to 1, is stored in a byte, and is 0 where a blank leaves it undefined. Saved
networks read features by place, so a new version needs a step in `upgrade`.
"""

import numpy as np

from saltus import kernel
from saltus_coref.matching.arrays import Array
from saltus_coref.matching.records.prepared import NO_SOURCE

VERSION = 3
SCALE = 255
# Of records. The rest come in twos: the lesser and the greater of the two records' values.
SAME_SOURCE, OTHER_SOURCE, NOTICE, IDENTICAL, LENGTH_RATIO, GRAM_COVER = range(6)
RECORD_WIDTH = 38
# Of a field. A rarity is in NAT, and not from 0 to 1.
PRESENT, EQUAL, RARITY, EQUAL_RARITY, EDITS, TYPO, PREFIX, SHORTER = range(8)
GRAMS_LESS, GRAMS_MORE, WORDS_LESS, WORDS_MORE, ELSEWHERE, SHARED, UNSHARED = range(8, 15)
NUMBERS_AGREE, NUMBERS_DIFFER, FIRST_NUMBER, NUMBER_RATIO, FIELD_WIDTH = range(15, 20)
# Of a field, by its kind. "Replaced" is the lesser side's unexplained words, and "dropped" the
# greater's. A conflict is a difference that no slip or abbreviation accounts for.
CONFLICT, NEARNESS, REPLACED, DROPPED, REPLACED_WORDS, DROPPED_WORDS = range(6)
REPLACED_RARITY, DROPPED_RARITY, NUMERAL_REPLACED, NUMERAL_DROPPED, FIRST_REPLACED = range(6, 11)
SLIPS, SLIP_RARITY, ABBREVIATED, MOVED, GIVEN_REPLACED, RARER = range(11, 17)
REWORDED, OMITTED, KIND_WIDTH = range(17, 20)
# The last byte is no feature: the bucket of the two records' source, from 1, if they share one.
SOURCE_BUCKETS = 255


def buckets_of(source: Array) -> Array:
    """Return each record's bucket, which is 0 without a source."""
    return np.where(source == NO_SOURCE, 0, 1 + source % SOURCE_BUCKETS)


def width_of(fields: int) -> int:
    return RECORD_WIDTH + (FIELD_WIDTH + KIND_WIDTH) * fields + 1


def fields_of(rows: Array) -> int:
    return int(rows.shape[1] - RECORD_WIDTH) // (FIELD_WIDTH + KIND_WIDTH)


@kernel
def field_start(field: int) -> int:
    return RECORD_WIDTH + field * FIELD_WIDTH


@kernel
def kind_start(field: int, fields: int) -> int:
    return RECORD_WIDTH + fields * FIELD_WIDTH + field * KIND_WIDTH


@kernel
def byte(share: float) -> int:
    return int(min(max(share, 0.0), 1.0) * SCALE + 0.5)
