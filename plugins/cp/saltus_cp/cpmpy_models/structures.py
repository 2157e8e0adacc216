"""Finds the constraints that a structure can keep by construction, so that no move breaks them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from cpmpy.expressions.core import Comparison, Expression
from cpmpy.expressions.globalconstraints import GlobalConstraint
from cpmpy.expressions.variables import NegBoolView, _BoolVarImpl

from saltus_cp.algebra.forms import Form, indicator
from saltus_cp.algebra.functions import INDEXING, of_leaf
from saltus_cp.algebra.program import Program, check_size
from saltus_cp.cpmpy_models.definitions import (
    Definition,
    definition_in,
    in_order,
    is_variable,
    terms_of,
)
from saltus_cp.cpmpy_models.translator import plain, whole_range

WIDEST = 1 << 30  # values of one leaf. A wider variable takes two.
TURNED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


class Structures:
    """`forms` has the variables that structures have taken, by name.

    `kept` has the numbers of the constraints that then need no row, and `bounded` the variables
    whose own bounds do.
    """

    def __init__(self, program: Program, constraints: Sequence[Any]) -> None:
        self.program, self.forms = program, dict[str, Form]()
        self.free: list[int] = []
        self.circuit: list[int] = []
        self.ties: list[tuple[int, Any, Form]] = []  # arguments that must equal a successor
        self.kept, self.bounded = set[int](), list[tuple[int, Any]]()
        self._bounds: dict[str, tuple[float, float]] = {}
        self._defined: dict[str, Definition] = {}
        named = defaultdict[str, list[tuple[int, Any]]](list)
        for number, each in enumerate(constraints):
            self._narrow(each)
            if isinstance(each, Comparison | GlobalConstraint):
                named[each.name].append((number, each))
        # A variable goes to the first that claims it.
        for name, step in [
            ("circuit", self._circuit),
            ("alldifferent", self._permutation),
            ("==", self._define),
            ("==", self._one_of),
            ("<=", self._one_of),
        ]:
            for number, each in named[name]:
                step(number, each)
        self.definitions = in_order(self._defined)
        self.kept |= {each.number for each in self.definitions}

    def bounds(self, variable: Any) -> tuple[float, float]:
        return self._bounds.get(variable.name) or (variable.lb, variable.ub)

    def _size(self, variable: Any) -> int:
        """Return how many values a variable has, or 0 if it is taken."""
        low, high = self.bounds(variable)
        is_taken = variable.name in self.forms or variable.name in self._defined
        return 0 if is_taken else int(high - low) + 1

    def _leaf(self, size: int) -> int:
        self.free.append(self.program.leaf(size))
        return self.free[-1]

    def free_variable(self, variable: Any, label: Any) -> Form:
        (low, high), program = self.bounds(variable), self.program
        check_size(low, high)
        if (size := int(high - low) + 1) <= WIDEST:
            return program.value(self._leaf(size)) + low if size > 1 else Form(low)
        coarse, fine = self._leaf(-(-size // WIDEST)), self._leaf(WIDEST)
        form = program.value(coarse) * WIDEST + program.value(fine) + low
        program.require(form, low, high, label)
        return form

    def _narrow(self, constraint: Any) -> None:
        """Heed a limit on one variable. One that leaves no value stays a constraint, and fails."""
        if isinstance(constraint, _BoolVarImpl):
            is_negated = isinstance(constraint, NegBoolView)
            variable, name, limit = ~constraint if is_negated else constraint, "==", 1 - is_negated
        elif isinstance(constraint, Comparison) and constraint.name != "!=":
            (variable, limit), name = constraint.args, constraint.name
            if is_variable(limit):
                variable, limit, name = limit, variable, TURNED.get(name, name)
        else:
            return
        if is_variable(variable) and not isinstance(limit, Expression):
            (low, high), (least, most) = whole_range(name, plain(limit)), self.bounds(variable)
            if max(low, least) <= min(high, most):
                self._bounds[variable.name] = max(low, least), min(high, most)

    def _circuit(self, number: int, constraint: Any) -> None:
        if self.circuit or len(constraint.args) < 3:
            return
        for each in constraint.args:
            self.circuit.append(self.program.leaf(len(constraint.args)))
            form = self.program.value(self.circuit[-1])
            if is_variable(each) and self._size(each):
                self.forms[each.name] = form
                self.bounded.append((number, each))
            else:
                self.ties.append((number, each, form))
        self.kept.add(number)

    def _permutation(self, number: int, constraint: Any) -> None:
        args = constraint.args
        if any(isinstance(e, Expression) and not (is_variable(e) and self._size(e)) for e in args):
            return
        bounds = [self.bounds(e) if is_variable(e) else (plain(e),) * 2 for e in args]
        moving = {e.name: e for e, (low, high) in zip(args, bounds, strict=True) if low < high}
        fixed = {low for low, high in bounds if low == high}
        if len(moving) < 2 or len(moving) + len(fixed) < len(args):
            return
        lows, highs = zip(*map(self.bounds, moving.values()), strict=True)
        if max(highs) - min(lows) >= len(args):
            return
        values = np.setdiff1d(np.arange(min(lows), max(highs) + 1), list(fixed))
        has_holes = len(values) <= max(highs) - min(lows)
        if len(values) != len(moving) or (has_holes and len(values) > INDEXING):
            return
        self.program.groups.append([self._leaf(len(values)) for _ in moving])
        for variable, leaf in zip(moving.values(), self.program.groups[-1], strict=True):
            form = self.program.value(leaf) + min(lows)
            self.forms[variable.name] = (
                of_leaf(self.program, leaf, 1.0 * values) if has_holes else form
            )
            self.bounded.append((number, variable))
        self.kept.add(number)

    def _define(self, number: int, constraint: Any) -> None:
        if found := definition_in(constraint, number, self._size):
            self._defined[found.variable.name] = found

    def _one_of(self, number: int, constraint: Any) -> None:
        """Exactly one of some booleans is one variable. At most one has a value more, for none."""
        left, right = constraint.args
        if isinstance(right, Expression) or right != 1:
            return
        members = {}
        for weight, each in terms_of(left):
            if weight != 1 or not is_variable(each) or each.name in members or not self._size(each):
                return
            if self.bounds(each) not in ((0, 1), (0, 0)):
                return
            members[each.name] = self.bounds(each)[1]
        names, has_none = [name for name in members if members[name]], constraint.name == "<="
        if len(names) > 1 + has_none:
            leaf = self._leaf(len(names) + has_none)
            for rank, name in enumerate(names, has_none):
                self.forms[name] = Form(0, {indicator(leaf, rank): 1})
            self.kept.add(number)
