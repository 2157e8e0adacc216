"""The kernels that rate the values of one leaf."""

import math
from typing import TYPE_CHECKING

from saltus import unchecked_kernel
from saltus_cp.algebra.program import DEPTH, EXCESS
from saltus_cp.engine.graph import Graph
from saltus_cp.engine.wiring import BY_TRIAL, SHARED

if TYPE_CHECKING:
    from saltus_cp.engine.rater import Rater

TRIALS = 24  # values that are tried one by one, at most
PARTNERS = 64  # the same, in a permutation
BREAKPOINTS = 8  # edges of a wide leaf whose limits are tried, at most


@unchecked_kernel
def _rate_choice(rater: "Rater", choice: int, sign: float, lifts: bool) -> tuple[float, float]:
    """Return the charge and the cost of adding a choice, or with a `sign` of -1 of dropping it.

    One that `lifts` leaves its change in the graph's shifts, where the next choice meets it.
    """
    graph, wiring = rater.graph, rater.graph.wiring
    first, stop = wiring.keyed_start[choice], wiring.keyed_start[choice + 1]
    charge = cost = 0.0
    if rater.has_support:
        first, charge = wiring.keyed_plain[choice], -sign * rater.support[choice]
    for edge in range(first, stop):
        node, step = wiring.keyed_target[edge], sign * wiring.keyed_weight[edge]
        total = graph.total[node] + graph.shift[node]
        change = graph.weight[node] * (graph.shape(node, total + step) - graph.shape(node, total))
        if node < wiring.first_cost:
            charge += change
        else:
            cost += change
        if lifts:
            graph.shift[node] = step
    graph.world.spend(2 + stop - first)
    return charge, cost


@unchecked_kernel
def _useful_values(graph: Graph, leaf: int) -> int:
    """Return how many of the first values reach just past the leaf's ceiling, if it has one."""
    wiring, size, own = graph.wiring, graph.wiring.size[leaf] + 0, graph.setting[leaf]
    for edge in range(wiring.linear_start[leaf + 1] - 1, wiring.linear_start[leaf] - 1, -1):
        node, slope = wiring.linear_target[edge], wiring.linear_weight[edge]
        if node < wiring.first_ceiling:
            break
        if node < wiring.first_cost and slope > 0:
            size = int(
                min(own + max((graph.high[node] - graph.total[node]) / slope, 0.0) + 2, size)
            )
    return int(size)


@unchecked_kernel
def _rate_linear(rater: "Rater", leaf: int, size: int) -> None:
    """Fill in what the first so many values come to over the linear edges."""
    graph, wiring = rater.graph, rater.graph.wiring
    first, stop, own = wiring.linear_start[leaf], wiring.linear_start[leaf + 1], graph.setting[leaf]
    for value in range(size):
        rater.charge_at[value] = rater.cost_at[value] = 0.0
    reads = stop - first
    for edge in range(first, stop):
        node, slope = wiring.linear_target[edge], wiring.linear_weight[edge]
        into = rater.charge_at if node < wiring.first_cost else rater.cost_at
        op, weight, start = wiring.op[node], graph.weight[node], graph.total[node] - slope * own
        low, high = wiring.low[node] - start, graph.high[node] - start
        if op == DEPTH and high - low == 2 and abs(slope) == 1:  # two variables must differ
            clash = (low + 1) * slope
            if 0 <= clash < size:
                into[int(clash)] += weight
            continue
        reads += size // 4
        if op == EXCESS:
            for value in range(size):
                into[value] += weight * max(low - slope * value, slope * value - high, 0.0)
        else:
            for value in range(size):
                into[value] += weight * graph.shape(node, start + slope * value)
    graph.world.spend(reads)


@unchecked_kernel
def _rate_flat(rater: "Rater", leaf: int, only: int) -> None:
    graph, wiring, candidates = rater.graph, rater.graph.wiring, rater.candidates
    first, own = wiring.first_choice[leaf], graph.setting[leaf]
    lifts = wiring.manner[leaf] == SHARED
    own_charge, own_cost = _rate_choice(rater, first + own, -1.0, lifts)
    is_linear = wiring.linear_start[leaf] < wiring.linear_start[leaf + 1]
    count = candidates.live_values[leaf] + 0 if only < 0 else 1
    if is_linear:
        # With a peak there are no regrets, so the values are in their own order.
        size = _useful_values(graph, leaf) if only < 0 else wiring.size[leaf] + 0
        _rate_linear(rater, leaf, size)
        count = min(count, size)
        own_charge -= rater.charge_at[own]
        own_cost -= rater.cost_at[own]
    rank = graph.world.randint(count) if count > 2 else 0  # so that ties fall at random
    is_keyed = wiring.keyed_start[first] < wiring.keyed_start[first + wiring.size[leaf]]
    for _ in range(count):
        value = candidates.values[first + rank] + 0 if only < 0 else only
        rank = rank + 1 if rank + 1 < count else 0
        if value != own:
            charge, cost = (
                _rate_choice(rater, first + value, 1.0, False) if is_keyed else (0.0, 0.0)
            )
            if is_linear:
                charge += rater.charge_at[value]
                cost += rater.cost_at[value]
            rater.pick.consider(leaf, value, own_charge + charge, own_cost + cost)
    graph.world.spend(4 + count // 2)
    if lifts:
        for edge in range(wiring.keyed_start[first + own], wiring.keyed_start[first + own + 1]):
            graph.shift[wiring.keyed_target[edge]] = 0.0


@unchecked_kernel
def _try(rater: "Rater", leaf: int, value: int) -> float:
    """Rate a value by a trial, and return its key."""
    graph, group = rater.graph, rater.graph.wiring.group[leaf]
    if value == graph.setting[leaf] or not 0 <= value < graph.wiring.size[leaf]:
        return math.inf
    if group >= 0:
        other = graph.holder[group + value]
        if rater.is_fixed[other] or not rater.pick.ban.allows(other, graph.setting[leaf]):
            return math.inf
    graph.stage_move(leaf, value)
    graph.rate()
    rater.pick.consider(leaf, value, graph.charge_change, graph.cost_change)
    return graph.charge_change + rater.pick.price * graph.cost_change


@unchecked_kernel
def _breakpoint(graph: Graph, leaf: int, edge: int, is_low: bool) -> int:
    """Return the value that brings an edge's target to one of its limits, or -1."""
    wiring, node = graph.wiring, graph.wiring.linear_target[edge]
    limit, weight = wiring.low[node] if is_low else graph.high[node], wiring.linear_weight[edge]
    if not EXCESS <= wiring.op[node] <= DEPTH or abs(limit) == math.inf:
        return -1
    value = graph.setting[leaf] + (limit - graph.total[node]) / weight
    value = min(max(value, 0.0), wiring.size[leaf] - 1)
    return math.ceil(value) if is_low == (weight > 0) else math.floor(value)


@unchecked_kernel
def _jump(rater: "Rater", leaf: int) -> None:
    """Try some breakpoints, and search along the line from the best of them.

    That finds the best value if the charge and the cost are convex, as those of linear rows are.
    """
    graph, wiring, world = rater.graph, rater.graph.wiring, rater.graph.world
    first, edges = (
        wiring.linear_start[leaf],
        wiring.linear_start[leaf + 1] - wiring.linear_start[leaf],
    )
    best, least, own = -1, math.inf, graph.setting[leaf] + 0
    for at in range(-3, 2 * min(edges, BREAKPOINTS)):
        value = world.randint(wiring.size[leaf]) if at == -3 else own + 2 * at + 3
        if at >= 0:
            edge = first + (at // 2 if edges <= BREAKPOINTS else world.randint(edges))
            value = _breakpoint(graph, leaf, edge, at % 2 == 0)
        key = _try(rater, leaf, value)
        if key < least:
            best, least = value, key
    step, sign, failures = 1, 1, 0
    while step and best >= 0:
        key = _try(rater, leaf, best + sign * step)
        if key < least:
            best, least, step, failures = best + sign * step, key, 2 * step, 0
        else:
            sign, step, failures = -sign, step >> failures, 1 - failures


@unchecked_kernel
def rate_leaf(rater: "Rater") -> None:
    leaf, only, wiring, world = rater.leaf, rater.only, rater.graph.wiring, rater.graph.world
    count, is_permuted = rater.candidates.live_values[leaf] + 0, wiring.group[leaf] >= 0
    if wiring.manner[leaf] != BY_TRIAL:
        _rate_flat(rater, leaf, only)
    elif only >= 0:
        _try(rater, leaf, only)
    elif wiring.first_choice[leaf] < 0 and not is_permuted:
        _jump(rater, leaf)
    else:
        most, first = PARTNERS if is_permuted else TRIALS, wiring.first_choice[leaf]
        start = world.randint(count)
        for at in range(min(count, most)):
            rank = (start + at) % count if count <= most else world.randint(count)
            _try(rater, leaf, rank if first < 0 else rater.candidates.values[first + rank] + 0)
        if (
            count > most
            and not is_permuted
            and wiring.linear_start[leaf] < wiring.linear_start[leaf + 1]
        ):
            _jump(rater, leaf)
