"""Reads a tree off a filled chart: the best derivation, or the likeliest rules."""

import math
from typing import NamedTuple

import numpy as np

from saltus import unchecked_kernel
from saltus_parsing.grammar.nodes import packed
from saltus_parsing.grammar.tables import BASE, OFFSET, PARENT, RULE
from saltus_parsing.search.chart import (
    EDGES,
    ENTRIES,
    Chart,
    can_split,
    entries_of,
    join,
    unary_rows,
)
from saltus_parsing.search.job import Job
from saltus_parsing.search.outside import ABOVE, END, LEFT, NO_RULE, RIGHT, SPLIT, START, STEP
from saltus_parsing.search.priorities import Span, tagger_features


class Bonuses(NamedTuple):
    """Added to the log posterior of a rule. Max-rule has none."""

    bracket: float = 0.0  # if it builds a phrase
    tagger: float = 0.0  # times the tagger's log probabilities for what it builds
    node: float = 0.0  # times the log odds that its span is a node, if it is a binary rule
    symbol: float = 0.0  # times the log probability of the symbols over that span


@unchecked_kernel
def _chance(chart: Chart, row: int, state: int) -> float:
    rows = chart.tables.rows
    chance: float = chart.tables.probability[rows[row, OFFSET] + (state + 0) - rows[row, BASE]]
    return chance


@unchecked_kernel
def _best_chain(chart: Chart, entry: int, start: int, end: int) -> tuple[int, int]:
    """Return the entry under a unary chain, and the chain's label."""
    tables, state, best, found = chart.tables, chart.state[entry], -1.0, (0, 0)
    first, last = entries_of(chart, 0, start, end)
    for child in range(first, last):
        for row in unary_rows(tables, 0, chart.state[child]):
            if tables.rows[row, PARENT] == tables.symbol[state]:
                score = _chance(chart, row, state) * chart.lower[child]
                if score > best:
                    best, found = score, (child, tables.symbols + tables.rows[row, RULE])
    return found


@unchecked_kernel
def _best_split(chart: Chart, entry: int, start: int, end: int) -> tuple[int, int, int]:
    state, best, found = chart.state[entry], -1.0, (0, 0, 0)
    chart.is_open[chart.tables.symbol[state]] = True
    for split in range(start + 1, end):
        if can_split(chart, 0, start, split, end):
            scale = chart.scale[start, split] + chart.scale[split, end] - chart.scale[start, end]
            factor = math.exp(scale)
            for at in range(join(chart, 0, start, split, end)):
                row, left, right = chart.matches[at, 0], chart.matches[at, 1], chart.matches[at, 2]
                score = (
                    factor * _chance(chart, row, state) * chart.inside[left] * chart.inside[right]
                )
                if score > best:
                    best, found = score, (left + 0, split, right + 0)
    chart.is_open[chart.tables.symbol[state]] = False
    return found


@unchecked_kernel
def _push(chart: Chart, depth: int, fields: tuple[int, int, int, int]) -> int:
    for column, value in enumerate(fields):
        chart.stack[depth, column] = value
    return depth + 1


@unchecked_kernel
def write_viterbi(chart: Chart, job: Job, sentence: int, words: int) -> None:
    first, last = entries_of(chart, 0, 0, words)
    best, top, stack = 0.0, 0, chart.stack
    for at in range(first, last):
        score = chart.tables.root[chart.state[at]] * chart.inside[at]
        if score > best:
            best, top = score, at
    job.score[sentence] = math.log(best) + chart.scale[0, words]
    depth = _push(chart, 0, (top, 0, words, -1))
    while depth:
        depth -= 1
        entry, start, end, parent = (
            stack[depth, 0],
            stack[depth, 1],
            stack[depth, 2],
            stack[depth, 3],
        )
        node, label = 2 * start, chart.tables.symbol[chart.state[entry]] + 0
        if chart.upper[entry] > chart.lower[entry]:
            entry, label = _best_chain(chart, entry, start, end)
        if end - start > 1:
            left, split, right = _best_split(chart, entry, start, end)
            node = 2 * split - 1
            depth = _push(chart, depth, (left, start, split, node))
            depth = _push(chart, depth, (right, split, end, node))
        job.nodes[2 * chart.evidence.first[sentence] - sentence + node] = packed(
            node, parent, label
        )


@unchecked_kernel
def _bonus(chart: Chart, bonuses: Bonuses, edge: int, whole: Span) -> float:
    symbol, first = chart.tables.symbol[chart.state[chart.edges[edge, ABOVE] >> 1]], whole.first
    span = Span(first + chart.edges[edge, START], first + chart.edges[edge, END], first, whole.last)
    covers, begins, ends = tagger_features(chart.tables, chart.evidence, span, symbol + 0)
    bracket = bonuses.bracket if symbol < chart.tables.phrases else 0.0
    bonus = bracket + bonuses.tagger * (covers + begins + ends)
    if (bonuses.node != 0 or bonuses.symbol != 0) and symbol < chart.tables.first_tag:
        start, end = chart.edges[edge, START], chart.edges[edge, END]
        log_odds = chart.log_odds[start, end]
        if chart.edges[edge, RIGHT] >= 0:
            bonus += bonuses.node * log_odds[chart.tables.first_tag]
            for other in range(chart.tables.first_tag):  # nearly the log of the normaliser
                bonus -= bonuses.symbol * max(log_odds[other], 0.0)
            bonus += bonuses.symbol * log_odds[symbol]
        elif symbol != chart.tables.symbol[chart.state[chart.edges[edge, LEFT] >> 1]]:
            bonus += bonuses.symbol * log_odds[symbol]
    return bonus


@unchecked_kernel
def write_max_rule(chart: Chart, bonuses: Bonuses, job: Job, sentence: int, whole: Span) -> None:
    """Maximise the product of the rules' posteriors (Petrov and Klein 2007, 4)."""
    edges, best, back = chart.edges, chart.best, chart.back
    for vertex in range(2 * chart.counts[ENTRIES]):
        best[vertex] = -np.inf
    for edge in range(chart.counts[EDGES] - 1, -1, -1):
        above, score = edges[edge, ABOVE], math.log(chart.mass[edge] + 1e-300)
        if edges[edge, STEP] != NO_RULE:
            score += _bonus(chart, bonuses, edge, whole)
        for vertex in (edges[edge, LEFT], edges[edge, RIGHT]):
            score += best[vertex] if vertex >= 0 else 0.0
        if score > best[above]:
            best[above], back[above] = score, edge
    job.score[sentence] = best[0]
    depth = _push(chart, 0, (edges[back[0], LEFT] + 0, 0, 0, -1)) if best[0] > -np.inf else 0
    while depth:
        depth -= 1
        head, parent = chart.stack[depth, 0] >> 1, chart.stack[depth, 3]
        edge, label = back[2 * head + 1], chart.tables.symbol[chart.state[head]] + 0
        if edges[edge, STEP] != NO_RULE:
            label = chart.tables.symbols + edges[edge, STEP]
        edge = back[edges[edge, LEFT]]
        node = 2 * edges[edge, START]
        if edges[edge, LEFT] >= 0:
            node = 2 * edges[edge, SPLIT] - 1
            for side in (LEFT, RIGHT):
                depth = _push(chart, depth, (edges[edge, side] + 0, 0, 0, node))
        job.nodes[2 * whole.first - sentence + node] = packed(node, parent, label)
