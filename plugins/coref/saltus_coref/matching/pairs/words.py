"""Pairs off the words of two cells, to tell how they differ.

Duplicates differ by slips, abbreviations and words left out. Related things, such as twins or two
parts of a series, differ by a word that stands where another does.
"""

from typing import NamedTuple

import numpy as np

from saltus import kernel, unchecked_kernel
from saltus_coref.matching.arrays import Array
from saltus_coref.matching.kinds.lexicon import FEMALE, MALE, GivenNames, given_names, place_in
from saltus_coref.matching.pairs.coverage import Side, has_word
from saltus_coref.matching.pairs.edits import REACH, edit_distance
from saltus_coref.matching.text.rarity import NAT
from saltus_coref.matching.text.terms import NUMBER, WORD

MAX_WORDS = 40  # of a cell that are paired off
MAX_TRIES = 150  # pairs of unmatched words, beyond which two cells are plainly different
# A word's row.
PLACE, SIZE, HASH, SHAPE, RARITY, FREE = range(6)
# What is left of each side: its words' weight in nats, and how much of that is unexplained.
WEIGHT, LEFT_WEIGHT, LEFT_WORDS, LEFT_NUMERALS, LEFT_RAREST, LEFT_FIRST, LEFT_GIVEN = range(7)
# And what the pairing took. Rarities are in nats.
SLIPS, ABBREVIATIONS, MOVED, SLIP_COMMONEST, SLIP_RAREST, OTHER_NAMES, REWORDED = range(7)


class Pairing(NamedTuple):
    """Scratch, and the result."""

    words: Array  # int64[2, MAX_WORDS, 6]
    sizes: Array  # int64[2]: of words
    left: Array  # float[2, 7]
    took: Array  # float[7]
    where: Array  # for `edit_distance`
    names: GivenNames


def new_pairing() -> Pairing:
    words, count = np.zeros((2, MAX_WORDS, 6), np.int64), np.zeros(2, np.int64)
    where = np.zeros(256, np.int64)
    return Pairing(words, count, np.zeros((2, 7)), np.zeros(7), where, given_names())


@unchecked_kernel
def load_words(side: Side, field: int, rarity: Array, words: Array) -> int:
    terms, first = side.terms, side.terms.first_word[field]
    count = min(terms.first_word[field + 1] - first, MAX_WORDS)
    for at in range(count):
        place, row = terms.place[first + at], words[at]
        row[PLACE], row[SIZE] = place, terms.word_gram[first + at + 1] - terms.word_gram[first + at]
        row[HASH], row[SHAPE] = terms.word[first + at], terms.shape[first + at]
        row[RARITY], row[FREE] = rarity[place], 1
    return int(count)


@unchecked_kernel
def _spans(letters: Array, word: Array, others: Array, first: int, count: int) -> int:
    """Return how many words from `first` spell a word when joined, or give its initials."""
    done, at = 0, first
    while at < count and done + others[at, SIZE] <= word[SIZE]:
        for step in range(others[at, SIZE]):
            if letters[others[at, PLACE] + step] != letters[word[PLACE] + done + step]:
                done = -MAX_WORDS * 1000
                break
        if done < 0:
            break
        done, at = done + others[at, SIZE], at + 1
    if done == word[SIZE]:
        return at - first
    done, at = 0, first
    while at < count and done < word[SIZE] and word[SHAPE] == WORD and 2 <= word[SIZE] <= 6:
        if others[at, FREE] and letters[others[at, PLACE]] == letters[word[PLACE] + done]:
            done += 1
        elif others[at, SIZE] > 3:
            break
        at += 1
    return first - at if done == word[SIZE] else 0


@unchecked_kernel
def _abbreviates(letters: Array, short: Array, long: Array) -> bool:
    """An initial, an opening, or a contraction such as "intl"."""
    done, opening = 0, True
    for at in range(long[PLACE], long[PLACE] + long[SIZE]):
        if done < short[SIZE]:
            same = letters[at] == letters[short[PLACE] + done]
            done, opening = done + same, opening and same
    return bool(done == short[SIZE] and (opening or 3 * done <= 2 * long[SIZE]))


@kernel
def _sexes(names: GivenNames, word: int) -> int:
    at = place_in(names.word, word)
    return int(names.sex[at]) if at >= 0 else 0


@unchecked_kernel
def _explains(letters: Array, short: Array, long: Array, personal: bool, pairing: Pairing) -> bool:
    """Tell whether two words are one but for a slip or an abbreviation, and note which."""
    took, both_known = pairing.took, False
    if personal:
        one, other = _sexes(pairing.names, short[HASH]), _sexes(pairing.names, long[HASH])
        if place_in(pairing.names.nicknames, short[HASH] ^ long[HASH]) >= 0:
            took[ABBREVIATIONS] += 1
            return True
        if one * other == FEMALE * MALE:
            return False
        both_known = one * other > 0
    allowed = (long[SIZE] >= 3) + (short[SIZE] >= 6) + (short[SIZE] >= 12)
    # Between two codes, or two numbers, one sign is all the difference there is.
    spelled = WORD in (short[SHAPE], long[SHAPE]) and NUMBER not in (short[SHAPE], long[SHAPE])
    if spelled and short[SIZE] > 1 and long[SIZE] - short[SIZE] <= allowed and long[SIZE] <= REACH:
        ends = short[PLACE], short[SIZE], long[PLACE], long[SIZE]
        edits = edit_distance(letters, ends[0], ends[1], ends[2], ends[3], pairing.where)
        # Two slips in a short word seldom touch its first letter: "northern", "southern".
        opening = letters[short[PLACE]] != letters[long[PLACE]] and long[SIZE] < 10
        if edits + (edits > 1 and opening) <= allowed:
            took[SLIPS] += edits
            took[OTHER_NAMES] += both_known
            rarer, commoner = max(short[RARITY], long[RARITY]), min(short[RARITY], long[RARITY])
            took[SLIP_COMMONEST] = min(took[SLIP_COMMONEST], rarer / NAT)
            took[SLIP_RAREST] = max(took[SLIP_RAREST], commoner / NAT)
            return True
    opens = short[SHAPE] == long[SHAPE] == WORD and letters[short[PLACE]] == letters[long[PLACE]]
    if opens and _abbreviates(letters, short, long):
        took[ABBREVIATIONS] += 1
        took[OTHER_NAMES] += both_known
        return True
    return False


@unchecked_kernel
def _pair_equal(pairing: Pairing) -> int:
    """Return how many pairs of words are still to try."""
    words, paired, latest = pairing.words, 0, -1
    for one in range(pairing.sizes[0]):
        for other in range(pairing.sizes[1]):
            if words[0, one, HASH] == words[1, other, HASH] and words[1, other, FREE]:
                words[0, one, FREE] = words[1, other, FREE] = 0
                paired += 1
                if words[0, one, SIZE] > 3:
                    pairing.took[REWORDED] += other < latest  # in another order
                    latest = other
                break
    return int((pairing.sizes[0] - paired) * (pairing.sizes[1] - paired))


@unchecked_kernel
def _pair_runs(letters: Array, pairing: Pairing) -> None:
    for side in range(2):
        others, count = pairing.words[1 - side], pairing.sizes[1 - side]
        for at in range(pairing.sizes[side]):
            word = pairing.words[side, at]
            for first in range(count if word[FREE] else 0):
                if letters[others[first, PLACE]] == letters[word[PLACE]]:
                    span = _spans(letters, word, others, first, count)
                    if abs(span) > 1:
                        word[FREE] = 0
                        for covered in range(first, first + abs(span)):
                            others[covered, FREE] = 0
                        pairing.took[ABBREVIATIONS] += span < 0
                        pairing.took[REWORDED] += span > 0  # written as one word
                        break


@unchecked_kernel
def _pair_alike(letters: Array, personal: bool, pairing: Pairing) -> None:
    for at in range(pairing.sizes[0]):
        one = pairing.words[0, at]
        for place in range(pairing.sizes[1]):
            other = pairing.words[1, place]
            if one[FREE] and other[FREE]:
                short, long = (one, other) if one[SIZE] <= other[SIZE] else (other, one)
                if _explains(letters, short, long, personal, pairing):
                    one[FREE] = other[FREE] = 0


@unchecked_kernel
def sum_up(pairing: Pairing, side: int, far: Side, field: int, personal: bool) -> None:
    """Weigh what is left of a side. A long word in another field of the far record is no loss."""
    left = pairing.left[side]
    left[:] = 0.0
    for at in range(pairing.sizes[side]):
        word = pairing.words[side, at]
        nats = word[RARITY] / NAT * min(word[SIZE] / 3, 1.0)
        left[WEIGHT] += nats
        if word[FREE] and word[SIZE] > 3 and has_word(far, word[HASH]) & ~(1 << field % 16):
            pairing.took[MOVED] += 1
        elif word[FREE]:
            left[LEFT_WEIGHT] += nats
            left[LEFT_RAREST] = max(left[LEFT_RAREST], nats)
            left[LEFT_NUMERALS if word[SHAPE] != WORD or word[SIZE] == 1 else LEFT_WORDS] += 1
            left[LEFT_FIRST] += at == 0
            if personal and _sexes(pairing.names, word[HASH]):
                left[LEFT_GIVEN] = 1


@unchecked_kernel
def pair_off(letters: Array, personal: bool, pairing: Pairing) -> None:
    """Mark the loaded words that the other side explains."""
    pairing.took[:] = 0.0
    pairing.took[SLIP_COMMONEST] = 255 / NAT
    if 0 < _pair_equal(pairing) <= MAX_TRIES:
        _pair_runs(letters, pairing)
        _pair_alike(letters, personal, pairing)
