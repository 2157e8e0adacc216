"""An acyclic graph of derived values, with the constraints and the objective on them."""

import math
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from saltus_cp.algebra.forms import NODE, RANK, Form, indicator, value_of

Table = NDArray[np.float64]

# These nodes are a function of one sum. EXCESS is its distance from the range `low` to `high`,
# INSIDE is 1 within that range, DEPTH is its distance from the outside, and TABLE looks it up.
LEAF, SUM, EXCESS, INSIDE, DEPTH, TABLE = range(6)
# These read a list of inputs. ELEMENT's first is the index of one of the others.
MAXIMUM, PRODUCT, QUOTIENT, REMAINDER, ELEMENT = range(6, 11)

LARGEST = 2**51  # Floats hold whole numbers exactly up to here, and differences of sums of them.
SLACK = 1e-9  # of a sum of fractions, so that 0.1 and 0.2 fit into 0.3


class Range(NamedTuple):
    least: float
    most: float
    is_whole: bool = True


class Node(NamedTuple):
    op: int
    range: Range
    form: Form = Form()
    low: float = 0  # for TABLE, the number of the table
    high: float = 0
    inputs: Sequence[tuple[int, float]] = ()  # atoms, each with its weight


class Lookup(NamedTuple):
    """A table's entry at the value of one leaf or, if `other` is not -1, of two."""

    leaf: int
    other: int
    table: int


class Row(NamedTuple):
    """A constraint. It holds while the function `op` of its sum is 0."""

    op: int
    form: Form
    low: float
    high: float
    label: Any = None
    is_clause: bool = False  # one of its indicators, each of another leaf, must be 1


class Program:
    """A *leaf* is a node that stands for a variable, with values from 0 up.

    Each of the `costs` is a feature. `groups` lists leaves that are kept a permutation.
    """

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.lookups: list[Lookup] = []
        self.tables: list[Table] = []
        self.rows: list[Row] = []
        self.costs: list[Form] = []
        self.groups: list[list[int]] = []
        self.maxima: dict[int, Sequence[Form]] = {}  # by atom, what it is the largest of
        self.is_impossible = False  # a constraint is broken in every state
        self._table_ranges: list[Range] = []
        self._is_symmetric: list[bool] = []
        self._known: dict[Hashable, int] = {}

    def leaf(self, size: int) -> int:
        self.nodes.append(Node(LEAF, Range(0, size - 1)))
        return len(self.nodes) - 1

    def size(self, node: int) -> int:
        least, most, _ = self.nodes[node].range
        return int(most - least) + 1

    def random_setting(self, leaves: Sequence[int], rng: np.random.Generator) -> NDArray[Any]:
        """Return a value for each of these leaves, which must include those of the groups."""
        values = rng.integers(np.array(list(map(self.size, leaves)), int))
        index = {leaf: at for at, leaf in enumerate(leaves)}
        for group in self.groups:
            values[[index[leaf] for leaf in group]] = rng.permutation(len(group))
        return values

    def value(self, leaf: int) -> Form:
        size = self.size(leaf)
        return Form(0, {indicator(leaf, 1) if size == 2 else value_of(leaf): 1} if size > 1 else {})

    def add(self, node: Node) -> Form:
        """Return the value of a node, which is made only if there is none like it."""
        check_size(*node.range[:2])
        if node.range.least == node.range.most:
            return Form(node.range.least)
        key = node.op, node.form.key(), node.low, node.high, tuple(node.inputs)
        if (number := self._known.setdefault(key, len(self.nodes))) == len(self.nodes):
            self.nodes.append(node)
        return Form(0, {value_of(number): 1})

    def as_input(self, form: Form) -> tuple[int, float]:
        """Return the value of one node, and a weight, whose product is the form."""
        if len(form.terms) == 1 and not form.constant:
            ((atom, weight),) = form.terms.items()
            if atom >= 0 and not atom & RANK:
                return atom, weight
        return value_of(self.node_for(form)), 1

    def node_for(self, form: Form) -> int:
        if (number := self._known.setdefault(form.key(), len(self.nodes))) == len(self.nodes):
            self.nodes.append(Node(SUM, self.range(form), form))
        return number

    def table(self, entries: Table) -> int:
        """Return the number of a table with these entries."""
        key = entries.shape, entries.tobytes()
        if (number := self._known.setdefault(key, len(self.tables))) == len(self.tables):
            is_whole = bool((entries == np.rint(entries)).all())
            self.tables.append(entries)
            self._table_ranges.append(Range(entries.min().item(), entries.max().item(), is_whole))
            self._is_symmetric.append(np.array_equal(entries, entries.T))
        return number

    def table_range(self, table: int) -> Range:
        return self._table_ranges[table]

    def lookup(self, table: int, leaf: int, other: int = -1) -> Form:
        if self._is_symmetric[table] and other > leaf:
            leaf, other = other, leaf
        key = Lookup(leaf, other, table)
        if (number := self._known.setdefault(key, len(self.lookups))) == len(self.lookups):
            self.lookups.append(key)
        return Form(0, {~number: 1})

    def range(self, form: Form) -> Range:
        """Return bounds that hold whatever values the leaves have."""
        least = most = form.constant
        is_whole, magnitude = least % 1 == 0, abs(least)
        for atom, weight in form.terms.items():
            low: float = 0
            high: float = weight
            if atom < 0 or not atom & RANK:
                if atom < 0:
                    own = self.table_range(self.lookups[~atom].table)
                else:
                    own = self.nodes[atom >> NODE].range
                low, high = weight * own.least, weight * own.most
                is_whole = is_whole and own.is_whole
            if weight < 0:
                low, high = high, low
            least += low
            most += high
            magnitude += high if high > -low else -low
            is_whole = is_whole and weight % 1 == 0
        if not magnitude <= LARGEST:
            check_size(magnitude)
        return Range(least, most, is_whole)

    def require(
        self, form: Form, low: float, high: float, label: Any, known: Range | None = None
    ) -> None:
        """Keep a form from `low` to `high`. Either may be infinite. Its range may be `known`."""
        least, most, is_whole = known or self.range(form)
        if not is_whole:
            scale = sum(abs(each) for each in (low, high) if abs(each) < math.inf)
            slack = SLACK * (scale or max(abs(least), abs(most)))
            low, high = low - slack, high + slack
        self.is_impossible |= low > most or high < least or low > high
        low = -math.inf if low <= least else low
        high = math.inf if high >= most else high
        if low > -math.inf or high < math.inf:
            row = self._as_zero(form, low, high) or self.as_clause(form, low, high)
            self.rows.append(
                row._replace(label=label) if row else Row(EXCESS, form, low, high, label)
            )

    def _as_zero(self, form: Form, low: float, high: float) -> Row | None:
        """A node that must be 0 can be the row itself, which saves a step in each move."""
        if len(form.terms) != 1:
            return None
        ((atom, weight),) = form.terms.items()
        limit, free = (high, low) if weight > 0 else (low, high)
        if atom < 0 or atom & RANK or limit != form.constant or abs(free) < math.inf:
            return None
        node = self.nodes[atom >> NODE]
        is_apt = node.op in (EXCESS, INSIDE, DEPTH)
        return Row(node.op, node.form, node.low, node.high) if is_apt else None

    def as_clause(self, form: Form, low: float, high: float) -> Row | None:
        if (low == -math.inf) == (high == math.inf):
            return None
        sign, needed = (1, low - form.constant) if high == math.inf else (-1, form.constant - high)
        terms: dict[int, float] = {}
        for atom, weight in form.terms.items():
            if atom < 0 or not atom & RANK or abs(weight) != 1:
                return None
            if weight != sign:
                if self.size(atom >> NODE) != 2:
                    return None
                atom, needed = indicator(atom >> NODE, 2 - (atom & RANK)), needed + 1
            terms[atom] = 1
        nodes = {atom >> NODE for atom in terms}
        if needed != 1 or len(nodes) < len(form.terms) or any(self.nodes[e].op for e in nodes):
            return None
        return clause(terms, None)


def clause(terms: dict[int, float], label: Any) -> Row:
    return Row(EXCESS, Form(0, terms), 1, math.inf, label, True)


def check_size(*numbers: float) -> None:
    for number in numbers:
        if not abs(number) <= LARGEST:
            raise OverflowError(
                f"An expression may reach {float(number):.3g}, but saltus computes exactly only up "
                f"to {LARGEST:.3g}. Give its variables narrower bounds, or use larger units."
            )
