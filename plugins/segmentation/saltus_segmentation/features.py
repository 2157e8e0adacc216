"""The features of each token in its string, and of the gap before it, as 32-bit hashes."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from saltus_segmentation.words import LONGEST, Array, codes, describe

# A model's weights mean nothing under other features, so it keeps its version's. The second adds
# the layout, which pays on thousands of strings and overfits a few hundred.
VERSIONS = PLAIN, WITH_LAYOUT = 1, 2
_MIX = np.uint64(0x9E3779B97F4A7C15)
_OPEN_QUOTE = re.compile('\\W*?["`\u201c\u2018\u00ab\u201e]')
_CLOSE_QUOTE = re.compile("[\"'\u201d\u2019\u00bb]\\W*$")
_CLOSE_PHRASE = re.compile('[,;:?!)"\u201d\u3001\u3002\uff0c]\\W*$|(\\w{5}|\\d|^)\\.$')
_CLOSE_SENTENCE = re.compile("(\\w{3}|\\d|\\W|^)[.?\u3002]\\W*$")
_KIND = re.compile(
    r"\W*(?:((?:[^\Wa-z\d]\W*){1,2}$)|([^\Wa-z\d][a-z]{1,6}\.)"
    r"|([^\Wa-z\d])(?!.*\d)|([a-z])(?=\w\w)(?!.*\d)|(\d)(?!.*[/a-z].*\d)|(.*\d))"
)
_TRAILING = ".,;:)]\"'\u201d\u3002"
CUES = ("meeting", "journal", "editor", "report", "school", "publisher", "status", "year")
Feature = tuple[Array, ...]  # the values that it conjoins


class _Kinds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        letter = chr(code)
        self[code] = "9" if letter.isdecimal() else "a" if letter.isalnum() else letter
        return self[code]


class Context:
    """The tokens of all strings, end to end."""

    def __init__(self, strings: Sequence[Sequence[str]]) -> None:
        index: dict[str, int] = {}
        self.word = np.array([index.setdefault(t, len(index)) for s in strings for t in s])
        self.distinct = list(index)
        self.words, sorts = describe(self.distinct)
        self.sort_names = {name: at for at, name in enumerate(dict.fromkeys(sorts))}
        self.sorts = np.array([self.sort_names[name] for name in sorts])[self.word]
        lengths = np.array([len(string) for string in strings])
        self.index = np.arange(len(self.word))
        self.first = np.repeat(np.cumsum(lengths) - lengths, lengths)
        self.end = self.first + np.repeat(lengths, lengths)
        self._near = {offset: self._words_at(offset) for offset in range(-2, 3)}
        self._punctuated = [at for at, word in enumerate(self.distinct) if not word.isalnum()]
        # The tests ask only whether a character is a letter or a digit, so outlines will do.
        tails = "\n".join(self.distinct[at][-60:].replace("\n", " ") for at in self._punctuated)
        outlines = tails.translate(_Kinds()).split("\n")[: len(self._punctuated)]
        self._outlines = {each: at for at, each in enumerate(dict.fromkeys(outlines))}
        self._outline = np.array([self._outlines[each] for each in outlines], np.int64)

    def _words_at(self, offset: int) -> Array:
        other = self.index + offset
        inside = (other >= self.first) & (other < self.end)
        return np.where(inside, self.word.take(other, mode="clip"), len(self.distinct))

    def at(self, values: Array, offset: int = 0) -> Array:
        """Return each token's neighbour's value, or 0 outside its string."""
        return np.append(values, np.uint64(0)).take(self._near[offset])

    def where(self, test: Callable[[str], object]) -> Array:
        """Mark the tokens that have punctuation and pass a test."""
        found = np.zeros(len(self.distinct), bool)
        passes = np.array([bool(test(each)) for each in self._outlines], bool)
        found[self._punctuated] = passes[self._outline]
        return found.take(self.word)

    def has_sort(self, *names: str) -> Array:
        wanted = np.array([each in names for each in self.sort_names])
        found: Array = wanted[self.sorts]
        return found

    def count(self, marked: Array, low: Array, high: Array) -> Array:
        total = np.r_[0, np.cumsum(marked)]
        counts: Array = total[high] - total[low]
        return counts

    def latest(self, marked: Array) -> Array:
        """Return the last marked token before each one, or the place just before its string."""
        last = np.maximum.accumulate(np.where(marked, self.index, -1))
        latest: Array = np.maximum(np.r_[-1, last[:-1]], self.first - 1)
        return latest

    def spans(self, closes: Array) -> tuple[Array, Array]:
        """Return the first token and the end of the span that holds each token."""
        ends = np.where(closes, self.index + 1, self.end)
        return self.latest(closes) + 1, np.minimum.accumulate(ends[::-1])[::-1]

    def inside(self, opens: Array, closes: Array) -> Array:
        within: Array = opens | (self.latest(opens) > self.latest(closes))
        return within


def hashes(strings: Sequence[Sequence[str]], version: int = PLAIN) -> tuple[Array, Array]:
    """Return uint32[features, tokens] for the tokens, and the same for the gaps before them."""
    context = Context(strings)
    tokens, gaps = _of_tokens(context), _of_gaps(context)
    if version == WITH_LAYOUT:
        layout = _layout(context)
        tokens = itertools.chain(tokens, _of_tokens_in_layout(context, layout))
        gaps = itertools.chain(gaps, _of_gaps_in_layout(context, layout))
    return _hashed(tokens), _hashed(gaps)


def _hashed(features: Iterator[Feature]) -> Array:
    rows = []
    for number, values in enumerate(features, 1):
        code = np.full(len(values[0]), number, np.uint64)
        for value in values:
            code *= _MIX
            code ^= code >> np.uint64(29)
            code += value.astype(np.uint64, copy=False)
        rows.append((code * _MIX >> np.uint64(32)).astype(np.uint32))
    return np.array(rows)


def _of_tokens(context: Context) -> Iterator[Feature]:
    words, at, index = context.words, context.at, context.index
    first, end = context.first, context.end
    core, sort, case, stop = at(words.core), at(words.sort), at(words.case), at(words.stop)
    yield (np.zeros_like(index),)
    yield from ((at(affix),) for affix in words.affixes.T)
    for offset in (-2, -1, 0, 1, 2):
        for values in (words.core, words.outline, words.sort, words.stop):
            yield (at(values, offset),)
    yield (at(words.shape),)
    yield (at(words.core, -1), core)
    yield (core, at(words.core, 1))
    yield (at(words.sort, -1), at(words.stop, -1), sort)
    yield (sort, stop, at(words.sort, 1))
    yield (at(words.core, -1), at(words.outline))
    yield (10 * (index - first) // (end - first),)
    yield (np.minimum(end - index, 4), sort)
    quoted = context.inside(context.where(_OPEN_QUOTE.match), context.where(_CLOSE_QUOTE.search))
    yield (quoted,)
    brackets = context.where(lambda w: "(" in w), context.where(lambda w: ")" in w)
    yield (context.inside(*brackets), case)
    # What has gone before tells a title from a venue, and authors from editors.
    sentences = context.where(_CLOSE_SENTENCE.search)
    seen = {
        name: context.count(context.has_sort(name), first, index) > 0
        for name in ("year", "in", "meeting", "editor")
    }
    yield (np.minimum(context.count(sentences, first, index), 4), seen["year"])
    yield (seen["in"], seen["meeting"], seen["editor"])
    yield (np.minimum(context.count(context.has_sort("a", "function"), first, index), 3), case)
    yield (sort, seen["year"], context.count(context.has_sort("year"), index + 1, end) > 0)
    yield (sort, context.count(context.has_sort("editor"), index, np.minimum(index + 12, end)) > 0)
    cue = np.select([context.has_sort(name) for name in CUES], 1 << np.arange(len(CUES)))
    whole = sum(bit * (context.count(cue == bit, first, end) > 0) for bit in (1, 2, 4, 8))
    yield (np.asarray(whole), np.minimum(context.count(sentences, first, index), 2))
    # A phrase tends to lie in one field, so its telling words speak for all of it.
    phrases = context.where(_CLOSE_PHRASE.search)
    for closes in (phrases, sentences):
        low, high = context.spans(closes)
        bits = (bit * (context.count(cue == bit, low, high) > 0) for bit in 1 << np.arange(7))
        yield (np.asarray(sum(bits)),)
        yield (core[low],)
        yield (core[high - 1],)
        yield (np.minimum(high - low, 7), sort[high - 1])
        yield (np.where(high < end, sort.take(high, mode="clip"), np.uint64(0)), stop[high - 1])
        yield (np.where(low > first, sort[low - 1], np.uint64(0)), sort[low])


def _of_gaps(context: Context) -> Iterator[Feature]:
    words, at = context.words, context.at
    stop = at(words.stop, -1)
    yield (stop,)
    yield (at(words.ending, -1), at(words.opening))
    yield (stop, at(words.case))
    yield (at(words.outline, -1), at(words.outline))
    yield (at(words.sort, -1), at(words.sort))
    yield (stop, at(words.outline), at(words.outline, 1))
    for offset in (-1, 0):
        for values in (words.core, words.sort, words.outline):
            yield (at(values, offset),)
    yield (at(words.sort, 1),)


class _Layout(NamedTuple):
    """Where each token stands among the names, the prose and the numbers of its string."""

    kind: Array  # 1 an initial, 2 an abbreviation, 3 capitalised, 4 prose, 5 a number, 6 a link
    opening: Array  # the kinds of the string's first two tokens, which show how it writes names
    in_names: Array  # whether no prose or number has gone before, but for a list's own number
    to_number: Array  # the tokens until the next number, if no prose comes first
    prose: Array  # 0 if the string has hardly any, and so no title; 1 if some is to come; else 2


def _kind(word: str) -> int:
    found = _KIND.match(word)
    return found.lastindex or 0 if found else 0


def _layout(context: Context) -> _Layout:
    index, first, end = context.index, context.first, context.end
    kind = np.array([_kind(word[:LONGEST]) for word in context.distinct])[context.word]
    kind[context.has_sort("joiner", "particle", "function", "in")] = 0
    prose, number = kind == 4, kind == 5
    start = np.minimum(first + number[first], end - 1)
    _, stop = context.spans(prose | number)
    before, after = (context.count(prose, *span) for span in ((first, index), (index, end)))
    return _Layout(
        kind,
        8 * kind[start] + kind[np.minimum(start + 1, end - 1)],
        context.count(prose | number, np.minimum(start, index), index) == 0,
        np.where(number[stop - 1], np.minimum(stop - index, 7), 0),
        np.where(before + after < 2, 0, 1 + (after == 0)),
    )


def _beside(context: Context, values: Array, offset: int) -> Array:
    other = context.index + offset
    inside = (other >= context.first) & (other < context.end)
    return np.where(inside, 1 + values.take(other, mode="clip"), 0)


def _of_tokens_in_layout(context: Context, layout: _Layout) -> Iterator[Feature]:
    words, at, kind = context.words, context.at, layout.kind
    index, first, end = context.index, context.first, context.end
    last, following = _beside(context, kind, -1), _beside(context, kind, 1)
    yield (_beside(context, kind, -2), last, kind, following, _beside(context, kind, 2))
    yield (layout.opening, layout.in_names, last, at(words.ending, -1), kind)
    yield (layout.in_names, layout.to_number, kind, layout.prose)
    yield (at(words.core), at(words.stop))
    yield (at(words.core), layout.to_number > 0)
    endings = [word.rstrip(_TRAILING)[-1:] for word in context.distinct]
    yield (at(codes(endings)), at(words.case))
    # A number is told by its length, and by its place among the others.
    years, numbers = context.has_sort("year"), kind == 5
    plain = numbers & ~years
    later = np.minimum(context.count(plain, index + 1, end), 3)
    earlier = np.minimum(context.count(plain, np.maximum(index - 5, first), index), 3)
    yield (at(words.shape) * numbers, earlier, later)
    others = context.count(years, first, end) - years
    yield (at(words.outline), years, np.minimum(others, 2), last, following)
    yield (at(words.outline, -1), at(words.outline), at(words.outline, 1))
    # What follows a sentence tells a book's title from an article's, and a journal from a press.
    for pattern in (_CLOSE_PHRASE, _CLOSE_SENTENCE):
        low, high = context.spans(context.where(pattern.search))
        share = 3 * context.count(kind == 4, low, high) // (high - low)
        placed = context.count(context.has_sort("city", "region", "publisher"), high, end) > 0
        yield (share, np.minimum(context.count(kind == 4, first, low), 2), placed, later)


def _of_gaps_in_layout(context: Context, layout: _Layout) -> Iterator[Feature]:
    words, at, kind = context.words, context.at, layout.kind
    last, ending = _beside(context, kind, -1), at(words.ending, -1)
    yield (_beside(context, kind, -2), last, ending, kind, _beside(context, kind, 1))
    yield (layout.opening, layout.in_names, last, ending, kind)
    yield (layout.to_number, last, ending, layout.prose)
    yield (at(words.core, -1), ending)
    yield (ending, at(words.core))
    quoted = context.inside(context.where(_OPEN_QUOTE.match), context.where(_CLOSE_QUOTE.search))
    bracketed = context.inside(*(context.where(re.compile(each).search) for each in (r"\(", r"\)")))
    for within in (quoted, bracketed):
        yield (_beside(context, within, -1), within)
