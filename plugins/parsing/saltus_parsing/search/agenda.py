"""Agenda parsing: pop the item of highest priority, and push what it builds.

An item is a state over a span, in one of two layers: built by a binary rule or a word, or by a
unary chain on top of that. A symbol's items over a span form a *block*, which is queued under its
best, so that a rule costs one update of the queue for all of its parent's states.
"""

import math
from typing import NamedTuple

import numpy as np

from saltus import unchecked_kernel
from saltus_parsing.arrays import Array
from saltus_parsing.grammar.evidence import Evidence
from saltus_parsing.grammar.nodes import packed
from saltus_parsing.grammar.tables import OFFSET, PARENT, RULE, Tables
from saltus_parsing.search import priorities as features
from saltus_parsing.search.heap import Heap, clear, demote, key_of, new_heap, promote
from saltus_parsing.search.job import Job
from saltus_parsing.search.priorities import INSIDE, STATE, STOP, SYMBOL, Priorities, Span

START, END, LABEL, UNARY, FIRST, BEST = range(6)  # the columns of `blocks`
BLOCKS, ITEMS, FIRST_WORD, LAST_WORD, FULL = range(5)  # of `counts`
GOAL = 0  # the block, and the item, that stands for stopping with the best whole tree so far
POPPED, LISTED = 1, 2  # a listed item is among the `edges` too
MAX_ITEMS = 6_000_000
TIE = 1e-9


class Agenda(NamedTuple):
    tables: Tables
    priorities: Priorities
    evidence: Evidence
    heap: Heap
    counts: Array
    block_at: Array  # int[start, end, layer, symbol]; 0 for none
    blocks: Array
    owner: Array  # the block of each item
    inside: Array  # the log score of its best derivation so far
    bonus: Array  # its priority, less the inside score's part
    pending: Array  # its priority while it waits, otherwise -inf
    popped: Array
    back: Array  # int[items, 3]: its children, or -1, and its rule
    edges: Array  # int[2, position, ...]: the popped items that start, and end, there
    edge_count: Array
    cell_best: Array  # for pruning
    scratch: Array
    stack: Array


def new_agenda(tables: Tables, priorities: Priorities, evidence: Evidence, words: int) -> Agenda:
    cells, states = words * (words + 1) // 2, int(tables.start[0, -1])
    items = min(2 * cells * states + 1, MAX_ITEMS)
    blocks = min(2 * cells * tables.symbols + 1, items)
    return Agenda(
        tables=tables,
        priorities=priorities,
        evidence=evidence,
        heap=new_heap(blocks),
        counts=np.zeros(5, np.int64),
        block_at=np.zeros((words, words + 1, 2, tables.symbols), np.uint32),
        blocks=np.zeros((blocks, 6), np.int32),
        owner=np.empty(items, np.uint32),
        inside=np.empty(items),
        bonus=np.empty(items),
        pending=np.empty(items),
        popped=np.empty(items, np.int8),
        back=np.empty((items, 3), np.int32),
        edges=np.empty((2, words + 1, 2 * words * states), np.int64),
        edge_count=np.zeros((2, words + 1), np.int64),
        cell_best=np.zeros((words, words + 1)),
        scratch=np.zeros(max(len(features.FEATURES), states)),
        stack=np.zeros((2 * words, 2), np.int64),
    )


@unchecked_kernel
def span_of(agenda: Agenda, start: int, end: int) -> Span:
    first = agenda.counts[FIRST_WORD]
    return Span(first + start, first + end, first, agenda.counts[LAST_WORD])


@unchecked_kernel
def size_of(agenda: Agenda, block: int) -> int:
    start, symbol = agenda.tables.start, agenda.blocks[block, LABEL]
    return 1 if block == GOAL else int(start[0, symbol + 1] + 0 - start[0, symbol])


@unchecked_kernel
def state_of(agenda: Agenda, item: int) -> int:
    block = agenda.owner[item]
    state: int = agenda.tables.start[0, agenda.blocks[block, LABEL]] + 0 + item
    return int(state - agenda.blocks[block, FIRST])


@unchecked_kernel
def _block(agenda: Agenda, start: int, end: int, unary: int, symbol: int) -> int:
    """Return a block, making it if it is new; 0 if there is no room."""
    if agenda.block_at[start, end, unary, symbol]:
        return int(agenda.block_at[start, end, unary, symbol] + 0)
    tables, priorities, evidence = agenda.tables, agenda.priorities, agenda.evidence
    block, first, base = agenda.counts[BLOCKS], agenda.counts[ITEMS], tables.start[0, symbol] + 0
    size = tables.start[0, symbol + 1] - base
    if first + size > len(agenda.inside):
        agenda.counts[FULL] = 1
        return 0
    agenda.counts[BLOCKS], agenda.counts[ITEMS] = block + 1, first + size
    agenda.block_at[start, end, unary, symbol] = block
    for column, value in enumerate((start + 0, end + 0, symbol + 0, unary + 0, first)):
        agenda.blocks[block, column] = value
    span = span_of(agenda, start, end)
    own = features.symbol_features(tables, priorities, evidence, span, symbol, unary)
    bonus = features.span_priority(priorities, evidence, span, agenda.scratch)
    bonus += features.weighed(priorities, SYMBOL, own)
    tags = features.tags_around(priorities, evidence, span)
    for place in range(size):
        item, own_state = first + place, features.state_features(priorities, tags, base + place)
        agenda.bonus[item] = bonus + features.weighed(priorities, STATE, own_state)
        agenda.inside[item] = agenda.pending[item] = -np.inf
        agenda.owner[item], agenda.popped[item] = block, 0
    return int(block)


@unchecked_kernel
def _offer(
    agenda: Agenda, block: int, scores: Array, below: float, back: tuple[int, int, int]
) -> None:
    """Push each item of a block that `below` plus its score improves, even a popped one."""
    first, best, key = agenda.blocks[block, FIRST], -1, key_of(agenda.heap, block)
    for place in range(size_of(agenda, block)):
        item, inside = first + place, below + scores[place]
        if inside > agenda.inside[item] + TIE:
            priority = agenda.priorities.weights[INSIDE] * inside + agenda.bonus[item]
            agenda.inside[item], agenda.pending[item] = inside, priority
            agenda.back[item, 0], agenda.back[item, 1], agenda.back[item, 2] = back
            if priority > key:
                best, key = item, priority
    if best >= 0:
        agenda.blocks[block, BEST] = best
        promote(agenda.heap, block, key)


@unchecked_kernel
def begin(agenda: Agenda, sentence: int) -> None:
    """Forget the last sentence, and push the words of this one."""
    evidence, blocks = agenda.evidence, agenda.blocks
    clear(agenda.heap)
    for at in range(1, agenda.counts[BLOCKS]):
        agenda.block_at[
            blocks[at, START], blocks[at, END], blocks[at, UNARY], blocks[at, LABEL]
        ] = 0
    first, last = evidence.first[sentence], evidence.first[sentence + 1]
    for at, value in enumerate((1, 1, first, last, 0)):
        agenda.counts[at] = value
    agenda.inside[GOAL] = agenda.pending[GOAL] = -np.inf
    agenda.owner[GOAL] = GOAL
    agenda.edge_count.fill(0)
    for word in range(last - first):
        agenda.cell_best[word].fill(-np.inf)
        for at in range(
            evidence.first_reading[first + word], evidence.first_reading[first + word + 1]
        ):
            block = _block(agenda, word, word + 1, 0, evidence.reading_tag[at] + 0)
            if block:
                for place in range(size_of(agenda, block)):
                    agenda.scratch[place] = math.log(evidence.lexical[at, place])
                _offer(agenda, block, agenda.scratch, 0.0, (-1, -1, -1))


@unchecked_kernel
def take(agenda: Agenda, item: int) -> None:
    """Take an item off the queue."""
    block, key = agenda.owner[item], -np.inf
    agenda.pending[item], first = -np.inf, agenda.blocks[block, FIRST]
    for other in range(first, first + size_of(agenda, block)):
        if agenda.pending[other] > key:
            agenda.blocks[block, BEST], key = other, agenda.pending[other]
    demote(agenda.heap, block, min(key, key_of(agenda.heap, block)))


@unchecked_kernel
def _offer_goal(agenda: Agenda, item: int, state: int) -> None:
    root, weights = agenda.tables.root[state], agenda.priorities.weights
    if root > 0 and agenda.inside[item] + math.log(root) > agenda.inside[GOAL] + TIE:
        agenda.inside[GOAL], agenda.back[GOAL, 0] = agenda.inside[item] + math.log(root), item
        priority = weights[INSIDE] * agenda.inside[GOAL] + agenda.bonus[item]
        agenda.pending[GOAL] = priority = priority + weights[STOP]
        if agenda.heap.place[GOAL]:
            demote(agenda.heap, GOAL, -np.inf)
        promote(agenda.heap, GOAL, priority)


@unchecked_kernel
def _is_outdone(agenda: Agenda, item: int) -> bool:
    """Tell whether the same state in the other layer already serves parents as well."""
    own = agenda.blocks[agenda.owner[item]]
    block = agenda.block_at[own[START], own[END], 1 - own[UNARY], own[LABEL]]
    twin = agenda.blocks[block, FIRST] + item - own[FIRST]
    return bool(
        block > 0 and agenda.popped[twin] == LISTED and agenda.inside[twin] >= agenda.inside[item]
    )


@unchecked_kernel
def expand(agenda: Agenda, item: int) -> None:
    """Put an item in the chart, and push all that it builds with those already there."""
    tables, block, state = agenda.tables, agenda.owner[item], state_of(agenda, item)
    start, end = agenda.blocks[block, START] + 0, agenda.blocks[block, END] + 0
    unary, words = agenda.blocks[block, UNARY], agenda.counts[LAST_WORD] - agenda.counts[FIRST_WORD]
    if end - start == words:
        _offer_goal(agenda, item, state)
    is_outdone = _is_outdone(agenda, item)
    if agenda.popped[item] < LISTED and not is_outdone:
        for side, position in enumerate((start, end)):
            agenda.edges[side, position, agenda.edge_count[side, position]] = state << 32 | item
            agenda.edge_count[side, position] += 1
    agenda.popped[item] = max(agenda.popped[item], POPPED if is_outdone else LISTED)
    for side in range(2 * is_outdone, 3 - unary):  # as a left child, as a right child, and alone
        position = start if side else end
        for at in range(1 if side == 2 else agenda.edge_count[side, position]):
            edge = (
                (tables.start[0, -1] + 0) << 32 if side == 2 else agenda.edges[side, position, at]
            )
            other = edge >> 32
            pair = tables.pairs[other] + state if side == 1 else tables.pairs[state] + other
            for row in range(tables.first[pair], tables.first[pair + 1]):
                left, right, i, j, below = item + 0, -1, start, end, agenda.inside[item]
                if side < 2:
                    other = edge & 0xFFFFFFFF
                    below += agenda.inside[other]
                    if side == 0:
                        right, j = other, agenda.blocks[agenda.owner[other], END] + 0
                    else:
                        left, right, i = other, left, agenda.blocks[agenda.owner[other], START] + 0
                parent = _block(agenda, i, j, int(side == 2), tables.rows[row, PARENT] + 0)
                if parent:
                    scores = tables.log_probability[tables.rows[row, OFFSET] :]
                    _offer(agenda, parent, scores, below, (left, right, tables.rows[row, RULE] + 0))


@unchecked_kernel
def write_tree(agenda: Agenda, job: Job, sentence: int) -> None:
    base, stack, depth = 2 * agenda.counts[FIRST_WORD] - sentence, agenda.stack, 1
    job.score[sentence] = agenda.inside[GOAL]
    stack[0, 0], stack[0, 1] = agenda.back[GOAL, 0], -1
    while depth:
        depth -= 1
        item, parent = stack[depth, 0], stack[depth, 1]
        label = agenda.blocks[agenda.owner[item], LABEL] + 0
        if agenda.blocks[agenda.owner[item], UNARY]:
            item, label = agenda.back[item, 0], agenda.tables.symbols + agenda.back[item, 2]
        node = 2 * agenda.blocks[agenda.owner[item], START]
        if agenda.back[item, 0] >= 0:
            node = 2 * agenda.blocks[agenda.owner[agenda.back[item, 0]], END] - 1
            for side in range(2):
                stack[depth, 0], stack[depth, 1] = agenda.back[item, side], node
                depth += 1
        job.nodes[base + node] = packed(node, parent, label)


@unchecked_kernel
def _is_pruned(agenda: Agenda, item: int, beam: float) -> bool:
    """Compare inside times prior with the span's best so far (Goodman 1997)."""
    start, end = agenda.blocks[agenda.owner[item], START], agenda.blocks[agenda.owner[item], END]
    merit = agenda.inside[item] + agenda.priorities.prior[state_of(agenda, item)]
    agenda.cell_best[start, end] = max(agenda.cell_best[start, end], merit)
    return bool(merit < agenda.cell_best[start, end] - beam)


@unchecked_kernel
def can_go_on(agenda: Agenda, job: Job) -> bool:
    return bool(agenda.heap.size[0] > 0 and agenda.counts[FULL] == 0 and not job.halt[0])


@unchecked_kernel
def parse_by_agenda(agenda: Agenda, job: Job, beam: float, pops_a_word: int) -> None:
    """Out of pops or of room, it settles for any whole tree that it has."""
    for sentence in job.todo:
        begin(agenda, sentence)
        pops, budget = 0, pops_a_word * (agenda.counts[LAST_WORD] - agenda.counts[FIRST_WORD])
        while pops < budget and can_go_on(agenda, job):
            item = agenda.blocks[agenda.heap.item[1], BEST] + 0
            pops += 1
            if item == GOAL:
                break
            take(agenda, item)
            if _is_pruned(agenda, item, beam):
                pops -= 1
            else:
                expand(agenda, item)
        job.pops[sentence] += pops
        if agenda.inside[GOAL] > -np.inf:
            write_tree(agenda, job, sentence)
