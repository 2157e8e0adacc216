"""Levels: the partition's items stand for a while for pieces of its groups.

The gain table knows how items combine, so the same proposers and options serve every level.
"""

from typing import Any, NamedTuple

import numpy as np

from saltus import Adjacency, Routine, Search, Struct, kernel, struct
from saltus_strategies.fields import Array, FloatPointer, Int32Pointer, Int64Pointer
from saltus_strategies.tables.group_table import UNMET, GroupTable, Level

END = -1
SHRINKAGE = 0.03  # share of the items with an edge that a level must do away with
OVERHEAD = 30_000  # reads that take as long as Python does to change level
BLOCK = 1 << 14  # items that are shuffled among themselves, so that reads stay near each other


@struct
class _Pieces(Struct):
    """Scratch for making a coarser level, and that level."""

    piece: Int32Pointer  # by item
    order: Int32Pointer
    label: Int32Pointer  # by piece
    first: Int32Pointer
    mass: FloatPointer
    skew: FloatPointer
    held: Int32Pointer
    start: Int64Pointer
    other: Int32Pointer
    weight: FloatPointer


@kernel
def _grow(table: GroupTable, pieces: _Pieces) -> None:
    """Each lone item joins a piece of its own group: the best, by a random share of its gain."""
    edges, piece, order, link = table.edges, pieces.piece, pieces.order, table.link
    for item in range(edges.count):
        piece[item], pieces.mass[item], pieces.held[item] = item, table.mass[item], table.held[item]
        pieces.skew[item] = table.skew[item]
        at = item - table.world.randint(item % BLOCK + 1)
        order[item] = order[at]
        order[at] = item
    for turn in range(edges.count):
        item, count = order[turn], 0
        if pieces.held[item] != table.held[item]:
            continue
        for edge in range(edges.start[item], edges.start[item + 1]):
            if table.label[edges.other[edge]] == table.label[item]:
                count = table.meet(piece[edges.other[edge]], edges.weight[edge], count)
        best, mass, held = 0.0, table.mass[item], table.held[item]
        for at in range(count):
            near = table.met[at]
            gain = link[near] + table.fit(mass, held, pieces.mass[near], pieces.held[near])
            gain -= table.skew_repulsion * table.skew[item] * pieces.skew[near]
            gain = (gain - table.fit(mass, held, 0.0, 0)) * table.world.random()
            link[near] = UNMET
            if gain > best:
                best, piece[item] = gain, near
        if piece[item] != item:
            pieces.mass[piece[item]] += mass
            pieces.skew[piece[item]] += table.skew[item]
            pieces.held[piece[item]] += held


@kernel
def _number(labels: Any, count: int, scratch: Any) -> int:
    """Number the labels from 0, in the order that they appear, and return how many there are."""
    distinct = 0
    for at in range(count):
        scratch[at] = -1
    for at in range(count):
        if scratch[labels[at]] < 0:
            scratch[labels[at]] = distinct
            distinct += 1
        labels[at] = scratch[labels[at]]
    return distinct


@kernel
def _count_pieces(table: GroupTable, pieces: _Pieces) -> int:
    return _number(pieces.piece, table.edges.count, pieces.first)


@kernel
def _contract(table: GroupTable, pieces: _Pieces) -> None:
    """Add up the edges between pieces. Each piece takes its items' group."""
    edges, piece, following, first = table.edges, pieces.piece, pieces.order, pieces.first
    count = _number(table.label, edges.count, first)
    for item in range(edges.count):
        first[item], count = END, max(count, piece[item] + 1)
    for item in range(edges.count - 1, -1, -1):
        following[item], first[piece[item]] = first[piece[item]], item
    pieces.start[0] = 0
    for own in range(count):
        item, met, pieces.mass[own], pieces.held[own] = first[own], 0, 0.0, 0
        pieces.label[own], pieces.skew[own] = table.label[item], 0.0
        while item != END:
            pieces.mass[own] += table.mass[item]
            pieces.skew[own] += table.skew[item]
            pieces.held[own] += table.held[item]
            for edge in range(edges.start[item], edges.start[item + 1]):
                if piece[edges.other[edge]] != own:
                    met = table.meet(piece[edges.other[edge]], edges.weight[edge], met)
            item = following[item]
        end = pieces.start[own]
        for at in range(met):
            near = table.met[at]
            pieces.other[end + at], pieces.weight[end + at] = near, table.link[near]
            table.link[near] = UNMET
        pieces.start[own + 1] = end + met


@kernel
def _regroup(table: GroupTable) -> None:
    table.partition.regroup(table.label, _number(table.label, table.edges.count, table.met))


@kernel
def _score(table: GroupTable) -> float:
    """Return the partition's score, up to a constant of the level."""
    edges, label, score = table.edges, table.label, 0.0
    for item in range(edges.count):
        for edge in range(edges.start[item], edges.start[item + 1]):
            score += edges.weight[edge] * (label[edges.other[edge]] == label[item]) / 2
        score += table.by_size[table.size[item]] - table.repulsion * table.volume[item] ** 2 / 2
        score -= table.skew_repulsion * table.tilt[item] ** 2 / 2
    table.world.spend(edges.start[edges.count] + edges.count)
    return score


class _Finer(NamedTuple):
    level: Level
    piece: Array


class Levels:
    """A stack of levels, of which the partition and its table show the top one."""

    def __init__(self, search: Search) -> None:
        self.search, self.table, self.finer = search, search.table, list[_Finer]()
        table, count = self.table, self.table.edges.count
        pieces = self._pieces = _Pieces()
        pieces.piece, pieces.order, pieces.label, pieces.first, pieces.held = np.zeros((5, count))
        pieces.mass = pieces.start = pieces.other = pieces.weight = np.zeros(count)
        pieces.skew = np.zeros(count)
        self._grow, self._count, self._contract = (
            Routine(each, table, pieces) for each in (_grow, _count_pieces, _contract)
        )
        self._regroup, self._score = Routine(_regroup, table), Routine(_score, table)

    def labels(self) -> Array:
        return np.array(self.table.label[: self.table.edges.count])

    def assign(self, labels: Array) -> float:
        """Regroup this level's items, by labels below their number. Return the change in score."""
        before = self._score.run()
        self._group(labels)
        return self._score.run() - before

    def coarsen(self, piece: Array | None = None) -> bool:
        """Go up a level, unless that would be much the same. Pieces must lie within groups."""
        table, pieces, edges = self.table, self._pieces, self.table.edges
        if piece is None:
            self._grow.run()
        else:
            np.asarray(pieces.piece)[: edges.count] = piece
        count = int(self._count.run())
        table.world.spend(OVERHEAD + 4 * len(edges.other) + 20 * edges.count)
        if edges.count - count <= SHRINKAGE * np.count_nonzero(np.diff(edges.start)):
            return False
        room = min(len(edges.other), count * count)
        start, other, weight = np.empty(count + 1, int), np.empty(room, np.int32), np.empty(room)
        pieces.start, pieces.other, pieces.weight = start, other, weight
        self._contract.run()
        self.finer.append(_Finer(table.level, np.array(pieces.piece[: edges.count])))
        coarse = Adjacency(start, other[: start[-1]], weight[: start[-1]])
        level = Level(
            coarse, *(np.array(e[:count]) for e in (pieces.mass, pieces.skew, pieces.held))
        )
        self._show(level, pieces.label[:count])
        return True

    def refine(self, depth: int) -> None:
        """Come down until so many levels lie below, with each item in its piece's group."""
        if len(self.finer) > depth:
            labels = self.labels()
            while len(self.finer) > depth:
                level, piece = self.finer.pop()
                labels = labels[piece]
            self._show(level, labels)

    def _show(self, level: Level, labels: Any) -> None:
        self.search.show_level(self.table.partition, level.edges if self.finer else None)
        self.table.use(level)
        self._group(labels)

    def _group(self, labels: Any) -> None:
        table = self.table
        np.asarray(table.label)[: len(labels)] = labels
        self._regroup.run()
        table.load()
        table.world.spend(10 * len(labels))
