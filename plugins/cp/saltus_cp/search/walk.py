"""A walk that holds the cost below the best so far, and mends broken rows one at a time.

It always moves, and the weights of the rows that stay broken push it out of a local optimum. On a
covering problem it is row-weighting local search (Gao et al. 2015).
"""

import math

import numpy as np

from saltus import Routine, Struct, struct, unchecked_kernel
from saltus_cp.algebra.program import SUM
from saltus_cp.engine.engine import Engine
from saltus_cp.engine.fields import Bytes, Floats, Ints
from saltus_cp.engine.graph import Graph
from saltus_cp.engine.pick import BY_SUM, SAVING, SPENDING
from saltus_cp.engine.rater import Rater
from saltus_cp.search.support import Support

FORGETTING = 0.5  # share of what the weights have gained that they keep
STIFF = 9.0  # the least weight of a ceiling. With less, a walk parks its trouble above them.
EASY, BOLDEST = 20, 0.02  # steps for each leaf, and the share of the cost that ceilings ask for
SAMPLES = 100  # of the leaves, for one that saves cost
PRICING = 0.01  # weight of the latest saving in the price of the cost


@struct
class Walk(Struct):
    """It changes the graph, and not the world."""

    graph: Graph
    rater: Rater
    support: Support
    tenure: int  # turns for which a move is not undone, at most
    memory: float  # rises for each row, after which the weights forget
    rise: float  # of a broken row's weight, which is 1 at first
    by_ratio: bool  # a row is mended by the move that gains most for its cost
    rises: float
    savings: int
    margin: float  # that the ceilings ask for
    patience: int  # the turn from which they ask for the least again
    tie: float
    goal: float  # a cost that cannot be beaten
    limit: float  # on the world's work
    is_fresh: bool  # others have used the graph since the last run
    has_saved: bool  # in the latest step
    plain_regret: Floats  # by choice: above 0 if another of its leaf costs less
    dear: Ints  # the leaves that have such a choice
    dear_count: int
    dear_at: Ints
    best: Ints
    best_cost: float
    best_broken: int
    stale: Ints  # the leaves that have moved since the best state
    stale_count: int
    is_stale: Bytes
    run: Routine

    def __init__(self, engine: Engine) -> None:
        self.graph, wiring = engine.graph, engine.graph.wiring
        self.dear, self.dear_at, self.best, self.stale, self.is_stale = np.zeros((5, wiring.leaves))
        self.rater = Rater(self.graph, engine.candidates, np.zeros(wiring.leaves))
        self.support, self.plain_regret = Support(self.graph), np.ones(wiring.choices)
        self.rater.support, self.rater.has_support = np.asarray(self.support.weight), True
        self.best_cost, self.best_broken, self.run = math.inf, wiring.nodes, Routine(_run, self)


@unchecked_kernel
def _list_if_dear(walk: Walk, leaf: int) -> None:
    first, at = walk.graph.wiring.first_choice[leaf], walk.dear_at[leaf]
    is_dear = first < 0 or walk.plain_regret[first + walk.graph.setting[leaf]] > 0
    if is_dear and at < 0:
        walk.dear[walk.dear_count], walk.dear_at[leaf] = leaf, walk.dear_count
        walk.dear_count += 1
    elif at >= 0 and not is_dear:
        walk.dear_count -= 1
        last = walk.dear[walk.dear_count]
        walk.dear[at], walk.dear_at[last], walk.dear_at[leaf] = last, at, -1


@unchecked_kernel
def _take(walk: Walk) -> None:
    """Make the move that was picked."""
    graph, wiring, found = walk.graph, walk.graph.wiring, walk.rater.pick
    graph.stage_move(found.leaf, found.value)
    count, turns = graph.staged, graph.world.randint(walk.tenure + 1)
    for at in range(count):
        leaf, first = graph.staged_leaf[at], wiring.first_choice[graph.staged_leaf[at]]
        found.ban.forbid(leaf + 0, graph.setting[leaf] + 0, turns)
        found.moved[leaf] = found.ban.turn
        for sign in range(-1, 2 if first >= 0 else -1, 2):
            value = graph.setting[leaf] if sign < 0 else graph.staged_value[at]
            walk.support.toggle(first + value, sign)
        if not walk.is_stale[leaf]:
            walk.is_stale[leaf], walk.stale[walk.stale_count] = 1, leaf
            walk.stale_count += 1
    graph.commit()
    for at in range(count):
        _list_if_dear(walk, graph.staged_leaf[at])


@unchecked_kernel
def _lower_ceilings(walk: Walk) -> None:
    """Ask for twice as much if the last gain came easily, and otherwise for the least."""
    turn = walk.rater.pick.ban.turn
    is_easy = turn < walk.patience
    walk.margin = min(2 * walk.margin + walk.tie, BOLDEST * abs(walk.best_cost)) if is_easy else 0.0
    walk.patience = turn + EASY * walk.graph.wiring.leaves
    walk.graph.note_peaks()
    walk.graph.place_ceilings(walk.margin)


@unchecked_kernel
def _keep_if_best(walk: Walk) -> None:
    graph = walk.graph
    if graph.broken > walk.best_broken:
        return
    if graph.broken < walk.best_broken or graph.whole_cost() < walk.best_cost - walk.tie:
        walk.best_cost, walk.best_broken = graph.whole_cost(), graph.broken
        for at in range(walk.stale_count):
            leaf = walk.stale[at]
            walk.best[leaf], walk.is_stale[leaf] = graph.setting[leaf], 0
        walk.stale_count = 0
        if not graph.broken:
            _lower_ceilings(walk)


@unchecked_kernel
def _is_too_dear(walk: Walk) -> bool:
    """A peak counts as if it were down at its ceilings, which see to that themselves."""
    graph, cost = walk.graph, walk.graph.cost
    for peak in range(graph.wiring.peaks):
        top = min(graph.high[graph.wiring.peak_start[peak]], graph.total[graph.peak_holder[peak]])
        cost += graph.peak_price(peak) * top
    return not walk.best_broken and cost >= walk.best_cost - walk.tie


@unchecked_kernel
def _find_saving(walk: Walk) -> bool:
    """Rate some moves that may lower the cost, and tell whether one does."""
    graph, wiring, rater, world = walk.graph, walk.graph.wiring, walk.rater, walk.graph.world
    found, soft = rater.pick, wiring.nodes - wiring.first_cost - wiring.features
    found.ranking = SAVING
    rater.start()
    for _ in range(SAMPLES if soft else 0):
        node = wiring.first_cost + world.randint(wiring.nodes - wiring.first_cost)
        if wiring.op[node] != SUM and (graph.value[node] > 0) == (graph.weight[node] > 0):
            rater.mend(node)
            break
    began, is_all = world.work(), walk.dear_count <= SAMPLES
    for at in range(min(walk.dear_count, SAMPLES)):
        rater.rate(walk.dear[at if is_all else world.randint(walk.dear_count)], -1)
        if world.work() > began + SAMPLES:
            break
    saves = found.leaf >= 0 and found.cost < 0
    if saves and found.charge > 0:
        walk.savings += 1
        found.price += max(PRICING, 1 / walk.savings) * (found.charge / -found.cost - found.price)
    return saves


@unchecked_kernel
def _raise_weights(walk: Walk) -> None:
    graph, wiring = walk.graph, walk.graph.wiring
    for at in range(graph.faults):
        row = graph.fault[at]
        graph.weight[row] += walk.rise / wiring.unit[row]
        if row < wiring.first_plain:
            walk.support.spread(row, walk.rise)
    walk.rises += graph.faults
    if walk.best_broken:
        walk.rater.pick.price *= 1 - PRICING
    graph.world.spend(graph.faults)


@unchecked_kernel
def _forget(walk: Walk) -> None:
    graph, wiring = walk.graph, walk.graph.wiring
    for row in range(wiring.first_row, wiring.first_cost):
        first = 1.0 if row < wiring.first_ceiling else STIFF
        rises = math.floor(
            FORGETTING * (graph.weight[row] * wiring.unit[row] - first) / walk.rise + 1e-9
        )
        graph.weight[row] = (first + walk.rise * max(rises, 0)) / wiring.unit[row]
    walk.rises *= FORGETTING
    graph.world.spend(wiring.first_cost - wiring.first_row)


@unchecked_kernel
def _step(walk: Walk) -> None:
    graph, rater, found = walk.graph, walk.rater, walk.rater.pick
    is_stuck, saves = walk.has_saved, not graph.faults or _is_too_dear(walk)
    walk.has_saved = saves and _find_saving(walk)
    if graph.faults and not walk.has_saved:
        found.ranking = SPENDING if walk.by_ratio else BY_SUM
        rater.start()
        rater.mend(graph.fault[graph.world.randint(graph.faults)] + 0)
        is_stuck |= found.leaf < 0 or found.charge >= 0
    if found.leaf >= 0:
        _take(walk)
    if is_stuck and not walk.has_saved:
        _raise_weights(walk)
    found.ban.turn += 1
    graph.world.spend(20)


@unchecked_kernel
def _run(walk: Walk) -> None:
    graph, wiring = walk.graph, walk.graph.wiring
    if walk.is_fresh:
        walk.dear_count = 0
        for leaf in range(wiring.leaves):
            walk.dear_at[leaf] = -1
        for at in range(walk.rater.candidates.open_count):
            _list_if_dear(walk, walk.rater.candidates.open[at])
    while graph.world.work() < walk.limit:
        forgets = walk.rises > walk.memory * (wiring.first_cost - wiring.first_row)
        if forgets:
            _forget(walk)
        if forgets or walk.is_fresh:
            walk.support.recount()
            walk.is_fresh = False
        _keep_if_best(walk)
        if not walk.best_broken and walk.best_cost <= walk.goal:
            break
        if walk.margin and walk.rater.pick.ban.turn >= walk.patience:
            walk.margin = 0.0
            graph.place_ceilings(0.0)
        _step(walk)
    _keep_if_best(walk)
