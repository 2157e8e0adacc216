"""A record's trigrams, words, numbers and values, as hashes. So there is no vocabulary to share."""

from typing import NamedTuple

import numpy as np

from saltus import execute, kernel, unchecked_kernel
from saltus_coref.matching.arrays import Array
from saltus_coref.matching.text.letters import MAX_LETTERS, SPACE, ZERO, Texts, is_digit

GRAM_BITS = 16
WORD, NUMBER, CODE = 1, 2, 3  # a word's shape: letters, digits or both
_ODD = np.uint64(0x9E3779B97F4A7C15)


class Terms(NamedTuple):
    """Scratch for one record. Trigrams run across spaces, and one ends at each letter."""

    gram: Array  # int64, of GRAM_BITS
    word: Array  # int64[words], hashes
    shape: Array  # int64[words]
    place: Array  # int64[words]: where each starts in the letters
    word_gram: Array  # int64[words + 1]: its first trigram
    number: Array  # int64: each run of digits, cut to 40 bits
    value: Array  # int64[fields]: the hash of the cell without its spaces
    first_word: Array  # int64[fields + 1], offsets
    first_number: Array  # the same


def new_terms(fields: int) -> Terms:
    long = np.zeros((6, fields * MAX_LETTERS + 1), np.int64)
    return Terms(*long, *np.zeros((3, fields + 1), np.int64))


@kernel
def mix(seed: int, value: int) -> int:
    """Hash two integers to 63 bits."""
    product = (np.uint64(seed) ^ np.uint64(value)) * _ODD
    return int(np.int64((product ^ product >> np.uint64(32)) >> np.uint64(1)))


@unchecked_kernel
def hash_of(letters: Array, first: int, last: int) -> int:
    """Return a word's hash, as `split` gives it."""
    word = 1
    for at in range(first, last):
        word = (word * 1000003 + letters[at]) & 2**42 - 1
    return mix(0, word)


@unchecked_kernel
def split(texts: Texts, record: int, terms: Terms) -> None:
    """Fill `terms` from a record."""
    letters, gram = texts.letters, terms.gram
    grams = words = numbers = 0
    for field in range(texts.fields):
        at = texts.start[record * texts.fields + field]
        last = texts.start[record * texts.fields + field + 1]
        recent, value = 0, 1
        while at < last:
            terms.place[words], terms.word_gram[words] = at, grams
            word, shape, number = 1, 0, -1
            while at < last and letters[at] != SPACE:
                letter = letters[at] + 0
                recent = (recent << 8 | letter) & 0xFFFFFF
                gram[grams] = (recent * 0x9E3779B1 & 0xFFFFFFFF) >> 32 - GRAM_BITS
                word = (word * 1000003 + letter) & 2**42 - 1
                value = (value * 1000003 + letter) & 2**42 - 1
                if is_digit(letter):
                    numbers += number < 0
                    number = (max(number, 0) * 10 + letter - ZERO) & 2**40 - 1
                    terms.number[numbers - 1], shape = number, shape | NUMBER
                else:
                    number, shape = -1, shape | WORD
                grams, at = grams + 1, at + 1
            terms.word[words], terms.shape[words] = mix(0, word), shape
            words, at = words + 1, at + 1
        terms.value[field] = mix(0, value)
        terms.first_word[field + 1], terms.first_number[field + 1] = words, numbers
    terms.word_gram[words] = grams


@unchecked_kernel
def fingerprint(texts: Texts, out: Array) -> None:
    """Mix each record's text into `out`, so that equal records get equal numbers."""
    for record in range(len(out)):
        total = out[record]
        for cell in range(record * texts.fields, (record + 1) * texts.fields):
            for at in range(texts.start[cell], texts.start[cell + 1]):
                total = mix(total, texts.letters[at] + 0)
            total = mix(total, 256)
        out[record] = total


def cell_hashes(texts: Texts, field: int, letters: int = MAX_LETTERS) -> Array:
    """Hash the first so many letters of each cell of a field. A blank gets 0."""
    out = np.zeros(texts.records, np.int64)
    execute(_hash_cells, texts, field, letters, out)
    return out


@unchecked_kernel
def _hash_cells(texts: Texts, field: int, letters: int, out: Array) -> None:
    for record in range(len(out)):
        first = texts.start[record * texts.fields + field]
        last = min(texts.start[record * texts.fields + field + 1], first + letters)
        if last > first:
            out[record] = hash_of(texts.letters, first, last)
