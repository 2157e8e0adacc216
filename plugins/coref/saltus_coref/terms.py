"""Texts as weighted sets of terms, and how far two such sets overlap."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from saltus import execute, kernel

Array = NDArray[Any]
MAX_CHARACTERS = 500  # of a cell that are compared
_ACCENTS = re.compile("[\u0300-\u036f]")
_PUNCTUATION = re.compile(r"[\x00-/:-@\[-`{-\xbf\u2000-\u206f\u3000-\u3004\s]+")
_NUMBER = re.compile(r"\d+")


def normalise(text: str) -> str:
    """Fold case, accents and punctuation away."""
    text = text.strip()[:MAX_CHARACTERS]
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return _PUNCTUATION.sub(" ", text.casefold()).strip()


def words(text: str) -> list[str]:
    return text.split()


def phrases(text: str) -> list[str]:
    """Return each run of three words, passing over initials and numbers."""
    long = [word for word in text.split() if len(word) > 1 and not word.isdigit()]
    return [" ".join(long[at : at + 3]) for at in range(len(long) - 2)]


def numbers(text: str, digits: int | None = None) -> list[str]:
    return [each for each in _NUMBER.findall(text) if digits in (None, len(each))]


def trigrams(text: str) -> list[str]:
    padded = f" {text} "
    return [padded[at : at + 3] for at in range(len(text))]


class Bags(NamedTuple):
    start: Array  # int64[texts + 1], offsets into `term`
    term: Array  # int32, distinct within a text
    frequency: Array  # int64[terms], the number of texts that have the term
    weight: Array  # float[terms], squared inverse document frequency


def bags_of(texts: Sequence[str], split: Callable[[str], Iterable[str]], shares: Array) -> Bags:
    """`shares` is how much each text counts towards making its terms common."""
    ids: dict[str, int] = {}
    known: dict[str, list[int]] = {}
    for text in texts:
        if text not in known:
            known[text] = [ids.setdefault(term, len(ids)) for term in dict.fromkeys(split(text))]
    term = np.fromiter((each for text in texts for each in known[text]), np.int32)
    start = np.cumsum([0, *(len(known[text]) for text in texts)])
    frequency = np.bincount(term, minlength=len(ids))
    return reweighted(Bags(start, term, frequency, np.zeros(0)), shares)


def reweighted(bags: Bags, shares: Array) -> Bags:
    common = np.bincount(bags.term, np.repeat(shares, np.diff(bags.start)), len(bags.frequency))
    return bags._replace(weight=np.log((shares.sum() + 1) / np.maximum(common, 1)) ** 2)


class Overlap(NamedTuple):
    """For each pair, from 0 to 1; NaN where either text has no terms."""

    cosine: Array  # weighted by rarity
    containment: Array  # share of the lighter text's weight that the other has too
    dice: Array  # unweighted
    inclusion: Array  # unweighted containment


def overlap(bags: Bags, pairs: Array) -> Overlap:
    result = Overlap(*np.full((4, len(pairs)), np.nan))
    execute(_overlap, bags, pairs, np.full(len(bags.weight), -1), result)
    return result


@kernel
def _overlap(bags: Bags, pairs: Array, holder: Array, result: Overlap) -> None:
    marked, left_weight = -1, 0.0
    for pair in range(len(pairs)):
        left, right = pairs[pair, 0], pairs[pair, 1]
        if left != marked:
            marked, left_weight = left, 0.0
            for at in range(bags.start[left], bags.start[left + 1]):
                holder[bags.term[at]] = left
                left_weight += bags.weight[bags.term[at]]
        shared, shared_weight, right_weight = 0, 0.0, 0.0
        for at in range(bags.start[right], bags.start[right + 1]):
            term = bags.term[at]
            right_weight += bags.weight[term]
            shared += holder[term] == left
            shared_weight += bags.weight[term] * (holder[term] == left)
        sizes = bags.start[left + 1] - bags.start[left], bags.start[right + 1] - bags.start[right]
        if sizes[0] > 0 and sizes[1] > 0:
            result.cosine[pair] = shared_weight / math.sqrt(left_weight * right_weight)
            result.containment[pair] = shared_weight / min(left_weight, right_weight)
            result.dice[pair] = 2 * shared / (sizes[0] + sizes[1])
            result.inclusion[pair] = shared / min(sizes[0], sizes[1])
