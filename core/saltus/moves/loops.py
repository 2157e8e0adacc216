"""The loops of an agenda over factor neighbours. Each carries on from an option's first step."""

import math
from typing import Any

from saltus.compiler.kernel import kernel
from saltus.moves.frontier import DONE, RANKED, Frontier
from saltus.state.world import value_in

MAX_STEPS = 512  # of "follow"
VISITS = 16  # of "settle", for each variable, which bounds it if rounding makes a cycle of gains


@kernel
def _aim(agenda: Frontier, rater: Any) -> None:
    """Point the step the way that the latest change went."""
    rater.source, journal = -1, agenda.world._journal
    for at in range(journal.length - 1, -1, -1):
        if agenda.written(at) >= 0:
            rater._aim(agenda.written(at), value_in(journal.items[at]))
            return


@kernel
def follow(agenda: Frontier, rater: Any) -> None:
    """Kernighan-Lin over a flip, and Fiduccia-Mattheyses over a move between two groups."""
    scorer, journal, seeds = rater.scorer, agenda.world._journal, agenda.seeds._changed
    best = scorer.mark()
    agenda.open()
    _aim(agenda, rater)
    agenda.reward, agenda.patience, agenda.stale = best[1], agenda.draw_reach(), 0
    first, fresh = journal.length, 0
    while agenda.steps < MAX_STEPS:
        # The news is the option's changes at first, and then each step's.
        end = journal.length if agenda.steps else seeds.length
        for turn in range(2):
            for at in range(fresh, end):
                item = agenda.written(at) if agenda.steps else agenda.seed(at)
                if item >= 0 and turn == 0:
                    agenda.finish(item)
                elif item >= 0:
                    _rank_neighbours(agenda, rater, item)
        at = _choose(agenda, rater)
        if at < 0:
            break
        item, fresh = agenda.queue[at] + 0, journal.length
        agenda.finish(item)
        agenda.steps, agenda.stale = agenda.steps + 1, agenda.stale + 1
        gain = rater.rate(item) if rater._admits(item) else -math.inf
        made = gain > -math.inf and rater.make(item, gain - scorer.tie)
        if made and scorer.total > agenda.reward + scorer.tie:
            agenda.reward, agenda.stale = scorer.total, 0
            best = scorer.mark()
    scorer.take_back(best)
    agenda.close(first)


@kernel
def _rank_neighbours(agenda: Frontier, rater: Any, item: int) -> None:
    edges = rater.adjacency()
    agenda.world.spend(edges.start[item + 1] - edges.start[item])
    for edge in range(edges.start[item], edges.start[item + 1]):
        other, rating = edges.other[edge] + 0, math.nan
        if not rater._admits(other):
            continue
        if agenda.seen[other] != agenda.run:
            if agenda.length == RANKED:
                continue
            at = agenda.place[other] = agenda.length
            agenda.push(other)
            agenda.touched[at] = -1
        elif agenda.place[other] == DONE:
            continue
        else:
            at = agenda.place[other]
            rating = rater.carried(agenda.rating[at], edges.weight[edge])
        if agenda.touched[at] != agenda.steps:  # or its rating has seen all of this step
            agenda.touched[at] = agenda.steps
            agenda.rating[at] = (
                rater.rate(other) - rater.offset(other) if rating != rating else rating
            )


@kernel
def _choose(agenda: Frontier, rater: Any) -> int:
    """Return the entry to take, or -1 to stop."""
    if agenda.stale >= agenda.patience:
        return -1
    best, chosen = -math.inf, -1
    for at in range(agenda.length):
        gain = agenda.rating[at] + rater.offset(agenda.queue[at])
        if gain > best:
            best, chosen = gain, at
    agenda.world.spend(agenda.length)
    return chosen


@kernel
def spread(agenda: Frontier, rater: Any) -> None:
    """Take the step on a ball of variables: for a partition, within the group just left."""
    edges, seeds, first = rater.adjacency(), agenda.seeds._changed, rater.scorer.mark()[0]
    agenda.open()
    _aim(agenda, rater)
    for at in range(seeds.length):
        if agenda.seed(at) >= 0:
            agenda.push(agenda.seed(at))
    changed = agenda.length
    room = changed + agenda.draw_reach()
    while agenda.length:
        item = agenda.pop()
        agenda.steps += 1
        if agenda.steps > changed and rater._admits(item) and rater.rate(item) > -math.inf:
            rater.make(item, -math.inf)
        degree = edges.start[item + 1] - edges.start[item]
        turn = agenda.world.randint(max(degree, 1))
        for at in range(turn, turn + degree):
            if agenda.steps + agenda.length >= room:
                break
            other = edges.other[edges.start[item] + (at - degree if at >= degree else at)] + 0
            agenda.world.spend(1)
            if rater._admits(other):
                agenda.push(other)
    agenda.close(first)


@kernel
def _wake(agenda: Frontier, rater: Any, item: int) -> None:
    edges = rater.adjacency()
    agenda.world.spend(edges.start[item + 1] - edges.start[item])
    for edge in range(edges.start[item], edges.start[item + 1]):
        if rater.wakes(item, edges.other[edge], edges.weight[edge]):
            agenda.push(edges.other[edge])


@kernel
def _queue_seeds(agenda: Frontier, rater: Any) -> None:
    """Queue the changes in a random order, behind their neighbours if those are to answer them."""
    seeds, queue = agenda.seeds._changed, agenda.queue
    for turn in range(2 if rater.gathers else 0, 3):
        first = agenda.length
        for at in range(seeds.length):
            item = agenda.seed(at)
            if item >= 0 and turn == 0:
                agenda.seen[item] = agenda.run
            elif item >= 0 and turn == 1:
                _wake(agenda, rater, item)
            elif item >= 0 and agenda.place[item] != DONE:
                agenda.seen[item], agenda.place[item] = 0, DONE
                agenda.push(item)
        for at in range(first + 1, agenda.length):
            other = first + agenda.world.randint(at - first + 1)
            queue[at], queue[other] = queue[other], queue[at]
    for at in range(agenda.length):
        agenda.place[queue[at]] = 0


@kernel
def settle(agenda: Frontier, rater: Any) -> None:
    """The second half of ruin and recreate."""
    scorer, journal, items = rater.scorer, agenda.world._journal, agenda.items
    first, rater.source = scorer.mark()[0], -1
    agenda.open()
    _queue_seeds(agenda, rater)
    while agenda.length and agenda.steps < VISITS * len(items):
        item, groups = agenda.pop(), rater.step.move._kinds[0]
        agenda.seen[item] = 0
        agenda.steps += 1
        if rater._takes_group:
            group = groups._group_of(items, item)
            if agenda.rated[group] == agenda.run or groups[group] > agenda.reach:
                continue
            agenda.rated[group] = agenda.run
        gain, mark = rater.rate(item), journal.length
        if gain <= scorer.tie or not rater.make(item, max(gain - scorer.tie, scorer.tie)):
            continue
        for at in range(mark, journal.length):
            changed = agenda.written(at)
            if changed >= 0 and rater._takes_group:
                agenda.rated[groups._group_of(items, changed)] = 0
                agenda.push(changed)
            elif changed >= 0:
                _wake(agenda, rater, changed)
    agenda.close(first)


LOOPS = {"follow": follow, "spread": spread, "settle": settle}
