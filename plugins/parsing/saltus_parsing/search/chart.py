"""The chart of the CKY searches, and the join of two of its cells."""

from typing import NamedTuple

import numpy as np

from saltus import unchecked_kernel
from saltus_parsing.arrays import INDEX, Array
from saltus_parsing.grammar.evidence import Evidence
from saltus_parsing.grammar.spans import SpanScorer
from saltus_parsing.grammar.tables import PARENT, RIGHT, Tables
from saltus_parsing.search.priorities import Priorities

ENTRIES, EDGES, STAMP, POPS = range(4)  # of `counts`
MAX_ENTRIES, MAX_EDGES = 5_000_000, 2_000_000


class Chart(NamedTuple):
    """A cell is a run of *entries*, sorted by state. Entries count from 1.

    An entry has two layers: `lower`, from a binary rule or a word, and `upper`, from a unary
    chain over the cell's lower layer. A cell's scores are stored divided by exp(`scale`).
    """

    tables: Tables
    priorities: Priorities
    evidence: Evidence
    scorer: SpanScorer
    counts: Array
    cells: Array  # int[level % 2, start, end, 2]: the first entry, and the end
    scale: Array
    log_odds: Array  # float[start, end, first tag + 1]: the network's, of each symbol and of a node
    state: Array
    head: Array  # the cell's first entry with the same symbol
    lower: Array
    upper: Array
    inside: Array  # both layers
    outside: Array  # scaled so that inside times outside is the posterior
    edges: Array  # what the posterior decoder chooses from
    mass: Array  # their posteriors
    best: Array  # the score of each of their vertices
    back: Array  # and its edge
    # The rest is scratch for one cell. What is indexed by state or symbol is left all zero.
    dense: Array  # float[layer, states]
    hidden: Array
    merit: Array
    slot: Array
    kept: Array
    is_open: Array
    opened: Array
    head_of: Array
    matches: Array  # int[rows, 3]: a row, and its left and right entries
    row_value: Array
    row_stamp: Array
    touched: Array
    edge_of: Array
    stack: Array


def new_chart(tables: Tables, priorities: Priorities, evidence: Evidence, words: int) -> Chart:
    states, rows, cells = len(tables.symbol), len(tables.rows) + 1, words * (words + 1) // 2
    entries = min(cells * states + states + 2, MAX_ENTRIES)
    edges = min(4 * entries + (words * cells + 4) * tables.rules, MAX_EDGES)
    scorer = SpanScorer(*evidence.spans)
    return Chart(
        tables=tables,
        priorities=priorities,
        evidence=evidence,
        scorer=scorer,
        counts=np.zeros(4, np.int64),
        cells=np.zeros((2, words, words + 1, 2), INDEX),
        scale=np.zeros((words, words + 1)),
        log_odds=np.empty((words, words + 1, scorer.symbol_weights.shape[1] + 1), np.float32),
        hidden=np.zeros(scorer.ends.shape[2], np.float32),
        state=np.empty(entries, INDEX),
        head=np.empty(entries, INDEX),
        lower=np.empty(entries),
        upper=np.empty(entries),
        inside=np.empty(entries),
        outside=np.empty(entries),
        edges=np.empty((edges, 7), np.int32),
        mass=np.empty(edges),
        best=np.empty(2 * entries),
        back=np.empty(2 * entries, np.int32),
        dense=np.zeros((2, states)),
        merit=np.zeros(states),
        slot=np.zeros(states, INDEX),
        kept=np.zeros(states, bool),
        is_open=np.zeros(tables.symbols, bool),
        opened=np.zeros(tables.symbols, INDEX),
        head_of=np.zeros(tables.symbols, INDEX),
        matches=np.empty((rows, 3), INDEX),
        row_value=np.zeros(rows),
        row_stamp=np.zeros(rows, np.int64),
        touched=np.empty(rows, INDEX),
        edge_of=np.zeros(tables.rules, np.int64),
        stack=np.zeros((2 * words + 2, 4), np.int64),
    )


@unchecked_kernel
def entries_of(chart: Chart, level: int, start: int, end: int) -> tuple[int, int]:
    return chart.cells[level & 1, start, end, 0] + 0, chart.cells[level & 1, start, end, 1] + 0


@unchecked_kernel
def can_split(chart: Chart, level: int, start: int, split: int, end: int) -> bool:
    left, right = entries_of(chart, level, start, split), entries_of(chart, level, split, end)
    return left[0] < left[1] and right[0] < right[1]


@unchecked_kernel
def unary_rows(tables: Tables, level: int, state: int) -> range:
    pair = tables.pairs[state] + tables.start[level, tables.symbols]
    return range(tables.first[pair], tables.first[pair + 1])


@unchecked_kernel
def _note(chart: Chart, count: int, row: int, left: int, right: int) -> None:
    chart.matches[count, 0], chart.matches[count, 1], chart.matches[count, 2] = row, left, right


@unchecked_kernel
def join(chart: Chart, level: int, start: int, split: int, end: int) -> int:
    """List the rows that build an open symbol from two cells, and return how many there are."""
    tables, count = chart.tables, 0
    lefts, rights = entries_of(chart, level, start, split), entries_of(chart, level, split, end)
    for right in range(rights[0], rights[1]):
        chart.slot[chart.state[right]] = right
    least, most = chart.state[rights[0]], chart.state[rights[1] - 1]
    for left in range(lefts[0], lefts[1]):
        pairs = tables.pairs[chart.state[left]]
        first, last = tables.first[pairs + least], tables.first[pairs + most + 1]
        if last < first + 4 * (rights[1] - rights[0]):  # go through whichever list is shorter
            for row in range(first, last):
                right = chart.slot[tables.rows[row, RIGHT]]
                _note(chart, count, row, left, right)
                count += (right > 0) & chart.is_open[tables.rows[row, PARENT]]
        else:
            for right in range(rights[0], rights[1]):
                pair = pairs + chart.state[right]
                for row in range(tables.first[pair], tables.first[pair + 1]):
                    _note(chart, count, row, left, right)
                    count += chart.is_open[tables.rows[row, PARENT]]
    for right in range(rights[0], rights[1]):
        chart.slot[chart.state[right]] = 0
    return count
