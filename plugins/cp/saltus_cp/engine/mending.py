"""The kernels that go from a row back to the leaves that could mend it."""

from typing import TYPE_CHECKING

from saltus import unchecked_kernel
from saltus_cp.algebra.program import DEPTH, ELEMENT, EXCESS, INSIDE, MAXIMUM, SUM
from saltus_cp.engine.graph import Graph
from saltus_cp.engine.propagation import chosen_member

if TYPE_CHECKING:
    from saltus_cp.engine.rater import Rater

DRAWS = 8  # of an inner node's members, for one that can help
DESCENTS = 6  # into inner nodes, at least, if a row has any
# A direction is positive for up, negative for down, and 0 where either may do.


@unchecked_kernel
def _for_sum(graph: Graph, node: int, direction: float) -> float:
    """Return the direction for a node's sum that takes its value in the one given."""
    op, total = graph.wiring.op[node], graph.total[node]
    if op == SUM or op == MAXIMUM or op == ELEMENT:  # noqa: SIM109, as a tuple is slower here
        return direction
    if not EXCESS <= op <= DEPTH:
        return 0.0
    outward = int(total >= graph.high[node]) - int(total <= graph.wiring.low[node])
    if op == EXCESS:
        return direction * outward
    return -direction * outward if op == INSIDE and not graph.value[node] else 0.0


@unchecked_kernel
def _holds(graph: Graph, member: int) -> bool:
    wiring, node = graph.wiring, graph.wiring.member_node[member]
    rank = wiring.member_choice[member] - wiring.first_choice[node]
    return bool(graph.value[node] == wiring.least[node] + rank)


@unchecked_kernel
def _can_help(graph: Graph, member: int, direction: float) -> bool:
    wiring, node = graph.wiring, graph.wiring.member_node[member]
    wanted = direction * wiring.member_weight[member]
    if not wanted:
        return True
    if wiring.member_choice[member] >= 0:
        return _holds(graph, member) == bool(wanted < 0)
    return bool(graph.value[node] != (wiring.most[node] if wanted > 0 else wiring.least[node]))


@unchecked_kernel
def _descend(graph: Graph, member: int, direction: float) -> tuple[int, float]:
    """Return a member that is a leaf, on a random way down, and the direction for its term."""
    wiring, world = graph.wiring, graph.world
    while wiring.member_node[member] >= wiring.leaves:
        node = wiring.member_node[member]
        first, count = (
            wiring.member_start[node],
            wiring.member_start[node + 1] - wiring.member_start[node],
        )
        if not count:
            return -1, 0.0
        wanted = (
            direction * wiring.member_weight[member] if wiring.member_choice[member] < 0 else 0.0
        )
        direction = _for_sum(graph, node, float(int(wanted > 0) - int(wanted < 0)))
        if wiring.op[node] == ELEMENT and world.random() < 0.5:
            member, direction = first + 0, 0.0
        elif wiring.op[node] == ELEMENT or (wiring.op[node] == MAXIMUM and direction < 0):
            member = chosen_member(graph, node)
        else:
            for _ in range(DRAWS):
                member = first + world.randint(count)
                if _can_help(graph, member, direction):
                    break
        world.spend(6)
    return member, direction


@unchecked_kernel
def _rate_member(rater: "Rater", member: int, direction: float) -> None:
    graph, wiring = rater.graph, rater.graph.wiring
    member, direction = _descend(graph, member, direction)
    if member >= 0:
        leaf, choice = wiring.member_node[member], wiring.member_choice[member]
        is_wanted = choice >= 0 and not _holds(graph, member)
        rater.rate(leaf, choice - wiring.first_choice[leaf] if is_wanted else -1)


@unchecked_kernel
def _scan(rater: "Rater", row: int, count: int) -> int:
    """Rate those of a row's first so many members that can help. Return how many are inner."""
    graph, wiring = rater.graph, rater.graph.wiring
    direction, first = _for_sum(graph, row, -graph.weight[row]), wiring.member_start[row]
    rank, rated, inner = graph.world.randint(count) if count > 1 else 0, 0, 0
    for _ in range(count):
        member = rater.candidates.members[first + rank] + 0
        rank = rank + 1 if rank + 1 < count else 0
        if _can_help(graph, member, direction):
            _rate_member(rater, member, direction)
            inner += int(wiring.member_node[member] >= wiring.leaves)
            rated += 1
            if rated == rater.breadth:
                break
    graph.world.spend(4 + count)
    return inner


@unchecked_kernel
def mend(rater: "Rater") -> None:
    row, starts = rater.row, rater.graph.wiring.member_start
    count, every = rater.candidates.live_members[row] + 0, starts[row + 1] - starts[row] + 0
    descents = 0
    while True:
        inner = _scan(rater, row, count)
        descents += inner
        if rater.pick.leaf < 0 and count < every:
            count = every
        elif not inner or descents >= DESCENTS:
            break
