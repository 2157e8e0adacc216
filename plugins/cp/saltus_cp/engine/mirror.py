"""Keeps a graph in step with the world, which undoes moves without telling anyone."""

from collections.abc import Sequence

import numpy as np

from saltus import Routine, Struct, Variables, World, struct, unchecked_kernel
from saltus_cp.engine.fields import Bytes, Ints
from saltus_cp.engine.graph import Graph
from saltus_cp.engine.weights import Weights


@struct
class Mirror(Struct):
    """The graph is not in the journal. It lags, and catches up when it is next read.

    So a rejected move costs one rating and no undoing. Only the leaves that the present move has
    changed, which are `dirty`, can differ from the world's, unless the world has jumped.
    """

    world: World
    graph: Graph
    weights: Weights
    sources: list[Variables]  # their variables, end to end, are the leaves
    source_count: int
    first_leaf: Ints  # by source
    is_listed: Bytes  # by source: it has the successors in Lists
    source_of: Ints  # by leaf
    dirty: Ints
    dirty_count: int
    is_dirty: Bytes
    moves: int
    jumps: int
    _rewind: Routine

    def __init__(self, graph: Graph, sources: Sequence[Variables], listed: Sequence[bool]) -> None:
        self.world, self.graph, self.weights = graph.world, graph, Weights(graph)
        self.sources, self.source_count, self.is_listed = list(sources), len(sources), listed
        counts = list(map(len, sources))
        self.first_leaf = np.cumsum([0, *counts])
        self.source_of = np.repeat(np.arange(len(sources)), counts)
        self.dirty, self.is_dirty = np.zeros((2, graph.wiring.leaves))
        self.jumps, self._rewind = -1, Routine(_rewind, self)

    def read(self, leaf: int, is_present: bool) -> int:
        """Return a leaf's value in the world: now, or when the world was last scored."""
        source = self.source_of[leaf]
        variables, index = self.sources[source], leaf - self.first_leaf[source]
        value: int = variables[index] if is_present else variables.before(index)
        if not 0 <= value < self.graph.wiring.size[leaf]:
            if not self.is_listed[source]:
                raise ValueError("a variable has left its `values`, on which the expressions rely")
            return int(index)  # a place that is left out follows itself
        return value

    def rewind(self) -> None:
        """Put the graph in the state that was last scored."""
        self._rewind.run()

    def stage_changes(self) -> None:
        """Stage what has changed since then."""
        for source in range(self.source_count):
            for index in self.sources[source].changed():
                leaf = self.first_leaf[source] + index
                self.graph.stage(leaf, self.read(leaf, True))
                if not self.is_dirty[leaf]:
                    self.is_dirty[leaf], self.dirty[self.dirty_count] = 1, leaf
                    self.dirty_count += 1

    def catch_up(self) -> None:
        """Put the graph in the present state."""
        self.rewind()
        self.stage_changes()
        if self.graph.staged:
            self.graph.commit()

    def reload(self) -> None:
        """The same, from nothing."""
        self.graph.staged = 0
        for leaf in range(self.graph.wiring.leaves):
            self.graph.setting[leaf] = self.read(leaf, True)
        self.stage_changes()  # only to note them as dirty
        self.graph.recount()
        self.jumps = self.world.jumps()


@unchecked_kernel
def _rewind(mirror: Mirror) -> None:
    graph, world = mirror.graph, mirror.world
    graph.staged = 0
    if mirror.jumps != world.jumps():
        for leaf in range(graph.wiring.leaves):
            graph.setting[leaf] = mirror.read(leaf, False)
        graph.recount()
        mirror.jumps = world.jumps()
    for at in range(mirror.dirty_count):
        leaf = mirror.dirty[at]
        value = mirror.read(leaf, False)
        if value != graph.setting[leaf]:
            graph.stage(leaf, value)
    world.spend(mirror.dirty_count)
    if graph.staged:
        graph.commit()
    if mirror.moves != world.moves():
        for at in range(mirror.dirty_count):
            mirror.is_dirty[mirror.dirty[at]] = 0
        mirror.moves, mirror.dirty_count, graph.worsened_count = world.moves(), 0, 0
        mirror.weights.follow()
