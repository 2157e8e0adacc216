"""The values of all nodes. A change is propagated, and then kept or reverted."""

import math

import numpy as np

from saltus import Routine, Struct, World, python_only, struct
from saltus_cp.algebra.program import DEPTH, EXCESS, INSIDE
from saltus_cp.engine import propagation
from saltus_cp.engine.fields import Floats, Ints
from saltus_cp.engine.propagation import IDLE
from saltus_cp.engine.wiring import Wiring

FINEST = 1e-4  # of a peak that is no whole number: how far below it the ceilings go, at least


@struct
class Graph(Struct):
    """Call `stage` for some leaves, each once, and then `rate` or `commit`.

    A sink's `weight` is what a unit of its value costs the search. The weighted values of rows
    and ceilings are the *charge*, and those of the other sinks the *cost*.
    """

    world: World
    wiring: Wiring
    setting: Ints  # by leaf
    holder: Ints  # of each value of a permutation
    total: Floats  # by node: its sum
    value: Floats
    weight: Floats
    high: Floats  # the wiring's, but ceilings move
    price: Floats  # by feature
    peak_holder: Ints  # the ceiling with the largest sum
    noted: Floats  # by peak
    cost: float  # peaks apart
    broken: int  # rows
    faults: int  # broken rows and ceilings
    fault: Ints
    fault_at: Ints  # by node: its place in that list
    worsened: Ints  # rows, since `worsened_count` was last set to 0
    worsened_count: int
    # What the latest change does.
    charge_change: float
    cost_change: float
    broken_change: int
    feature_change: Floats  # peaks included
    # Scratch.
    keeps: bool
    staged: int
    staged_leaf: Ints
    staged_value: Ints
    shift: Floats  # by node: what is yet to be added to its sum
    touched: Ints  # sinks, perhaps more than once
    touches: int
    saved_node: Ints
    saved_value: Floats
    saved: int
    waiting: int  # inner nodes, which are listed by level
    head: Ints
    link: Ints
    _propagate: Routine
    _recount: Routine

    def __init__(self, world: World, wiring: Wiring) -> None:
        self.world, self.wiring = world, wiring
        self.setting, self.holder = np.zeros((2, wiring.leaves))
        self.staged_leaf, self.staged_value = np.zeros((2, wiring.leaves))
        self.total, self.value, self.weight, self.shift = np.zeros((4, wiring.nodes))
        self.fault, self.fault_at = np.zeros((2, wiring.nodes))
        self.high, self.price = np.array(wiring.high), np.zeros(wiring.features)
        self.peak_holder, self.feature_change = np.zeros(wiring.peaks), np.zeros(wiring.features)
        self.worsened, self.noted = np.zeros(propagation.REMEMBERED), np.zeros(wiring.peaks)
        edges = 2 * len(wiring.keyed_target) + len(wiring.linear_target) + len(wiring.bundle_target)
        self.touched = np.zeros(edges, np.int32)
        self.saved_node, self.saved_value = np.zeros((2, wiring.first_row))
        self.head = np.full(max(wiring.level, default=0) + 1, -1)
        self.link = np.full(wiring.first_row, IDLE)
        self._propagate = Routine(propagation.propagate, self)
        self._recount = Routine(propagation.recount, self)

    def stage(self, leaf: int, value: int) -> None:
        self.staged_leaf[self.staged], self.staged_value[self.staged] = leaf, value
        self.staged += 1

    def stage_move(self, leaf: int, value: int) -> None:
        """In a permutation, the leaf that has the value gets this one's in return."""
        self.stage(leaf, value)
        if self.wiring.group[leaf] >= 0:
            self.stage(self.holder[self.wiring.group[leaf] + value], self.setting[leaf])

    def rate(self) -> None:
        self.keeps = False
        self._propagate.run()

    def commit(self) -> None:
        self.keeps = True
        self._propagate.run()

    def recount(self) -> None:
        """Work everything out anew from the `setting`. `feature_change` gets the whole features."""
        self._recount.run()

    def shape(self, node: int, total: float) -> float:
        """Return the value that a node has at this sum."""
        op, below, above = (
            self.wiring.op[node],
            self.wiring.low[node] - total,
            total - self.high[node],
        )
        outside: float = max(below, above)
        if op == EXCESS:
            return max(outside, 0.0)
        if op == DEPTH:
            return max(-outside, 0.0)
        return (1.0 if outside <= 0 else 0.0) if op == INSIDE else total

    def set_sink(self, node: int, value: float) -> None:
        """Give a row or a ceiling its value, and keep the list of faults."""
        was_fault, self.value[node] = self.value[node] > 0, value
        if value > 0 and not was_fault:
            self.fault[self.faults], self.fault_at[node] = node, self.faults
            self.faults += 1
        elif was_fault and not value > 0:
            self.faults -= 1
            last, at = self.fault[self.faults], self.fault_at[node]
            self.fault[at], self.fault_at[last] = last, at

    def peak_price(self, peak: int) -> float:
        price: float = self.price[self.wiring.peak_feature[peak]] * self.wiring.peak_share[peak]
        return price

    def whole_cost(self) -> float:
        cost = self.cost
        for peak in range(self.wiring.peaks):
            cost += self.peak_price(peak) * self.total[self.peak_holder[peak]]
        return cost

    def note_peaks(self) -> None:
        for peak in range(self.wiring.peaks):
            self.noted[peak] = self.total[self.peak_holder[peak]]

    def place_ceilings(self, margin: float) -> None:
        """Put them just below each peak as it was noted, or so far as would gain the `margin`."""
        wiring = self.wiring
        for peak in range(wiring.peaks):
            if self.peak_price(peak) > 0:
                least = wiring.peak_step[peak] or FINEST * abs(self.noted[peak])
                level = self.noted[peak] - max(least, margin / self.peak_price(peak))
                for node in range(wiring.peak_start[peak], wiring.peak_start[peak + 1]):
                    self.high[node] = math.ceil(level) if wiring.peak_step[peak] else level
                    self.set_sink(node, self.shape(node, self.total[node]))
        self.world.spend(2 * (wiring.first_cost - wiring.first_ceiling))

    @python_only
    def lift_ceilings(self) -> None:
        for node in range(self.wiring.first_ceiling, self.wiring.first_cost):
            self.high[node] = math.inf
            self.set_sink(node, 0.0)
