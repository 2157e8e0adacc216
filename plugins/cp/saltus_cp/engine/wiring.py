"""A program as arrays: which nodes a change reaches, and which a node is made of."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from saltus import Struct, python_only, struct
from saltus_cp.algebra.forms import NODE, RANK, Form
from saltus_cp.algebra.program import LEAF, SUM, TABLE, Node, Program, Row
from saltus_cp.engine.fields import Bytes, Floats, Ints, Longs
from saltus_cp.engine.sinks import Sinks

Array = NDArray[Any]
LISTED = 256  # values of a leaf, up to which each has a choice even if no indicator names it
# How the values of a leaf are rated. A *flat* leaf reaches only sinks, so that needs no trial.
# It is SHARED if two of its values reach one row.
BY_TRIAL, FLAT, SHARED = range(3)


class _Edges(NamedTuple):
    source: Array
    target: Array
    weight: Array

    def where(self, kept: Array) -> "_Edges":
        return _Edges(*(each[kept] for each in self))


def _starts(owners: Array, count: int) -> Array:
    return np.cumsum(np.bincount(owners + 1, minlength=count + 1))


@struct
class Wiring(Struct):
    """The nodes come in this order: leaves, inner nodes, clauses, other rows, ceilings, costs.

    A *choice* is a node with one of its values. A linear edge passes on a node's value, a keyed
    edge a choice's indicator, and a bundle of edges one table's entries for a leaf and its others.
    """

    leaves: int
    first_row: int
    first_plain: int  # row that is no clause
    first_ceiling: int
    first_cost: int
    nodes: int
    peaks: int
    features: int
    choices: int
    # By node.
    op: Bytes
    level: Ints  # more than that of any input
    constant: Floats
    low: Floats
    high: Floats
    least: Floats
    most: Floats
    unit: Floats  # the typical weight of its members
    feature: Ints
    share: Floats
    first_choice: Ints  # or -1
    linear_start: Ints
    member_start: Ints
    # By leaf.
    size: Ints
    manner: Bytes
    group: Ints  # where the holders of its permutation's values start, or -1
    bundle_start: Ints
    # By choice, by bundle and by edge.
    keyed_start: Ints
    keyed_plain: Ints  # past the edges to inner nodes and to clauses
    keyed_target: Ints
    keyed_weight: Floats
    linear_target: Ints
    linear_weight: Floats
    bundle_target: Ints
    bundle_table: Longs
    bundle_width: Ints
    pair_start: Ints
    pair_other: Ints
    pair_weight: Floats
    member_node: Ints
    member_choice: Ints  # or -1
    member_weight: Floats  # 0 for a leaf in a pair
    tables: Floats
    # By peak.
    peak_start: Ints  # its first ceiling
    peak_feature: Ints
    peak_share: Floats
    peak_step: Floats  # the least gain: 1 for whole numbers, and otherwise 0

    def __init__(
        self, program: Program, leaves: Sequence[int], rows: Sequence[Row], costs: Sequence[Form]
    ) -> None:
        sinks = Sinks(program, rows, costs)
        self.labels, self.features = [row.label for row in sinks.rows], len(costs)
        ends = [*sinks.rows, *sinks.ceilings, *sinks.costs]
        levels = _levels(program, ends)
        self.leaves, self.first_row = len(leaves), len(leaves) + len(levels)
        self.first_plain = self.first_row + sum(row.is_clause for row in sinks.rows)
        self.first_ceiling = self.first_row + len(sinks.rows)
        self.first_cost = self.first_ceiling + len(sinks.ceilings)
        self.nodes = self.first_cost + len(sinks.costs)
        self.level = np.r_[np.zeros(self.leaves), list(levels.values())]
        number = np.full(len(program.nodes), -1)
        number[[*leaves, *levels]] = np.arange(self.first_row)
        made = [program.nodes[each] for each in (*leaves, *levels)]
        offsets = self._lay_out_tables(program)
        self._describe(made, ends, offsets)
        self._connect(program, [*made, *ends], number, offsets)
        self._share_out(program, sinks)
        group, first = np.full(self.leaves, -1), 0
        for members in program.groups:
            group[number[members]], first = first, first + len(members)
        self.group = group
        np.asarray(self.manner)[group >= 0] = BY_TRIAL

    @python_only
    def _lay_out_tables(self, program: Program) -> Array:
        """Return where each table starts. One on two leaves is followed by its transpose."""
        flat = [np.r_[e.ravel(), e.T.ravel()] if e.ndim > 1 else e for e in program.tables]
        self.tables = np.concatenate([np.zeros(0), *flat])
        return np.cumsum([0, *map(len, flat)])

    @python_only
    def _describe(self, made: list[Node], ends: list[Row], offsets: Array) -> None:
        every: list[Node | Row] = [*made, *ends]
        self.op = [each.op for each in every]
        self.constant = [each.form.constant for each in every]
        self.low = [offsets[int(e.low)] if e.op == TABLE else e.low for e in every]
        self.high = [each.high for each in every]
        self.least = [each.range.least for each in made]
        self.most = [each.range.most for each in made]
        self.size = np.asarray(self.most)[: self.leaves] + 1

    @python_only
    def _share_out(self, program: Program, sinks: Sinks) -> None:
        self.feature = [0] * self.first_cost + [each.feature for each in sinks.shares]
        self.share = [0] * self.first_cost + [each.weight for each in sinks.shares]
        self.peaks = len(sinks.peaks)
        self.peak_start = self.first_ceiling + np.cumsum([0, *(len(e.forms) for e in sinks.peaks)])
        self.peak_feature = [each.share.feature for each in sinks.peaks]
        self.peak_share = [each.share.weight for each in sinks.peaks]
        self.peak_step = [all(program.range(e).is_whole for e in p.forms) for p in sinks.peaks]

    @python_only
    def _connect(
        self, program: Program, every: list[Node | Row], number: Array, offsets: Array
    ) -> None:
        given = [getattr(each, "inputs", ()) or each.form.terms.items() for each in every]
        pairs = itertools.chain.from_iterable(given)
        read = np.fromiter(pairs, [("atom", np.int64), ("weight", float)])
        targets = np.repeat(np.arange(self.nodes), list(map(len, given)))
        edges = _Edges(read["atom"], targets, read["weight"])
        looked_up, direct = edges.where(edges.source < 0), edges.where(edges.source >= 0)
        rank, direct = (
            (direct.source & RANK) - 1,
            direct._replace(source=number[direct.source >> NODE]),
        )
        leaf, other, table = np.array(program.lookups, int).reshape(-1, 3)[~looked_up.source].T
        looked_up, is_pair = looked_up._replace(source=number[leaf]), other >= 0
        single, ranks = self._spread(looked_up.where(~is_pair), offsets[table[~is_pair]])
        keyed = _Edges(*map(np.concatenate, zip(direct.where(rank >= 0), single, strict=True)))
        keyed, choices = self._key(keyed, np.r_[rank[rank >= 0], ranks])
        linear = direct.where(rank < 0)
        order = np.argsort(linear.source, kind="stable")
        self.linear_start = _starts(linear.source, self.first_row)
        self.linear_target, self.linear_weight = linear.target[order], linear.weight[order]
        paired = self._bundle(
            looked_up.where(is_pair), number[other[is_pair]], offsets[table[is_pair]]
        )
        self._list_members(linear, keyed, choices, paired)
        self._choose_manners(linear, keyed, paired)

    @python_only
    def _spread(self, lookups: _Edges, offsets: Array) -> tuple[_Edges, Array]:
        """Return a keyed edge for each entry of these lookups that is not 0, and its rank."""
        sizes = np.asarray(self.size)[lookups.source]
        owner = np.repeat(np.arange(len(sizes)), sizes)
        ranks = np.arange(len(owner)) - (np.cumsum(sizes) - sizes)[owner]
        edges = lookups.where(owner)
        edges = edges._replace(
            weight=edges.weight * np.asarray(self.tables)[offsets[owner] + ranks]
        )
        return edges.where(edges.weight != 0), ranks[edges.weight != 0]

    @python_only
    def _key(self, edges: _Edges, ranks: Array) -> tuple[_Edges, Array]:
        """Return the edges in order, and their choices. Those of one choice and target merge."""
        sizes = np.asarray(self.most) - np.asarray(self.least) + 1
        has_choices = (np.asarray(self.op)[: self.first_row] == LEAF) & (sizes <= LISTED)
        has_choices[edges.source] = True
        sizes = np.where(has_choices, sizes, 0).astype(int)
        first, self.choices = np.cumsum(sizes) - sizes, int(sizes.sum())
        self.first_choice = np.where(has_choices, first, -1)
        keys = (first[edges.source] + ranks) * self.nodes + edges.target
        keys, kept, merged = np.unique(keys, return_index=True, return_inverse=True)
        choices, targets = np.divmod(keys, self.nodes)
        weights = np.bincount(merged, edges.weight, len(keys))
        self.keyed_start = starts = _starts(choices, self.choices)
        early = np.bincount(choices[targets < self.first_plain], minlength=self.choices)
        self.keyed_plain = starts[:-1] + early
        self.keyed_target, self.keyed_weight = targets, weights
        return _Edges(edges.source[kept], targets, weights), choices

    @python_only
    def _bundle(self, edges: _Edges, others: Array, offsets: Array) -> _Edges:
        """List each pair under both of its leaves. Return one edge for each leaf and target."""
        size = np.asarray(self.size).astype(int)
        leaf, other = np.r_[edges.source, others], np.r_[others, edges.source]
        table = np.r_[offsets, offsets + size[edges.source] * size[others]]
        target, weight = np.tile(edges.target, 2), np.tile(edges.weight, 2)
        for offset, at in zip(*np.unique(offsets, return_index=True), strict=True):
            rows, columns = size[edges.source[at]], size[others[at]]
            both = np.asarray(self.tables)[offset : offset + 2 * rows * columns].reshape(2, -1)
            if rows == columns and np.array_equal(*both):  # then one bundle serves both ways
                table[len(offsets) :][offsets == offset] = offset
        order = np.lexsort((other, table, target, leaf))
        keys = np.c_[leaf, target, table][order]
        first = np.flatnonzero(np.r_[len(order) > 0, (keys[1:] != keys[:-1]).any(axis=1)])
        self.pair_start = np.r_[first, len(order)]
        self.pair_other, self.pair_weight = other[order], weight[order]
        self.bundle_start = _starts(keys[first, 0], self.leaves)
        self.bundle_target, self.bundle_table = keys[first, 1], keys[first, 2]
        self.bundle_width = size[other[order][first]]
        return _Edges(keys[first, 0], keys[first, 1], np.zeros(len(first)))

    @python_only
    def _list_members(self, linear: _Edges, keyed: _Edges, choices: Array, paired: _Edges) -> None:
        source, target, weight = map(np.concatenate, zip(keyed, linear, paired, strict=True))
        order = np.argsort(target, kind="stable")  # which keeps a list of inputs in its order
        self.member_start = _starts(target, self.nodes)
        self.member_node, self.member_weight = source[order], weight[order]
        self.member_choice = np.r_[choices, np.full(len(order) - len(choices), -1)][order]
        target, weight = target[weight != 0], np.abs(weight[weight != 0])
        counts = np.bincount(target, minlength=self.nodes).clip(min=1)
        self.unit = np.exp(np.bincount(target, np.log(weight), self.nodes) / counts)

    @python_only
    def _choose_manners(self, linear: _Edges, keyed: _Edges, paired: _Edges) -> None:
        manner = np.where(np.asarray(self.first_choice) >= 0, FLAT, BY_TRIAL)
        bent = np.asarray(self.op) != SUM  # a plain sum is the same whatever else has changed
        by_key, by_value = (
            (each.source * self.nodes + each.target)[bent[each.target]] for each in (keyed, linear)
        )
        pairs, counts = np.unique(by_key, return_counts=True)
        manner[pairs[counts > 1] // self.nodes] = SHARED
        manner[np.intersect1d(pairs, by_value) // self.nodes] = BY_TRIAL
        manner[paired.source] = BY_TRIAL
        for each in (linear, keyed):
            manner[each.source[each.target < self.first_row]] = BY_TRIAL
        self.manner = manner[: self.leaves]


def _levels(program: Program, sinks: Sequence[Row]) -> dict[int, int]:
    """Return the level of each inner node that the sinks need. Inputs have the lower numbers."""
    needed = {atom >> NODE for row in sinks for atom in row.form.terms}
    inputs = {}
    for at in range(len(program.nodes) - 1, -1, -1):
        if at in needed and (node := program.nodes[at]).op != LEAF:
            inputs[at] = {atom >> NODE for atom in node.form.terms or dict(node.inputs)}
            needed |= inputs[at]
    levels: dict[int, int] = {}
    for at in reversed(inputs):
        levels[at] = 1 + max((levels.get(each, -1) for each in inputs[at]), default=-1)
    return levels
