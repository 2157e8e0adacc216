"""A Lagrange multiplier for each linear row, by the volume algorithm (Barahona and Anbil 2000)."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from saltus import Routine, unchecked_kernel
from saltus_cp.algebra.program import EXCESS, SUM
from saltus_cp.engine.graph import Graph
from saltus_cp.engine.wiring import Wiring

Array = NDArray[Any]
ROUNDS = 2000  # at most
AVERAGING = 0.1  # weight of the latest solution in the direction
LONGER, SHORTER, PATIENCE = (
    1.15,
    0.6,
    15,
)  # a step grows with a gain, and shrinks after so many without
ROUGH = 0.02  # of the longest step
FINEST = 1e-5  # of the first step, at which it ends
ROUNDING = 1e-9  # of the sizes of the bound's terms, which is taken off to keep it a proof


class _Relaxed(NamedTuple):
    """The best solution when each row has a price in place of its limit."""

    price: Array  # by node
    total: Array
    reduced: Array  # by choice
    setting: Array  # by leaf


@unchecked_kernel
def _relax(wiring: Wiring, own: _Relaxed) -> None:
    for node in range(wiring.leaves, wiring.nodes):
        own.total[node] = wiring.constant[node]
    for leaf in range(wiring.leaves):
        slope, first = 0.0, wiring.first_choice[leaf]
        for edge in range(wiring.linear_start[leaf], wiring.linear_start[leaf + 1]):
            slope += own.price[wiring.linear_target[edge]] * wiring.linear_weight[edge]
        best, least = wiring.size[leaf] - 1 if slope < 0 else 0, math.inf
        for value in range(wiring.size[leaf] if first >= 0 else 0):
            cost = slope * value
            for edge in range(
                wiring.keyed_start[first + value], wiring.keyed_start[first + value + 1]
            ):
                cost += own.price[wiring.keyed_target[edge]] * wiring.keyed_weight[edge]
            own.reduced[first + value] = cost
            if cost < least:
                best, least = value, cost
        own.setting[leaf] = best
        for edge in range(wiring.linear_start[leaf], wiring.linear_start[leaf + 1]):
            own.total[wiring.linear_target[edge]] += wiring.linear_weight[edge] * best
        if first >= 0:
            for edge in range(
                wiring.keyed_start[first + best], wiring.keyed_start[first + best + 1]
            ):
                own.total[wiring.keyed_target[edge]] += wiring.keyed_weight[edge]


def _linear(wiring: Wiring) -> Array:
    """Tell for each node whether it is a limit or a sum on leaves alone."""
    owner = np.repeat(np.arange(wiring.nodes), np.diff(wiring.member_start))
    is_odd = (np.asarray(wiring.member_node) >= wiring.leaves) | (
        np.asarray(wiring.member_weight) == 0
    )
    is_linear = np.isin(wiring.op, (SUM, EXCESS))
    is_linear[owner[is_odd]] = is_linear[: wiring.first_row] = False
    return is_linear


def can_price(graph: Graph) -> bool:
    """The objective must be convex in the choices. Rows that are not linear are left out."""
    wiring, costs = graph.wiring, slice(graph.wiring.first_cost, None)
    is_convex = (np.asarray(graph.weight) >= 0) | (np.asarray(wiring.op) == SUM)
    has_terms = wiring.member_start[wiring.first_cost] < wiring.member_start[wiring.nodes]
    is_free = not wiring.peaks and max(wiring.group) < 0
    return bool(has_terms and is_free and (_linear(wiring) & is_convex)[costs].all())


class Multipliers:
    """After `fit`, no feasible state costs less than `bound`, and `setting` is a good start.

    A bound above the `most` that any state costs proves that none is feasible, and is infinite.
    """

    def __init__(self, graph: Graph, most: float) -> None:
        self.graph, self.most, wiring = graph, most, graph.wiring
        is_linear, is_sum = _linear(wiring), np.asarray(wiring.op) == SUM
        self.rows = rows = np.flatnonzero(is_linear & ~is_sum)
        self.sums, weight = np.flatnonzero(is_linear & is_sum), np.asarray(graph.weight)
        self.own = _Relaxed(
            np.zeros(wiring.nodes),
            np.zeros(wiring.nodes),
            np.zeros(wiring.choices),
            np.zeros(wiring.leaves, int),
        )
        self.own.price[self.sums] = weight[self.sums]
        low, high, self.unit = (np.asarray(e)[rows] for e in (wiring.low, wiring.high, wiring.unit))
        dearest = np.where(rows < wiring.first_cost, math.inf, weight[rows])
        self.floor = np.where(np.isfinite(low), -dearest, 0)
        self.cap = np.where(np.isfinite(high), dearest, 0)
        self.low, self.high = low, high
        self._relax, self.price = Routine(_relax, wiring, self.own), np.zeros(len(rows))
        self.bound = self._solve(self.price)
        self.plain_regret = self.regret()  # by the objective alone

    def _solve(self, price: Array) -> float:
        """Return the bound that these multipliers prove."""
        own, wiring = self.own, self.graph.wiring
        own.price[self.rows] = price
        self._relax.run()
        self.graph.world.spend(wiring.member_start[wiring.nodes] // 2 + 5 * wiring.nodes + 10_000)
        limit = np.where(price > 0, self.high, np.where(price < 0, self.low, 0))
        terms = np.r_[
            price * own.total[self.rows], -price * limit, (own.price * own.total)[self.sums]
        ]
        return float(terms.sum() - ROUNDING * np.abs(terms).sum())

    def fit(self, typical: float, has_time: Callable[[bool], bool]) -> None:
        """`typical` is the size of a move's change in cost.

        `has_time` is told whether the multipliers are still rough, as their steps are long.
        """
        step = first = 0.1 * typical * math.sqrt(len(self.rows))
        longest = 0.0  # step that has gained
        mean, failures = self.own.total[self.rows], 0
        for _ in range(ROUNDS):
            nearest = np.where(self.price == 0, np.clip(mean, self.low, self.high), 0)
            limit = np.where(self.price > 0, self.high, np.where(self.price < 0, self.low, nearest))
            slope = (mean - limit) / self.unit
            slope[self.price == np.where(slope > 0, self.cap, self.floor)] = 0
            length = math.sqrt(np.square(slope).sum())
            if not (step > FINEST * first and has_time(step > ROUGH * longest)):
                break
            price = self.price + step / (length or 1) * slope / self.unit
            price = np.clip(price, self.floor, self.cap)
            bound, failures = self._solve(price), failures + 1
            if bound > self.most:
                self.bound = math.inf
                return
            if bound < self.bound and not self.price.any():  # it has yet to find its scale
                step, failures = step * SHORTER**2, 0
                continue
            mean += AVERAGING * (self.own.total[self.rows] - mean)
            if bound > self.bound:
                self.price, self.bound, step, failures = price, bound, step * LONGER, 0
                longest = max(longest, step)
            elif failures == PATIENCE:
                step, failures = step * SHORTER, 0
        self._solve(self.price)

    @property
    def setting(self) -> Array:
        return self.own.setting

    def regret(self) -> Array:
        """Return each choice's reduced cost, less the least of its leaf."""
        wiring, regret = self.graph.wiring, np.zeros(self.graph.wiring.choices)
        first = np.asarray(wiring.first_choice)[: wiring.leaves]
        least = self.own.reduced[(first + self.own.setting)[first >= 0]]
        least = np.repeat(least, np.asarray(wiring.size)[first >= 0])
        regret[: len(least)] = self.own.reduced[: len(least)] - least
        return regret

    def margins(self, tie: float) -> Array:
        """Return each leaf's least regret that is above a tie."""
        wiring, regret = self.graph.wiring, self.regret()
        first = np.asarray(wiring.first_choice)[: wiring.leaves]
        if not (first >= 0).any():
            return np.zeros(0)
        least = np.minimum.reduceat(np.where(regret > tie, regret, math.inf), first[first >= 0])
        margins: Array = least[np.isfinite(least)]
        return margins
