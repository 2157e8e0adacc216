"""Finds each place's nearest others: with a k-d tree among points, and by a scan in a matrix."""

import math
from typing import Any, NamedTuple

import numpy as np

from saltus.compiler.kernel import unchecked_kernel
from saltus.compiler.layout import Array
from saltus.compiler.routine import execute

LEAF = 12  # points, at most
QUADRANTS, ANYWHERE = 4, -1


class _Tree(NamedTuple):
    """Node 1 is the root, and node n has the children 2n and 2n + 1."""

    points: Array  # float[places, 3], leaf by leaf
    place: Array  # the number that each of those had
    low: Array  # float[nodes, 3], the corners of a node's box
    high: Array
    start: Array  # int[leaves + 1], offsets into the points
    stack: Array


def nearest_points(distances: Any, points: Array, count: int, spread: int) -> tuple[Array, Array]:
    near = np.full((len(points), count + QUADRANTS * spread), -1, np.int32)
    far = np.full(near.shape, math.inf)
    if near.size:
        execute(_from_tree, distances, _tree_of(points), count, spread, near, far)
    return _in_order(near, far)


def nearest_in_matrix(distances: Any, count: int, spread: int) -> tuple[Array, Array]:
    near = np.full((len(distances), count + QUADRANTS * spread), -1, np.int32)
    far = np.full(near.shape, math.inf)
    if near.size:
        execute(_from_matrix, distances, count, near, far, np.zeros(len(distances)))
    return _in_order(near, far)


def _in_order(near: Array, far: Array) -> tuple[Array, Array]:
    order = np.argsort(far, axis=1, kind="stable")
    return np.take_along_axis(near, order, 1), np.take_along_axis(far, order, 1)


def _tree_of(points: Array) -> _Tree:
    place, low, high = np.arange(len(points)), [np.zeros((1, 3))], [np.zeros((1, 3))]
    while True:
        nodes = 2 ** (len(low) - 1)
        start = np.arange(nodes + 1) * len(points) // nodes
        low.append(np.minimum.reduceat(points[place], start[:-1]))
        high.append(np.maximum.reduceat(points[place], start[:-1]))
        if len(points) <= LEAF * nodes:
            boxes = np.concatenate(low), np.concatenate(high)
            return _Tree(points[place], place, *boxes, start, np.zeros(2 * len(low), np.int64))
        node = np.repeat(np.arange(nodes), np.diff(start))
        widest = (high[-1] - low[-1]).argmax(axis=1)
        place = place[np.lexsort((points[place, widest[node]], node))]


@unchecked_kernel
def _rank(near: Array, far: Array, other: int, distance: float) -> None:
    """Put a place in a sorted list, whose last entry drops out."""
    at = len(far) - 1
    while at > 0 and far[at - 1] > distance:
        near[at], far[at] = near[at - 1], far[at - 1]
        at -= 1
    near[at], far[at] = other, distance


@unchecked_kernel
def _reaches(own: Array, low: Array, high: Array, quadrant: int) -> bool:
    """Tell whether a box has a part in this quadrant of a point."""
    across = high[0] > own[0] if quadrant & 1 else low[0] <= own[0]
    along = high[1] > own[1] if quadrant & 2 else low[1] <= own[1]
    return quadrant == ANYWHERE or bool(across and along)


@unchecked_kernel
def _square_to(own: Array, low: Array, high: Array) -> float:
    square = 0.0
    for axis in range(3):
        square += max(low[axis] - own[axis], own[axis] - high[axis], 0.0) ** 2
    return square


@unchecked_kernel
def _search(tree: _Tree, at: int, quadrant: int, near: Array, far: Array) -> None:
    """Fill `near` with the nearest places of a quadrant, and `far` with their squared distances."""
    own, stack, leaves, last = tree.points[at], tree.stack, len(tree.start) - 1, len(far) - 1
    stack[0], depth = 1, 1
    while depth:
        depth -= 1
        node = stack[depth]
        low, high = tree.low[node], tree.high[node]
        if _square_to(own, low, high) >= far[last] or not _reaches(own, low, high, quadrant):
            continue
        if node < leaves:
            left = _square_to(own, tree.low[2 * node], tree.high[2 * node])
            right = _square_to(own, tree.low[2 * node + 1], tree.high[2 * node + 1])
            stack[depth + 1] = 2 * node + (right < left)  # the nearer child is taken first
            stack[depth] = stack[depth + 1] ^ 1
            depth += 2
            continue
        for other in range(tree.start[node - leaves], tree.start[node - leaves + 1]):
            point = tree.points[other]
            square = _square_to(own, point, point)
            if square < far[last] and other != at and _reaches(own, point, point, quadrant):
                _rank(near, far, tree.place[other], square)


@unchecked_kernel
def _from_tree(distances: Any, tree: _Tree, count: int, spread: int, near: Any, far: Any) -> None:
    for at in range(len(near)):
        own = tree.place[at]
        for quadrant in range(ANYWHERE, QUADRANTS if spread else 0):
            first = 0 if quadrant == ANYWHERE else count + quadrant * spread
            last = count + (quadrant + 1) * spread
            _search(tree, at, quadrant, near[own, first:last], far[own, first:last])
        for rank in range(near.shape[1]):
            for earlier in range(count if rank >= count else 0):
                if near[own, earlier] == near[own, rank]:
                    near[own, rank] = -1
            is_place = near[own, rank] >= 0
            far[own, rank] = distances._between(own, near[own, rank]) if is_place else math.inf


@unchecked_kernel
def _from_matrix(distances: Any, count: int, near: Any, far: Any, open_to: Array) -> None:
    """A matrix has no directions. A place is in a new one if no chosen place is nearer to it."""
    for own in range(len(near)):
        for other in range(len(near)):
            open_to[other] = math.inf if other == own else distances._between(own, other)
            if open_to[other] < far[own, count - 1]:
                _rank(near[own, :count], far[own, :count], other, open_to[other])
        filled = count
        while filled < near.shape[1]:
            chosen = np.argmin(open_to)
            if open_to[chosen] == math.inf:
                break
            if open_to[chosen] > far[own, count - 1]:
                near[own, filled], far[own, filled] = chosen, open_to[chosen]
                filled += 1
            open_to[chosen] = math.inf
            for other in range(len(near)):
                if distances._between(chosen, other) <= open_to[other]:
                    open_to[other] = math.inf
