"""One episode of the agenda under a Boltzmann policy, mixed with an oracle (Jiang et al.)."""

import math
from typing import NamedTuple

import numpy as np

from saltus import World, unchecked_kernel
from saltus_parsing.arrays import Array
from saltus_parsing.search import agenda as chart
from saltus_parsing.search import priorities as features
from saltus_parsing.search.agenda import END, FIRST, GOAL, LABEL, START, UNARY, Agenda
from saltus_parsing.search.job import Job
from saltus_parsing.search.priorities import INSIDE, SPAN, STATE, STOP, SYMBOL


class Walk(NamedTuple):
    """An episode's settings, and what it records at each step."""

    oracle: Array  # int[items, 4]: start, end, layer and state of the items that the oracle wants
    share: float  # of actions that the oracle takes
    reach: float  # items whose priority is so far below the best are too unlikely to count
    gradients: Array  # float[steps, features]
    log_chances: Array  # of each action, under the policy
    taken: Array  # int[steps, 3]: start, end and label; -1 for a label at the goal
    places: Array  # scratch for walking the heap


@unchecked_kernel
def _add_block(agenda: Agenda, block: int, weight: float, out: Array) -> None:
    """Add the features that a block's items share."""
    span = chart.span_of(agenda, agenda.blocks[block, START], agenda.blocks[block, END])
    features.span_features(agenda.evidence, span, agenda.scratch)
    for at in range(SPAN, SYMBOL):
        out[at] += weight * agenda.scratch[at]
    symbol, unary = agenda.blocks[block, LABEL] + 0, agenda.blocks[block, UNARY] + 0
    own = features.symbol_features(
        agenda.tables, agenda.priorities, agenda.evidence, span, symbol, unary
    )
    for at in range(len(own)):
        out[SYMBOL + at] += weight * own[at]


@unchecked_kernel
def _add_item(agenda: Agenda, item: int, weight: float, out: Array) -> None:
    """Add an item's own features. The goal has those of its tree's top item, and the stop's."""
    out[INSIDE] += weight * agenda.inside[item]
    if item == GOAL:
        item = agenda.back[GOAL, 0] + 0
        out[STOP] += weight
    block = agenda.owner[item]
    span = chart.span_of(agenda, agenda.blocks[block, START], agenda.blocks[block, END])
    tags = features.tags_around(agenda.priorities, agenda.evidence, span)
    own = features.state_features(agenda.priorities, tags, chart.state_of(agenda, item))
    for at in range(len(own)):
        out[STATE + at] += weight * own[at]


@unchecked_kernel
def _shared_block(agenda: Agenda, item: int) -> int:
    return int(agenda.owner[agenda.back[GOAL, 0] if item == GOAL else item] + 0)


@unchecked_kernel
def _sample(world: World, agenda: Agenda, walk: Walk, out: Array) -> tuple[int, float]:
    """Return a draw from the policy, and log Z. Put minus the expected features in `out`."""
    heap, total, chosen, waiting = agenda.heap, 0.0, GOAL, 1
    walk.places[0], best = 1, heap.key[1]
    while waiting:
        waiting -= 1
        place, mass = walk.places[waiting], 0.0
        first = agenda.blocks[heap.item[place], FIRST] + 0
        for item in range(first, first + chart.size_of(agenda, heap.item[place] + 0)):
            if agenda.pending[item] > best - walk.reach:
                weight = math.exp(agenda.pending[item] - best)
                _add_item(agenda, item, -weight, out)
                mass += weight
                if world.random() * (total + mass) < weight:
                    chosen = item
        _add_block(agenda, _shared_block(agenda, first), -mass, out)
        total += mass
        for child in range(2 * place, min(2 * place + 2, heap.size[0] + 1)):
            if heap.key[child] > best - walk.reach:
                walk.places[waiting] = child
                waiting += 1
    for at in range(len(out)):
        out[at] /= max(total, 1e-300)
    if total == 0:  # a negative weight on the inside score can leave a key too high
        return agenda.blocks[heap.item[1], chart.BEST] + 0, best
    return chosen, best + math.log(total)


@unchecked_kernel
def _ask_oracle(world: World, agenda: Agenda, walk: Walk, otherwise: int) -> int:
    """Draw among the oracle's waiting items as the policy would, and stop once there are none."""
    chosen, best = GOAL if agenda.pending[GOAL] > -np.inf else otherwise, -np.inf
    for at in range(len(walk.oracle)):
        state, symbol = walk.oracle[at, 3], agenda.tables.symbol[walk.oracle[at, 3]]
        block = agenda.block_at[walk.oracle[at, 0], walk.oracle[at, 1], walk.oracle[at, 2], symbol]
        item = agenda.blocks[block, FIRST] + state - agenda.tables.start[0, symbol]
        if block > 0 and not agenda.popped[item]:
            key = agenda.pending[item] - math.log(-math.log(world.random()))  # Gumbel's trick
            if key > best:
                chosen, best = item, key
    return chosen


@unchecked_kernel
def explore(world: World, agenda: Agenda, job: Job, sentence: int, walk: Walk) -> int:
    """Return the number of steps, which is at most the length of the walk's arrays."""
    chart.begin(agenda, sentence)
    steps = 0
    while steps < len(walk.taken) and chart.can_go_on(agenda, job):
        out = walk.gradients[steps]
        item, log_total = _sample(world, agenda, walk, out)
        if world.random() < walk.share:
            item = _ask_oracle(world, agenda, walk, item)
        walk.log_chances[steps] = agenda.pending[item] - log_total
        _add_item(agenda, item, 1.0, out)
        _add_block(agenda, _shared_block(agenda, item), 1.0, out)
        block = agenda.owner[item]
        label = agenda.blocks[block, LABEL] + 0
        if agenda.blocks[block, UNARY]:
            label = agenda.tables.symbols + agenda.back[item, 2]
        walk.taken[steps, 0], walk.taken[steps, 1] = (
            agenda.blocks[block, START],
            agenda.blocks[block, END],
        )
        walk.taken[steps, 2] = -1 if item == GOAL else label
        steps += 1
        if item == GOAL:
            break
        chart.take(agenda, item)
        chart.expand(agenda, item)
    job.score[sentence] = -np.inf
    if agenda.inside[GOAL] > -np.inf:
        chart.write_tree(agenda, job, sentence)
    return steps
