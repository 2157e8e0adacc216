"""Known names, nicknames, legal forms and units, as prior/lexicon.py gathered them."""

import functools
import gzip
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from saltus import unchecked_kernel
from saltus_coref.matching.arrays import Array
from saltus_coref.matching.text.letters import Texts
from saltus_coref.matching.text.terms import cell_hashes

FEMALE, MALE = 1, 2  # bits


class GivenNames(NamedTuple):
    word: Array  # sorted int64, hashes
    sex: Array  # int64: the bits of each
    nicknames: Array  # sorted int64: a name's hash XOR its nickname's


@functools.cache
def word_lists() -> dict[str, Any]:
    content = gzip.decompress(Path(__file__).with_name("lexicon.json.gz").read_bytes())
    return dict(json.loads(content))


@functools.cache
def known(*lists: str) -> frozenset[str]:
    return frozenset(word for name in lists for word in word_lists()[name])


def as_texts(words: Sequence[str]) -> Texts:
    start = np.cumsum([0, *map(len, words)], dtype=np.int64)
    return Texts(np.frombuffer(bytearray("".join(words), "ascii"), np.uint8), start, 1)


def hashes(words: Sequence[str]) -> Array:
    return cell_hashes(as_texts(words), 0)


@functools.cache
def given_names() -> GivenNames:
    lists = word_lists()
    female, male = hashes(lists["female"]), hashes(lists["male"])
    word = np.union1d(female, male)
    pairs = hashes([name for pair in lists["nicknames"] for name in pair])
    sex = FEMALE * np.isin(word, female) + MALE * np.isin(word, male)
    return GivenNames(word, sex, np.sort(pairs[::2] ^ pairs[1::2]))


@unchecked_kernel
def place_in(values: Array, value: int) -> int:
    """Return where a sorted array has a value, or -1."""
    low, high = 0, len(values)
    while low < high:
        middle = (low + high) >> 1
        if values[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low if low < len(values) and values[low] == value else -1
