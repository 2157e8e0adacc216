"""Counts the slips between two stretches of letters."""

from saltus import unchecked_kernel
from saltus_coref.matching.arrays import Array
from saltus_coref.matching.text.letters import SPACE, is_digit

REACH = 60  # letters of each text that are compared


@unchecked_kernel
def edit_distance(
    letters: Array, one: int, size: int, other: int, length: int, where: Array
) -> int:
    """Count the insertions, deletions, changes and swaps between two stretches of `letters`.

    This is Hyyrö's bit-parallel form of Myers's algorithm.
    `size` is from 1 to REACH. `where` is int64[256], all 0 between calls.
    """
    for at in range(size):
        where[letters[one + at]] |= 1 << at
    mask, top = (1 << size) - 1, size - 1
    up, down, same, before, distance = mask, 0, 0, 0, size
    for at in range(length):
        equal = where[letters[other + at]]
        swapped = (~same & equal) << 1 & before
        same = (((equal & up) + up ^ up) | equal | down | swapped) & mask
        more, fewer = (down | ~(same | up)) & mask, same & up
        distance += (more >> top) - (fewer >> top)
        more = more << 1 | 1
        up, down, before = (fewer << 1 | ~(same | more)) & mask, same & more, equal
    for at in range(size):
        where[letters[one + at]] = 0
    return distance


@unchecked_kernel
def letters_left_out(letters: Array, short: int, end: int, long: int, last: int) -> int:
    """Return how many letters, of one or two, the shorter lacks inside its words. Otherwise 0.

    The word must keep its first letter and three more, so that "II" is no slip of "III".
    """
    lost, word, is_cut = last - long - (end - short), short, False
    for at in range(long, last if 1 <= lost <= 2 else long):
        if short < end and letters[short] == letters[at]:
            short += 1
            if letters[at] == SPACE or at == last - 1:
                if is_cut and short - word < 4 + (letters[at] == SPACE):
                    return 0
                word, is_cut = short, False
        elif short in (word, end) or letters[at] == SPACE or is_digit(letters[at]):
            return 0
        else:
            is_cut = True
    return lost if short == end else 0
