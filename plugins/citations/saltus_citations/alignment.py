"""What each candidate pair of citations has in common, token by token. Labels play no part.

It is worked out once, so a change of label only adds up stored numbers.
"""

import itertools
import re
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from saltus import execute, kernel

Array = NDArray[Any]
MAX_TOKENS = 120  # of a citation that are compared
FULL = 100  # a token that the other citation has, all of it
NONE = -1
_NOT_LETTERS = re.compile(r"[\W_]+")


class Alignment(NamedTuple):
    """Side 0 of a pair is its first citation. `entry + position` is one of a side's tokens."""

    pairs: Array  # int32[pairs, 2]
    first: Array  # int64[citations], each one's first token
    length: Array  # int64[citations], the tokens compared
    entry: Array  # int64[pairs, 2], offsets into the two arrays below
    found: Array  # uint8: how much of the token the other citation has, up to FULL
    partner: Array  # int8: the position of the token that it is aligned with, or NONE
    weight: Array  # float[tokens]: 0 for punctuation, and more for a longer word
    word: Array  # int64[tokens]; 0 for punctuation


class _Words(NamedTuple):
    word: Array  # int64[tokens]; 0 for punctuation
    start: Array  # int64[words + 1], offsets into `piece`
    piece: Array  # int64: what must be found of a word
    offered_start: Array  # int64[citations + 1], offsets into `offered`
    offered: Array  # int64: the pieces that a citation has
    holder: Array  # int64[pieces], scratch: the citation last marked as having each


def _core(token: str) -> str:
    return _NOT_LETTERS.sub("", unicodedata.normalize("NFKD", token[:60])).casefold()


def _trigrams(text: str) -> list[str]:
    return [text[at : at + 3] for at in range(len(text) - 2)]


def _pieces(core: str) -> list[str]:
    """A number must be found whole, and a word by its trigrams, which forgives slips."""
    digits = "".join(re.findall(r"\d", core))
    return [f"#{digits}"] if digits else _trigrams(core) or [f"^{core}"]


def _offered(tokens: Sequence[str], cores: list[str]) -> set[str]:
    """Trigrams run across spaces, and the openings of words stand for initials."""
    numbers = re.findall(r"\d+", " ".join(tokens)[:2000])
    pieces = {f"#{a}{b}" for a, b in itertools.pairwise(numbers)}
    pieces.update(f"#{number}" for number in numbers)
    pieces.update(f"^{core[:size]}" for core in cores for size in (1, 2))
    pieces.update(_pieces(core)[0] for core in cores)
    return pieces.union(_trigrams("".join(cores)))


def _words(citations: Sequence[Sequence[str]]) -> tuple[_Words, Array]:
    core = {token: _core(token) for token in {token for each in citations for token in each}}
    cores = [[core[token] for token in each] for each in citations]
    words, pieces = {"": 0}, dict[str, int]()
    word = np.array([words.setdefault(each, len(words)) for row in cores for each in row])
    needed = [[pieces.setdefault(p, len(pieces)) for p in _pieces(each)] for each in words]
    offered = [
        [pieces[p] for p in _offered(tokens[:MAX_TOKENS], row[:MAX_TOKENS]) if p in pieces]
        for tokens, row in zip(citations, cores, strict=True)
    ]
    weight = np.array([min(len(each), 8) for each in words], float)[word]
    return _Words(word, *_ragged(needed), *_ragged(offered), np.full(len(pieces), -1)), weight


def _ragged(lists: list[list[int]]) -> tuple[Array, Array]:
    values = np.fromiter((each for row in lists for each in row), np.int64)
    return np.cumsum([0, *map(len, lists)]), values


def compare(citations: Sequence[Sequence[str]], pairs: Array) -> Alignment:
    """Find how much of each token the other citation has. No token has a partner yet."""
    words, weight = _words(citations)
    sizes = np.array([len(each) for each in citations])
    length = np.minimum(sizes, MAX_TOKENS)
    ends = np.cumsum(length[pairs])
    total = int(ends[-1]) if len(ends) else 0
    tables = np.zeros(total, np.uint8), np.full(total, NONE, np.int8)
    entry = ends.reshape(-1, 2) - length[pairs]
    alignment = Alignment(
        pairs, np.cumsum(sizes) - sizes, length, entry, *tables, weight, words.word
    )
    for side in (0, 1):
        execute(_find, alignment, words, side, np.argsort(pairs[:, 1 - side], kind="stable"))
    return alignment


def align(compared: Alignment, kept: Array) -> Alignment:
    """Return some of the pairs, with their tokens' partners."""
    alignment = compared._replace(pairs=compared.pairs[kept], entry=compared.entry[kept])
    execute(_match, alignment, np.zeros((2, MAX_TOKENS), np.int64))
    return alignment


@kernel
def _find(alignment: Alignment, words: _Words, side: int, order: Array) -> None:
    marked = -1
    for pair in order:
        mine, other = alignment.pairs[pair, side], alignment.pairs[pair, 1 - side]
        if other != marked:
            marked = other
            for at in range(words.offered_start[other], words.offered_start[other + 1]):
                words.holder[words.offered[at]] = other
        for position in range(alignment.length[mine]):
            word, held = words.word[alignment.first[mine] + position], 0
            for at in range(words.start[word], words.start[word + 1]):
                held += int(words.holder[words.piece[at]] == other)
            share = held / (words.start[word + 1] - words.start[word])
            # Any long text has a few of a word's trigrams by chance.
            alignment.found[alignment.entry[pair, side] + position] = int(FULL * share * share)


@kernel
def _context(left: Array, right: Array, a: int, b: int) -> int:
    """Count the equal words next to two equal words, up to three on each side."""
    count = 0
    for step in (-1, 1):
        i, j, reach = a + step, b + step, 0
        while reach < 3 and 0 <= i < len(left) and 0 <= j < len(right) and left[i] == right[j]:
            i, j, reach = i + step, j + step, reach + 1
        count += reach
    return count


@kernel
def _match(alignment: Alignment, best: Array) -> None:
    """Align equal words that have an equal neighbour, if each is the other's best match."""
    partner, word = alignment.partner, alignment.word
    for pair in range(len(alignment.pairs)):
        one, other = alignment.pairs[pair, 0], alignment.pairs[pair, 1]
        left = word[alignment.first[one] : alignment.first[one] + alignment.length[one]]
        right = word[alignment.first[other] : alignment.first[other] + alignment.length[other]]
        mine, theirs = alignment.entry[pair, 0], alignment.entry[pair, 1]
        best[0, : len(left)] = 0
        best[1, : len(right)] = 0
        for a in range(len(left)):
            for b in range(len(right)):
                if left[a] == right[b] and left[a] != 0:
                    context = _context(left, right, a, b)
                    if context > best[0, a]:
                        best[0, a], partner[mine + a] = context, b
                    if context > best[1, b]:
                        best[1, b], partner[theirs + b] = context, a
        for own, far, count in ((mine, theirs, len(left)), (theirs, mine, len(right))):
            for at in range(count):
                if partner[own + at] != NONE and partner[far + partner[own + at]] != at:
                    partner[own + at] = NONE


def shares_found(compared: Alignment) -> Array:
    """Return float[pairs, 2]: the share of each side's tokens that the other has."""
    sizes = compared.length[compared.pairs]
    if not sizes.size:
        return np.zeros((0, 2))
    totals = np.add.reduceat(np.append(compared.found, np.uint8(0)), compared.entry.ravel())
    shares: Array = totals.reshape(-1, 2) * (sizes > 0) / (FULL * np.maximum(sizes, 1))
    return shares
