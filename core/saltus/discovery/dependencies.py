"""The dependency graph of a trajectory (Singh 2009, 3.4.1)."""

from typing import NamedTuple

import numpy as np

from saltus.compiler.kernel import kernel
from saltus.compiler.layout import Array
from saltus.compiler.routine import execute
from saltus.search.trajectory import Trajectory


class Dependencies(NamedTuple):
    """The graph's edges, in order of their child."""

    child: Array
    parent: Array


class Near(NamedTuple):
    """Each cell's factor neighbours, as cells."""

    start: Array
    other: Array


def dependencies(
    trajectory: Trajectory,
    single_parent: bool,
    among: Array | None = None,
    near: Near | None = None,
) -> Dependencies:
    """A move's parents are the last writers of its arguments.

    With `single_parent`, moves that have several lose their edges, and so begin chains (3.4.2).
    `among` marks the steps to consider: the moves of others are passed over. With `near`, the
    latest writer of an argument's factor neighbours is a parent too.
    """
    arguments, changed = trajectory._arguments, trajectory._changed
    cells = max((each.stop for each in trajectory._kinds.values()), default=0)
    graph = Dependencies(*np.zeros((2, 2 * len(arguments.values)), np.int64))
    writer = np.full(cells, -1)
    lists = (arguments.starts, arguments.values, changed.starts, changed.values)
    counted = np.ones(len(trajectory), bool) if among is None else among[trajectory._moves]
    near = near or Near(np.zeros(cells + 1, np.int64), np.zeros(0, np.int64))
    count = int(execute(_find_edges, *lists, np.flatnonzero(counted), near, writer, graph))
    child, parent = graph.child[:count], graph.parent[:count]
    keep = np.bincount(child)[child] == 1 if single_parent else slice(None)
    return Dependencies(child[keep], parent[keep])


@kernel
def _find_edges(
    argument_start: Array,
    arguments: Array,
    changed_start: Array,
    changed: Array,
    moves: Array,
    near: Near,
    writer: Array,
    graph: Dependencies,
) -> int:
    count = 0
    for move in moves:
        first = count
        for at in range(argument_start[move], argument_start[move + 1]):
            cell, latest = arguments[at], -1
            for other in near.other[near.start[cell] : near.start[cell + 1]]:
                latest = max(latest, writer[other])
            for parent in (writer[cell], latest):
                is_new = parent >= 0
                for edge in range(first, count):
                    is_new &= graph.parent[edge] != parent
                if is_new:
                    graph.child[count], graph.parent[count] = move, parent
                    count += 1
        for at in range(changed_start[move], changed_start[move + 1]):
            writer[changed[at]] = move
    return count
