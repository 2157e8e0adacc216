"""The upward pass of CKY: sums over derivations, or the best of them."""

import math

import numpy as np

from saltus import unchecked_kernel
from saltus_parsing.grammar.evidence import add_reading
from saltus_parsing.grammar.tables import BASE, OFFSET, PARENT, SIZE
from saltus_parsing.search.chart import ENTRIES, STAMP, Chart, can_split, join, unary_rows
from saltus_parsing.search.priorities import Span
from saltus_parsing.search.pruning import Pruning, mark_kept, open_symbols, prune


@unchecked_kernel
def _apply(chart: Chart, row: int, weight: float, layer: int, summing: bool) -> None:
    rows, dense, chances = chart.tables.rows, chart.dense, chart.tables.probability
    base, offset = rows[row, BASE], rows[row, OFFSET]
    if summing:
        for place in range(rows[row, SIZE]):
            dense[layer, base + place] += weight * chances[offset + place]
    else:
        for place in range(rows[row, SIZE]):
            score = weight * chances[offset + place]
            dense[layer, base + place] = max(dense[layer, base + place], score)


@unchecked_kernel
def _combine(chart: Chart, level: int, start: int, end: int, summing: bool) -> float:
    """Fill the lower layer and return its scale. A row is applied once, for all the splits."""
    scale, touched = -np.inf, 0
    for split in range(start + 1, end):
        if can_split(chart, level, start, split, end):
            scale = max(scale, chart.scale[start, split] + chart.scale[split, end])
    chart.counts[STAMP] = stamp = chart.counts[STAMP] + 1
    for split in range(start + 1, end):
        if can_split(chart, level, start, split, end):
            factor = math.exp(chart.scale[start, split] + chart.scale[split, end] - scale)
            for at in range(join(chart, level, start, split, end)):
                row, left, right = chart.matches[at, 0], chart.matches[at, 1], chart.matches[at, 2]
                value, is_new = (
                    factor * chart.inside[left] * chart.inside[right],
                    chart.row_stamp[row] != stamp,
                )
                before = 0.0 if is_new else chart.row_value[row]
                chart.row_value[row] = before + value if summing else max(before, value)
                chart.row_stamp[row], chart.touched[touched] = stamp, row
                touched += is_new
    for row in chart.touched[:touched]:
        _apply(chart, row, chart.row_value[row], 0, summing)
    return scale if touched else -np.inf


@unchecked_kernel
def _chain(chart: Chart, level: int, opened: int, summing: bool) -> None:
    tables = chart.tables
    for symbol in chart.opened[:opened]:
        for state in range(tables.start[level, symbol], tables.start[level, symbol + 1]):
            if chart.dense[0, state] > 0:
                for row in unary_rows(tables, level, state):
                    if chart.is_open[tables.rows[row, PARENT]]:
                        _apply(chart, row, chart.dense[0, state], 1, summing)


@unchecked_kernel
def _store(chart: Chart, level: int, opened: int, summing: bool) -> float:
    """Move the dense scores to new entries, and return the log of what they were divided by."""
    start, entry, largest = chart.tables.start, chart.counts[ENTRIES], 0.0
    for symbol in chart.opened[:opened]:
        head = entry
        for state in range(start[level, symbol], start[level, symbol + 1]):
            lower, upper = chart.dense[0, state], chart.dense[1, state]
            if lower + upper > 0:
                chart.state[entry], chart.head[entry] = state, head
                chart.lower[entry], chart.upper[entry] = lower, upper
                chart.dense[0, state] = chart.dense[1, state] = 0.0
                largest = max(largest, lower + upper)
                entry += 1
    for at in range(chart.counts[ENTRIES], entry):
        chart.lower[at], chart.upper[at] = lower, upper = (
            chart.lower[at] / largest,
            chart.upper[at] / largest,
        )
        chart.inside[at], chart.outside[at] = lower + upper if summing else max(lower, upper), 0.0
    chart.counts[ENTRIES] = entry
    return math.log(largest) if largest > 0 else 0.0


@unchecked_kernel
def fill_cell(chart: Chart, pruning: Pruning, level: int, span: Span, summing: bool) -> None:
    start, end, evidence = span.start - span.first, span.end - span.first, chart.evidence
    chart.cells[level & 1, start, end, 0] = chart.counts[ENTRIES]
    opened, scale = open_symbols(chart, pruning, level, span), -np.inf
    if end - start == 1:
        scale = 0.0
        for at in range(evidence.first_reading[span.start], evidence.first_reading[span.end]):
            if chart.is_open[evidence.reading_tag[at]]:
                add_reading(chart.tables, level, evidence, at, chart.dense[0])
    elif opened:
        scale = _combine(chart, level, start, end, summing)
    if scale > -np.inf:
        best = -np.inf
        for layer in range(2):
            if layer:
                _chain(chart, level, opened, summing)
            best = prune(chart, pruning, level, span, opened, layer, best)
        chart.scale[start, end] = scale + _store(chart, level, opened, summing)
    chart.cells[level & 1, start, end, 1] = chart.counts[ENTRIES]
    for symbol in chart.opened[:opened]:
        chart.is_open[symbol] = False
    if level + 1 < len(chart.tables.start):
        mark_kept(chart, pruning, level, span, False)
