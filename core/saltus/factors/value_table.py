"""The gain table of variables with few values: what each value would score, given the others."""

import math
from collections.abc import Sequence

import numpy as np

from saltus.compiler.kernel import kernel
from saltus.compiler.layout import Array
from saltus.compiler.routine import Routine
from saltus.compiler.struct import (
    Constant,
    FloatPointer,
    Int32Pointer,
    Int64Pointer,
    Struct,
    python_only,
    struct,
)
from saltus.errors import PluginError
from saltus.factors.adjacency import Adjacency, adjacency_of, incidence, pairs_in
from saltus.state.effort import Effort
from saltus.state.variables import Variables

Tables = Sequence[tuple[Array, Array]]  # scopes and scores


class UnlistedValueError(PluginError):
    """A variable took a value that its gain table does not hold."""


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

    def __init__(self, tables: Tables, variables: int, width: int) -> None:
        keys, strides, sizes = [np.zeros(0, np.int64)], [np.zeros(0)], [np.zeros(1, np.int64)]
        for scopes, _ in tables:
            (count, arity), factors = scopes.shape, self.count + np.arange(len(scopes))
            keys.append((factors[:, None] * variables + scopes).ravel())
            strides.append(np.tile(width ** np.arange(arity)[::-1], count))
            sizes.append(np.full(count, width**arity))
            self.count += count
        # A variable that stands twice in a factor moves along its diagonal.
        places, place = np.unique(np.concatenate(keys), return_inverse=True)
        factor, variable = np.divmod(places, variables)
        self.factor, self.variable = factor, variable
        self.stride = np.bincount(place, np.concatenate(strides))
        self.scores = np.concatenate([np.zeros(0), *(scores.ravel() for _, scores in tables)])
        self.first, self.entry = np.cumsum(np.concatenate(sizes)), np.zeros(self.count)
        self.start = np.searchsorted(factor, np.arange(self.count + 1))
        self.own_start, self.own = incidence(variable, variables)


@struct
class ValueTable(Struct):
    """Has its own copy of each variable's value, as a *code* from 0 to `width` - 1.

    With two values, a pairwise factor is one coupling, which is the weight of its edge.
    """

    items: Variables
    effort: Effort
    edges: Adjacency
    scopes: Scopes
    width: Constant
    values: Int64Pointer  # by code
    code: Int32Pointer
    unary: FloatPointer  # [variable, code]
    field: FloatPointer  # [variable, code]: the score of its factors, up to a constant

    def __init__(self, items: Variables, tables: Tables, effort: Effort) -> None:
        count, width = len(items), len(items._values)
        self.items, self.effort, self.width, self.values = items, effort, width, items._values
        unary, rest = np.zeros((count, width)), []
        pairs, weights = [np.zeros((0, 2), np.int32)], [np.zeros(0)]
        for scopes, scores in tables:
            if scopes.shape[1] == 1:
                np.add.at(unary, scopes[:, 0], scores)
                continue
            pairs.append(pairs_in(scopes))
            if scopes.shape[1] == width == 2:
                weights.append(_couplings(scopes, scores, unary[:, 1]))
            else:
                rest.append((scopes, scores))
                spread = np.ptp(scores.reshape(len(scopes), -1), axis=1) * (width > 2)
                weights.append(np.resize(spread, len(pairs[-1])))
        self.edges = adjacency_of(count, np.concatenate(pairs), np.concatenate(weights))
        self.scopes, self.unary = Scopes(rest, count, width), unary.ravel()
        self.code, self.field = np.zeros(count), np.zeros(count * width)
        self._load = Routine(_load, self)

    @python_only
    def load(self) -> None:
        """Take up the variables' present values."""
        self._load.run()

    def code_of(self, value: int) -> int:
        code = int(value == self.values[1]) if self.width == 2 else value
        if not 0 <= code < self.width or self.values[code] != value:
            raise UnlistedValueError("A variable took a value outside its `values`. Raise that.")
        return code

    def value(self, item: int) -> int:
        value: int = self.values[self.code[item]]
        return value

    def gain(self, item: int, value: int) -> float:
        row = item * self.width
        gain: float = self.field[row + self.code_of(value)] - self.field[row + self.code[item]]
        return gain

    def best_move(self, item: int) -> float:
        """Return the gain of a variable's best other value."""
        field, row, own, best = self.field, item * self.width, self.code[item], -math.inf
        if self.width == 2:
            best = field[row + 1 - own]
        else:
            for code in range(self.width):
                best = max(best, field[row + code] if code != own else -math.inf)
            self.effort.accesses += self.width
        gain: float = best - field[row + own]
        return gain

    def couple(self, item: int, sign: int) -> None:
        edges, field = self.edges, self.field
        for edge in range(edges.start[item], edges.start[item + 1]):
            field[2 * edges.other[edge] + 1] += sign * edges.weight[edge]
        self.effort.accesses += edges.start[item + 1] - edges.start[item]

    def add_slice(self, place: int, entry: int, sign: float) -> None:
        """Add to one variable's field what a factor scores for each of its values."""
        scopes = self.scopes
        variable, stride = scopes.variable[place], scopes.stride[place]
        first, row = entry - stride * self.code[variable], variable * self.width
        for code in range(self.width):
            self.field[row + code] += sign * scopes.scores[first + code * stride]
        self.effort.accesses += 2 + self.width // 2

    def commit(self, item: int, value: int) -> None:
        scopes, step = self.scopes, self.code_of(value) - self.code[item]
        if self.width == 2:
            self.couple(item, step)
        for at in range(scopes.own_start[item], scopes.own_start[item + 1]):
            own = scopes.own[at]
            factor = scopes.factor[own]
            old = scopes.entry[factor]
            scopes.entry[factor] += step * scopes.stride[own]
            for place in range(scopes.start[factor], scopes.start[factor + 1]):
                if place != own:
                    self.add_slice(place, old, -1.0)
                    self.add_slice(place, scopes.entry[factor], 1.0)
        self.code[item] += step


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
    for at in range(count * table.width):
        table.field[at] = table.unary[at]
    for item in range(count):
        table.code[item] = table.code_of(table.items[item])
        if table.width == 2:
            table.couple(item, table.code[item])
    for factor in range(scopes.count):
        entry = scopes.first[factor]
        for place in range(scopes.start[factor], scopes.start[factor + 1]):
            entry += scopes.stride[place] * table.code[scopes.variable[place]]
        scopes.entry[factor] = entry
        for place in range(scopes.start[factor], scopes.start[factor + 1]):
            table.add_slice(place, entry, 1.0)
