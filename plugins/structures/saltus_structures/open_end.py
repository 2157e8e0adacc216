"""The mapping that goes on from the end that a reversal left open (Lin and Kernighan 1973).

A chain cuts the arc from its *anchor* to an *end*. Each step joins that end to a near place, and
cuts one of that place's arcs, which leaves a new end. The reversal closes the list with an arc
back to the anchor, and the next step cuts that again.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from saltus import Link, Lists, Mapping, World, unchecked_kernel
from saltus_structures.places import changed_place

DEPTH, WIDTH = 64, 12  # steps of a chain, and choices for each, at most
LONG = 50  # items
END, JOINED, NEW_END = range(3)


class Chains(NamedTuple):
    lists: Lists
    places: NDArray[np.int64]  # [DEPTH, WIDTH + 1, 3]: each choice's END, JOINED and NEW_END
    saved: NDArray[np.float64]  # [DEPTH, WIDTH + 1]: the distance that it saves, while still open
    taken: NDArray[np.int64]  # [DEPTH, 3]: the choices of the present chain
    anchor: NDArray[np.int64]  # [1]


def _chains(world: World, lists: Lists) -> Chains:
    places, taken = np.zeros((DEPTH, WIDTH + 1, 3), np.int64), np.zeros((DEPTH, 3), np.int64)
    return Chains(lists, places, np.zeros((DEPTH, WIDTH + 1)), taken, np.zeros(1, np.int64))


@unchecked_kernel
def _was_added(chains: Chains, depth: int, a: int, b: int) -> bool:
    for earlier in range(depth):
        end, joined = chains.taken[earlier, END], chains.taken[earlier, JOINED]
        if (end == a and joined == b) or (end == b and joined == a):
            return True
    return False


@unchecked_kernel
def _list_from(chains: Chains, depth: int, end: int, saved: float, count: int) -> int:
    """Add the choices from one end to the `count` so far, the greatest saving first."""
    lists, anchor, (near, distance) = chains.lists, chains.anchor[0], chains.lists.near(end)
    if not len(near) or distance[0] >= saved:  # so the last reversal need never be made
        return count
    is_ahead, number = lists.following(anchor) == end, lists.list_of(end)
    for rank in range(len(near)):
        joined = near[rank] + 0
        if distance[rank] >= saved:
            break
        if joined == anchor or lists.list_of(joined) != number:
            continue
        new_end = lists.preceding(joined) if is_ahead else lists.following(joined)
        if new_end == end or _was_added(chains, depth, joined, new_end):
            continue
        own, at = saved - distance[rank] + lists.distances[joined, new_end], count
        while at > 0 and chains.saved[depth, at - 1] < own:
            chains.saved[depth, at] = chains.saved[depth, at - 1]
            for column in range(3):
                chains.places[depth, at, column] = chains.places[depth, at - 1, column]
            at -= 1
        chains.saved[depth, at], count = own, min(count + 1, WIDTH)
        chains.places[depth, at, END], chains.places[depth, at, JOINED] = end, joined
        chains.places[depth, at, NEW_END] = new_end
    return count


@unchecked_kernel
def _is_worth_it(lists: Lists, anchor: int) -> bool:
    """Where lists are many and short, what matters is which list an item is in."""
    return lists.lists == 1 or lists.length(lists.list_of(anchor)) >= LONG


@unchecked_kernel
def open_end(world: World, chains: Chains, link: Link) -> None:
    """The reversals that keep a chain's saving above 0, and cut no arc that it has added."""
    lists, depth, count = chains.lists, link.depth, 0
    if len(link.arguments) != 2 or depth >= DEPTH or lists.is_directed:
        return
    if depth == 0:
        anchor = chains.anchor[0] = changed_place(lists, link)
        if anchor < 0 or lists.list_of(anchor) < 0 or not _is_worth_it(lists, anchor):
            return
        for end in (lists.following(anchor), lists.preceding(anchor)):
            count = _list_from(chains, 0, end, lists.distances[anchor, end], count)
    else:
        for column in range(3):
            chains.taken[depth - 1, column] = chains.places[depth - 1, link.taken, column]
        end, saved = chains.taken[depth - 1, NEW_END], chains.saved[depth - 1, link.taken]
        count = _list_from(chains, depth, end, saved, 0)
    for rank in range(count):
        end, joined = chains.places[depth, rank, END], chains.places[depth, rank, JOINED]
        if lists.following(chains.anchor[0]) == end:
            link.offer(chains.anchor[0], chains.places[depth, rank, NEW_END])
        else:
            link.offer(end, joined)


PARTS = [
    Mapping(
        "open-end",
        choices=open_end,
        ranked=True,
        data=_chains,
        paper=False,
        phrase="those that go on from the open end",
    )
]
