"""What a CKY pass leaves out: what a coarser pass found unlikely, or what has a low priority."""

import math
from typing import NamedTuple

import numpy as np

from saltus import unchecked_kernel
from saltus_parsing.grammar.spans import node_log_odds, symbol_log_odds
from saltus_parsing.search import priorities as features
from saltus_parsing.search.chart import POPS, Chart, entries_of
from saltus_parsing.search.priorities import INSIDE, STATE, SYMBOL, Span


class Pruning(NamedTuple):
    posterior: float = 0.0  # the least that a coarser state needs
    gate: float = -math.inf  # the least log probability, from the tagger, that a symbol needs
    width: float = math.inf  # how far an item's priority may fall below its span's best
    word_width: float = math.inf  # the same, over one word
    span_gate: float = -math.inf  # as `gate`, by the scores of whole spans, which are then kept


@unchecked_kernel
def mark_kept(chart: Chart, pruning: Pruning, level: int, span: Span, kept: bool) -> None:
    """Open the symbols, and keep the states, that the coarser pass found likely; or undo that."""
    first, last = entries_of(chart, level + 1, span.start - span.first, span.end - span.first)
    for entry in range(first, last):
        if chart.inside[entry] * chart.outside[entry] >= pruning.posterior:
            state = chart.state[entry]
            chart.kept[state] = chart.is_open[chart.tables.symbol[state]] = kept


@unchecked_kernel
def _open_by_span(chart: Chart, pruning: Pruning, span: Span) -> bool:
    """A log probability is nearly the log odds, or 0. Return False if the span is no node."""
    tables, scorer, width = chart.tables, chart.scorer, span.end - span.start
    node = node_log_odds(scorer.ends, scorer.node_weights, span.start, span.end - 1, chart.hidden)
    is_whole = width == span.last - span.first
    node = 0.0 if width == 1 or is_whole else node
    if node < pruning.span_gate and width > 1 and not is_whole:
        return False
    log_odds = chart.log_odds[span.start - span.first, span.end - span.first]
    symbol_log_odds(scorer.symbol_weights, chart.hidden, log_odds[: tables.first_tag])
    log_odds[tables.first_tag] = node
    least = pruning.span_gate - min(node, 0.0)
    for symbol in range(tables.first_tag):
        chart.is_open[symbol] = is_whole or log_odds[symbol] >= least
    return True


@unchecked_kernel
def open_symbols(chart: Chart, pruning: Pruning, level: int, span: Span) -> int:
    """List the symbols that may cover a span, in order, and return how many there are."""
    tables, evidence, count = chart.tables, chart.evidence, 0
    is_refining = level + 1 < len(tables.start)
    if is_refining:
        mark_kept(chart, pruning, level, span, True)
    elif pruning.span_gate > -np.inf:
        if not _open_by_span(chart, pruning, span):
            return 0
    elif pruning.gate == -np.inf or span.end - span.start == span.last - span.first:
        chart.is_open[: tables.first_tag] = True
    else:
        for symbol in range(tables.first_tag):
            covers, begins, ends = features.tagger_features(tables, evidence, span, symbol)
            chart.is_open[symbol] = covers + begins + ends >= pruning.gate
    if span.end - span.start == 1:
        for at in range(evidence.first_reading[span.start], evidence.first_reading[span.end]):
            chart.is_open[evidence.reading_tag[at]] |= not is_refining
    for symbol in range(tables.symbols if span.end - span.start == 1 else tables.first_tag):
        if chart.is_open[symbol]:
            chart.opened[count] = symbol
            count += 1
    return count


@unchecked_kernel
def _rate(chart: Chart, span: Span, opened: int, layer: int) -> float:
    """Work out the priority of each item in a layer, less the span's part. Return the best."""
    tables, priorities, best = chart.tables, chart.priorities, -np.inf
    tags = features.tags_around(priorities, chart.evidence, span)
    for symbol in chart.opened[:opened]:
        own = features.symbol_features(tables, priorities, chart.evidence, span, symbol + 0, layer)
        by_symbol = features.weighed(priorities, SYMBOL, own)
        for state in range(tables.start[0, symbol], tables.start[0, symbol + 1]):
            if chart.dense[layer, state] > 0:
                by_state = features.state_features(priorities, tags, state)
                merit = by_symbol + features.weighed(priorities, STATE, by_state)
                merit += priorities.weights[INSIDE] * math.log(chart.dense[layer, state])
                chart.merit[state], best = merit, max(best, merit)
    return best


@unchecked_kernel
def prune(
    chart: Chart, pruning: Pruning, level: int, span: Span, opened: int, layer: int, best: float
) -> float:
    """Drop a layer's unwanted items and count the rest. Return the span's best priority so far."""
    tables, least, width = chart.tables, -np.inf, span.end - span.start
    is_beam = pruning.width < np.inf and width < span.last - span.first
    if is_beam:
        best = max(best, _rate(chart, span, opened, layer))
        least = best - (pruning.word_width if width == 1 else pruning.width)
    is_refining, kept = level + 1 < len(tables.start), 0
    for symbol in chart.opened[:opened]:
        for state in range(tables.start[level, symbol], tables.start[level, symbol + 1]):
            if is_refining and not chart.kept[tables.coarser[state]]:
                chart.dense[layer, state] = 0.0
            if is_beam and chart.merit[state] < least:
                chart.dense[layer, state] = 0.0
            kept += chart.dense[layer, state] > 0
    chart.counts[POPS] += kept
    return best
