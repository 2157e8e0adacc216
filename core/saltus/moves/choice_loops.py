"""The loops of an agenda over a mapping's choices."""

import math

import numpy as np

from saltus.compiler.kernel import kernel
from saltus.compiler.routine import Routine
from saltus.compiler.struct import FloatPointer, Int64Pointer, Struct, struct
from saltus.moves.agenda import Agenda
from saltus.moves.choices import Choices
from saltus.moves.frontier import Frontier
from saltus.moves.move import Move
from saltus.moves.priority import NEWEST, OFFERED, Priority

SHUFFLED = 1.5  # weight of a random order in "settle", where each of the priorities has 1


@struct
class Path(Struct):
    """One agenda's state. The arrays go by the depth of "follow"."""

    choices: Choices
    seeds: Move  # what the agenda starts from
    news: Move  # what the mapping sees
    report: Move
    reach: int
    breadth: Int64Pointer
    first: Int64Pointer  # of the link's offers
    cursor: Int64Pointer
    stop: Int64Pointer
    reported: Int64Pointer
    journal: Int64Pointer  # these three are a scorer's mark
    total: FloatPointer
    logged: Int64Pointer

    def __init__(self, agenda: Agenda, choices: Choices, seeds: Move, report: Move) -> None:
        self.choices, self.seeds, self.report = choices, seeds, report
        self.news, self.reach = choices.link._previous, agenda.reach
        depths = agenda.reach + 1 if agenda.kind == "follow" else 0
        self.breadth = np.r_[agenda.breadth, np.ones(depths)]
        self.first, self.cursor, self.stop, self.reported = np.zeros((4, depths))
        self.journal, self.total, self.logged = np.zeros((3, depths))

    def show(self, move: Move) -> None:
        self.news._changed.length = 0
        self.news._extend(move)

    def take(self, at: int) -> bool:
        acted = self.choices.take(at)
        if acted:
            self.report._extend(self.choices.step.move)
        return acted


@kernel
def _take_best(path: Path, blinks: bool, least: float) -> None:
    choices = path.choices
    path.show(path.seeds)
    count = choices.list(0)
    choices.rate()
    rank = choices.best(count, blinks)
    if rank >= 0 and choices.gain[rank] > least:
        path.take(rank)


@kernel
def best(path: Path) -> None:
    """Take the best choice, even if it is a loss."""
    _take_best(path, False, -math.inf)


@kernel
def gain(path: Path) -> None:
    """Take the best choice, if it is a gain."""
    _take_best(path, True, path.choices.scorer.tie)


@kernel
def spread(path: Path) -> None:
    """Take the first so many choices, whatever they score. Those it declines are reported too."""
    choices, world = path.choices, path.choices.scorer.world
    path.show(path.seeds)
    choices.link.reach = 1 + world.randint(path.reach)
    for rank in range(min(choices.list(0), choices.link.reach)):
        if not path.take(rank):
            path.report.report(choices.step.move._kinds[0], choices.link.arguments[0])


@kernel
def _branch(path: Path, depth: int, first: int) -> bool:
    """List the choices at one depth, the best first. Tell whether there are any."""
    choices, offers = path.choices, path.choices.link._offers
    choices.link.depth = depth
    count = choices.list(first)
    kept = min(count, path.breadth[depth])
    if count and not choices.is_ranked:
        choices.rate()
        for place in range(kept):
            rank = choices.best(count, False)
            if rank < 0:
                kept = place
                break
            choices.gain[rank] = -math.inf
            offers.push(offers.items[first + rank])
    path.first[depth] = first
    path.cursor[depth] = first if choices.is_ranked else first + count
    path.stop[depth] = path.cursor[depth] + kept
    if kept:
        path.journal[depth], path.total[depth], path.logged[depth] = choices.scorer.mark()
        path.reported[depth] = path.report._changed.length
    return kept > 0


@kernel
def _rank_of(path: Path, depth: int, at: int) -> int:
    """Return the place of a choice in the mapping's own order."""
    offers, listed = path.choices.link._offers.items, path.first[depth]
    while offers[listed] != offers[at]:
        listed += 1
    return int(listed - path.first[depth])


@kernel
def follow(path: Path) -> None:
    """Chain the step, and keep the best prefix. Over reversals this is Lin-Kernighan."""
    choices, scorer, reports = path.choices, path.choices.scorer, path.report._changed
    kept, reported, found = scorer.mark(), reports.length, False
    path.show(path.seeds)
    depth = 0 if _branch(path, 0, 0) else -1
    while depth >= 0:
        at = path.cursor[depth]
        path.cursor[depth] += 1
        if path.take(at):
            if scorer.update() > kept[1] + scorer.tie:
                kept, reported, found = scorer.mark(), reports.length, True
            path.show(choices.step.move)
            choices.link.taken = _rank_of(path, depth, at)
            if depth + 1 < path.reach and _branch(path, depth + 1, path.stop[depth]):
                depth += 1
                continue
        while depth >= 0 and (found or path.cursor[depth] == path.stop[depth]):
            depth -= 1
        if depth >= 0:
            scorer.take_back((path.journal[depth], path.total[depth], path.logged[depth]))
            reports.length = path.reported[depth]
    scorer.take_back(kept)
    reports.length = reported


@kernel
def _queue_seeds(agenda: Frontier, policy: Priority) -> None:
    """Queue the changes: at random, or by one of the priorities that the templates offer."""
    items, world, queue = agenda.items, agenda.world, agenda.queue
    for at in range(agenda.seeds._changed.length):
        if agenda.seed(at) >= 0:
            agenda.push(agenda.seed(at))
    shuffled = SHUFFLED * math.exp(-2 * policy.weights[OFFERED]) if policy.is_learned else SHUFFLED
    order = math.floor(world.random() * (items._priority_count + min(shuffled, 1e6)))
    for at in range(1, agenda.length):
        other = world.randint(at + 1)
        queue[at], queue[other] = queue[other], queue[at]
    first = order * len(items)
    for at in range(1, agenda.length if order < items._priority_count else 0):
        item, keys = queue[at], items._priorities
        while at > 0 and keys[first + queue[at - 1]] < keys[first + item]:
            queue[at] = queue[at - 1]
            at -= 1
        queue[at] = item


@kernel
def settle(agenda: Frontier, path: Path, inner: Routine, repeats: bool, policy: Priority) -> None:
    """Run a loop from each changed variable, and from each that it changes, while it gains.

    Unless it `repeats`, the loop leaves its own variable where it is best.
    """
    scorer, items, changed = path.choices.scorer, agenda.items, path.report._changed
    agenda.open()
    _queue_seeds(agenda, policy)
    seeds, limit, turn = agenda.length, agenda.length + agenda.reach, 0
    while agenda.length and agenda.steps < limit:
        item, mark = agenda.pop(), scorer.mark()
        if policy.stops((agenda.length + 1) / seeds, turn):
            break
        turn += 1
        path.seeds._changed.length = changed.length = 0
        path.seeds.report(items, item)
        inner.run()
        agenda.seen[item] = 0
        if scorer.update() <= mark[1] + scorer.tie:
            scorer.take_back(mark)
            continue
        agenda.steps += 1
        agenda.report._extend(path.report)
        for at in range(changed.length):
            other = changed.items[at] - items._first
            if not (items._holds(changed.items[at]) and (repeats or other != item)):
                continue
            if policy.weights[NEWEST] > 0:
                agenda.push_first(other)
            else:
                agenda.push(other)
    policy.close(turn)


LOOPS = {"best": best, "follow": follow, "spread": spread, "settle": gain}
