"""Hierarchical A* (Pauls and Klein 2009): each level's outside scores guide the next finer one.

One agenda holds the inside and outside items of all levels. An inside item waits until the
outside item that it projects to has been popped.
"""

import math
from typing import NamedTuple

import numpy as np

from saltus import unchecked_kernel
from saltus_parsing.arrays import Array
from saltus_parsing.grammar.evidence import Evidence, add_reading
from saltus_parsing.grammar.nodes import packed
from saltus_parsing.grammar.tables import BASE, OFFSET, RULE, SIZE, Tables
from saltus_parsing.search.heap import Heap, clear, demote, key_of, new_heap, promote
from saltus_parsing.search.job import Job

LOWER, TOP, GOAL = range(3)  # layers: before any unary chain, after it, and after the root
INSIDE, OUTSIDE = range(2)
WORDS, FIRST_WORD, EDGES, FULL = range(4)  # of `counts`
MAX_EDGES = 12_000_000
MAX_VERTICES = 8_000_000


class Hierarchy(NamedTuple):
    """A *vertex* is a state in a layer of a cell, and an *item* is 2 * vertex + its side."""

    tables: Tables
    evidence: Evidence
    heap: Heap
    counts: Array
    level: Array  # of each state
    score: Array  # of each item
    popped: Array
    back: Array  # int[vertices, 3]: its children, or -1, and its rule
    last_edge: Array  # of each coarse vertex; its derivations, which outside scores flow down
    edges: Array  # int[edges, 3]: the one before, and the children
    weight: Array
    ready: Array  # int[2, level, position, ...]: popped top vertices that start, and end, there
    ready_count: Array
    cell_best: Array
    dense: Array
    stack: Array


def longest_for(tables: Tables) -> int:
    """Return the most words whose vertices fit."""
    return int(math.sqrt(MAX_VERTICES / (3 * len(tables.symbol)))) - 1


def new_hierarchy(tables: Tables, evidence: Evidence, words: int) -> Hierarchy:
    states, levels = len(tables.symbol), len(tables.start)
    vertices = words * (words + 1) * 3 * states
    edges = min(MAX_EDGES, (words**3 + 2) * (len(tables.probability) + 3 * states))
    return Hierarchy(
        tables,
        evidence,
        new_heap(2 * vertices),
        np.zeros(4, np.int64),
        np.repeat(np.arange(levels), tables.start[:, -1] - tables.start[:, 0]),
        np.zeros(2 * vertices),
        np.zeros(2 * vertices, bool),
        np.zeros((vertices, 3), np.int32),
        np.zeros(vertices, np.int32),
        np.zeros((edges, 3), np.int32),
        np.zeros(edges),
        np.zeros((2, levels, words + 1, words * states, 2), np.int32),
        np.zeros((2, levels, words + 1), np.int64),
        np.zeros((levels, words * (words + 1))),
        np.zeros(states),
        np.zeros((2 * words, 2), np.int64),
    )


@unchecked_kernel
def _vertex(work: Hierarchy, start: int, end: int, layer: int, state: int) -> int:
    vertex: int = ((start * (work.counts[WORDS] + 1) + end) * 3 + layer) * len(work.level) + state
    return vertex


@unchecked_kernel
def _parts(work: Hierarchy, vertex: int) -> tuple[int, int, int, int]:
    place, state = divmod(vertex + 0, len(work.level))
    start, end = divmod(place // 3, work.counts[WORDS] + 1)
    return start, end, place % 3, state


@unchecked_kernel
def _release(work: Hierarchy, vertex: int) -> None:
    """Queue an inside item, if its heuristic is known."""
    start, end, layer, state = _parts(work, vertex)
    if work.level[state] + 1 < len(work.tables.start):
        # A level's goal is kept at its first state.
        coarser = (
            work.tables.start[work.level[state] + 1, 0]
            if layer == GOAL
            else work.tables.coarser[state]
        )
        guide = 2 * (vertex - state + coarser) + OUTSIDE
        rest = work.score[guide] if work.popped[guide] else -np.inf
    else:
        before, first = work.evidence.best_before, work.counts[FIRST_WORD]
        rest = (
            before[first + work.counts[WORDS]]
            - before[first + end]
            + before[first + start]
            - before[first]
        )
    if work.score[2 * vertex] + rest > key_of(work.heap, 2 * vertex):
        promote(work.heap, 2 * vertex, work.score[2 * vertex] + rest)


@unchecked_kernel
def _flow_down(work: Hierarchy, outside: float, left: int, right: int) -> None:
    total = outside + work.score[2 * left] + (work.score[2 * right] if right >= 0 else 0.0)
    for child in (left + 0, right + 0):
        item = 2 * child + OUTSIDE
        if child >= 0 and not work.popped[item] and total > key_of(work.heap, item):
            work.score[item] = total - work.score[2 * child]
            promote(work.heap, item, total)


@unchecked_kernel
def _deduce(
    work: Hierarchy, vertex: int, weight: float, back: tuple[int, int, int], coarse: bool
) -> None:
    left, right, edge = back[0], back[1], work.counts[EDGES]
    if coarse and left >= 0:
        if work.popped[2 * vertex + OUTSIDE]:
            _flow_down(work, work.score[2 * vertex + OUTSIDE] + weight, left, right)
        elif edge == len(work.weight):
            work.counts[FULL] = 1
        else:
            work.edges[edge, 0], work.edges[edge, 1], work.edges[edge, 2] = (
                work.last_edge[vertex],
                left,
                right,
            )
            work.weight[edge], work.last_edge[vertex], work.counts[EDGES] = weight, edge, edge + 1
    weight += (work.score[2 * left] if left >= 0 else 0.0) + (
        work.score[2 * right] if right >= 0 else 0.0
    )
    if weight > work.score[2 * vertex] and not work.popped[2 * vertex]:
        work.score[2 * vertex] = weight
        work.back[vertex, 0], work.back[vertex, 1], work.back[vertex, 2] = back
        _release(work, vertex)


@unchecked_kernel
def _apply_rows(work: Hierarchy, pair: int, base: int, left: int, right: int, coarse: bool) -> None:
    rows, chances = work.tables.rows, work.tables.log_probability
    for row in range(work.tables.first[pair], work.tables.first[pair + 1]):
        for place in range(rows[row, SIZE] + 0):
            vertex, back = base + rows[row, BASE] + place, (left, right, rows[row, RULE] + 0)
            _deduce(work, vertex, chances[rows[row, OFFSET] + place], back, coarse)


@unchecked_kernel
def _build_up(work: Hierarchy, vertex: int) -> None:
    start, end, layer, state = _parts(work, vertex)
    tables, level = work.tables, work.level[state]
    if layer == GOAL:
        work.score[2 * vertex + OUTSIDE] = 0.0
        promote(work.heap, 2 * vertex + OUTSIDE, work.score[2 * vertex])
    elif layer == LOWER:
        base = _vertex(work, start, end, TOP, 0)
        _deduce(work, base + state, 0.0, (vertex, -1, -1), level > 0)
        _apply_rows(
            work, tables.pairs[state] + tables.start[level, -1], base, vertex, -1, level > 0
        )
    elif end - start == work.counts[WORDS]:
        if tables.root[state] > 0:
            goal = _vertex(work, start, end, GOAL, tables.start[level, 0])
            _deduce(work, goal, math.log(tables.root[state]), (vertex, -1, -1), level > 0)
    else:
        for side in range(2):
            own, meeting = (end, start) if side else (start, end)
            at = work.ready_count[side, level, own]
            work.ready[side, level, own, at, 0], work.ready[side, level, own, at, 1] = (
                state,
                meeting,
            )
            work.ready_count[side, level, own] += 1
            for at in range(work.ready_count[side, level, meeting]):
                other, far = (
                    work.ready[side, level, meeting, at, 0],
                    work.ready[side, level, meeting, at, 1] + 0,
                )
                pair = tables.pairs[other] + state if side else tables.pairs[state] + other
                if tables.first[pair] < tables.first[pair + 1]:
                    partner = _vertex(work, min(far, meeting), max(far, meeting), TOP, other)
                    left, right = (partner, vertex) if side else (vertex, partner)
                    base = _vertex(work, min(far, start), max(far, end), LOWER, 0)
                    _apply_rows(work, pair, base, left, right, level > 0)


@unchecked_kernel
def _guide(work: Hierarchy, vertex: int) -> None:
    """Pass an outside score down, and release the finer items that waited for it."""
    tables, edge = work.tables, work.last_edge[vertex]
    while edge:
        outside = work.score[2 * vertex + OUTSIDE] + work.weight[edge]
        _flow_down(work, outside, work.edges[edge, 1], work.edges[edge, 2])
        edge = work.edges[edge, 0]
    _, _, layer, state = _parts(work, vertex)
    starts, symbol = tables.start[work.level[state] - 1], tables.symbol[state]
    for finer in range(starts[symbol] + 0, starts[symbol + 1] + 0):
        if layer == GOAL or tables.coarser[finer] == state:
            _release(work, vertex - state + finer)


@unchecked_kernel
def _begin(work: Hierarchy, sentence: int) -> None:
    evidence, tables, first = work.evidence, work.tables, work.evidence.first[sentence]
    words = evidence.first[sentence + 1] - first
    for at, value in enumerate((words, first, 1, 0)):
        work.counts[at] = value
    clear(work.heap)
    for vertex in range(_vertex(work, words, 0, LOWER, 0)):
        work.score[2 * vertex] = work.score[2 * vertex + 1] = -np.inf
        work.popped[2 * vertex] = work.popped[2 * vertex + 1] = work.last_edge[vertex] = 0
    work.ready_count.fill(0)
    work.cell_best.fill(-np.inf)
    for word in range(words):
        for at in range(
            evidence.first_reading[first + word], evidence.first_reading[first + word + 1]
        ):
            for level in range(len(tables.start)):
                add_reading(tables, level, evidence, at, work.dense)
        for state in range(len(work.dense)):
            if work.dense[state] > 0:
                vertex = _vertex(work, word, word + 1, LOWER, state)
                _deduce(work, vertex, math.log(work.dense[state]), (-1, -1, -1), False)
                work.dense[state] = 0.0


@unchecked_kernel
def _write_tree(work: Hierarchy, job: Job, sentence: int, goal: int) -> None:
    stack, back, depth = work.stack, work.back, 1
    job.score[sentence], stack[0, 0], stack[0, 1] = work.score[2 * goal], back[goal, 0], -1
    while depth:
        depth -= 1
        top, parent = stack[depth, 0], stack[depth, 1]
        start, _, _, state = _parts(work, top)
        label = (
            work.tables.symbol[state] + 0
            if back[top, 2] < 0
            else work.tables.symbols + back[top, 2]
        )
        node, lower = 2 * start, back[top, 0]
        if back[lower, 0] >= 0:
            node = 2 * _parts(work, back[lower, 0])[1] - 1
            for side in range(2):
                stack[depth, 0], stack[depth, 1] = back[lower, side], node
                depth += 1
        job.nodes[2 * work.counts[FIRST_WORD] - sentence + node] = packed(node, parent, label)


@unchecked_kernel
def parse_by_hierarchy(work: Hierarchy, job: Job, beam: float) -> None:
    """`beam` drops an inside item so far below the best of its span, at every level alike."""
    for sentence in job.todo:
        _begin(work, sentence)
        goal = _vertex(work, 0, work.counts[WORDS], GOAL, 0)
        while work.heap.size[0] > 0 and work.counts[FULL] == 0 and not job.halt[0]:
            item, key = work.heap.item[1] + 0, work.heap.key[1]
            demote(work.heap, item, -np.inf)
            work.popped[item] = True
            place, state = divmod(item >> 1, len(work.level))
            best = max(work.cell_best[work.level[state], place // 3], key)
            work.cell_best[work.level[state], place // 3] = best
            if item & 1 == INSIDE and key < best - beam and place % 3 != GOAL:
                continue
            job.pops[sentence] += 1
            if item == 2 * goal:
                _write_tree(work, job, sentence, goal)
                break
            if item & 1 == INSIDE:
                _build_up(work, item >> 1)
            else:
                _guide(work, item >> 1)
