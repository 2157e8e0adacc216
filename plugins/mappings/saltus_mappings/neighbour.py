"""Neighbour: take a changed variable, and follow one of the strongest factors that touch it."""

from typing import Any

from saltus import Link, World, kernel

FACTORS = 10
NEXT = 0.5  # chance of passing over a factor for the next strongest
TRIES = 4  # changed variables to try, since all of one's factors may stay inside its group


@kernel
def _follow(link: Link, item: int, rank: int) -> int:
    """Return the last argument that an item's rank-th factor leads to, or -1.

    Factors that lead back to the item's own group offer nothing new, and do not count. If there
    are too few others, the strongest is taken.
    """
    last = len(link.arguments) - 1
    own, strongest, passed = link.lift(item, last), -1, 0
    for other in link.items.neighbours(item):
        target = link.lift(other, last)
        if target != own:
            if passed == rank:
                return target
            strongest = target if passed == 0 else strongest
            passed += 1
    return strongest


@kernel
def choose_neighbour(world: World, data: Any, link: Link) -> bool:
    """With two arguments, they are the two ends of the factor; with one, its far end."""
    pool, last = link.changed(link.items), len(link.arguments) - 1
    if not 0 <= last <= 1:
        return False
    for _ in range(min(TRIES, len(pool))):
        item, rank = pool[world.randint(len(pool))], 0
        while rank < FACTORS - 1 and world.random() < NEXT:
            rank += 1
        link.arguments[0] = link.lift(item, 0)
        link.arguments[last] = _follow(link, item, rank)
        if link.arguments[0] >= 0 and link.arguments[last] >= 0:
            return True
    return False


@kernel
def explain_neighbour(world: World, data: Any, link: Link) -> int:
    pool, last = link.changed(link.items), len(link.arguments) - 1
    if not 0 <= last <= 1:
        return 0
    for item in pool:
        if last == 0 or link.lift(item, 0) == link.arguments[0]:
            for rank in range(FACTORS):
                if _follow(link, item, rank) == link.arguments[last]:
                    return len(pool) * FACTORS
    return 0
