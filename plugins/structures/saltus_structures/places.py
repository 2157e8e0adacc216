"""Mappings that find items and places in Lists, near what the last step changed."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from saltus import Link, Lists, Mapping, World, unchecked_kernel

NEAREST = 16  # items, beside which an item is offered places
PLACES, FEW = 16, 4  # that are enough; and with fewer than these, it looks further
LISTS, ENDS = 16, 4  # lists that it then looks at, and the places at their ends that are enough
LONGEST = 10  # run
SPLIT = 0.5  # chance that a run spares some items in its middle
WALK = 6  # steps from one place of `wander` to the next


class Marks(NamedTuple):
    lists: Lists
    seen: NDArray[np.int64]  # by place, the latest call that met it. The last entry counts calls.


def _marks(world: World, lists: Lists) -> Marks:
    return Marks(lists, np.zeros(len(lists.items) + 1, np.int64))


@unchecked_kernel
def changed_place(lists: Lists, link: Link) -> int:
    """Return the first place that has changed, or -1 if the next step takes another kind."""
    last = len(link.arguments) - 1
    is_apt = last >= 0 and link.takes(0, lists.items) and link.takes(last, lists.items)
    return link.first_changed() if is_apt else -1


@unchecked_kernel
def _is_new(marks: Marks, place: int) -> bool:
    is_new: bool = marks.seen[place] != marks.seen[-1]
    marks.seen[place] = marks.seen[-1]
    return is_new


@unchecked_kernel
def _offer_around(marks: Marks, link: Link, item: int, other: int) -> int:
    """Offer the places before and behind another. Return how many are new and may fit."""
    found = 0
    for place in (other, marks.lists.preceding(other)):
        if _is_new(marks, place) and marks.lists.is_timely(item, place):
            link.offer(item, place)
            found += 1
    return found


@unchecked_kernel
def _offer_new_lists(world: World, lists: Lists, link: Link, item: int) -> None:
    """Offer an empty list of each home."""
    first = world.randint(lists.homes)
    for turn in range(min(lists.homes, LISTS)):
        start, stop = lists.lists_at((first + turn) % lists.homes)
        for number in range(start, stop):
            world.spend(1)
            if not lists.length(number) and lists.has_room(item, number):
                link.offer(item, lists.count + number)
                break


@unchecked_kernel
def beside(world: World, marks: Marks, link: Link) -> None:
    """A changed item, and the places that may take it: beside near items, and at lists' ends."""
    lists, item, found = marks.lists, changed_place(marks.lists, link), 0
    if not 0 <= item < lists.count or len(link.arguments) != 2:
        return
    marks.seen[-1] += 1
    near = lists.near(item)[0]
    for rank in range(len(near)):
        if found >= PLACES or (found >= FEW and rank >= NEAREST):
            break
        number = lists.list_of(near[rank] + 0)
        if number >= 0 and lists.has_room(item, number):
            found += _offer_around(marks, link, item, near[rank] + 0)
    world.spend(2 * NEAREST if found >= FEW else 2 * len(near))
    number, empty = world.randint(lists.lists), min(lists.lists - lists.in_use(), 1)
    if lists.homes > 1:
        _offer_new_lists(world, lists, link, item)
        empty = 0
    others, found = min(LISTS, lists.in_use()) * (found < FEW), 0
    for _ in range(lists.lists):
        if not (others or empty):
            break
        world.spend(1)
        if lists.length(number) and others:
            others -= 1
            if lists.has_room(item, number):
                found += _offer_around(marks, link, item, lists.count + number)
                others *= found < ENDS
        elif empty and not lists.length(number) and lists.has_room(item, number):
            link.offer(item, lists.count + number)
            empty = 0
        number = number + 1 if number + 1 < lists.lists else 0


@unchecked_kernel
def explain_beside(world: World, marks: Marks, link: Link) -> int:
    """Which lists' ends are offered is left to chance, so any end counts."""
    lists, item = marks.lists, changed_place(marks.lists, link)
    if len(link.arguments) != 2 or item < 0 or link.arguments[0] != item:
        return 0
    place, near = link.arguments[1], lists.near(item)[0]
    following = lists.following(place)
    for rank in range(len(near)):
        if near[rank] + 0 in (place, following):
            return max(PLACES, 2 * (rank + 1))
    return 2 * (len(near) + lists.lists) * (max(place, following) >= lists.count)


@unchecked_kernel
def _offer_run(world: World, lists: Lists, link: Link, place: int, most: int) -> int:
    """Offer up to so many items from around a place, and return how many.

    They are adjacent, except that some in the middle may be spared.
    """
    whole = lists.length(lists.list_of(place))
    if whole == 0:
        return 0
    length, spared = 1 + world.randint(min(whole, most)), 0
    if 1 < length < whole and world.random() < SPLIT:
        spared = 1 + world.randint(min(whole - length, most))
    place = place if place < lists.count else lists.preceding(place)
    behind, ahead, last = world.randint(length + spared), 1, place
    while ahead < length + spared:  # it grows backwards at first, and where it meets an end
        can_back, can_on = lists.preceding(place) < lists.count, lists.following(last) < lists.count
        if can_back and (behind > 0 or not can_on):
            place, behind = lists.preceding(place), behind - 1
        else:
            last = lists.following(last)
        ahead += 1
    gap = 1 + world.randint(max(length - 1, 1))
    for at in range(length + spared):
        if not gap <= at < gap + spared:
            link.offer(place)
        place = lists.following(place)
    return length


@unchecked_kernel
def _offer_left_out(world: World, lists: Lists, link: Link, item: int) -> int:
    """Offer some other items that are in no list, wherever they are. Return how many."""
    others = lists.left_out() - (lists.list_of(item) < 0)
    wanted, other = min(others, link.reach // 2), world.randint(max(lists.count, 1))
    for _ in range(wanted):
        other = (other + 1) % lists.count
        while lists.list_of(other) >= 0 or other == item:
            other = other + 1 if other + 1 < lists.count else 0
            world.spend(1)
        link.offer(other)
    return wanted


@unchecked_kernel
def runs(world: World, marks: Marks, link: Link) -> None:
    """A run of adjacent items from each list that passes near a changed item, the nearest first.

    This is the ruin of Christiaens and Vanden Berghe (2020).
    """
    lists, item, found = marks.lists, changed_place(marks.lists, link), 0
    if item < 0 or len(link.arguments) != 1:
        return
    marks.seen[-1] += 1
    gap = item if lists.list_of(item) >= 0 else lists.vacated()[1]
    if gap >= 0 and lists.list_of(gap) >= 0:
        found += _offer_run(world, lists, link, gap, LONGEST - 1)
        _is_new(marks, lists.list_of(gap))
    found += _offer_left_out(world, lists, link, item)
    for other in lists.near(item)[0]:
        number = lists.list_of(other)
        if found >= link.reach:
            break
        if number < 0:  # so that it is tried again, once there may be room for it
            link.offer(other)
            found += 1
        elif lists.lists == 1 or _is_new(marks, number):
            found += _offer_run(world, lists, link, other + 0, LONGEST)


@unchecked_kernel
def explain_runs(world: World, marks: Marks, link: Link) -> int:
    """A run is cut at random, so any item counts whose list passes near, or that is left out."""
    lists, item = marks.lists, changed_place(marks.lists, link)
    if item < 0 or len(link.arguments) != 1:
        return 0
    number, near = lists.list_of(link.arguments[0]), lists.near(item)[0]
    gap = item if lists.list_of(item) >= 0 else lists.vacated()[1]
    passes = number < 0 or (gap >= 0 and lists.list_of(gap) == number)
    for other in near:
        passes |= lists.list_of(other) == number
    return (len(near) + LONGEST) * passes


@unchecked_kernel
def successor(world: World, lists: Lists, link: Link) -> None:
    """The place after a changed item or, for two arguments, that item and the place after it."""
    item = changed_place(lists, link)
    if item >= 0 and lists.following(item) >= 0:
        if len(link.arguments) == 1:
            link.offer(lists.following(item))
        else:
            link.offer(item, lists.following(item))


@unchecked_kernel
def vacated(world: World, marks: Marks, link: Link) -> None:
    """Each item that is near a changed one, and the place that this has just left."""
    item, place = changed_place(marks.lists, link), marks.lists.vacated()[0]
    if item >= 0 and place >= 0 and len(link.arguments) == 2:
        for other in marks.lists.near(item)[0][:NEAREST]:
            link.offer(other, place)


@unchecked_kernel
def wander(world: World, lists: Lists, link: Link) -> None:
    """Places that a random walk from a changed item reaches, going from each to a near one."""
    place = changed_place(lists, link)
    for _ in range(link.reach if place >= 0 else 0):
        first = place
        for _ in range(WALK):
            near = lists.near(place)[0]
            place = near[world.randint(len(near))] + 0 if len(near) else place
        link.offer(first, place if len(link.arguments) == 2 else -1)


@unchecked_kernel
def explain_wander(world: World, lists: Lists, link: Link) -> int:
    """A walk may lead anywhere, so it is the last resort among explanations."""
    return len(lists.items) * (changed_place(lists, link) >= 0 and 1 <= len(link.arguments) <= 2)


@unchecked_kernel
def members(world: World, marks: Marks, link: Link) -> None:
    """The items of the homes that have changed. An unused home gets those that it is nearer to."""
    lists = marks.lists
    if changed_place(lists, link) < 0 or len(link.arguments) != 1:
        return
    marks.seen[-1] += 1
    for place in link.changed(lists.items):
        _is_new(marks, place)
    for home in range(lists.homes if lists.homes > 1 else 0):
        (start, stop), used = lists.lists_at(home), 0
        if marks.seen[lists.count + start] != marks.seen[-1]:
            continue
        for number in range(start, stop):
            used += lists.length(number)
        for item in range(lists.count):
            number = lists.list_of(item)
            own = lists.distances[item, lists.count + max(number, 0)]
            is_nearer = not used and lists.distances[item, lists.count + start] < own
            if (is_nearer or start <= number < stop) and _is_new(marks, item):
                link.offer(item)
        world.spend(3 * lists.count)


_SHARED: dict[str, Any] = {"data": _marks, "paper": False}
PARTS = [
    Mapping(
        "beside",
        choices=beside,
        explain=explain_beside,
        phrase="the places beside its nearest",
        **_SHARED,
    ),
    Mapping(
        "runs",
        choices=runs,
        explain=explain_runs,
        phrase="runs of adjacent items in the lists nearby",
        **_SHARED,
    ),
    Mapping("vacated", choices=vacated, phrase="near items, for the place just left", **_SHARED),
    Mapping(
        "members",
        choices=members,
        applies=lambda lists: lists.homes > 1,
        phrase="the items that it serves, or is the nearer home to",
        **_SHARED,
    ),
    Mapping("successor", choices=successor, paper=False, phrase="the next in its list"),
    Mapping(
        "wander",
        choices=wander,
        explain=explain_wander,
        paper=False,
        phrase="places a short random walk away",
    ),
]
