"""Functions of forms. One of a single small variable becomes a table, and costs nothing more."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from saltus_cp.algebra import program as ops
from saltus_cp.algebra.forms import NODE, RANK, Form, indicator, total
from saltus_cp.algebra.program import Node, Program, Range, Table

SMALL = 64  # values of a variable, up to which any function of it is tabulated
INDICATED = 2048  # the same, for a test of equality
INDEXING = 10_000  # the same, for an index
PAIRED = 1 << 22  # entries of a table on two variables, at most
MOST_COUNTED = 20_000_000  # values of all the forms that are counted or told apart
FAN_IN = 8  # of a maximum. A wider one is a tree, so that a change reads few of its inputs.


def tabulated(program: Program, form: Form, most: int) -> tuple[int, Table] | None:
    """If a form depends on one leaf of at `most` so many values, return it and the form's."""
    leaves = set[int]()
    for atom in form.terms:
        leaves.update(program.lookups[~atom][:2] if atom < 0 else (atom >> NODE, -1))
        if len(leaves) > 2 or -1 not in leaves:
            return None
    leaf = max(leaves, default=-1)
    if leaf < 0 or program.nodes[leaf].op != ops.LEAF or program.size(leaf) > most:
        return None
    values = np.full(program.size(leaf), form.constant, float)
    for atom, weight in form.terms.items():
        if atom < 0:
            values += weight * program.tables[program.lookups[~atom].table]
        elif atom & RANK:
            values[(atom & RANK) - 1] += weight
        else:
            values += weight * np.arange(len(values))
    return leaf, values


def of_leaf(program: Program, leaf: int, values: Table) -> Form:
    """Return the form that has these values, by the value of a leaf."""
    for usual in (values[0].item(), values[-1].item()):
        if len(odd := np.flatnonzero(values != usual).tolist()) <= 1:
            return Form(usual, {indicator(leaf, at): values[at].item() - usual for at in odd})
    return program.lookup(program.table(values), leaf)


def excess(program: Program, form: Form, low: float, high: float) -> Form:
    """Return the distance of a form from a range."""
    least, most, is_whole = program.range(form)
    if low <= least and most <= high:
        return Form()
    if least >= high or most <= low:
        return form - high if least >= high else low - form
    if own := tabulated(program, form, SMALL):
        return of_leaf(program, own[0], np.maximum(np.maximum(low - own[1], own[1] - high), 0))
    is_whole = is_whole and all(math.isinf(each) or each % 1 == 0 for each in (low, high))
    reach = Range(0, max(low - least, most - high), is_whole)
    return program.add(Node(ops.EXCESS, reach, form, low, high))


def inside(program: Program, form: Form, low: float, high: float) -> Form:
    """Return 1 where a form is in a range, and otherwise 0."""
    least, most, is_whole = program.range(form)
    first, last = max(low, least), min(high, most)
    if first > last or (first, last) == (least, most):
        return Form(int(first <= last))
    if is_whole and most - least == 1 and first == last and first % 1 == 0:
        return form - least if first == most else most - form
    if first == last and (own := _equality(program, form, first)):
        return own
    if table := tabulated(program, form, INDICATED if first == last else SMALL):
        return of_leaf(program, table[0], ((low <= table[1]) & (table[1] <= high)).astype(float))
    if is_whole and {first - least, most - last} <= {0, 1}:
        return 1 - excess(program, form, low, high)
    return program.add(Node(ops.INSIDE, Range(0, 1), form, low, high))


def _equality(program: Program, form: Form, value: float) -> Form | None:
    """The commonest test of all, of a plain variable against a constant, needs no table."""
    atom = next(iter(form.terms))
    if form.terms != {atom: 1} or atom < 0 or atom & RANK or (value - form.constant) % 1:
        return None
    if program.nodes[leaf := atom >> NODE].op != ops.LEAF or program.size(leaf) > INDICATED:
        return None
    return Form(0, {indicator(leaf, int(value - form.constant)): 1})


def depth(program: Program, form: Form, low: float, high: float) -> Form:
    """Return how far a whole number must go to leave a range."""
    reach = Range(0, (high - low) // 2 + 1)
    return program.add(Node(ops.DEPTH, reach, form, low - 1, high + 1))


def maximum(program: Program, forms: Sequence[Form]) -> Form:
    ranges = [program.range(each) for each in forms]
    floor = max(each.least for each in ranges)
    kept = [form for form, own in zip(forms, ranges, strict=True) if own.most > floor]
    is_reached = any(own.least == floor < own.most for own in ranges)
    if len(kept) <= 1:
        return excess(program, kept[0], -math.inf, floor) + floor if kept else Form(floor)
    level = kept = kept if is_reached else [*kept, Form(floor)]
    while len(level) > 1:
        level = [_largest(program, level[at : at + FAN_IN]) for at in range(0, len(level), FAN_IN)]
    program.maxima[next(iter(level[0].terms))] = kept
    return level[0]


def _largest(program: Program, forms: Sequence[Form]) -> Form:
    least, most, is_whole = zip(*map(program.range, forms), strict=True)
    reach, inputs = Range(max(least), max(most), all(is_whole)), map(program.as_input, forms)
    return program.add(Node(ops.MAXIMUM, reach, inputs=list(inputs)))


def minimum(program: Program, forms: Sequence[Form]) -> Form:
    return -maximum(program, [-each for each in forms])


def product(program: Program, a: Form, b: Form) -> Form:
    if not (a.terms and b.terms):
        return a * b.constant if a.terms else b * a.constant
    first, second = tabulated(program, a, SMALL), tabulated(program, b, SMALL)
    if first and second and first[0] == second[0]:
        return of_leaf(program, first[0], first[1] * second[1])
    x, y = program.range(a), program.range(b)
    if x == y == Range(0, 1):
        return excess(program, a + b, -math.inf, 1)
    if first and second:
        return program.lookup(program.table(np.outer(first[1], second[1])), first[0], second[0])
    corners = [one * other for one in x[:2] for other in y[:2]]
    if a.key() == b.key():
        corners = [max(each, 0) for each in corners]
    reach = Range(min(corners), max(corners), x.is_whole and y.is_whole)
    return program.add(Node(ops.PRODUCT, reach, inputs=[program.as_input(a), program.as_input(b)]))


def divided(program: Program, op: int, a: Form, b: Form) -> Form:
    """Return the QUOTIENT, rounded towards 0, or the REMAINDER. Both are 0 where `b` is."""
    if not b.terms and (own := tabulated(program, a, SMALL)) and b.constant:
        rest = np.fmod(own[1], b.constant)
        return of_leaf(
            program, own[0], rest if op == ops.REMAINDER else (own[1] - rest) / b.constant
        )
    x, y = program.range(a), program.range(b)
    if op == ops.REMAINDER:
        widest = max(abs(y.least), abs(y.most), 1) - 1
        ends = [max(min(each, widest), -widest) for each in x[:2]]
    else:
        divisors = [each for each in (y.least, y.most, -1, 1) if each and y.least <= each <= y.most]
        ends = [math.trunc(one / other) for one in x[:2] for other in divisors]
    reach = Range(min([0, *ends]), max([0, *ends]))
    return program.add(Node(op, reach, inputs=[program.as_input(a), program.as_input(b)]))


def element(program: Program, entries: Sequence[Form], index: Form) -> Form:
    """An index that is out of range gives the nearest entry."""
    if not index.terms:
        return entries[int(min(max(index.constant, 0), len(entries) - 1))]
    least, most, is_whole = zip(*map(program.range, entries), strict=True)
    reach, inputs = Range(min(least), max(most), all(is_whole)), (index, *entries)
    return program.add(Node(ops.ELEMENT, reach, inputs=list(map(program.as_input, inputs))))


class Lookups:
    """Looks up one array of numbers. An index that is out of range gives some entry."""

    def __init__(self, program: Program, entries: Table) -> None:
        self.program, self.entries = program, entries
        self._tables: dict[tuple[bytes | int, ...], int] = {}

    def at(self, indices: Sequence[Form]) -> Form:
        program, shape = self.program, self.entries.shape
        moving = [each for each in indices if each.terms]
        found = [own for each in moving if (own := tabulated(program, each, INDEXING))]
        leaves = list(dict.fromkeys(leaf for leaf, _ in found))
        if len(found) < len(moving) or len(leaves) > 2 or _entries(program, leaves) > PAIRED:
            return self._at_any(indices)
        # Each leaf's values run along an axis of their own.
        axes = (values.reshape(-1, *[1] * (leaves[-1] != leaf)) for leaf, values in found)
        given = (next(axes) if each.terms else np.array(each.constant) for each in indices)
        where = [
            np.minimum(np.maximum(e, 0), n - 1).astype(int)
            for e, n in zip(given, shape, strict=True)
        ]
        if not leaves:
            return Form(self.entries[tuple(where)].item())
        if len(leaves) == 1:
            return of_leaf(program, leaves[0], self.entries[tuple(where)])
        key = (*(each.tobytes() for each in where), *(each.ndim for each in where))
        if key not in self._tables:
            self._tables[key] = program.table(self.entries[tuple(where)])
        return program.lookup(self._tables[key], *leaves)

    def _at_any(self, indices: Sequence[Form]) -> Form:
        if () not in self._tables:
            self._tables[()] = self.program.table(self.entries.ravel())
        table, index = self._tables[()], flat_index(indices, self.entries.shape)
        reach = self.program.table_range(table)
        return self.program.add(Node(ops.TABLE, reach, index, table, self.entries.size - 1))


def _entries(program: Program, leaves: Sequence[int]) -> int:
    return math.prod(map(program.size, leaves))


def flat_index(indices: Sequence[Form], shape: Sequence[int]) -> Form:
    return total(indices, [math.prod(shape[axis + 1 :]) for axis in range(len(shape))])


def check_count(values: float) -> None:
    if values > MOST_COUNTED:
        raise OverflowError(
            f"Counting these terms or telling them apart takes {values:.3g} entries, and the limit "
            f"is {MOST_COUNTED:.3g}. Give their variables narrower bounds, or split the constraint."
        )


def totals(
    program: Program, forms: Sequence[Form], amounts: Sequence[Mapping[int, float]] | None = None
) -> dict[int, Form]:
    """Return for each value how many of the forms have it, or the sum of their `amounts` there."""
    check_count(sum(each.most - each.least for each in map(program.range, forms)))
    found: dict[int, Form] = {}
    for at, form in enumerate(forms):
        if not form.terms:
            node, values = -1, [form.constant]
        elif own := tabulated(program, form, INDEXING):
            node, values = own[0], own[1].tolist()
        else:
            node = program.node_for(form)
            least, most, _ = program.nodes[node].range
            values = list(range(int(least), int(most) + 1))
        for rank, value in enumerate(map(int, values)):
            if amount := 1 if amounts is None else amounts[at].get(value):
                sum_ = found.get(value) or found.setdefault(value, Form())
                if node < 0:
                    sum_.constant += amount
                else:
                    atom = indicator(node, rank)
                    sum_.terms[atom] = sum_.terms.get(atom, 0) + amount
    return found
