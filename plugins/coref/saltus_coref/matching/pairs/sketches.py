"""What blocking needs of a record: a signature of bits, its rarest terms, and keys to sort by."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from saltus import execute, kernel, unchecked_kernel
from saltus_coref.matching.arrays import Array, in_chunks
from saltus_coref.matching.kinds.catalogue import DESCRIBING, Role
from saltus_coref.matching.records.column import Column, naming_column
from saltus_coref.matching.text.letters import Texts
from saltus_coref.matching.text.rarity import (
    NAT,
    WHOLE,
    Counts,
    gram_rarity,
    value_term,
    word_count,
)
from saltus_coref.matching.text.terms import NUMBER, Terms, mix, new_terms, split

ORDERS = 4
NO_KEY = -1
TINY = 100  # records, among which nothing is rare, so that every trigram must count
ROOMY = 32  # words of a signature
BRIEF, GLIMPSE = 24, 6  # letters of a column that only describes, and of one that one source has
PERSONAL = (Role.GIVEN, Role.FAMILY, Role.PERSON, Role.BORN, Role.EMAIL)
CHUNK = 50_000


class Sketches(NamedTuple):
    bits: Array  # uint64[records, words]: a bit for each trigram, if it is rare enough
    keys: Array  # int32[records, keys]: the rarest terms that another record has; then NO_KEY
    shared_by: Array  # int32[records, keys]: how many records have each
    orders: Array  # int64[records, ORDERS]: each sorts alike records near each other


class _Plan(NamedTuple):
    marks: Array  # uint8[trigrams]: how many bits each sets
    least: Array  # int64[fields]: the same, however common the trigram is
    reach: Array  # int64[fields]: letters of a cell that go into the signature
    sorted_by: Array  # int64: fields, the most telling first
    words: int  # of a signature


def sketch(
    texts: Texts, columns: Sequence[Column], counts: Counts, words: int, keys: int, workers: int = 1
) -> Sketches:
    """Give each record `words` times 64 bits, and up to `keys` keys."""
    return sketch_by(plan_for(columns, counts, words), texts, counts, keys, workers)


def plan_for(columns: Sequence[Column], counts: Counts, words: int) -> _Plan:
    rarity = gram_rarity(counts) / NAT
    # Rare trigrams set more bits, or more often one, which makes shared bits a weighted overlap.
    marks = np.minimum((rarity / 3) ** 2, 3 if words >= ROOMY else 1)
    marks = np.maximum(marks, counts.filled[-1] < TINY * WHOLE)
    marks = (marks + np.random.default_rng(0).random(len(marks))).astype(np.uint8)
    telling = np.argsort([-each.information * each.novelty for each in columns], kind="stable")
    return _Plan(marks, *_emphasis(columns, words >= ROOMY), telling[: ORDERS + 1], words)


def sketch_by(plan: _Plan, texts: Texts, counts: Counts, keys: int, workers: int = 1) -> Sketches:
    count, words = texts.records, plan.words
    out = Sketches(
        np.zeros((count, words), np.uint64),
        np.full((count, keys), NO_KEY, np.int32),
        np.full((count, keys), 2**31 - 1, np.int32),
        np.zeros((count, ORDERS), np.int64),
    )

    def part(first: int, last: int) -> None:
        execute(_sketch, texts, first, last, new_terms(texts.fields), counts, plan, out)

    in_chunks(part, count, CHUNK, workers)
    return out


def _emphasis(columns: Sequence[Column], roomy: bool) -> tuple[Array, Array]:
    """What names an entity counts even if it is common, and what describes it cannot drown that."""
    least = np.zeros(len(columns), np.int64)
    reach = np.full(len(columns), max(100, 300 // len(columns)))
    if (naming := naming_column(columns)) is not None:
        roles = [each.role for each in columns]
        reach[[role in DESCRIBING for role in roles]] = BRIEF
        if not columns[naming].one_sided:
            reach[[each.one_sided for each in columns]] = GLIMPSE
        least[[role in PERSONAL for role in roles]] = roomy
        is_own = roles[naming] in (Role.NAME, Role.TITLE)
        least[naming] = 2 if is_own else roomy
    return least, reach


@unchecked_kernel
def _offer(keys: Array, shared_by: Array, term: int, count: int) -> None:
    key, records, place = term >> 32, count // WHOLE, len(keys) - 1
    if records < 2 or records >= shared_by[place]:
        return
    for at in range(len(keys)):
        if keys[at] == key:
            return
    while place > 0 and shared_by[place - 1] > records:
        keys[place], shared_by[place] = keys[place - 1], shared_by[place - 1]
        place -= 1
    keys[place], shared_by[place] = key, records


@kernel
def _opening(texts: Texts, record: int, field: int, size: int) -> int:
    first, opening = texts.start[record * texts.fields + field], 0
    for at in range(first, first + size):
        inside = at < texts.start[record * texts.fields + field + 1]
        opening = opening << 7 | (texts.letters[at] & 127 if inside else 0)
    return opening


@unchecked_kernel
def _order(texts: Texts, record: int, terms: Terms, fields: Array, order: int) -> int:
    """Sort by the openings of two fields or, when fields run out, by two words picked by hash."""
    if order < len(fields):
        then = _opening(texts, record, fields[(order + 1) % len(fields)], 3)
        return _opening(texts, record, fields[order], 6) << 21 | then
    least = second = 2**31 - 1
    for at in range(terms.first_word[texts.fields]):
        least = min(least, mix(terms.word[at], order) >> 32)
        second = min(second, mix(terms.word[at], order + ORDERS) >> 32)
    return least << 31 | second


@unchecked_kernel
def _sketch(
    texts: Texts, first: int, last: int, terms: Terms, counts: Counts, plan: _Plan, out: Sketches
) -> None:
    mask = out.bits.shape[1] * 64 - 1
    for record in range(first, last):
        split(texts, record, terms)
        bits, keys, shared_by = out.bits[record], out.keys[record], out.shared_by[record]
        for field in range(texts.fields):
            begin, end = terms.first_word[field], terms.first_word[field + 1]
            low = terms.word_gram[begin]
            for at in range(low, min(terms.word_gram[end], low + plan.reach[field])):
                for turn in range(max(plan.marks[terms.gram[at]], plan.least[field])):
                    bit = (terms.gram[at] >> 2 * turn) + 701 * turn & mask
                    bits[bit >> 6] |= np.uint64(1) << np.uint64(bit & 63)
            for at in range(begin, end + (end > begin + 1)):
                if at == end:
                    term, count = terms.value[field], word_count(counts, value_term(terms, field))
                elif (
                    terms.shape[at] == NUMBER and terms.word_gram[at + 1] < terms.word_gram[at] + 3
                ):
                    continue
                else:
                    term, count = terms.word[at], word_count(counts, terms.word[at])
                _offer(keys, shared_by, term, count)
        for order in range(ORDERS):
            out.orders[record, order] = _order(texts, record, terms, plan.sorted_by, order)
