"""The gain table of a partition: what moving an item, or merging two groups, would score."""

import math
from typing import NamedTuple

import numpy as np

from saltus import (
    Adjacency,
    Partition,
    Routine,
    Struct,
    Variables,
    World,
    kernel,
    python_only,
    struct,
)
from saltus_strategies.fields import Array, Constant, FloatPointer, Int32Pointer

UNMET = math.inf  # in `link`, a group that no edge has led to
DENSE_ITEMS, DENSE_DEGREE = 4096, 24  # at most and at least, for keeping every item's links
NOISE = 1024
VECTOR = 4  # entries of a complete row that take as long to update as one edge
OVERHEAD = 8  # reads that a rating takes besides its edges
STRANGERS = 16  # groups that a rating tries besides those that it has an edge to, if any may gain


class Level(NamedTuple):
    """The items of a partition, each of which may stand for several of a finer one."""

    edges: Adjacency
    mass: Array  # float[items]
    skew: Array  # float[items]: a second mass, such as the balance of directed edges
    held: Array  # int32[items]: how many of the finest items each stands for


@struct
class GroupTable(Struct):
    """Has its own copy of each item's group, which `commit` brings up to date.

    An item's links to the groups are added up from its edges when wanted or, if `dense`, kept.
    """

    partition: Partition
    items: Variables
    world: World
    edges: Adjacency
    mass: FloatPointer
    skew: FloatPointer
    held: Int32Pointer
    repulsion: float
    skew_repulsion: float
    skewed: Constant
    by_size: FloatPointer
    sized: bool
    attracts: bool  # a group that an item has no edge to may suit it better than an empty one
    label: Int32Pointer
    volume: FloatPointer  # each group's mass
    tilt: FloatPointer  # each group's skew
    size: Int32Pointer  # each group's finest items
    dense: bool
    links: FloatPointer  # if dense, [group, item]
    complete: bool
    rows: FloatPointer  # if complete, the weights as [item, item]
    link: FloatPointer  # by group; scratch, all UNMET between calls
    met: Int32Pointer
    target: int  # the group that the latest rating chose
    rated: int  # its item, or -1 once anything has moved
    rating: float
    top: float
    heat: float
    gumbel: FloatPointer
    turn: int  # in `gumbel`

    def __init__(
        self,
        partition: Partition,
        level: Level,
        repulsions: tuple[float, float],
        by_size: Array,
        world: World,
    ) -> None:
        self.partition, self.items, self.world = partition, partition.items, world
        self.repulsion, self.skew_repulsion = repulsions
        self.by_size, self.sized = by_size, bool(by_size.any())
        self.skewed = bool(level.skew.any())
        count, steps = level.edges.count, np.diff(by_size)
        pulls = _may_pull(level, *repulsions)
        self.attracts = bool(pulls or (steps > steps[0] + 1e-9 * abs(steps[0])).any())
        self.label, self.volume, self.tilt, self.size, self.met = np.zeros((5, count))
        self.link, self.finest, self._rows = np.full(count, UNMET), level, _rows_of(level.edges)
        self.gumbel = np.random.default_rng(0).gumbel(size=NOISE) - np.euler_gamma
        self.use(level)
        self._load = Routine(_load, self)

    @python_only
    def use(self, level: Level) -> None:
        """Describe other items. Call `load` once the partition holds them."""
        self.level, count = level, level.edges.count
        self.edges, self.mass, self.skew, self.held = level
        self.dense = count <= DENSE_ITEMS and len(level.edges.other) >= DENSE_DEGREE * count
        self.rows = self._rows if level is self.finest else _rows_of(level.edges)
        self.complete = len(self.rows) > 0

    @python_only
    def load(self) -> None:
        """Take up the partition's present state."""
        self.links = np.zeros(self.dense * self.edges.count**2)  # untouched rows take no memory
        self._load.run()

    def fit(self, mass: float, held: int, volume: float, size: int) -> float:
        """Return what joining a group of this volume and size scores, edges apart."""
        score = -self.repulsion * mass * volume
        if self.sized:
            score += self.by_size[size + held] - self.by_size[size]
        return score

    def joining(self, item: int, group: int) -> float:
        score = self.fit(self.mass[item], self.held[item], self.volume[group], self.size[group])
        if self.skewed:
            score -= self.skew_repulsion * self.skew[item] * self.tilt[group]
        return score

    def staying(self, item: int) -> float:
        mass, held, own = self.mass[item], self.held[item], self.label[item]
        score = self.fit(mass, held, self.volume[own] - mass, self.size[own] - held)
        if self.skewed:
            score -= self.skew_repulsion * self.skew[item] * (self.tilt[own] - self.skew[item])
        return score

    def gain(self, item: int, group: int) -> float:
        """Return what moving an item to another group would score."""
        if item == self.rated and group == self.target:
            return self.rating
        edges, label, own = self.edges, self.label, self.label[item]
        gain = self.joining(item, group) - self.staying(item)
        self.world.spend(OVERHEAD)
        if self.dense:
            gain += self.links[group * edges.count + item] - self.links[own * edges.count + item]
        else:
            for edge in range(edges.start[item], edges.start[item + 1]):
                near = label[edges.other[edge]]
                gain += edges.weight[edge] * (int(near == group) - int(near == own))
            self.world.spend((edges.start[item + 1] - edges.start[item]) // 2)
        self.rated, self.target, self.rating = item, group, gain
        return gain

    def meet(self, group: int, weight: float, count: int) -> int:
        """Add an edge to `link`, and return how many groups are now listed in `met`."""
        if self.link[group] != UNMET:
            self.link[group] += weight
            return count
        self.link[group], self.met[count] = weight, group
        return count + 1

    def gather(self, item: int, count: int) -> int:
        edges = self.edges
        for edge in range(edges.start[item], edges.start[item + 1]):
            count = self.meet(self.label[edges.other[edge]], edges.weight[edge], count)
        self.world.spend(OVERHEAD + 2 * (edges.start[item + 1] - edges.start[item]))
        return count

    def meet_strangers(self, count: int) -> int:
        """List some more groups in `met`, and others the next time."""
        if self.attracts:
            groups = self.partition.groups
            live = groups.live()
            for at in range(min(live, STRANGERS)):
                group = groups.live_at((self.turn + at) % live)
                count = self.meet(group, 0.0, count)
            self.world.spend(2 * min(live, STRANGERS))
            self.turn += 1
        return count

    def best_move(self, item: int) -> float:
        """Rate an item's best other group, which may be empty, and make it the `target`.

        With `heat`, the best is drawn by the Gumbel trick, and `top` is the true best's gain.
        """
        edges, groups, own = self.edges, self.partition.groups, self.label[item]
        best, target, inside, heat = -math.inf, -1, 0.0, self.heat
        if groups[own] > 1:
            target = self.partition.spare()
            best = self.fit(self.mass[item], self.held[item], 0.0, 0)
        drawn = top = best
        by_group = self.dense and groups.live() < edges.start[item + 1] - edges.start[item]
        count = groups.live() if by_group else self.meet_strangers(self.gather(item, 0))
        for at in range(count):
            if by_group:
                group = groups.live_at(at)
                link = self.links[group * edges.count + item]
            else:
                group = self.met[at] + 0
                link, self.link[group] = self.link[group], UNMET
            score = link + self.joining(item, group)
            noisy = score + heat * self.gumbel[(self.turn + at) & (NOISE - 1)]
            if group == own:
                inside = link
            else:
                top = max(top, score)
                if noisy > drawn:
                    drawn, best, target = noisy, score, group
        self.world.spend(OVERHEAD + count if by_group else 0)
        self.turn += count
        stay = inside + self.staying(item)
        self.rated, self.target, self.rating, self.top = item, target, best - stay, top - stay
        return self.rating

    def best_merge(self, group: int) -> float:
        """Rate a group's best merge, and make the other group the `target`."""
        item, count = self.partition.first_member(group), 0
        while item >= 0:
            count = self.gather(item, count)
            item = self.partition.next_member(item)
        count = self.meet_strangers(count)
        best, volume, size = -math.inf, self.volume[group], self.size[group]
        for at in range(count):
            other = self.met[at] + 0
            link, self.link[other] = self.link[other], UNMET
            if other != group:
                score = link + self.fit(volume, size, self.volume[other], self.size[other])
                score -= self.skew_repulsion * self.tilt[group] * self.tilt[other]
                if score > best:
                    best, self.target = score, other
        self.rated = -1
        return best - self.fit(volume, size, 0.0, 0)

    def place(self, item: int, group: int, sign: int) -> None:
        """Add an item to a group's sums, or take it from them."""
        self.volume[group] += sign * self.mass[item]
        if self.skewed:
            self.tilt[group] += sign * self.skew[item]
        self.size[group] += sign * self.held[item]
        edges, links = self.edges, self.links
        row = group * edges.count
        if self.complete:
            for other in range(edges.count):
                links[row + other] += sign * self.rows[item * edges.count + other]
            self.world.spend(edges.count // VECTOR)
        elif self.dense:
            for edge in range(edges.start[item], edges.start[item + 1]):
                links[row + edges.other[edge]] += sign * edges.weight[edge]
            self.world.spend((edges.start[item + 1] - edges.start[item]) // 2)

    def value(self, item: int) -> int:
        group: int = self.label[item] + 0
        return group

    def stands_alone(self, item: int) -> bool:
        return False

    def commit(self, item: int, group: int) -> None:
        self.place(item, self.label[item], -1)
        self.place(item, group, 1)
        self.label[item], self.rated = group, -1


def _may_pull(level: Level, repulsion: float, skew_repulsion: float) -> bool:
    """Tell whether the masses of two items may make them attract each other."""

    def pulls(mass: Array, strength: float) -> bool:
        extremes = np.array([mass.min(), mass.max()])
        return bool((strength * np.outer(extremes, extremes) < 0).any())

    is_outweighed = abs(skew_repulsion) <= repulsion and (np.abs(level.skew) <= level.mass).all()
    return pulls(level.mass, repulsion) or (pulls(level.skew, skew_repulsion) and not is_outweighed)


def _rows_of(edges: Adjacency) -> Array:
    """Return the weights as a flat matrix, if most of it is filled."""
    count = edges.count
    if count > DENSE_ITEMS or len(edges.other) < max(count // 2, DENSE_DEGREE) * count:
        return np.zeros(0)
    row = np.repeat(np.arange(count) * count, np.diff(edges.start))
    return np.bincount(row + edges.other, edges.weight, count * count)


@kernel
def _load(table: GroupTable) -> None:
    for group in range(table.edges.count):
        table.volume[group], table.tilt[group], table.size[group] = 0.0, 0.0, 0
    for item in range(table.edges.count):
        table.label[item] = table.items[item]
        table.place(item, table.label[item], 1)
    table.rated, table.turn = -1, 0
