"""The naive proposers and the mapping that come with Expressions."""

from typing import TYPE_CHECKING, Any

from saltus import Link, Mapping, Move, Proposer, World, kernel
from saltus_cp.bound import BoundProgram, engine_of, has_free_variables

if TYPE_CHECKING:
    from saltus_cp.engine.engine import Engine

STRAY = 0.05  # share of the draws that may fall on a variable with no promising value
REACH = 32  # positions, within which half of the stretches of a permutation end


@kernel
def _draw_open(world: World, engine: "Engine", move: Move) -> bool:
    own = engine.candidates
    is_narrow = 0 < own.live_open < own.open_count and world.random() > STRAY
    if own.open_count:
        move.arguments[0] = own.open[world.randint(own.live_open if is_narrow else own.open_count)]
    return own.open_count > 0


@kernel
def _draw_value(world: World, engine: "Engine", leaf: int) -> int:
    """A wide variable takes steps of all sizes."""
    wiring, own = engine.graph.wiring, engine.items[leaf]
    first, count = wiring.first_choice[leaf], engine.candidates.live_values[leaf] + 0
    if first < 0 and wiring.group[leaf] < 0:
        step = int(count ** world.random())
        return own + step if world.random() < 0.5 else own - step
    rank = world.randint(count - 1) if count > 2 else 0
    if first < 0:
        return count - 1 if rank == own else rank
    value = engine.candidates.values[first + rank]
    return int(engine.candidates.values[first + count - 1] if value == own else value)


@kernel
def _give(engine: "Engine", move: Move, leaf: int, value: int) -> None:
    """In a permutation, the variable that has the value gets this one's in return."""
    items, group = engine.items, engine.graph.wiring.group[leaf]
    if not items.can_take(leaf, value):
        return
    move.report(items, leaf)
    if group >= 0:
        engine.mirror.catch_up()
        other = engine.graph.holder[group + value]
        items[other] = items[leaf]
        move.report(items, other)
    items[leaf] = value


@kernel
def set_value(world: World, engine: "Engine", move: Move) -> None:
    leaf = move.arguments[0]
    _give(engine, move, leaf, move.wanted if move.wanted >= 0 else _draw_value(world, engine, leaf))


@kernel
def jump(world: World, engine: "Engine", move: Move) -> None:
    engine.mirror.catch_up()
    engine.rater.start()
    engine.rater.rate(move.arguments[0], -1)
    if engine.rater.pick.leaf >= 0:
        _give(engine, move, move.arguments[0], engine.rater.pick.value)


@kernel
def swap(world: World, engine: "Engine", move: Move) -> None:
    items, group = engine.items, engine.graph.wiring.group
    a, b = move.arguments[0], move.arguments[1]
    if items.can_take(a, items[b]) and items.can_take(b, items[a]) and group[a] == group[b]:
        items[a], items[b] = items[b], items[a]
        move.report(items, a)
        move.report(items, b)


@kernel
def _draw_stretch(world: World, engine: "Engine", move: Move) -> bool:
    count = len(engine.items)
    first, reach = world.randint(count), min(count, REACH) if world.random() < 0.5 else count
    move.arguments[0], move.arguments[1] = first, first + world.randint(2 * reach + 1) - reach
    return bool(0 <= move.arguments[1] < count and move.arguments[1] != first)


@kernel
def _is_stretch(engine: "Engine", a: int, b: int) -> bool:
    group, is_one = engine.graph.wiring.group, True
    for at in range(min(a, b), max(a, b) + 1):
        is_one &= group[at] == group[a]
    return bool(is_one and group[a] >= 0)


@kernel
def shift(world: World, engine: "Engine", move: Move) -> None:
    """Carry a value along a permutation, and let those between close up."""
    items, a, b = engine.items, move.arguments[0], move.arguments[1]
    if _is_stretch(engine, a, b):
        step = 1 if a < b else -1
        for at in range(a, b, step):
            items[at], items[at + step] = items[at + step], items[at]
            move.report(items, at)
        move.report(items, b)


@kernel
def mirror(world: World, engine: "Engine", move: Move) -> None:
    """Reverse a stretch of a permutation."""
    items, a, b = engine.items, move.arguments.min(), move.arguments.max()
    if _is_stretch(engine, a, b):
        for at in range((b - a + 1) // 2):
            items[a + at], items[b - at] = items[b - at], items[a + at]
            move.report(items, a + at)
            move.report(items, b - at)


@kernel
def relief(world: World, engine: "Engine", link: Link) -> None:
    """Offer the best move of another variable in the constraint that this move has hurt most."""
    graph, rater = engine.graph, engine.rater
    if len(link.arguments) != 1 or not link.takes(0, engine.items):
        return
    engine.mirror.catch_up()
    worst, most = -1, 0.0
    for at in range(graph.worsened_count):
        row = graph.worsened[at] + 0
        if graph.weight[row] * graph.value[row] > most:
            worst, most = row, graph.weight[row] * graph.value[row]
    if worst >= 0:
        rater.start()
        rater.mend(worst)
        if rater.pick.leaf >= 0:
            link.offer(rater.pick.leaf, rater.pick.value)


@kernel
def _explain_relief(world: World, engine: "Engine", link: Link) -> int:
    """Ties and samples fall at random, so any member of a broken constraint may be the choice."""
    graph, wiring = engine.graph, engine.graph.wiring
    if len(link.arguments) != 1 or not link.takes(0, engine.items):
        return 0
    engine.mirror.catch_up()
    for at in range(graph.faults):
        first, stop = wiring.member_start[graph.fault[at]], wiring.member_start[graph.fault[at] + 1]
        for member in range(first, stop):
            if (
                wiring.member_node[member] == link.arguments[0]
                or wiring.member_node[member] >= wiring.leaves
            ):
                return int(min(stop - first, len(engine.items)))
    return 0


def _has_limits(bound: BoundProgram) -> bool:
    return has_free_variables(bound) and bool(bound._program.rows or bound._program.maxima)


_ANY: dict[str, Any] = {"data": engine_of, "applies": has_free_variables}
_LIMITED: dict[str, Any] = _ANY | {"applies": _has_limits}
_PERMUTED: dict[str, Any] = _ANY | {"applies": lambda own: bool(own._program.groups)}
PARTS = [
    Proposer("set", ["item"], set_value, role="relabel", draw=_draw_open, exact=True, **_ANY),
    Proposer("jump", ["item"], jump, role="jump", draw=_draw_open, **_ANY),
    Proposer("swap", ["item", "item"], swap, role="swap", **_ANY),
    Proposer("shift", ["item", "item"], shift, role="shift", draw=_draw_stretch, **_PERMUTED),
    Proposer("mirror", ["item", "item"], mirror, role="mirror", draw=_draw_stretch, **_PERMUTED),
    Mapping(
        "relief",
        explain=_explain_relief,
        choices=relief,
        ranked=True,
        paper=False,
        phrase="the variable that best relieves the constraint just broken",
        **_LIMITED,
    ),
]
