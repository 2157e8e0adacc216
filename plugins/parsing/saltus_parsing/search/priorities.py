"""The features of a partial parse. Its priority is their weighted sum (Jiang et al., Features).

They fall into groups by what they depend on, so a search computes each group as seldom as it can.
"""

import math
from typing import NamedTuple

import numpy as np

from saltus import unchecked_kernel
from saltus_parsing.arrays import Array
from saltus_parsing.grammar.context import LONGEST_PATTERN, PATTERNS, WIDTHS
from saltus_parsing.grammar.evidence import MARKS, Evidence
from saltus_parsing.grammar.grammar import Grammar
from saltus_parsing.grammar.spelling import LOWER, UPPER
from saltus_parsing.grammar.tables import Tables


class Feature(NamedTuple):
    name: str
    in_paper: bool
    scale: float  # a change in its weight that matters, when the inside score weighs 1


_CASES = [
    f"{word} word {case}" for word in ("first", "previous", "next") for case in ("upper", "lower")
]
FEATURES = (
    Feature("inside", True, 0.03),
    Feature("width", True, 0.2),
    Feature("touches start", True, 0.5),
    Feature("touches end", True, 0.5),
    Feature("width ratio", True, 1.0),
    *(Feature(name, True, 0.3) for name in _CASES),
    *(Feature(f"punctuation {number + 1}", True, 0.3) for number in range(PATTERNS)),
    Feature("best lexical scores", False, 0.03),
    Feature("one word", False, 0.5),
    Feature("log width", False, 0.4),
    Feature("tagger: covers the word", False, 0.15),
    Feature("tagger: begins", False, 0.15),
    Feature("tagger: ends", False, 0.15),
    Feature("label given width", False, 0.15),
    Feature("binarised", False, 0.3),
    Feature("unary", False, 0.3),
    Feature("label given previous tag", True, 0.1),
    Feature("label given next tag", True, 0.1),
    Feature("label given first tag", False, 0.1),
    Feature("label given last tag", False, 0.1),
    Feature("label", False, 0.1),
    Feature("stop", False, 0.0),  # learned apart from the rest
)
NAMES = [feature.name for feature in FEATURES]
INSIDE, SPAN, CASES = 0, NAMES.index("width"), NAMES.index(_CASES[0])
PUNCTUATION, LEXICAL = NAMES.index("punctuation 1"), NAMES.index("best lexical scores")
SYMBOL, STATE = NAMES.index("tagger: covers the word"), NAMES.index("label given previous tag")
STOP = NAMES.index("stop")


class Priorities(NamedTuple):
    weights: Array  # one for each of FEATURES
    by_tag: Array
    by_width: Array
    prior: Array  # log p(state)


def unweighted(grammar: Grammar) -> Priorities:
    context, frequency = grammar.context, grammar.pcfg.frequency
    by_tag, by_width = context.by_tag.astype(float), context.by_width.astype(float)
    return Priorities(weights_of({}), by_tag, by_width, np.log(frequency / frequency.sum()))


def weights_of(named: dict[str, float]) -> Array:
    return np.array([named.get(name, 0.0) for name in NAMES], float)


class Span(NamedTuple):
    """Words are counted through all the sentences of the evidence."""

    start: int
    end: int
    first: int  # the sentence's first word
    last: int  # and its end


@unchecked_kernel
def span_features(evidence: Evidence, span: Span, out: Array) -> None:
    """Set the features from SPAN up to SYMBOL."""
    start, end, first, last = span
    for at in range(CASES, LEXICAL):
        out[at] = 0.0
    out[SPAN], out[SPAN + 1], out[SPAN + 2] = end - start, start == first, end == last
    out[SPAN + 3] = (end - start) / (last - first)
    for place, word in enumerate((start, start - 1, end)):
        if first <= word < last:
            out[CASES + 2 * place] = evidence.case[word] == UPPER
            out[CASES + 2 * place + 1] = evidence.case[word] == LOWER
    if evidence.marks_before[end] - evidence.marks_before[start] <= LONGEST_PATTERN:
        code = 0
        for mark in range(evidence.marks_before[start], evidence.marks_before[end]):
            code = code * MARKS + evidence.marks[mark]
        for at in range(len(evidence.patterns)):
            out[PUNCTUATION + at] = code == evidence.patterns[at]
    out[LEXICAL] = evidence.best_before[end] - evidence.best_before[start]
    out[LEXICAL + 1], out[LEXICAL + 2] = end - start == 1, math.log(end - start)


@unchecked_kernel
def span_priority(priorities: Priorities, evidence: Evidence, span: Span, scratch: Array) -> float:
    span_features(evidence, span, scratch)
    total = 0.0
    for at in range(SPAN, SYMBOL):
        total += priorities.weights[at] * scratch[at]
    return total


@unchecked_kernel
def tagger_features(
    tables: Tables, evidence: Evidence, span: Span, symbol: int
) -> tuple[float, float, float]:
    if span.end - span.start == 1:
        return evidence.chances[span.start, symbol], 0.0, 0.0
    begins = evidence.chances[span.start, tables.symbols + symbol]
    return 0.0, begins, evidence.chances[span.end - 1, tables.symbols + tables.first_tag + symbol]


@unchecked_kernel
def symbol_features(
    tables: Tables, priorities: Priorities, evidence: Evidence, span: Span, symbol: int, unary: int
) -> tuple[float, float, float, float, float, float]:
    covers, begins, ends = tagger_features(tables, evidence, span, symbol)
    by_width = priorities.by_width[min(span.end - span.start, WIDTHS), symbol]
    is_part = 1.0 if tables.phrases <= symbol < tables.first_tag else 0.0
    return covers, begins, ends, by_width, is_part, float(unary)


@unchecked_kernel
def tags_around(priorities: Priorities, evidence: Evidence, span: Span) -> tuple[int, ...]:
    edge = priorities.by_tag.shape[1] - 1
    before = evidence.usual[span.start - 1] if span.start > span.first else edge
    after = evidence.usual[span.end] if span.end < span.last else edge
    return before, after, evidence.likely[span.start], evidence.likely[span.end - 1]


@unchecked_kernel
def state_features(priorities: Priorities, tags: tuple[int, ...], state: int) -> tuple[float, ...]:
    by_tag = priorities.by_tag
    return (
        by_tag[0, tags[0], state],
        by_tag[1, tags[1], state],
        by_tag[2, tags[2], state],
        by_tag[3, tags[3], state],
        priorities.prior[state],
    )


@unchecked_kernel
def weighed(priorities: Priorities, first: int, features: tuple[float, ...]) -> float:
    total = 0.0
    for at in range(len(features)):
        total += priorities.weights[first + at] * features[at]
    return total
