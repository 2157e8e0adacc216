"""A priority queue of numbered items, whose keys can change."""

from typing import NamedTuple

import numpy as np

from saltus import unchecked_kernel
from saltus_parsing.arrays import Array


class Heap(NamedTuple):
    """Places count from 1, with the largest key first."""

    size: Array  # int[1]
    item: Array
    key: Array
    place: Array  # of each item; 0 if it is not queued


def new_heap(items: int) -> Heap:
    item, place = np.zeros((2, items + 1), np.uint32)
    return Heap(np.zeros(1, np.int64), item, np.zeros(items + 1), place)


@unchecked_kernel
def _put(heap: Heap, place: int, item: int, key: float) -> None:
    heap.item[place], heap.key[place], heap.place[item] = item, key, place


@unchecked_kernel
def key_of(heap: Heap, item: int) -> float:
    key: float = heap.key[heap.place[item]] if heap.place[item] else -np.inf
    return key


@unchecked_kernel
def promote(heap: Heap, item: int, key: float) -> None:
    """Add an item, or raise its key."""
    place = heap.place[item] + 0
    if place == 0:
        heap.size[0] = place = heap.size[0] + 1
    while place > 1 and heap.key[place >> 1] < key:
        _put(heap, place, heap.item[place >> 1], heap.key[place >> 1])
        place >>= 1
    _put(heap, place, item, key)


@unchecked_kernel
def demote(heap: Heap, item: int, key: float) -> None:
    """Lower a queued item's key. At -inf, it leaves the queue."""
    place = heap.place[item] + 0
    if key == -np.inf:
        heap.place[item] = 0
        item, key = heap.item[heap.size[0]], heap.key[heap.size[0]]
        heap.size[0] -= 1
        if place > heap.size[0]:
            return
        while place > 1 and heap.key[place >> 1] < key:
            _put(heap, place, heap.item[place >> 1], heap.key[place >> 1])
            place >>= 1
    while 2 * place <= heap.size[0]:
        child = 2 * place
        child += child < heap.size[0] and heap.key[child + 1] > heap.key[child]
        if heap.key[child] <= key:
            break
        _put(heap, place, heap.item[child], heap.key[child])
        place = child
    _put(heap, place, item, key)


@unchecked_kernel
def clear(heap: Heap) -> None:
    for place in range(1, heap.size[0] + 1):
        heap.place[heap.item[place]] = 0
    heap.size[0] = 0
