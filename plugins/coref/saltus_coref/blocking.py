"""Picks the candidate pairs: each record's most similar others, in time linear in the records."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

import saltus
from saltus import kernel
from saltus_coref import terms
from saltus_coref.terms import Array, Bags, overlap

PAIR_BUDGET = 400_000  # a small table can afford more neighbours, which large entities need
NEIGHBOURS = (12, 300)
VISITS = 100  # postings read for each neighbour wanted
ALWAYS = 10  # neighbours kept however unlike they are
COSINE = 0.2  # what the others need, of trigrams weighted by rarity
DICE = 0.4  # or unweighted
COPY = 0.6  # the Dice overlap of near copies
CHUNK = 4096


class Index(NamedTuple):
    """For each term, the records that have it, in the order of their text."""

    start: Array  # int64[terms + 1]
    record: Array  # int32[postings]
    own: Array  # int64[postings]: where each entry of the bags stands in `record`
    rarest: Array  # int64[postings]: each record's entries, the rarest term first


class Found(NamedTuple):
    record: Array  # int64, the records that share a term with the one in hand
    shared: Array  # float[records], 0 between records
    norm: Array  # float[records]
    nearest: Array  # int32[chunk, neighbours], padded with -1


class Blocking(NamedTuple):
    pairs: Array  # int32[pairs, 2]
    trigrams: Bags
    shares: Array  # float[records]: 1 over the number of near copies that a record has


def block(texts: Sequence[str]) -> Blocking:
    """Find the candidates, with rarity counted over entities and not over records.

    A much-repeated entity would otherwise make its own name look common, and so fall apart.
    """
    trigrams = terms.bags_of(texts, terms.trigrams, np.ones(len(texts)))
    pairs, always = _nearest_pairs(texts, trigrams)
    dice = overlap(trigrams, pairs).dice
    shares = 1 / (1 + np.bincount(pairs[dice >= COPY].ravel(), minlength=len(texts)))
    trigrams = terms.reweighted(trigrams, shares)
    keep = always | (dice >= DICE) | (overlap(trigrams, pairs).cosine >= COSINE)
    return Blocking(pairs[keep], trigrams, shares)


def _nearest_pairs(texts: Sequence[str], bags: Bags) -> tuple[Array, Array]:
    """Return sorted pairs, the lower record first, and which are among a record's very nearest."""
    count = len(texts)
    wanted = min(int(np.clip(PAIR_BUDGET // count, *NEIGHBOURS)), count)
    owner = np.repeat(np.arange(count), np.diff(bags.start))
    index = _index(texts, bags, owner)
    norm = np.sqrt(np.bincount(owner, bags.weight[bags.term], count))
    codes, scratch = [], (np.zeros(count, np.int64), np.zeros(count), norm)
    for first in range(0, count, CHUNK):
        nearest = np.full((min(CHUNK, count - first), wanted), -1, np.int32)
        saltus.execute(_nearest, bags, index, Found(*scratch, nearest), first)
        row, rank = np.nonzero(nearest >= 0)
        low, high = np.sort([row + first, nearest[row, rank]], axis=0)
        codes.append(2 * (low * count + high) + (rank >= ALWAYS))
    code = np.sort(np.concatenate(codes))
    code = code[np.diff(code // 2, prepend=-1) > 0]
    return np.column_stack(np.divmod(code // 2, count)).astype(np.int32), code % 2 == 0


def _index(texts: Sequence[str], bags: Bags, owner: Array) -> Index:
    rank = np.argsort(sorted(range(len(texts)), key=texts.__getitem__))
    order = np.argsort(bags.term.astype(np.int64) * len(texts) + rank[owner])
    own = np.empty_like(order)
    own[order] = np.arange(len(order))
    rarest = np.argsort(owner * (len(texts) + 1) + bags.frequency[bags.term], kind="stable")
    return Index(np.r_[0, np.cumsum(bags.frequency)], owner[order].astype(np.int32), own, rarest)


@kernel
def _nearest(bags: Bags, index: Index, found: Found, first: int) -> None:
    rows, wanted = found.nearest.shape
    for row in range(rows):
        count = _gather(bags, index, found, first + row, VISITS * wanted)
        distance = np.empty(count)
        for at in range(count):
            other = found.record[at]
            distance[at] = -found.shared[other] / found.norm[other]
            found.shared[other] = 0.0
        _smallest(distance, found.record, found.nearest[row])


@kernel
def _gather(bags: Bags, index: Index, found: Found, record: int, visits: int) -> int:
    """Add up the weight that others share with a record, from its rarest terms on."""
    count, reach = 0, visits // 4
    for entry in index.rarest[bags.start[record] : bags.start[record + 1]]:
        term = bags.term[entry]
        # Of a long posting list, read only the records whose text sorts near this one's.
        low = max(index.start[term], index.own[entry] - reach)
        high = min(index.start[term + 1], index.own[entry] + reach)
        for other in index.record[low:high]:
            if other != record:
                if found.shared[other] == 0:
                    found.record[count] = other
                    count += 1
                found.shared[other] += bags.weight[term]
        visits -= high - low
        if visits <= 0:
            break
    return count


@kernel
def _smallest(distance: Array, record: Array, nearest: Array) -> None:
    """Fill `nearest` with the records at the least distance, in order, by insertion."""
    kept, size = np.empty(len(nearest)), 0
    for at in range(len(distance)):
        if size < len(nearest) or distance[at] < kept[size - 1]:
            size = min(size + 1, len(nearest))
            place = size - 1
            while place > 0 and kept[place - 1] > distance[at]:
                kept[place], nearest[place] = kept[place - 1], nearest[place - 1]
                place -= 1
            kept[place], nearest[place] = distance[at], record[at]
