"""The links of items in cycles, which can be reversed in time that grows as a square root."""

import math

import numpy as np

from saltus.compiler.layout import Array
from saltus.compiler.struct import Constant, Struct, python_only, struct
from saltus.state.variables import Variables
from saltus.state.world import CACHE, World

NONE = -1


@struct
class Links(Struct):
    """Each place has a link on side 0 and on side 1. The first are the values of `items`.

    Plainly, side 0 leads on. While `in_blocks`, a single cycle is a two-level list (Fredman et
    al. 1995): it is cut into blocks of adjacent places, and which side leads on is a place's own
    bit, flipped by its block's. A reversal then flips whole blocks, and may turn either part of
    the cycle, so the direction of the whole means nothing.
    """

    world: World
    first: Constant  # cell of side 0
    stride: Constant  # from there to side 1
    in_blocks: Constant
    tag: Constant  # cells by place: twice its block, plus its own bit
    flipped: Constant  # cells by block
    ends: Constant  # two cells a block: its last place and its first, while it is not flipped
    free: Constant  # cell of the first unused block. Each names the next in its `ends`.

    def __init__(self, items: Variables, with_blocks: bool) -> None:
        world, count = items._world, len(items)
        self.world, self.first = world, items._first
        self.stride = world._allocate(count, CACHE) - self.first
        self.blocks = 2 * math.isqrt(count) if with_blocks else 0
        self.tag = world._allocate(count * with_blocks, CACHE)
        self.flipped = world._allocate(self.blocks, CACHE)
        self.ends = world._allocate(2 * self.blocks, CACHE)
        self.free = world._allocate(1, CACHE)

    def ahead(self, place: int) -> int:
        """Return the side of a place that leads on."""
        if not self.in_blocks:
            return 0
        tag = self.world._cells[self.tag + place]
        side: int = (tag ^ self.world._cells[self.flipped + (tag >> 1)]) & 1
        return side

    def step(self, place: int, back: int) -> int:
        """Return the next place or, if `back` is 1, the one before."""
        cell = self.first + place + self.stride * (self.ahead(place) ^ back)
        other: int = self.world._cells[cell] + 0
        return other

    def link(self, place: int, back: int, other: int) -> None:
        cell = self.first + place + self.stride * (self.ahead(place) ^ back)
        self.world._write(cell, other)
        self.world._touch(cell)

    def join(self, place: int, following: int) -> None:
        self.link(place, 0, following)
        self.link(following, 1, place)

    def take_out(self, place: int) -> None:
        before, after = self.step(place, 1), self.step(place, 0)
        if self.in_blocks:
            self.leave_block(place, before, after)
        self.join(before, after)
        self.link(place, 0, NONE)
        self.link(place, 1, NONE)

    def put_after(self, place: int, before: int) -> None:
        after = self.step(before, 0)
        if self.in_blocks:
            self.enter_block(place, before)
        self.join(before, place)
        self.join(place, after)

    def reverse(self, a: int, b: int) -> None:
        """Reverse the stretch from the place after `a` to `b`."""
        after_a, after_b = self.step(a, 0), self.step(b, 0)
        if self.in_blocks:
            self.reverse_in_blocks(a, after_a, b, after_b)
            return
        place = after_a
        while place != after_b:
            following = self.step(place, 0)
            self.link(place, 0, self.step(place, 1))
            self.link(place, 1, following)
            place = following
        self.join(a, b)
        self.join(after_a, after_b)

    def block(self, place: int) -> int:
        block: int = self.world._cells[self.tag + place] >> 1
        return block

    def end_cell(self, block: int, back: int) -> int:
        """Return the cell that names a block's last place or, if `back` is 1, its first."""
        cell: int = self.ends + 2 * block + (self.world._cells[self.flipped + block] ^ back)
        return cell

    def end(self, block: int, back: int) -> int:
        place: int = self.world._cells[self.end_cell(block, back)] + 0
        return place

    def beyond(self, place: int, came_from: int) -> int:
        """Return a place's other neighbour, which needs no bit to be read."""
        cells, cell = self.world._cells, self.first + place
        other: int = cells[cell] + cells[cell + self.stride] - came_from
        return other

    def leave_block(self, place: int, before: int, after: int) -> None:
        world, block = self.world, self.block(place)
        is_last, is_first = self.end(block, 0) == place, self.end(block, 1) == place
        if is_last and is_first:
            world._write(self.ends + 2 * block, world._cells[self.free])
            world._write(self.free, block)
        elif is_last:
            world._write(self.end_cell(block, 0), before)
        elif is_first:
            world._write(self.end_cell(block, 1), after)

    def enter_block(self, place: int, before: int) -> None:
        """A place that comes between two blocks takes an unused one, so that they stay many."""
        world, block = self.world, self.block(before)
        if self.end(block, 0) == before:
            if world._cells[self.free] != NONE:
                block = world._cells[self.free] + 0
                world._write(self.free, world._cells[self.ends + 2 * block])
                world._write(self.end_cell(block, 1), place)
            world._write(self.end_cell(block, 0), place)
        world._write(self.tag + place, 2 * block)

    def reverse_in_blocks(self, a: int, after_a: int, b: int, after_b: int) -> None:
        stretch = -1
        for turn in range(3):
            stretch = self.inside_a_block(a, after_a, b, after_b)
            if stretch >= 0 or turn == 2:
                break
            self.cut(b if turn else a, after_b if turn else after_a)
        by_blocks = stretch < 0
        if by_blocks:
            stretch = self.fewer_blocks(after_a, b, after_b, a)
        if stretch:
            a, after_a, b, after_b = b, after_b, a, after_a
        if by_blocks:
            self.flip_blocks(after_a, b)
        else:
            self.flip_places(a, after_a, b)
        self.join(a, b)
        self.join(after_a, after_b)

    def inside_a_block(self, a: int, after_a: int, b: int, after_b: int) -> int:
        """Return 0 if the stretch after `a` lies within one block, 1 if the rest does, or -1."""
        for stretch in range(2):
            before, place, last = (b, after_b, a) if stretch else (a, after_a, b)
            if self.block(place) == self.block(last):
                end = self.end(self.block(place), 0)
                while place != last and place != end:
                    before, place = place, self.beyond(place, before)
                if place == last:
                    return stretch
        return -1

    def cut(self, place: int, following: int) -> None:
        """Make a block end between two places, by giving its shorter part to its neighbour."""
        world, block = self.world, self.block(place)
        last, first = self.end(block, 0), self.end(block, 1)
        if place == last:
            return
        left, behind_left, right, behind_right = place, following, following, place
        while left != first and right != last:
            behind_left, left = left, self.beyond(left, behind_left)
            behind_right, right = right, self.beyond(right, behind_right)
        back = int(left == first)
        kept, moved, end = (following, place, first) if back else (place, following, last)
        other = self.block(self.step(end, back))
        bit = world._cells[self.flipped + block] ^ world._cells[self.flipped + other]
        world._write(self.end_cell(block, back), kept)
        world._write(self.end_cell(other, 1 - back), moved)
        while kept != end:
            world._write(self.tag + moved, 2 * other + ((world._cells[self.tag + moved] & 1) ^ bit))
            kept, moved = moved, self.beyond(moved, kept)

    def fewer_blocks(self, one: int, its_last: int, other: int, others_last: int) -> int:
        """Return 0 if the first of two stretches has fewer blocks, and otherwise 1."""
        while True:
            one, other = self.end(self.block(one), 0), self.end(self.block(other), 0)
            self.world.spend(2)
            if one == its_last or other == others_last:
                return int(one != its_last)
            one, other = self.step(one, 0), self.step(other, 0)

    def flip_blocks(self, place: int, last: int) -> None:
        world, end = self.world, NONE
        while end != last:
            block = self.block(place)
            end = self.end(block, 0)
            place = self.step(end, 0)
            world._write(self.flipped + block, world._cells[self.flipped + block] ^ 1)

    def flip_places(self, before: int, place: int, last: int) -> None:
        world, block = self.world, self.block(place)
        if self.end(block, 1) == place:
            world._write(self.end_cell(block, 1), last)
        if self.end(block, 0) == last:
            world._write(self.end_cell(block, 0), place)
        while True:
            world._write(self.tag + place, world._cells[self.tag + place] ^ 1)
            if place == last:
                return
            before, place = place, self.beyond(place, before)

    @python_only
    def cut_into_blocks(self, cycle: Array) -> None:
        """The links must be plain, and `cycle` must have their places in order."""
        used, restore = min(self.blocks, len(cycle)), self.world._restore
        start = np.arange(used + 1) * len(cycle) // used
        tags = np.zeros(self.flipped - self.tag, np.int64)
        tags[cycle] = 2 * np.repeat(np.arange(used), np.diff(start))
        ends = np.column_stack([np.r_[1 : self.blocks, NONE], np.zeros(self.blocks, np.int64)])
        ends[:used] = np.column_stack([cycle[start[1:] - 1], cycle[start[:-1]]])
        restore(tags, self.tag)
        restore(np.zeros(self.blocks), self.flipped)
        restore(ends.ravel(), self.ends)
        restore(np.array([used if used < self.blocks else NONE]), self.free)
        self.in_blocks = 1
