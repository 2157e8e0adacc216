"""Turns columns of text into numbers, so that a million rows can be grouped in numpy."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from saltus_coref.matching.arrays import Array
from saltus_formats import is_blank


class Coded(NamedTuple):
    names: list[str]
    number: Array  # int[rows], an index into `names`


def coded(array: Any) -> Coded:
    encoded = pc.dictionary_encode(array)
    return Coded(encoded.dictionary.to_pylist(), encoded.indices.to_numpy())


def codes(array: Any) -> Array:
    """Number equal values alike, from 0, in order of first appearance."""
    values = pa.array(array) if isinstance(array, np.ndarray) else array
    return np.asarray(pc.dictionary_encode(values).indices.to_numpy(), np.int64)


def plain_values(cells: Any) -> Any:
    """Drop what is no part of a value: its case, spacing, Unicode form, and a number's `.0`."""
    cells = pc.utf8_lower(pc.utf8_normalize(cells, "NFKD"))
    cells = pc.utf8_trim_whitespace(pc.replace_substring_regex(cells, r"\s+", " "))
    return pc.replace_substring_regex(cells, r"^(-?\d+)\.0$", r"\1")


def value_codes(cells: Any) -> Array:
    """Number equal `plain_values` alike, from 1. Blanks and placeholders get 0."""
    encoded = pc.dictionary_encode(cells)
    numbers = np.where(is_blank(encoded.dictionary), 0, codes(plain_values(encoded.dictionary)) + 1)
    return np.asarray(numbers[encoded.indices.to_numpy()])


def combined(first: Array, second: Array) -> Array:
    """Number alike the rows that are equal in both of two codings."""
    return codes(first.astype(np.int64) * (int(second.max(initial=0)) + 1) + second)


def distinct_pairs(first: Array, second: Array) -> tuple[Array, Array, Array]:
    """Return the distinct pairs of two codings, sorted, and how many rows have each."""
    width = int(second.max(initial=0)) + 1
    keys, counts = np.unique(first.astype(np.int64) * width + second, return_counts=True)
    return keys // width, keys % width, counts
