"""A weight for each constraint, which rises while it is broken and otherwise sinks."""

import math

import numpy as np

from saltus import Routine, Struct, python_only, struct, unchecked_kernel
from saltus_cp.engine.fields import Floats
from saltus_cp.engine.graph import Graph

RISE = 0.01  # in the log of a broken row's weight, each period
COMMON = 0.015  # the same for all rows, while more are broken than is allowed
PATIENCE, HASTE = 100, 30.0  # periods after which that grows, as the scale must be wrong; how far
WIDEST = 1e9  # times its first weight, either way


@struct
class Weights(Struct):
    """A row's weight is its multiplier, which is the price of its slack, plus a part that moves.

    They move only while they are `active`, and so do the ceilings, which follow their peaks.
    """

    graph: Graph
    is_active: bool
    multiplier: Floats  # by node
    scale: float  # of the moving parts at first, for a unit of each row
    period: float  # work from one change to the next
    allowed: float  # rows that are broken on average
    margin: float  # that the ceilings ask for
    streak: int  # periods in a row with too many broken
    due: float
    owed: float  # a change to the log of all weights, which is saved up since it reads all rows
    owed_since: float
    _adapt: Routine

    def __init__(self, graph: Graph) -> None:
        self.graph, self.multiplier = graph, np.zeros(graph.wiring.nodes)
        self._adapt = Routine(_adapt, self)

    def follow(self) -> None:
        """Call it between moves."""
        if self.is_active and self.graph.world.work() >= self.due:
            self._adapt.run()

    @python_only
    def start(self, scale: float, priced: float = 1.0) -> None:
        """Set the rows' weights, with such a share of their multipliers, and lift the ceilings."""
        graph, wiring = self.graph, self.graph.wiring
        rows, weight = slice(wiring.first_row, wiring.first_ceiling), np.asarray(graph.weight)
        weight[rows] = priced * np.asarray(self.multiplier)[rows]
        weight[rows] += scale / np.asarray(wiring.unit)[rows]
        for peak in range(wiring.peaks):
            weight[wiring.peak_start[peak] : wiring.peak_start[peak + 1]] = graph.peak_price(peak)
        graph.lift_ceilings()
        self.scale, self.owed, self.streak = scale, 0.0, 0
        self.due = self.owed_since = graph.world.work()


@unchecked_kernel
def _scale(weights: Weights, row: int, times: float) -> None:
    graph, first = weights.graph, weights.scale / weights.graph.wiring.unit[row]
    moving = (graph.weight[row] - weights.multiplier[row]) * times
    graph.weight[row] = weights.multiplier[row] + min(max(moving, first / WIDEST), first * WIDEST)


@unchecked_kernel
def _adapt(weights: Weights) -> None:
    graph, wiring, now = weights.graph, weights.graph.wiring, weights.graph.world.work()
    rows = wiring.first_ceiling - wiring.first_row
    weights.due = now + max(weights.period, graph.faults, wiring.first_cost - wiring.first_ceiling)
    graph.note_peaks()
    graph.place_ceilings(weights.margin)
    for at in range(graph.faults):
        if graph.fault[at] < wiring.first_ceiling:
            _scale(weights, graph.fault[at], 1 + RISE)
    too_many = (graph.broken - weights.allowed) / (graph.broken + weights.allowed + 1)
    weights.streak = weights.streak + 1 if too_many > 0 else 0
    haste = min(max(weights.streak / PATIENCE, 1.0) ** 2, HASTE)
    weights.owed += haste * COMMON * too_many - RISE * graph.broken / max(rows, 1)
    if now - weights.owed_since >= rows:
        times = math.exp(weights.owed)
        for row in range(wiring.first_row, wiring.first_ceiling):
            _scale(weights, row, times)
        weights.owed, weights.owed_since = 0.0, now
        graph.world.spend(rows)
    graph.world.spend(2 * graph.faults)
