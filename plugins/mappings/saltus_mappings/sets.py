"""Mappings that see the changed variables only as sets (Singh 2009, 3.1 and 4.1)."""

from typing import Any

from saltus import Link, World, kernel

TRIES = 64  # to draw a variable that the previous move left alone


@kernel
def _earlier(link: Link, position: int) -> int:
    """Count the arguments before this one that are of its kind."""
    count = 0
    for other in range(position):
        count += link.takes(other, link.variables(position))
    return count


@kernel
def _is_exact(link: Link, position: int) -> bool:
    """Tell whether the move changed as many variables of this kind as the next one takes."""
    wanted = 0
    for other in range(len(link.arguments)):
        wanted += link.takes(other, link.variables(position))
    return len(link.changed(link.variables(position))) == wanted


@kernel
def choose_exact(world: World, data: Any, link: Link) -> bool:
    for position in range(len(link.arguments)):
        if not _is_exact(link, position):
            return False
        link.arguments[position] = link.changed(link.variables(position))[_earlier(link, position)]
    return True


@kernel
def explain_exact(world: World, data: Any, link: Link) -> int:
    for position in range(len(link.arguments)):
        if not _is_exact(link, position):
            return 0
        if (
            link.arguments[position]
            != link.changed(link.variables(position))[_earlier(link, position)]
        ):
            return 0
    return 1


@kernel
def choose_subset(world: World, data: Any, link: Link) -> bool:
    for position in range(len(link.arguments)):
        pool = link.changed(link.variables(position))
        if len(pool) <= _earlier(link, position):
            return False
        while True:
            link.arguments[position] = pool[world.randint(len(pool))]
            if not link.repeats(position):
                break
    return True


@kernel
def explain_subset(world: World, data: Any, link: Link) -> int:
    choices = 1
    for position in range(len(link.arguments)):
        if not link.was_changed(position) or link.repeats(position):
            return 0
        choices *= len(link.changed(link.variables(position))) - _earlier(link, position)
        choices = min(choices, 2**31)
    return choices


@kernel
def choose_one(world: World, data: Any, link: Link) -> bool:
    return len(link.arguments) == 1 and choose_subset(world, data, link)


@kernel
def explain_one(world: World, data: Any, link: Link) -> int:
    return explain_subset(world, data, link) if len(link.arguments) == 1 else 0


@kernel
def choose_two(world: World, data: Any, link: Link) -> bool:
    return len(link.arguments) == 2 and choose_subset(world, data, link)


@kernel
def explain_two(world: World, data: Any, link: Link) -> int:
    return explain_subset(world, data, link) if len(link.arguments) == 2 else 0


@kernel
def choose_any_all(world: World, data: Any, link: Link) -> bool:
    """The first argument is any changed variable, and the others any of the rest."""
    if len(link.arguments) < 2 or len(link.changed(link.variables(0))) == 0:
        return False
    pool = link.changed(link.variables(0))
    link.arguments[0] = pool[world.randint(len(pool))]
    position = 1
    for _ in range(TRIES):
        link.arguments[position] = link.variables(position).draw()
        position += not (link.was_changed(position) or link.repeats(position))
        if position == len(link.arguments):
            return True
    return False


@kernel
def explain_any_all(world: World, data: Any, link: Link) -> int:
    if len(link.arguments) < 2 or not link.was_changed(0):
        return 0
    choices = len(link.changed(link.variables(0)))
    for position in range(1, len(link.arguments)):
        if link.was_changed(position) or link.repeats(position):
            return 0
        kind = link.variables(position)
        choices = min(choices * max(kind.live() - len(link.changed(kind)), 1), 2**31)
    return choices
