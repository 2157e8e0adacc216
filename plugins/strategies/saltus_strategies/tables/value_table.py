"""The gain table of variables with few values: what each value would score, given the others."""

import math
from collections.abc import Sequence

import numpy as np

from saltus import Adjacency, Routine, Struct, Variables, World, kernel, python_only, struct
from saltus_strategies.fields import Array, Constant, FloatPointer, Int32Pointer, Int64Pointer

Tables = Sequence[tuple[Array, Array]]  # scopes and scores


@struct
class Scopes(Struct):
    """Factors of any arity. A *place* is one variable of one factor."""

    scores: FloatPointer
    first: Int64Pointer  # each factor's offset into the scores
    entry: Int64Pointer  # the offset of its score now
    start: Int64Pointer  # offsets of its places
    factor: Int32Pointer  # by place
    variable: Int32Pointer
    stride: Int64Pointer
    own_start: Int64Pointer  # each variable's offsets into `own`, which lists its places
    own: Int64Pointer
    count: Constant

    def __init__(self, tables: Tables, variables: int) -> None:
        keys, strides, sizes = [np.zeros(0, np.int64)], [np.zeros(0)], [np.zeros(1, np.int64)]
        for scopes, scores in tables:
            (count, *shape), factors = scores.shape, self.count + np.arange(len(scopes))
            keys.append((factors[:, None] * variables + scopes).ravel())
            strides.append(np.tile(np.cumprod([1, *shape[:0:-1]])[::-1], count))
            sizes.append(np.full(count, math.prod(shape)))
            self.count += count
        # A variable that stands twice in a factor moves along its diagonal.
        places, place = np.unique(np.concatenate(keys), return_inverse=True)
        factor, variable = np.divmod(places, variables)
        self.factor, self.variable = factor, variable
        self.stride = np.bincount(place, np.concatenate(strides))
        self.scores = np.concatenate([np.zeros(0), *(scores.ravel() for _, scores in tables)])
        self.first, self.entry = np.cumsum(np.concatenate(sizes)), np.zeros(self.count)
        self.start = np.searchsorted(factor, np.arange(self.count + 1))
        self.own = np.argsort(variable, kind="stable")
        self.own_start = np.searchsorted(variable[self.own], np.arange(variables + 1))


@struct
class ValueTable(Struct):
    """Has its own copy of each variable's value, as a *code* from 0 up.

    Where all are `binary`, a pairwise factor is one coupling, which is the weight of its edge.
    Elsewhere one that asks only whether two values are equal, as in a Potts model, is one number.
    """

    items: Variables
    world: World
    edges: Adjacency
    scopes: Scopes
    binary: Constant
    has_equals: Constant
    equal: FloatPointer  # by edge: what it adds while its ends have one value
    low: Constant  # if so, the values of the codes 0 and 1
    high: Constant
    row: Int64Pointer  # variables + 1 offsets into `unary` and `field`
    code: Int32Pointer
    unary: FloatPointer
    field: FloatPointer  # for each code, the score of the variable's factors, up to a constant

    def __init__(self, items: Variables, tables: Tables, world: World) -> None:
        sizes, (self.low, self.high) = items.choices()
        count, row = len(items), np.r_[0, np.cumsum(sizes, dtype=np.int64)]
        self.items, self.world, self.row, self.binary = items, world, row, bool((sizes == 2).all())
        unary, rest = np.zeros(row[-1]), []
        pairs, weights, equal = [np.zeros((0, 2), np.int32)], [np.zeros(0)], [np.zeros(0)]
        for scopes, scores in tables:
            if scopes.shape[1] == 1:
                np.add.at(unary, row[scopes] + np.arange(scores.shape[1]), scores)
                continue
            pairs.append(Adjacency.pairs_in(scopes))
            equal.append(np.zeros(len(pairs[-1])))
            if scopes.shape[1] == 2 and self.binary:
                weights.append(_couplings(scopes, scores, unary[1::2]))
            elif _is_potts(scores):
                equal[-1] = scores[:, 0, 0] - scores[:, 0, 1]
                weights.append(np.abs(equal[-1]))
                self.has_equals = 1
            else:
                rest.append((scopes, scores))
                spread = np.ptp(scores.reshape(len(scopes), -1), axis=1) * (not self.binary)
                weights.append(np.resize(spread, len(pairs[-1])))
        self.edges = Adjacency.of(count, np.concatenate(pairs), np.concatenate(weights))
        self.equal = np.zeros(0)
        if self.has_equals:
            self.equal = Adjacency.of(count, np.concatenate(pairs), np.concatenate(equal)).weight
        self.scopes, self.unary = Scopes(rest, count), unary
        # How many values differ in nothing but their names, as colours do.
        self.alike = int(sizes.min()) if self.has_equals and not (rest or unary.any()) else 1
        self.code, self.field = np.zeros(count), np.zeros(row[-1])
        self._load = Routine(_load, self)

    @python_only
    def load(self) -> None:
        """Take up the variables' present values."""
        self._load.run()

    def size(self, item: int) -> int:
        size: int = 2 if self.binary else self.row[item + 1] - self.row[item]
        return size

    def first(self, item: int) -> int:
        first: int = 2 * item if self.binary else self.row[item]
        return first

    def code_of(self, item: int, value: int) -> int:
        code = int(value == self.high) if self.binary else value
        if not 0 <= code < self.size(item) or self.value_of(code) != value:
            self.items.refuse_value()
        return code

    def value_of(self, code: int) -> int:
        return self.low + code * (self.high - self.low)

    def value(self, item: int) -> int:
        return self.value_of(self.code[item])

    def gain(self, item: int, value: int) -> float:
        field, row = self.field, self.first(item)
        gain: float = field[row + self.code_of(item, value)] - field[row + self.code[item]]
        return gain

    def stands_alone(self, item: int) -> bool:
        """Tell whether a variable's value plays no part in the others' gains."""
        return bool(self.edges.start[item] == self.edges.start[item + 1])

    def best_move(self, item: int) -> float:
        """Return the gain of a variable's best other value."""
        field, row, own, best = self.field, self.first(item), self.code[item], -math.inf
        if self.binary:
            best = field[row + 1 - own]
        else:
            for code in range(self.size(item)):
                best = max(best, field[row + code] if code != own else -math.inf)
            self.world.spend(self.size(item))
        gain: float = best - field[row + own]
        return gain

    def pick(self, item: int, least: float) -> int:
        """Draw one of a variable's other values that gain so much. Return -1 if there is none."""
        field, row, own = self.field, self.first(item), self.code[item]
        count, bar = 0, field[row + own] + least
        for code in range(self.size(item)):
            count += (field[row + code] >= bar) & (code != own)
        left = self.world.randint(count) if count > 1 else 0
        for code in range(self.size(item)):
            left -= (field[row + code] >= bar) & (code != own)
            if left < 0:
                return code
        return -1

    def couple(self, item: int, sign: int) -> None:
        edges, field = self.edges, self.field
        for edge in range(edges.start[item], edges.start[item + 1]):
            field[2 * edges.other[edge] + 1] += sign * edges.weight[edge]
        self.world.spend(edges.start[item + 1] - edges.start[item])

    def match(self, item: int, old: int, new: int) -> None:
        """Move what a variable offers its neighbours from the code `old`, if not -1, to `new`."""
        edges, field = self.edges, self.field
        for edge in range(edges.start[item], edges.start[item + 1]):
            if self.equal[edge]:  # or else the other end may have fewer values
                row = self.row[edges.other[edge]]
                field[row + new] += self.equal[edge]
                if old >= 0:
                    field[row + old] -= self.equal[edge]
        self.world.spend(2 * (edges.start[item + 1] - edges.start[item]))

    def shift(self, place: int, old: int, new: int) -> None:
        """Move one variable's field from a factor's slice through `old` to that through `new`."""
        scopes = self.scopes
        variable, stride = scopes.variable[place], scopes.stride[place]
        at, row = -stride * self.code[variable], self.first(variable)
        for code in range(self.size(variable)):
            lost = scopes.scores[old + at] if old >= 0 else 0.0
            self.field[row + code] += scopes.scores[new + at] - lost
            at += stride
        self.world.spend(4 + self.size(variable))

    def commit(self, item: int, value: int) -> None:
        scopes, step = self.scopes, self.code_of(item, value) - self.code[item]
        if self.binary:
            self.couple(item, step)
        elif self.has_equals:
            self.match(item, self.code[item] + 0, self.code[item] + step)
        for at in range(scopes.own_start[item], scopes.own_start[item + 1]):
            own = scopes.own[at]
            factor = scopes.factor[own]
            old = scopes.entry[factor]
            scopes.entry[factor] += step * scopes.stride[own]
            for place in range(scopes.start[factor], scopes.start[factor + 1]):
                if place != own:
                    self.shift(place, old, scopes.entry[factor])
        self.code[item] += step


def _is_potts(scores: Array) -> bool:
    if scores.ndim != 3 or not 1 < scores.shape[1] == scores.shape[2]:
        return False
    expected = np.where(np.eye(scores.shape[1], dtype=bool), scores[:, :1, :1], scores[:, :1, 1:2])
    return bool((scores == expected).all())


def _couplings(pairs: Array, scores: Array, bias: Array) -> Array:
    """Return what each factor adds when both its variables are 1, and add the rest to `bias`."""
    left, right = scores[:, 1, 0] - scores[:, 0, 0], scores[:, 0, 1] - scores[:, 0, 0]
    both: Array = scores[:, 1, 1] - scores[:, 0, 1] - left
    bias += np.bincount(pairs[:, 0], left + both * (pairs[:, 0] == pairs[:, 1]), len(bias))
    bias += np.bincount(pairs[:, 1], right, len(bias))
    return both


@kernel
def _load(table: ValueTable) -> None:
    scopes, count = table.scopes, table.edges.count
    for at in range(table.row[count]):
        table.field[at] = table.unary[at]
    for item in range(count):
        table.code[item] = table.code_of(item, table.items[item])
        if table.binary:
            table.couple(item, table.code[item])
        elif table.has_equals:
            table.match(item, -1, table.code[item] + 0)
    for factor in range(scopes.count):
        entry = scopes.first[factor]
        for place in range(scopes.start[factor], scopes.start[factor + 1]):
            entry += scopes.stride[place] * table.code[scopes.variable[place]]
        scopes.entry[factor] = entry
        for place in range(scopes.start[factor], scopes.start[factor + 1]):
            table.shift(place, -1, entry)
