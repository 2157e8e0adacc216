"""Picks the candidate pairs: each record's most similar others, in time linear in the records.

Records that share a rare term form a block. Within it each meets only a window of the others, in
several sorted orders, so a value that thousands of rows share costs no more than a rare one.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

import saltus
from saltus import execute, kernel, unchecked_kernel
from saltus_coref.matching.arrays import Array, codes_of, distinct, in_chunks, pairs_of
from saltus_coref.matching.pairs.sketches import NO_KEY, ORDERS, Sketches
from saltus_coref.matching.records.column import Column
from saltus_coref.matching.text.terms import mix

ALL_PAIRS = 6000  # a table up to this size is one block
LEAN = range(200_001, 2_000_000)  # records: enough for time to matter, too few to crowd the lists
ALIKE, ALWAYS = 0.2, 12  # beyond its nearest few, or sixth, a neighbour must be so alike
COPY = 0.6  # the likeness of near copies
# Near copies can fill a record's list, and hide the rest of a large entity. So it also keeps a few
# of the alike at random.
FAR, FAR_ALIKE = 2, 0.55
STEPS = 2**16  # of likeness in an entry
LANES, BUCKET, STRETCH = 4, 500_000, 20_000_000  # threads; entries a sort; comparisons a call


class BlockingEffort(NamedTuple):
    """How hard blocking looks, which follows from the table's size."""

    neighbours: int
    window: int  # in the first order; a third of it in the others
    keys: int
    words: int  # of a signature
    floor: float  # of likeness


class Nearest(NamedTuple):
    """An entry is a rank above 32 bits of a record's number, or 0. The best comes first.

    The best entries are the same in whatever order they are met, so parts can be merged.
    """

    near: Array  # int64[records, neighbours], ranked by likeness
    far: Array  # int64[records, FAR], ranked by a hash


class _Window(NamedTuple):
    """Scratch: a ring of the latest records of a block."""

    bits: Array  # uint64[slots, words]
    record: Array  # int64[slots]
    ones: Array  # float[slots]: its bits that are set
    scale: Array  # float[slots]
    least: Array  # float[slots]: the likeness below which a pair is of no use to the record
    size: int
    floor: float


def effort_for(records: int, letters: float, columns: Sequence[Column]) -> BlockingEffort:
    """`letters` is the mean length of a record."""
    records = max(records, 1)
    neighbours = max(min(400_000 // records, 300), round(600 / records ** (1 / 3)), 6)
    words = 32 if records <= 25_000 else 16 if letters > 120 else 8 if records <= 200_000 else 4
    if records <= ALL_PAIRS:
        return BlockingEffort(min(neighbours, records), records, 1, words, 0.05)
    window = max(int(24_000 / math.sqrt(records)), 24)
    # Normal forms make fewer keys do. Models whose columns have no kinds keep their results.
    if records in LEAN and letters <= 120 and all(each.meaning for each in columns):
        return BlockingEffort(round(neighbours * 2 / 3), window // 2, 4, words, 0.2)
    keys = 8 if records <= 200_000 or letters > 120 else 6
    return BlockingEffort(neighbours, window, keys, words, 0.1 if records <= 200_000 else 0.2)


def none_near(count: int, effort: BlockingEffort) -> Nearest:
    return Nearest(*(np.zeros((count, size), np.int64) for size in (effort.neighbours, FAR)))


def find_nearest(
    sketches: Sketches, effort: BlockingEffort, names: Array, workers: int = 1
) -> Nearest:
    """`names` gives each record the number that it has in entries."""
    count, whole = len(sketches.bits), effort.window >= len(sketches.bits)
    orders = list(saltus.in_parallel(_ranked, sketches.orders.T[: 1 if whole else ORDERS], workers))
    buckets = 1 if whole else -(-sketches.keys.size // BUCKET)

    def lane(first: int, last: int) -> Nearest:
        found = none_near(count, effort)
        for bucket in range(first, last):
            key, record, shared_by = _members(sketches, bucket, buckets, whole)
            for at, (order, rank) in enumerate(orders):
                again = shared_by > (effort.window if at else 0)
                entries = np.sort(key[again] << 32 | rank[record[again]])
                window = _window(effort, effort.window // 3 if at else effort.window)
                members, step = order[entries & 0xFFFFFFFF], STRETCH // window.size
                for begin in range(0, len(entries), step):
                    part = slice(max(begin - window.size, 0), begin + step)
                    execute(
                        _scan, sketches.bits, names, entries[part], members[part], window, found
                    )
        return found

    found, *others = in_chunks(lane, buckets, -(-buckets // min(workers, LANES)), workers)
    for other in others:
        absorb(found, np.arange(count), other, workers)
    return found


def absorb(found: Nearest, rows: Array, other: Nearest, workers: int = 1) -> None:
    """Merge `other` into these distinct rows of `found`."""

    def part(first: int, last: int) -> None:
        for mine, theirs in zip(found, other, strict=True):
            execute(_absorb, mine, rows[first:last], theirs[first:last])

    in_chunks(part, len(rows), BUCKET // 4, workers)


def candidate_pairs(found: Nearest, names: Array, workers: int = 1) -> Array:
    """Return sorted int32[pairs, 2], the lower record first."""

    def part(first: int, last: int) -> Array:
        entries = np.hstack([found.near[first:last], found.far[first:last]])
        rest = entries[:, max(ALWAYS, found.near.shape[1] // 6) : found.near.shape[1]]
        rest[rest >> 32 < ALIKE * STEPS] = 0
        row, place = np.nonzero(entries)
        return codes_of(np.column_stack([names[first + row], entries[row, place] & 0xFFFFFFFF]))

    return pairs_of(distinct(np.concatenate(in_chunks(part, len(names), BUCKET // 8, workers))))


def shares_of(found: Nearest) -> Array:
    """Return 1 over each record's number of near copies.

    Rarity is counted with these, or a much-repeated entity would make its own name look common.
    """
    shares: Array = 1 / (1 + (found.near >= int(COPY * STEPS) << 32).sum(axis=1))
    return shares


def likeness_of(bits: Array, pairs: Array, workers: int = 1, others: Array | None = None) -> Array:
    """Return each pair's likeness, as a byte. `others` has the second records' bits, if apart."""
    out, both = np.zeros(len(pairs), np.uint8), (bits, bits if others is None else others)
    in_chunks(lambda a, b: execute(_liken, *both, pairs[a:b], out[a:b]), len(out), BUCKET, workers)
    return out


def _ranked(keys: Array) -> tuple[Array, Array]:
    # Sorting with the record's number in the low bits breaks ties, and is quicker than argsort.
    spare = max(len(keys) - 1, 1).bit_length()
    order = (np.sort(keys >> spare << spare | np.arange(len(keys))) & 2**spare - 1).astype(np.int32)
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    return order, rank


def _members(sketches: Sketches, bucket: int, buckets: int, whole: bool) -> tuple[Array, ...]:
    """Return the keys of one bucket, their records, and how many records have each."""
    if whole:
        records = np.flatnonzero(sketches.bits.any(axis=1))
        return np.zeros_like(records), records, np.ones_like(records)
    keys, width = sketches.keys.ravel(), -(-(2**31) // buckets)
    at = np.flatnonzero((keys > NO_KEY + bucket * width) & (keys <= (bucket + 1) * width - 1))
    return keys[at].astype(np.int64), at // sketches.keys.shape[1], sketches.shared_by.ravel()[at]


def _window(effort: BlockingEffort, size: int) -> _Window:
    slots = 1 << size.bit_length()
    bits = np.zeros((slots, effort.words), np.uint64)
    ones, scale, least = np.zeros((3, slots))
    return _Window(bits, np.zeros(slots, np.int64), ones, scale, least, size, effort.floor)


_M1, _M2, _M4, _H1 = (np.uint64(int(each * 8, 16)) for each in ("55", "33", "0f", "01"))


@kernel
def _ones(bits: np.uint64) -> int:
    """LLVM knows this idiom, and emits the processor's own instruction."""
    bits = bits - (bits >> np.uint64(1) & _M1)
    bits = (bits & _M2) + (bits >> np.uint64(2) & _M2)
    return int(np.int64((bits + (bits >> np.uint64(4)) & _M4) * _H1 >> np.uint64(56)))


@unchecked_kernel
def _liken(bits: Array, far_bits: Array, pairs: Array, out: Array) -> None:
    size = 64 * bits.shape[1]
    for pair in range(len(pairs)):
        ones = others = both = 0
        for word in range(bits.shape[1]):
            one, other = bits[pairs[pair, 0], word], far_bits[pairs[pair, 1], word]
            ones, others, both = ones + _ones(one), others + _ones(other), both + _ones(one & other)
        spread = math.sqrt(ones * (size - ones) * others * (size - others) + 1e-9)
        out[pair] = int(255 * max(both * size - ones * others, 0) / spread)


@unchecked_kernel
def _insert(table: Array, row: int, entry: int) -> None:
    place = table.shape[1] - 1
    if entry <= table[row, place]:
        return
    while place > 0 and table[row, place - 1] < entry:
        place -= 1
    if place == 0 or table[row, place - 1] != entry:
        for at in range(table.shape[1] - 1, place, -1):
            table[row, at] = table[row, at - 1]
        table[row, place] = entry


@unchecked_kernel
def _absorb(table: Array, rows: Array, other: Array) -> None:
    for at in range(len(rows)):
        for place in range(other.shape[1]):
            _insert(table, rows[at], other[at, place])


@unchecked_kernel
def _least(found: Nearest, record: int, floor: float) -> float:
    # A step of slack, or rounding could make what is kept depend on the order of meeting.
    worst = (found.near[record, found.near.shape[1] - 1] >> 32) - 1
    return float(max(min(worst / STEPS, FAR_ALIKE), floor))


@unchecked_kernel
def _scan(
    bits: Array, names: Array, entries: Array, members: Array, ring: _Window, found: Nearest
) -> None:
    """Likeness is the correlation of two signatures' bits."""
    words, mask, opened = bits.shape[1], len(ring.record) - 1, 0
    for at in range(len(entries)):
        if entries[at] >> 32 != entries[opened] >> 32:
            opened = at
        record, mine, ones = members[at], at & mask, 0
        for word in range(words):
            ring.bits[mine, word] = bits[record, word]
            ones += _ones(bits[record, word])
        density = ones / (64 * words)
        scale = 1 / math.sqrt(ones * (1 - density) + 1e-9)
        ring.record[mine], ring.ones[mine], ring.scale[mine] = record, ones, scale
        ring.least[mine] = _least(found, record, ring.floor)
        for before in range(max(opened, at - ring.size), at):
            other, both = before & mask, 0
            for word in range(0, words, 4):
                for step in range(4):
                    both += _ones(ring.bits[mine, word + step] & ring.bits[other, word + step])
            # The two scales are multiplied first, so that either order gives the same bits.
            alike = (both - ones * ring.ones[other] / (64 * words)) * (scale * ring.scale[other])
            if alike >= min(ring.least[mine], ring.least[other]):
                for side in range(2):
                    slot, far_end = (mine, other) if side else (other, mine)
                    row, name = ring.record[slot], names[ring.record[far_end]]
                    _insert(found.near, row, int(alike * STEPS + 1e-4) << 32 | name)
                    if alike >= FAR_ALIKE:
                        _insert(
                            found.far, row, (mix(names[row] << 31, name) >> 33 | 1) << 32 | name
                        )
                    ring.least[slot] = _least(found, row, ring.floor)
