"""Finds the mappings that explain each dependency (Singh 2009, 3.4.3)."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from saltus.compiler.kernel import kernel
from saltus.compiler.layout import Array
from saltus.compiler.routine import Routine, execute
from saltus.compiler.struct import Struct, struct
from saltus.discovery.dependencies import Dependencies
from saltus.moves.mapping import Link, Mapping
from saltus.moves.move import Move
from saltus.parts.part import Binder
from saltus.search.trajectory import Ragged, Trajectory
from saltus.state.variables import Variables
from saltus.state.world import World, value_in


@struct
class _Panel(Struct):
    """Each mapping's `explain`, bound for each step that a trajectory may contain."""

    world: World
    parent: Move
    children: list[Move]
    explain: list[Routine]  # by step, then by mapping


class _Lists(NamedTuple):
    starts: Array
    values: Array


class Explainer:
    """Explains trajectories that have the same steps and come from the same world, or file."""

    def __init__(
        self, like: Trajectory, mappings: Sequence[Mapping], binder: Binder | None
    ) -> None:
        self.replays = binder is not None and like._world is binder.world
        if binder is None or not self.replays:
            binder = Binder(_blank_world(like), None)
        self.mappings = [each for each in mappings if self.replays or each.stateless]
        panel = self.panel = _Panel()
        world = panel.world = binder.world
        panel.parent = Move([])
        panel.children = [Move([world._kinds[k] for k in kinds]) for kinds in like._signatures]
        panel.explain = [
            binder.bind(mapping, mapping.explain, Link(world, panel.parent, child))
            for child in panel.children
            for mapping in self.mappings
        ]

    def choices(self, trajectory: Trajectory, graph: Dependencies) -> Array:
        """Return int[edge, mapping]: how many choices the mapping had, or 0 if none fits.

        A mapping sees the state just before the child, when the trajectory can be replayed.
        """
        choices = np.zeros((len(graph.child), len(self.mappings)), np.int64)
        writes = Ragged(np.zeros(len(trajectory) + 1, np.int64), np.zeros(0, np.int64))
        world, present = self.panel.world, self.panel.world._snapshot()
        if self.replays and trajectory._start is not None and trajectory._writes is not None:
            world._restore(trajectory._start)
            writes = trajectory._writes
        lists = [
            _Lists(r.starts, r.values) for r in (trajectory._arguments, trajectory._changed, writes)
        ]
        try:
            execute(_explain, self.panel, trajectory._moves, *lists, graph, choices)
        finally:
            world._restore(present)
        return choices


def _blank_world(trajectory: Trajectory) -> World:
    """Return a world with a trajectory's variables in the same cells, and no state."""
    world = World()
    for kind, cells in sorted(trajectory._kinds.items(), key=lambda each: each[1].start):
        world._allocate(cells.start - len(world._cells), 0)
        Variables(world, kind, len(cells))
    return world


@kernel
def _explain(
    panel: _Panel,
    steps: Array,
    arguments: _Lists,
    changed: _Lists,
    writes: _Lists,
    graph: Dependencies,
    choices: Array,
) -> None:
    replayed, mappings = 0, choices.shape[1]
    for edge in range(len(graph.child)):
        child, parent = graph.child[edge], graph.parent[edge]
        for at in range(replayed, writes.starts[child]):
            entry = writes.values[at]
            panel.world._cells[entry >> 32] = value_in(entry)
        replayed = writes.starts[child]
        panel.parent._clear()
        for at in range(changed.starts[parent], changed.starts[parent + 1]):
            panel.parent._changed.push(changed.values[at])
        move = panel.children[steps[child]]
        for position in range(move._arity):
            cell = arguments.values[arguments.starts[child] + position]
            move.arguments[position] = cell - move._kinds[position]._first
        for mapping in range(mappings):
            choices[edge, mapping] = panel.explain[steps[child] * mappings + mapping].run()


def most_specific(choices: Array, breadth: Array) -> Any:
    """Return each edge's mapping with the fewest choices, or -1 where none explains it.

    A tie goes to the mapping that explains the fewest edges in all (`breadth`), then to the first.
    """
    if choices.shape[1] == 0:
        return np.full(len(choices), -1)
    order = np.argsort(breadth, kind="stable")
    ranked = np.where(choices[:, order] > 0, choices[:, order], np.iinfo(np.int64).max)
    return np.where(choices.any(axis=1), order[ranked.argmin(axis=1)], -1)
