"""The kernels that carry a change from the leaves to the sinks."""

import math
from typing import TYPE_CHECKING

from saltus import unchecked_kernel
from saltus_cp.algebra.program import ELEMENT, MAXIMUM, PRODUCT, QUOTIENT, TABLE

if TYPE_CHECKING:
    from saltus_cp.engine.graph import Graph

IDLE = -2  # the link of a node that is not waiting; -1 ends a list
REMEMBERED = 64  # worsened rows


@unchecked_kernel
def _shift(graph: "Graph", node: int, change: float) -> None:
    graph.shift[node] += change
    if node >= graph.wiring.first_row:
        graph.touched[graph.touches] = node
        graph.touches += 1
    elif graph.link[node] == IDLE:
        level = graph.wiring.level[node]
        graph.link[node], graph.head[level] = graph.head[level], node
        graph.waiting += 1


@unchecked_kernel
def _choice(graph: "Graph", node: int, value: float) -> int:
    return int(graph.wiring.first_choice[node] + int(value - graph.wiring.least[node]))


@unchecked_kernel
def _emit(graph: "Graph", node: int, new: float) -> None:
    """Give a node a new value, and tell the nodes that read it."""
    wiring, old = graph.wiring, graph.value[node]
    graph.saved_node[graph.saved], graph.saved_value[graph.saved] = node, old
    graph.saved += 1
    graph.value[node] = new
    for edge in range(wiring.linear_start[node], wiring.linear_start[node + 1]):
        _shift(graph, wiring.linear_target[edge], wiring.linear_weight[edge] * (new - old))
    if wiring.first_choice[node] >= 0:
        choice = _choice(graph, node, old)
        for edge in range(wiring.keyed_start[choice], wiring.keyed_start[choice + 1]):
            _shift(graph, wiring.keyed_target[edge], -wiring.keyed_weight[edge])
        choice = _choice(graph, node, new)
        for edge in range(wiring.keyed_start[choice], wiring.keyed_start[choice + 1]):
            _shift(graph, wiring.keyed_target[edge], wiring.keyed_weight[edge])


@unchecked_kernel
def _emit_pairs(graph: "Graph", leaf: int, old: int, new: int) -> None:
    wiring, tables = graph.wiring, graph.wiring.tables
    for bundle in range(wiring.bundle_start[leaf], wiring.bundle_start[leaf + 1]):
        before = wiring.bundle_table[bundle] + old * wiring.bundle_width[bundle]
        after = wiring.bundle_table[bundle] + new * wiring.bundle_width[bundle]
        change, first, stop = 0.0, wiring.pair_start[bundle], wiring.pair_start[bundle + 1]
        for edge in range(first, stop):
            other = graph.setting[wiring.pair_other[edge]]
            change += wiring.pair_weight[edge] * (tables[after + other] - tables[before + other])
        _shift(graph, wiring.bundle_target[bundle], change)
        graph.world.spend((stop - first) // 2)


@unchecked_kernel
def member_value(graph: "Graph", member: int) -> float:
    wiring = graph.wiring
    return float(wiring.member_weight[member] * graph.value[wiring.member_node[member]])


@unchecked_kernel
def chosen_member(graph: "Graph", node: int) -> int:
    """Return the member whose value a maximum or an element has."""
    first, stop = graph.wiring.member_start[node] + 0, graph.wiring.member_start[node + 1] + 0
    if graph.wiring.op[node] == ELEMENT:
        return int(first + 1 + int(min(max(member_value(graph, first), 0.0), stop - first - 2)))
    chosen, most = first, -math.inf
    for member in range(first, stop):
        value = member_value(graph, member)
        if value > most:
            chosen, most = member, value
    return int(chosen)


@unchecked_kernel
def _evaluate(graph: "Graph", node: int, total: float) -> float:
    wiring, op = graph.wiring, graph.wiring.op[node]
    if op < TABLE:
        return graph.shape(node, total)
    if op == TABLE:
        return float(wiring.tables[int(wiring.low[node] + min(max(total, 0.0), graph.high[node]))])
    if op == MAXIMUM or op == ELEMENT:  # noqa: SIM109, as a tuple is slower here
        return member_value(graph, chosen_member(graph, node))
    a = member_value(graph, wiring.member_start[node])
    b = member_value(graph, wiring.member_start[node] + 1)
    if op == PRODUCT or not b:
        return a * b
    quotient = float(int(a / b))
    return quotient if op == QUOTIENT else a - b * quotient


@unchecked_kernel
def _move_peak(graph: "Graph", peak: int) -> None:
    """Only if the largest sum has fallen must all be read."""
    wiring, total, shift = graph.wiring, graph.total, graph.shift
    first, stop, holder = (
        wiring.peak_start[peak],
        wiring.peak_start[peak + 1],
        graph.peak_holder[peak],
    )
    old, has_fallen = total[holder], shift[holder] < 0
    top, count = old + shift[holder], stop - first if has_fallen else graph.touches
    for at in range(count):
        node = first + at if has_fallen else graph.touched[at]
        if first <= node < stop and total[node] + shift[node] > top:
            holder, top = node, total[node] + shift[node]
    graph.world.spend(count // 3)
    graph.feature_change[wiring.peak_feature[peak]] += wiring.peak_share[peak] * (top - old)
    if graph.keeps:
        graph.peak_holder[peak] = holder


@unchecked_kernel
def _settle_sinks(graph: "Graph") -> None:
    wiring, keeps = graph.wiring, graph.keeps
    charge, cost, broken = 0.0, 0.0, 0
    for at in range(graph.touches):
        node = graph.touched[at]
        total, graph.shift[node] = graph.total[node] + graph.shift[node], 0.0
        if total == graph.total[node]:
            continue
        old, new = graph.value[node], graph.shape(node, total)
        if keeps:
            graph.total[node] = total
        if new == old:
            continue
        if node >= wiring.first_cost:
            cost += graph.weight[node] * (new - old)
            graph.feature_change[wiring.feature[node]] += wiring.share[node] * (new - old)
            if keeps:
                graph.value[node] = new
            continue
        charge += graph.weight[node] * (new - old)
        if node < wiring.first_ceiling:
            broken += int(new > 0) - int(old > 0)
        if keeps:
            graph.set_sink(node, new)
            if new > old and graph.worsened_count < REMEMBERED:
                graph.worsened[graph.worsened_count] = node
                graph.worsened_count += 1
    graph.charge_change, graph.cost_change, graph.broken_change = charge, cost, broken
    if keeps:
        graph.cost += cost
        graph.broken += broken


@unchecked_kernel
def propagate(graph: "Graph") -> None:
    wiring = graph.wiring
    graph.touches = graph.saved = 0
    for at in range(graph.staged):
        leaf, new = graph.staged_leaf[at], graph.staged_value[at]
        old, graph.setting[leaf] = graph.setting[leaf], new
        if old != new:
            _emit_pairs(graph, leaf, old, new)
            _emit(graph, leaf, float(new))
            if graph.keeps and wiring.group[leaf] >= 0:
                graph.holder[wiring.group[leaf] + new] = leaf
    graph.staged = level = visits = 0
    while graph.waiting:
        node = graph.head[level]
        if node < 0:
            level += 1
            continue
        graph.head[level], graph.link[node] = graph.link[node], IDLE
        graph.waiting -= 1
        visits += 1
        total, graph.shift[node] = graph.total[node] + graph.shift[node], 0.0
        if graph.keeps:
            graph.total[node] = total
        value = _evaluate(graph, node, total)
        if value != graph.value[node]:
            _emit(graph, node, value)
    for feature in range(wiring.features):
        graph.feature_change[feature] = 0.0
    for peak in range(wiring.peaks):
        _move_peak(graph, peak)
    _settle_sinks(graph)
    for at in range(0 if graph.keeps else graph.saved):
        node = graph.saved_node[at]
        graph.value[node] = graph.saved_value[at]
        if node < wiring.leaves:
            graph.setting[node] = int(graph.saved_value[at])
    graph.world.spend(8 + 2 * graph.touches + 5 * visits + level // 2)


@unchecked_kernel
def _add_to_readers(graph: "Graph", node: int) -> None:
    wiring, value = graph.wiring, graph.value[node]
    for edge in range(wiring.linear_start[node], wiring.linear_start[node + 1]):
        graph.total[wiring.linear_target[edge]] += wiring.linear_weight[edge] * value
    if wiring.first_choice[node] >= 0:
        choice = _choice(graph, node, value)
        for edge in range(wiring.keyed_start[choice], wiring.keyed_start[choice + 1]):
            graph.total[wiring.keyed_target[edge]] += wiring.keyed_weight[edge]


@unchecked_kernel
def _add_pairs(graph: "Graph", leaf: int) -> None:
    wiring = graph.wiring
    for bundle in range(wiring.bundle_start[leaf], wiring.bundle_start[leaf + 1]):
        first = wiring.bundle_table[bundle] + graph.setting[leaf] * wiring.bundle_width[bundle]
        for edge in range(wiring.pair_start[bundle], wiring.pair_start[bundle + 1]):
            if wiring.pair_other[edge] < leaf:  # each pair is listed under both of its leaves
                entry = wiring.tables[first + graph.setting[wiring.pair_other[edge]]]
                graph.total[wiring.bundle_target[bundle]] += wiring.pair_weight[edge] * entry


@unchecked_kernel
def recount(graph: "Graph") -> None:
    wiring = graph.wiring
    for node in range(wiring.nodes):
        graph.total[node], graph.value[node] = wiring.constant[node], 0.0
    for node in range(wiring.first_row):
        if node < wiring.leaves:
            graph.value[node] = graph.setting[node]
            _add_pairs(graph, node)
            if wiring.group[node] >= 0:
                graph.holder[wiring.group[node] + graph.setting[node]] = node
        else:
            graph.value[node] = _evaluate(graph, node, graph.total[node])
        _add_to_readers(graph, node)
    for feature in range(wiring.features):
        graph.feature_change[feature] = 0.0
    graph.faults = graph.broken = graph.staged = graph.worsened_count = 0
    graph.cost = graph.charge_change = 0.0
    for node in range(wiring.first_row, wiring.nodes):
        value = graph.shape(node, graph.total[node])
        if node < wiring.first_cost:
            graph.set_sink(node, value)
            graph.charge_change += graph.weight[node] * value
            graph.broken += int(value > 0 and node < wiring.first_ceiling)
        else:
            graph.value[node] = value
            graph.cost += graph.weight[node] * value
            graph.feature_change[wiring.feature[node]] += wiring.share[node] * value
    for peak in range(wiring.peaks):
        holder = wiring.peak_start[peak]
        for node in range(wiring.peak_start[peak], wiring.peak_start[peak + 1]):
            holder = node if graph.total[node] > graph.total[holder] else holder
        graph.peak_holder[peak] = holder
        graph.feature_change[wiring.peak_feature[peak]] += (
            wiring.peak_share[peak] * graph.total[holder]
        )
    graph.world.spend(3 * wiring.nodes + wiring.member_start[wiring.nodes] // 2)
