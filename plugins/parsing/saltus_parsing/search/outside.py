"""The downward pass of CKY. It can list the rules in use, with their posteriors, as edges.

Edges join *vertices*: 2 * head + layer for a symbol in a cell, where layer 1 is what a parent
sees, and 0 for the root. They are listed parents first.
"""

import math

from saltus import unchecked_kernel
from saltus_parsing.grammar.tables import BASE, OFFSET, PARENT, RULE, SIZE
from saltus_parsing.search.chart import EDGES, STAMP, Chart, can_split, entries_of, join, unary_rows

ABOVE, LEFT, RIGHT, STEP, START, SPLIT, END = range(7)  # the columns of `edges`
NO_RULE = -1  # the step from the root, from layer 1 straight to layer 0, or to a word
NEGLIGIBLE = 1e-6  # posterior


@unchecked_kernel
def _add_edge(chart: Chart, fields: tuple[int, ...], mass: float) -> None:
    edge = chart.counts[EDGES]
    if edge < len(chart.mass):
        for column, value in enumerate(fields):
            chart.edges[edge, column] = value
        chart.mass[edge], chart.counts[EDGES] = mass, edge + 1


@unchecked_kernel
def _add_to_rule(chart: Chart, fields: tuple[int, ...], mass: float, since: int) -> None:
    """Pool the rows of one rule, in the edges from `since` on."""
    edge = chart.edge_of[fields[STEP]]
    if since <= edge < chart.counts[EDGES] and chart.edges[edge, STEP] == fields[STEP]:
        chart.mass[edge] += mass
    else:
        chart.edge_of[fields[STEP]] = chart.counts[EDGES]
        _add_edge(chart, fields, mass)


@unchecked_kernel
def _add_by_symbol(chart: Chart, fields: tuple[int, ...], mass: float) -> None:
    """Pool the states of one symbol, which come one after another."""
    edge = chart.counts[EDGES] - 1
    if edge >= 0 and (chart.edges[edge, ABOVE], chart.edges[edge, LEFT]) == (
        fields[ABOVE],
        fields[LEFT],
    ):
        chart.mass[edge] += mass
    else:
        _add_edge(chart, fields, mass)


@unchecked_kernel
def _pull(chart: Chart, row: int, layer: int) -> float:
    rows, total = chart.tables.rows, 0.0
    base, offset = rows[row, BASE], rows[row, OFFSET]
    for place in range(rows[row, SIZE]):
        total += chart.dense[layer, base + place] * chart.tables.probability[offset + place]
    return total


@unchecked_kernel
def _unchain(chart: Chart, level: int, start: int, end: int, listing: bool) -> bool:
    """Put the lower layer's outside scores in `dense`, and open its symbols, if any matter."""
    tables, (first, last), matters = chart.tables, entries_of(chart, level, start, end), False
    for entry in range(first, last):
        if chart.inside[entry] * chart.outside[entry] > NEGLIGIBLE:
            state, head, matters = chart.state[entry], chart.head[entry] + 0, True
            chart.dense[1, state] = chart.outside[entry] * (chart.upper[entry] > 0)
            chart.head_of[tables.symbol[state]] = head
            if listing and chart.lower[entry] > 0:
                fields = (2 * head + 1, 2 * head, -1, NO_RULE, start, end, end)
                _add_by_symbol(chart, fields, chart.lower[entry] * chart.outside[entry])
    since = chart.counts[EDGES]
    for entry in range(first, last if matters else first):
        state, outside, lower = chart.state[entry], chart.outside[entry], chart.lower[entry]
        for row in unary_rows(tables, level, state) if lower > 0 else range(state, state):
            parent = chart.head_of[tables.rows[row, PARENT]] + 0
            pull = _pull(chart, row, 1) if parent else 0.0
            outside += pull
            if listing and pull > 0:
                rule = tables.rows[row, RULE] + 0
                fields = (2 * parent + 1, 2 * chart.head[entry], -1, rule, start, end, end)
                _add_to_rule(chart, fields, pull * lower, since)
        if lower * outside > NEGLIGIBLE:
            chart.dense[0, state], chart.is_open[tables.symbol[state]] = outside, True
    return matters


@unchecked_kernel
def _uncombine(chart: Chart, level: int, start: int, end: int, listing: bool) -> None:
    rows = chart.tables.rows
    chart.counts[STAMP] = stamp = chart.counts[STAMP] + 1
    for split in range(start + 1, end):
        if not can_split(chart, level, start, split, end):
            continue
        scale = chart.scale[start, split] + chart.scale[split, end] - chart.scale[start, end]
        factor, since = math.exp(scale), chart.counts[EDGES]
        for at in range(join(chart, level, start, split, end)):
            row, left, right = chart.matches[at, 0], chart.matches[at, 1], chart.matches[at, 2]
            if chart.row_stamp[row] != stamp:
                chart.row_stamp[row], chart.row_value[row] = stamp, _pull(chart, row, 0)
            pull = factor * chart.row_value[row]
            chart.outside[left] += pull * chart.inside[right]
            chart.outside[right] += pull * chart.inside[left]
            mass = pull * chart.inside[left] * chart.inside[right]
            if listing and mass > NEGLIGIBLE:
                above, rule = 2 * chart.head_of[rows[row, PARENT]], rows[row, RULE] + 0
                children = 2 * chart.head[left] + 1, 2 * chart.head[right] + 1
                _add_to_rule(
                    chart, (above, children[0], children[1], rule, start, split, end), mass, since
                )


@unchecked_kernel
def spread_root(chart: Chart, level: int, words: int, listing: bool) -> bool:
    """Give the whole sentence's entries their outside scores. Fails if none can be a root."""
    (first, last), total, root = entries_of(chart, level, 0, words), 0.0, chart.tables.root
    for entry in range(first, last):
        total += root[chart.state[entry]] * chart.inside[entry]
    chart.counts[EDGES] = 0
    for entry in range(first, last if total > 0 else first):
        chart.outside[entry] = root[chart.state[entry]] / total
        if listing:
            fields = (0, 2 * chart.head[entry] + 1, -1, NO_RULE, 0, words, words)
            _add_by_symbol(chart, fields, chart.outside[entry] * chart.inside[entry])
    return total > 0


@unchecked_kernel
def spread_cell(chart: Chart, level: int, start: int, end: int, listing: bool) -> None:
    """Pass a cell's outside scores to its children.

    Afterwards inside times outside is the chance that a state covers the span in either layer.
    """
    if not _unchain(chart, level, start, end, listing):
        return
    symbol, (first, last) = chart.tables.symbol, entries_of(chart, level, start, end)
    for entry in range(first, last):
        chart.head_of[symbol[chart.state[entry]]] = chart.head[entry]
    _uncombine(chart, level, start, end, listing)
    for entry in range(first, last):
        state = chart.state[entry]
        mass = chart.lower[entry] * chart.dense[0, state]
        if listing and end - start == 1 and mass > 0:
            _add_by_symbol(chart, (2 * chart.head[entry], -1, -1, NO_RULE, start, end, end), mass)
        chart.outside[entry] = (mass + chart.upper[entry] * chart.outside[entry]) / chart.inside[
            entry
        ]
        chart.dense[0, state] = chart.dense[1, state] = 0.0
        chart.is_open[symbol[state]], chart.head_of[symbol[state]] = False, 0
