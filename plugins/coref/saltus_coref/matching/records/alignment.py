"""Joins the columns that hold one thing: the parts of a date, and each source's own spelling."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from saltus_coref.matching.kinds.catalogue import KINDS, NAMING, Role
from saltus_coref.matching.kinds.headers import hints, words_of
from saltus_coref.matching.kinds.inference import DATE_PARTS

# A table often has several columns of these roles, so only their content can pair them.
VAGUE = (Role.CODE, Role.WORDS, Role.CATEGORY, Role.DESCRIPTION, Role.MEASURE, Role.DATE)
VAGUE_TOO = (Role.PEOPLE, Role.PARENT, Role.PLACE, Role.IDENTIFIER, Role.VOLUME)
OVERLAP = 0.15, 0.4  # the cosine of two columns' words that pairs them: of one kind, and of two
# A whole, and the parts that another source may have in its place.
WHOLES = {"full-name": ("given-name", "family-name"), "address": ("unit", "address")}


class Draft(NamedTuple):
    """A column on its way to being described."""

    meaning: str
    inputs: tuple[tuple[str, ...], ...]
    sources: frozenset[str]  # that fill it
    words: Counter[bytes]
    fixed: bool = False  # the user gave its meaning


def join_dates(drafts: Sequence[Draft]) -> list[Draft]:
    """Make one column of a year, a month and a day."""
    drafts = list(drafts)
    of_persons = any(each.meaning.endswith("-name") for each in drafts)
    while any(each.meaning in DATE_PARTS[1:] for each in drafts):
        wanted = ("year", "birth-year"), ("month",), ("day",)
        first = next(each for each in drafts if each.meaning in DATE_PARTS[1:])
        parts = [
            max(found, key=lambda each: _shared_words(each, first))
            for kinds in wanted
            if (found := [e for e in drafts if e.meaning in kinds and e.sources & first.sources])
        ]
        if len(parts) < len(wanted):
            drafts[drafts.index(first)] = first._replace(meaning="category")
            continue
        header = parts[0].inputs[0][0]
        is_birth = "born" in hints(header) or (of_persons and " " not in words_of(header))
        drafts = _replaced(drafts, parts, _chained(parts, "birth-date" if is_birth else "date"))
    return drafts


def align(drafts: Sequence[Draft]) -> list[Draft]:
    """Merge columns that no source has both of, and that mean or hold the same."""
    drafts = list(drafts)
    for whole, kinds in WHOLES.items():
        drafts = _join_parts(drafts, whole, kinds)
    while True:
        apart = (p for p in itertools.combinations(drafts, 2) if not p[0].sources & p[1].sources)
        fits = [(_fit(one, other, drafts), one, other) for one, other in apart]
        fit, *pair = max(fits, key=lambda each: each[0], default=(0.0, None, None))
        if fit <= 0:
            return drafts
        one, other = (each for each in pair if each)
        yields = other.fixed or (_role(one) in VAGUE and not one.fixed)
        meaning, fixed = (other if yields else one).meaning, one.fixed or other.fixed
        merged = one.inputs + other.inputs, one.sources | other.sources, one.words + other.words
        drafts = _replaced(drafts, [one, other], Draft(meaning, *merged, fixed))


def _join_parts(drafts: list[Draft], whole: str, kinds: Sequence[str]) -> list[Draft]:
    """Join a source's parts, where another source has only the whole."""
    with_parts = frozenset().union(*(each.sources for each in drafts if each.meaning == kinds[0]))
    if not any(each.meaning == whole and each.sources - with_parts for each in drafts):
        return drafts
    for first in [each for each in drafts if each.meaning == kinds[0]]:
        seconds = [e for e in drafts if e.meaning == kinds[1] and e.sources >= first.sources]
        if seconds and (second := seconds[0]).sources == first.sources:
            drafts = _replaced(drafts, [first, second], _chained([first, second], whole))
        elif seconds and len(second.inputs) == 1:  # the other source's whole has the same header
            chain = _chained([first, second], whole)._replace(sources=second.sources)
            drafts = _replaced(drafts, [first, second], chain)
    return drafts


def _fit(one: Draft, other: Draft, drafts: Sequence[Draft]) -> float:
    """Return how well two columns pair, which is above 0 if they do."""
    if not (one.sources and other.sources):
        return 0.0
    if one.fixed and other.fixed and one.meaning != other.meaning:
        return 0.0
    overlap, role = _cosine(one.words, other.words), _role(one)
    if role != _role(other):
        named = {role, _role(other)} <= {*NAMING[1:-1], Role.PARENT}
        is_open = {role, _role(other)} & {Role.CODE, Role.WORDS, Role.CATEGORY}
        return overlap - OVERLAP[not named] if named or is_open else 0.0
    kin = [e for e in drafts if _role(e) == role and e.sources & (one.sources | other.sources)]
    is_plain = role not in VAGUE + VAGUE_TOO or (len(kin) == 2 and role not in VAGUE[:4])
    overlap += 0.2 * _shared_words(one, other)
    if is_plain and (one.meaning == other.meaning or role == Role.NAME):
        return 1 + overlap
    return overlap - OVERLAP[one.meaning != other.meaning]


def _role(draft: Draft) -> Role | str:
    return KINDS[draft.meaning].role if draft.meaning in KINDS else draft.meaning


def _cosine(one: Mapping[bytes, int], other: Mapping[bytes, int]) -> float:
    """Of the roots of the counts, so that no common word decides. Short ones say nothing."""
    shared = sum(math.sqrt(n * other.get(word, 0)) for word, n in one.items() if len(word) > 2)
    return shared / math.sqrt(sum(one.values()) * sum(other.values()) + 1e-9)


def _shared_words(one: Draft, other: Draft) -> int:
    first, second = (set(re.split(" ", words_of(each.inputs[0][0]))) for each in (one, other))
    return len(first & second - {"name"})


def _chained(parts: Sequence[Draft], meaning: str) -> Draft:
    names = tuple(name for each in parts for name in each.inputs[0])
    return Draft(meaning, (names,), parts[0].sources, sum((e.words for e in parts), Counter()))


def _replaced(drafts: Sequence[Draft], old: Sequence[Draft], new: Draft) -> list[Draft]:
    place = min(map(drafts.index, old))
    return [new if at == place else e for at, e in enumerate(drafts) if at == place or e not in old]
