"""Counts the abstract sequences in trajectories (Singh 2009, 3.4.2 and 3.4.3)."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from saltus.compiler.layout import Array
from saltus.discovery.abstraction import Explainer, most_specific
from saltus.discovery.dependencies import Near, dependencies
from saltus.moves.mapping import Mapping
from saltus.moves.option import Step
from saltus.parts.part import Binder
from saltus.search.trajectory import Trajectory


class Tally(NamedTuple):
    occurrences: int
    weight: float


Counts = dict[tuple[Step, ...], Tally]  # keyed by steps and mappings, alternating
ANY = ""  # in place of a mapping: whichever, or none


class _Graph(NamedTuple):
    trajectory: Trajectory
    mappings: list[str]
    child: Array
    parent: Array
    choices: Array


def _graphs(
    trajectories: Sequence[Trajectory],
    mappings: Sequence[Mapping],
    binder: Binder | None,
    single_parent: bool,
    among: Callable[[Step], bool] | None = None,
    near: Near | None = None,
) -> Iterator[_Graph]:
    explainers: dict[object, Explainer] = {}
    for each in trajectories:
        key = (id(each._world), each._signatures, tuple(each._kinds.items()))
        if key not in explainers:
            explainers[key] = Explainer(each, mappings, binder)
        marked = np.array([among(step) for step in each._steps]) if among else None
        explainer = explainers[key]
        graph = dependencies(each, single_parent, marked, near if explainer.replays else None)
        names = [mapping.name for mapping in explainer.mappings]
        yield _Graph(each, names, *graph, explainer.choices(each, graph))


def _tail_weights(trajectory: Trajectory, moves: Array, tail: float) -> Array:
    """Weigh a move by how late it comes (section 6). The weights average about 1."""
    weights: Array = (1 + tail) * ((moves + 0.5) / len(trajectory)) ** tail
    return weights


def _add(counts: Counts, key: tuple[Step, ...], occurrences: int, weight: float) -> None:
    before = counts.get(key, Tally(0, 0.0))
    counts[key] = Tally(before.occurrences + int(occurrences), before.weight + float(weight))


def count_chains(
    trajectories: Sequence[Trajectory],
    mappings: Sequence[Mapping],
    binder: Binder | None,
    max_length: int,
    tail: float,
) -> Counts:
    """Count, for each move, the longest single-parent chain that ends there.

    A chain reaches back at most `max_length` moves, and stops at a link that no mapping explains.
    """
    graphs = list(_graphs(trajectories, mappings, binder, single_parent=True))
    breadth = dict.fromkeys((mapping.name for mapping in mappings), 0)
    for graph in graphs:
        for name, explained in zip(graph.mappings, (graph.choices > 0).sum(axis=0), strict=True):
            breadth[name] += explained
    # Trajectories with the same vocabulary are counted together, as rows of small integers.
    pooled: dict[tuple[tuple[Step, ...], tuple[str, ...]], list[tuple[Array, Array]]] = {}
    for graph in graphs:
        best = most_specific(graph.choices, np.array([breadth[name] for name in graph.mappings]))
        ends = graph.child[best >= 0]
        pooled.setdefault((graph.trajectory._steps, tuple(graph.mappings)), []).append(
            (_chain_rows(graph, best, max_length), _tail_weights(graph.trajectory, ends, tail))
        )
    counts: Counts = {}
    for (steps, names), parts in pooled.items():
        rows, weights = (np.concatenate(column) for column in zip(*parts, strict=True))
        for row, occurrences, weight in _distinct(rows, weights):
            codes = row[row >= 0][::-1]
            key = tuple((names if at % 2 else steps)[code] for at, code in enumerate(codes))
            _add(counts, key, occurrences, weight)
    return counts


def _chain_rows(graph: _Graph, best: Array, max_length: int) -> Array:
    """Return a row a chain, read backwards: step, mapping, step, ..., padded with -1."""
    explained, size = best >= 0, len(graph.trajectory)
    parent, mapping = np.full((2, size + 1), -1)  # index -1 is the "move" before a chain's start
    at = graph.child[explained]
    parent[at], mapping[at] = graph.parent[explained], best[explained]
    step = np.append(graph.trajectory._moves, -1)
    columns = [step[at]]
    for _ in range(max_length - 1):
        columns += [mapping[at], step[parent[at]]]
        at = parent[at]
    return np.column_stack(columns).astype(np.int32)


def _distinct(rows: Array, weights: Array) -> Iterator[tuple[Array, int, float]]:
    """Yield each distinct row with its count and total weight, in time linear in the rows."""
    label = np.zeros(len(rows), np.int64)
    for column in rows.T:
        code = label * (column.max(initial=0) + 2) + column + 1
        label = (np.cumsum(np.bincount(code) > 0) - 1)[code]
    occurrences = np.bincount(label)
    example = np.zeros(len(occurrences), np.int64)
    example[label] = np.arange(len(rows))
    return zip(rows[example], occurrences, np.bincount(label, weights), strict=True)


def count_links(
    trajectories: Sequence[Trajectory],
    mappings: Sequence[Mapping],
    binder: Binder | None,
    tail: float,
    among: Callable[[Step], bool] | None = None,
    near: Near | None = None,
) -> Counts:
    """Count every parent of every move, under every mapping that explains it.

    This shows what the single-parent rule hides: a merge usually has two parents. A mapping that
    needs a state which the trajectory lacks cannot be ruled out, so it counts everywhere.
    `among` picks the steps whose moves are looked at. Every link also counts under ANY.
    """
    counts: Counts = {}
    for graph in _graphs(trajectories, mappings, binder, False, among, near):
        steps, moves = graph.trajectory._steps, graph.trajectory._moves
        pairs = np.column_stack([moves[graph.parent], moves[graph.child]])
        weights = _tail_weights(graph.trajectory, graph.child, tail)
        explained = dict(zip(graph.mappings, graph.choices.T > 0, strict=True))
        for name in (*(each.name for each in mappings), ANY):
            rows = explained.get(name, slice(None))
            for (first, second), occurrences, weight in _distinct(pairs[rows], weights[rows]):
                _add(counts, (steps[first], name, steps[second]), occurrences, weight)
    return counts
