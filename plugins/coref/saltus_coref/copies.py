"""Identical rows, which are resolved as one."""

import numpy as np

from saltus import execute
from saltus_coref.arrays import Array, firsts_of
from saltus_coref.text.prepared import Records
from saltus_coref.text.terms import fingerprint

LITTLE = 0.25  # of the usual record's letters
FEW_LETTERS, MANY_LETTERS = 2, 30


def holds_little(records: Records) -> Array:
    """Tell which records say too little for a copy of them to be the same thing."""
    texts = records.texts
    lengths = np.diff(texts.start[:: texts.fields])
    filled = np.diff(texts.start).reshape(-1, texts.fields) > 0
    usual = np.median(lengths[lengths > 0]) if lengths.any() else 0
    fields = filled.sum(axis=1)
    # A short value in a table of one column is all that there is to say.
    sparse = (fields <= np.median(fields) / 2) & (lengths < min(LITTLE * usual, MANY_LETTERS))
    little: Array = (lengths < FEW_LETTERS) | sparse
    return little


def originals(records: Records) -> tuple[Array, Array]:
    """Return each record's first copy in its own source, and in any."""
    texts = records.texts
    if not texts.records:
        return np.zeros(0, int), np.zeros(0, int)
    text = np.where(holds_little(records), np.arange(1, texts.records + 1) << 9, 0)
    execute(fingerprint, texts, text)
    anywhere = firsts_of(text)
    if (records.source == records.source[0]).all():
        return anywhere, anywhere
    return firsts_of(anywhere << 32 | records.source & 0xFFFFFFFF), anywhere
