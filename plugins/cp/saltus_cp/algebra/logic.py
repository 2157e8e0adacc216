"""Conditions on whole numbers: their truth, their distance from being true, and their rows."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from saltus_cp.algebra import functions
from saltus_cp.algebra.forms import NODE, RANK, Form, total
from saltus_cp.algebra.program import DEPTH, LEAF, Program, Range, Row

SPARSE = 8  # values for each form, from which all-different is quicker pair by pair


class Between(NamedTuple):
    """A form is from `low` to `high` or, unless `is_inside`, it is not. One end may be infinite."""

    form: Form
    low: float
    high: float
    range: Range  # of the form
    is_inside: bool = True


class Junction(NamedTuple):
    """All of the parts hold or, unless `is_all`, one of them does."""

    is_all: bool
    parts: Sequence["Condition"]


Condition = Between | Junction
TRUE, FALSE = Junction(True, ()), Junction(False, ())


def negated(condition: Condition) -> Condition:
    if isinstance(condition, Junction):
        return Junction(not condition.is_all, list(map(negated, condition.parts)))
    form, low, high, reach, is_inside = condition
    if low == -math.inf:
        return Between(form, high + 1, math.inf, reach)
    if high == math.inf:
        return Between(form, -math.inf, low - 1, reach)
    return Between(form, low, high, reach, not is_inside)


def all_of(parts: Iterable[Condition]) -> Condition:
    return _joined(True, parts)


def any_of(parts: Iterable[Condition]) -> Condition:
    return _joined(False, parts)


def _joined(is_all: bool, parts: Iterable[Condition]) -> Condition:
    flat: list[Condition] = []
    for part in parts:
        if isinstance(part, Junction) and part.is_all == is_all:
            flat += part.parts
        elif isinstance(part, Junction) and not part.parts:
            return part
        elif not is_all and flat and (gap := _gap_between(flat[-1], part)):
            flat[-1] = gap
        else:
            flat.append(part)
    return flat[0] if len(flat) == 1 else Junction(is_all, flat)


def _gap_between(a: Condition, b: Condition) -> Between | None:
    """Return one condition for "this task ends before that one starts, or the other way round"."""
    if isinstance(a, Junction) or isinstance(b, Junction) or len(a.form.terms) != len(b.form.terms):
        return None
    for sign in (1, -1):
        if all(b.form.terms.get(atom) == sign * each for atom, each in a.form.terms.items()):
            shift = a.form.constant - sign * b.form.constant
            ranges = sorted([[a.low, a.high], sorted(sign * e + shift for e in (b.low, b.high))])
            (first, below), (above, last) = ranges
            if first == -math.inf and last == math.inf and below + 1 < above:
                return Between(a.form, below + 1, above - 1, a.range, False)
    return None


class Logic:
    def __init__(self, program: Program) -> None:
        self.program = program

    def between(self, form: Form, low: float = -math.inf, high: float = math.inf) -> Condition:
        reach = self.program.range(form)
        if low > min(high, reach.most) or high < reach.least:
            return FALSE
        low = -math.inf if low <= reach.least else low
        high = math.inf if high >= reach.most else high
        return TRUE if math.isinf(low) and math.isinf(high) else Between(form, low, high, reach)

    def equal(self, form: Form, value: float = 0) -> Condition:
        return self.between(form, value, value)

    def all_different(self, forms: Sequence[Form], apart_from: Sequence[float] = ()) -> Condition:
        ranges = [self.program.range(each) for each in forms]
        if sum(each.most - each.least for each in ranges) <= SPARSE * len(forms) ** 2:
            counts = functions.totals(self.program, forms)
            return all_of(self.between(counts[e], high=1) for e in counts if e not in apart_from)
        functions.check_count(SPARSE * len(forms) ** 2)
        return all_of(
            any_of([negated(self.equal(a - b)), *(self.equal(a, each) for each in apart_from)])
            for at, a in enumerate(forms)
            for b in forms[:at]
        )

    def truth(self, condition: Condition) -> Form:
        """Return a form that is 1 where the condition holds, and otherwise 0."""
        program = self.program
        if isinstance(condition, Between):
            inside = functions.inside(program, *condition[:3])
            return inside if condition.is_inside else 1 - inside
        count = total(map(self.truth, condition.parts))
        if condition.is_all:
            return functions.excess(program, count, -math.inf, len(condition.parts) - 1)
        return 1 - functions.excess(program, count, 1, math.inf)

    def distance(self, condition: Condition) -> Form:
        """Return a form that is 0 where the condition holds, and grows with the change needed."""
        if isinstance(condition, Between):
            measure = functions.excess if condition.is_inside else functions.depth
            return measure(self.program, *condition[:3])
        parts = list(map(self.distance, condition.parts))
        if condition.is_all:
            return total(parts)
        return functions.minimum(self.program, parts) if parts else Form(1)

    def require(self, condition: Condition, label: Any, unless: Form | None = None) -> None:
        """Add the rows of a condition. It is excused while `unless`, a count, is above 0."""
        if isinstance(condition, Between):
            if condition.is_inside:
                self._limit(condition, label, unless)
            elif unless is None:
                form, low, high, _, _ = condition
                self.program.rows.append(Row(DEPTH, form, low - 1, high + 1, label))
            else:
                self._zero(self.distance(condition), label, unless)
        elif condition.is_all:
            for part in condition.parts:
                self.require(part, label, unless)
        else:
            rest = [each for each in condition.parts if not self._is_literal(each)]
            literals = [self.truth(each) for each in condition.parts if self._is_literal(each)]
            count = total([*literals, unless or Form()]) if literals else unless
            if not rest:
                self.program.require(count or Form(), 1, math.inf, label)
            elif len(rest) == 1:
                self.require(rest[0], label, count)
            else:
                self._zero(self.distance(Junction(False, rest)), label, count)

    def _zero(self, form: Form, label: Any, unless: Form | None) -> None:
        self._limit(Between(form, -math.inf, 0, self.program.range(form)), label, unless)

    def _limit(self, condition: Between, label: Any, unless: Form | None) -> None:
        """The excuse moves a limit out of reach, so the row stays linear: the big-M method."""
        form, low, high, (least, most, _), _ = condition
        if unless is None:
            self.program.require(form, low, high, label, condition.range)
            return
        if low > least:
            self.program.require(form + unless * (low - least), low, math.inf, label)
        if high < most:
            self.program.require(form - unless * (most - high), -math.inf, high, label)

    def _is_literal(self, condition: Condition) -> bool:
        """Tell whether its truth is as good a guide as its distance, and needs no new node."""
        if isinstance(condition, Junction):
            return False
        form, low, high, (least, most, _), _ = condition
        if most - least == 1:
            return True
        atom = next(iter(form.terms))
        if len(form.terms) > 1 or atom < 0 or atom & RANK:
            return len(form.terms) == 1 and atom >= 0
        is_single = max(low, least) == min(high, most)
        size = functions.INDICATED if is_single else functions.SMALL // 4
        return self.program.nodes[atom >> NODE].op == LEAF and most - least < size
