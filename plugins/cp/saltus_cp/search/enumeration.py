"""Tries every state of a problem that is small enough, which proves what is best."""

import math

import numpy as np

from saltus import Routine, Struct, struct, unchecked_kernel
from saltus_cp.engine.engine import Engine
from saltus_cp.engine.fields import Ints
from saltus_cp.engine.graph import Graph

MOST_READS = 2e7  # that all the states may take


def is_small(engine: Engine) -> bool:
    wiring = engine.graph.wiring
    sizes = np.asarray(wiring.size)[np.asarray(engine.candidates.open)]
    each = 30 + 4 * (len(wiring.member_node) + len(wiring.pair_other)) / max(len(sizes), 1)
    return bool(np.log(sizes).sum() <= math.log(MOST_READS / each))


@struct
class Enumeration(Struct):
    """It counts through the leaves that matter, as an odometer does."""

    graph: Graph
    leaves: Ints
    count: int
    best: Ints
    best_cost: float
    best_broken: int
    limit: float  # on the world's work
    is_done: bool
    run: Routine

    def __init__(self, engine: Engine) -> None:
        self.graph, self.leaves = engine.graph, np.array(engine.candidates.open)
        self.count, self.best = len(self.leaves), engine.items.values()
        self.best_cost, self.best_broken = math.inf, self.graph.wiring.nodes
        self.run = Routine(_run, self)
        np.asarray(self.graph.setting)[:] = 0
        self.graph.recount()


@unchecked_kernel
def _keeps_permutations(graph: Graph) -> bool:
    group = graph.wiring.group
    for leaf in range(graph.wiring.leaves):
        if group[leaf] >= 0:
            graph.holder[group[leaf] + graph.setting[leaf]] = leaf
    for leaf in range(graph.wiring.leaves):
        if group[leaf] >= 0 and graph.holder[group[leaf] + graph.setting[leaf]] != leaf:
            return False
    return True


@unchecked_kernel
def _run(own: Enumeration) -> None:
    graph = own.graph
    while not own.is_done and graph.world.work() < own.limit:
        is_level = graph.broken == own.best_broken and graph.whole_cost() < own.best_cost
        if (graph.broken < own.best_broken or is_level) and _keeps_permutations(graph):
            own.best_cost, own.best_broken = graph.whole_cost(), graph.broken
            for leaf in range(graph.wiring.leaves):
                own.best[leaf] = graph.setting[leaf]
        own.is_done = True
        for at in range(own.count):
            leaf = own.leaves[at]
            own.is_done = graph.setting[leaf] + 1 == graph.wiring.size[leaf]
            graph.stage(leaf, 0 if own.is_done else graph.setting[leaf] + 1)
            if not own.is_done:
                break
        graph.commit()
