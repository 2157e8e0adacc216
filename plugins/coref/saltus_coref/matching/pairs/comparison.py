"""Compares pairs of records: as wholes, field by field, and as each field's kind asks."""

from typing import NamedTuple

import numpy as np

from saltus import execute, kernel, unchecked_kernel
from saltus_coref.matching.arrays import Array
from saltus_coref.matching.kinds.catalogue import AS_PERSON, BY_RATIO, BY_WORD, NO_STYLE
from saltus_coref.matching.pairs import coverage as sums
from saltus_coref.matching.pairs import features
from saltus_coref.matching.pairs.by_kind import compare_values, describe_pairing
from saltus_coref.matching.pairs.coverage import Side, cover, mark, new_side
from saltus_coref.matching.pairs.edits import REACH, edit_distance, letters_left_out
from saltus_coref.matching.pairs.features import (
    SCALE,
    SOURCE_BUCKETS,
    byte,
    field_start,
    kind_start,
    width_of,
)
from saltus_coref.matching.pairs.words import Pairing, load_words, new_pairing, pair_off, sum_up
from saltus_coref.matching.records.prepared import NO_SOURCE, Records
from saltus_coref.matching.records.publication import are_other_works
from saltus_coref.matching.text.letters import Texts
from saltus_coref.matching.text.rarity import NAT, Rarity
from saltus_coref.matching.text.terms import split


class _Sides(NamedTuple):
    left: Side
    right: Side
    pairing: Pairing


def compare(records: Records, rarity: Rarity, pairs: Array) -> Array:
    """Return uint8[pairs, features]. It is quickest if pairs with one first record are adjacent."""
    fields = records.texts.fields
    sides = _Sides(new_side(fields), new_side(fields), new_pairing())
    out = np.zeros((len(pairs), width_of(fields)), np.uint8)
    execute(_compare, records, rarity, np.ascontiguousarray(pairs, np.int32), sides, out)
    return out


@unchecked_kernel
def _both(row: Array, at: int, one: float, other: float) -> None:
    row[at], row[at + 1] = byte(min(one, other)), byte(max(one, other))


@unchecked_kernel
def _share(totals: Array, count: int, found: int) -> float:
    return float(totals[found] / (totals[count] + 1e-9))


@kernel
def _amount(nats: float, log_entity_count: float) -> float:
    """Squash information, so that what would single out three records is a half."""
    return nats / (nats + 3 * log_entity_count)


@unchecked_kernel
def _compare_wholes(left: Array, right: Array, log_entity_count: float, row: Array) -> None:
    row[features.LENGTH_RATIO] = byte(min(left[0], right[0]) / (max(left[0], right[0]) + 1e-9))
    at = features.GRAM_COVER
    for count in (sums.GRAMS, sums.WORDS):
        _both(row, at, _share(left, count, count + 2), _share(right, count, count + 2))
        at += 2
    for count in (sums.PHRASES, sums.THIRDS, sums.THIRDS + 2, sums.THIRDS + 4):
        _both(row, at, _share(left, count, count + 1), _share(right, count, count + 1))
        at += 2
    for count in (sums.NUMBERS, sums.YEARS, sums.LONG_NUMBERS, sums.CODES):
        if left[count] > 0 and right[count] > 0:
            found = count + 1 + (count == sums.NUMBERS)
            agree = max(_share(left, count, found), _share(right, count, found))
            row[at], row[at + 1] = byte(agree), byte(1 - agree)
        at += 2
    for each in (sums.BEST_CODE, sums.RAREST_HIT, sums.RAREST_MISS):
        _both(row, at, left[each] / log_entity_count, right[each] / log_entity_count)
        at += 2
    for each in (sums.WORDS_ANYWHERE, sums.LONGEST_GAP):
        _both(
            row, at, _amount(left[each], log_entity_count), _amount(right[each], log_entity_count)
        )
        at += 2
    lost = left[sums.WORDS] - left[sums.WORDS_ANYWHERE]
    lost_too = right[sums.WORDS] - right[sums.WORDS_ANYWHERE]
    _both(row, at, _amount(lost, log_entity_count), _amount(lost_too, log_entity_count))
    both = min(left[sums.NUMBERS_ANYWHERE], right[sums.NUMBERS_ANYWHERE])
    row[at + 2] = byte(both / (both + 3))


@unchecked_kernel
def _compare_spelling(texts: Texts, one: int, other: int, where: Array, row: Array) -> None:
    first, second = texts.start[one], texts.start[other]
    size, length = texts.start[one + 1] - first, texts.start[other + 1] - second
    shorter, same = min(size, length), 0
    row[features.SHORTER] = byte(shorter / (shorter + 8))
    if row[features.EQUAL]:
        row[features.EDITS] = row[features.TYPO] = row[features.PREFIX] = SCALE
        return
    while same < shorter and texts.letters[first + same] == texts.letters[second + same]:
        same += 1
    row[features.PREFIX] = byte(same / shorter)
    # The common opening costs no edits, so the reach starts after it.
    rest, rest_too = min(size - same, REACH), min(length - same, REACH)
    edits = rest_too
    if rest > 0:
        edits = edit_distance(texts.letters, first + same, rest, second + same, rest_too, where)
    row[features.EDITS] = byte(1 - edits / (same + max(rest, rest_too)))
    row[features.TYPO] = byte(1.5 - edits / 2) if max(size, length) > 2 * edits + 1 else 0


@unchecked_kernel
def _compare_field(sides: _Sides, field: int, log_entity_count: float, row: Array) -> None:
    left, right = sides.left.sums[field], sides.right.sums[field]
    for at, count in ((features.GRAMS_LESS, sums.GRAMS), (features.WORDS_LESS, sums.WORDS)):
        _both(row, at, _share(left, count, count + 1), _share(right, count, count + 1))
    found, found_too = left[sums.WORDS_FOUND], right[sums.WORDS_FOUND]
    row[features.SHARED] = byte(_amount(3 * min(found, found_too), log_entity_count))
    lost = min(left[sums.WORDS] - found, right[sums.WORDS] - found_too)
    row[features.UNSHARED] = byte(_amount(3 * max(lost, 0.0), log_entity_count))
    if left[sums.NUMBERS] > 0 and right[sums.NUMBERS] > 0:
        count, one, other = sums.NUMBERS, sides.left.terms, sides.right.terms
        agree = max(_share(left, count, count + 1), _share(right, count, count + 1))
        row[features.NUMBERS_AGREE], row[features.NUMBERS_DIFFER] = byte(agree), byte(1 - agree)
        first, second = one.number[one.first_number[field]], other.number[other.first_number[field]]
        row[features.FIRST_NUMBER] = SCALE * (first == second)
        row[features.NUMBER_RATIO] = byte((min(first, second) + 1) / (max(first, second) + 1))


@unchecked_kernel
def _first_number(side: Side, field: int) -> int:
    terms, first = side.terms, side.terms.first_number[field]
    return int(terms.number[first]) if terms.first_number[field + 1] > first else 0


@unchecked_kernel
def _omits_letters(texts: Texts, rarity: Rarity, one: int, other: int) -> bool:
    """A slip is rarer than the right spelling, as "Austria" is not beside "Australia"."""
    start = texts.start
    if start[one + 1] - start[one] > start[other + 1] - start[other]:
        one, other = other, one
    lost = letters_left_out(
        texts.letters, start[one], start[one + 1], start[other], start[other + 1]
    )
    least = min(0.8 * rarity.log_entity_count * NAT, rarity.value[other] + 0.7 * NAT)
    return bool(lost > 0 and rarity.value[one] >= least)


@unchecked_kernel
def _compare_by_kind(
    records: Records, rarity: Rarity, sides: _Sides, field: int, own: Array, out: Array
) -> None:
    style, pairing = records.styles[field], sides.pairing
    if style not in (BY_WORD, AS_PERSON):
        numbers = _first_number(sides.left, field), _first_number(sides.right, field)
        compare_values(style, numbers[0], numbers[1], own, out)
        return
    for turn in range(2):
        side = sides.right if turn else sides.left
        pairing.sizes[turn] = load_words(side, field, rarity.word, pairing.words[turn])
    pair_off(records.texts.letters, style == AS_PERSON, pairing)
    for turn in range(2):
        sum_up(pairing, turn, sides.left if turn else sides.right, field, style == AS_PERSON)
    describe_pairing(pairing, style, rarity.log_entity_count, out)
    if own[features.TYPO] == SCALE and not own[features.NUMBERS_DIFFER]:
        # A slip may fall on a space, which leaves other words. But a lone letter is a label.
        spaced = pairing.sizes[0] != pairing.sizes[1]
        out[features.CONFLICT] *= not spaced


@unchecked_kernel
def _compare(records: Records, rarity: Rarity, pairs: Array, sides: _Sides, out: Array) -> None:
    texts, fields, held = records.texts, records.texts.fields, -1
    for pair in range(len(pairs)):
        one, other, row = pairs[pair, 0], pairs[pair, 1], out[pair]
        for turn in range(int(one == held), 2):
            side = sides.right if turn else sides.left
            for keep in (0, -1):
                if keep:
                    split(texts, other if turn else one, side.terms)
                mark(side, fields, keep)
        held, identical = one, True
        for turn in range(2):
            side, far = (sides.right, sides.left) if turn else (sides.left, sides.right)
            cover(side, far, fields, rarity)
        _compare_wholes(
            sides.left.sums[fields], sides.right.sums[fields], rarity.log_entity_count, row
        )
        for field in range(fields):
            left, right = sides.left.sums[field], sides.right.sums[field]
            cells, own = (one * fields + field, other * fields + field), row[field_start(field) :]
            equal = sides.left.terms.value[field] == sides.right.terms.value[field]
            if equal and records.styles[field] == BY_RATIO:  # 1.25 is not 12.5
                equal = _first_number(sides.left, field) == _first_number(sides.right, field)
            identical &= equal
            found = sums.GRAMS, sums.GRAMS_ANYWHERE
            own[features.ELSEWHERE] = byte(max(_share(left, *found), _share(right, *found)))
            if left[sums.GRAMS] > 0 and right[sums.GRAMS] > 0:
                own[features.PRESENT], own[features.EQUAL] = SCALE, SCALE * equal
                own[features.RARITY] = min(rarity.value[cells[0]], rarity.value[cells[1]])
                own[features.EQUAL_RARITY] = equal * byte(
                    own[features.RARITY] / NAT / rarity.log_entity_count
                )
                _compare_spelling(texts, cells[0], cells[1], sides.pairing.where, own)
                _compare_field(sides, field, rarity.log_entity_count, own)
                if records.styles[field] != NO_STYLE and not equal:
                    more = row[kind_start(field, fields) :]
                    rarer = max(rarity.value[cells[0]], rarity.value[cells[1]])
                    more[features.RARER] = byte(rarer / NAT / rarity.log_entity_count)
                    _compare_by_kind(records, rarity, sides, field, own, more)
                    more[features.OMITTED] = SCALE * _omits_letters(
                        texts, rarity, cells[0], cells[1]
                    )
        row[features.IDENTICAL] = SCALE * identical
        row[features.NOTICE] = SCALE * are_other_works(records.status[one], records.status[other])
        if NO_SOURCE not in (records.source[one], records.source[other]):
            row[features.SAME_SOURCE + (records.source[one] != records.source[other])] = SCALE
            if records.source[one] == records.source[other]:
                row[len(row) - 1] = 1 + records.source[one] % SOURCE_BUCKETS
