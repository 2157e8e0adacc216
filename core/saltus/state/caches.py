"""Journalled arrays for what a part derives from the variables. Discovery does not see them."""

import numpy as np

from saltus.compiler.kernel import rarely
from saltus.compiler.layout import Array
from saltus.compiler.struct import Constant, Struct, python_only, struct
from saltus.state.world import CACHE, SIGN, World


class _Cache(Struct):
    _world: World
    _first: Constant
    _count: Constant

    def __len__(self) -> int:
        return self._count

    def _check(self, index: int) -> int:
        if rarely(not 0 <= index < self._count):
            raise IndexError("the cache has no such index")
        return index


@struct
class IntCache(_Cache):
    """`count` 32-bit integers, all 0 at first, that are undone with the move."""

    def __init__(self, world: World, count: int) -> None:
        self._world, self._count, self._first = world, count, world._allocate(count, CACHE)

    def __getitem__(self, index: int) -> int:
        value: int = self._world._cells[self._first + self._check(index)] + 0
        return value

    def __setitem__(self, index: int, value: int) -> None:
        if not -SIGN <= value | 0 < SIGN:
            raise OverflowError("a cached integer must fit in 32 bits")
        self._world._write(self._first + self._check(index), value)


@struct
class FloatCache(_Cache):
    """`count` floats, all 0 at first, that are undone with the move."""

    def __init__(self, world: World, count: int) -> None:
        self._world, self._count, self._first = world, count, world._allocate(2 * count, CACHE)

    def __getitem__(self, index: int) -> float:
        return self._get(self._check(index))

    def _get(self, index: int) -> float:
        value: float = self._world._floats[(self._first >> 1) + index]
        return value

    @python_only
    def _view(self) -> Array:
        """Return the floats themselves, which stay there until the world gains cells."""
        return np.asarray(self._world._floats)[self._first >> 1 :][: self._count]

    def __setitem__(self, index: int, value: float) -> None:
        world, cell = self._world, self._first + 2 * self._check(index)
        for half in range(cell, cell + 2):
            world._write(half, world._cells[half])
        world._floats[cell // 2] = value
