"""CPMpy's expressions as forms and conditions."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from cpmpy.exceptions import NotSupportedError
from cpmpy.expressions.core import BoolVal, Comparison, Expression, Operator
from cpmpy.expressions.globalconstraints import GlobalConstraint
from cpmpy.expressions.globalfunctions import GlobalFunction
from cpmpy.expressions.utils import flatlist
from cpmpy.expressions.variables import NegBoolView, _NumVarImpl

from saltus_cp.algebra import functions, relations
from saltus_cp.algebra.forms import NODE, Form, total
from saltus_cp.algebra.logic import FALSE, TRUE, Between, Condition, Logic, all_of, any_of, negated
from saltus_cp.algebra.program import QUOTIENT, REMAINDER, Program, clause

# The global constraints that have terms of their own. CPMpy decomposes the rest.
KEPT_WHOLE = frozenset(
    "alldifferent alldifferent_except_0 alldifferent_except_n indomain mdd negative_table regular "
    "table xor".split()
)
SPARSE = 64  # values for each argument of NValue, from which it is quicker pair by pair


class Translator:
    """A division by 0 or an index out of range makes the nearest condition around it false.

    Until that is reached, what must hold for a number to be defined is kept among the `guards`.
    """

    def __init__(self, program: Program, new_variable: Callable[[Any], Form]) -> None:
        self.program, self.logic, self._new_variable = program, Logic(program), new_variable
        self.variables: dict[str, Form] = {}
        self._literals: dict[str, int] = {}
        self.guards: list[Condition] = []
        self.definitions: list[Any] = []  # constraints that decompositions have asked for
        # By id, with the expression itself so that no other can take that id.
        self._numbers: dict[int, tuple[Any, Form, Sequence[Condition]]] = {}
        self._conditions: dict[int, tuple[Any, Condition]] = {}
        self._lookups: dict[Any, tuple[Any, functions.Lookups]] = {}

    def numbers(self, expressions: Iterable[Any]) -> list[Form]:
        return list(map(self.number, expressions))

    def number(self, expression: Any) -> Form:
        if isinstance(expression, _NumVarImpl):
            return self.variables.get(expression.name) or self._variable(expression)
        if not isinstance(expression, Expression):
            return Form(plain(expression))
        if id(expression) in self._numbers:
            _, form, guards = self._numbers[id(expression)]
            self.guards += guards
            return form
        first = len(self.guards)
        if expression.is_bool():
            form = self.logic.truth(self.condition(expression))
        else:
            form = self._function(expression)
        guards = list({id(each): each for each in self.guards[first:]}.values())
        self._numbers[id(expression)], self.guards[first:] = (expression, form, guards), guards
        return form

    def _variable(self, variable: Any) -> Form:
        is_view = isinstance(variable, NegBoolView)
        form = 1 - self.number(~variable) if is_view else self._new_variable(variable)
        return self.variables.setdefault(variable.name, form)

    def _function(self, expression: Any) -> Form:
        program, args = self.program, expression.args
        match expression.name:
            case "sum":
                return total(self.numbers(args))
            case "wsum":
                return total(self.numbers(args[1]), map(plain, args[0]))
            case "sub":
                return self.number(args[0]) - self.number(args[1])
            case "-":
                return -self.number(args[0])
            case "mul":
                return functions.product(program, *self.numbers(args))
            case "abs":
                return functions.excess(program, self.number(args[0]), 0, 0)
            case "max":
                return functions.maximum(program, self.numbers(args))
            case "min":
                return functions.minimum(program, self.numbers(args))
            case "div" | "mod":
                a, b = self.numbers(args)
                self._guard(negated(self.logic.equal(b)))
                return functions.divided(
                    program, QUOTIENT if expression.name == "div" else REMAINDER, a, b
                )
            case "element" | "nd_element":
                return self._element(args[0], self.numbers(args[1:]))
            case "count":
                value = self.number(args[1])
                return total(self._is(each - value, 0) for each in self.numbers(flatlist(args[0])))
            case "among":
                forms, values = self.numbers(flatlist(args[0])), set(map(plain, args[1]))
                return total(self._is(form, value) for form in forms for value in sorted(values))
            case "nvalue":
                return self._distinct(self.numbers(args), None)
            case "nvalue_except":
                return self._distinct(self.numbers(flatlist(args[0])), plain(args[1]))
        if not isinstance(expression, GlobalFunction):
            raise _refusal(expression)
        return self.number(self._decomposed(expression))

    def _is(self, form: Form, value: float) -> Form:
        return functions.inside(self.program, form, value, value)

    def _guard(self, condition: Condition) -> None:
        if condition is not TRUE:
            self.guards.append(condition)

    def _element(self, array: Any, indices: list[Form]) -> Form:
        array = np.asarray(array)
        for index, size in zip(indices, array.shape, strict=True):
            self._guard(self.logic.between(index, 0, size - 1))
        if array.dtype == object and any(isinstance(each, Expression) for each in array.flat):
            index = functions.flat_index(indices, array.shape)
            return functions.element(self.program, self.numbers(array.flat), index)
        # CPMpy makes a new view of the array for each use.
        key = array.__array_interface__["data"], array.shape, array.strides, array.dtype
        if key not in self._lookups:
            self._lookups[key] = array, functions.Lookups(self.program, array.astype(float))
        return self._lookups[key][1].at(indices)

    def _distinct(self, forms: list[Form], apart_from: float | None) -> Form:
        ranges = map(self.program.range, forms)
        if sum(each.most - each.least for each in ranges) <= SPARSE * len(forms) ** 2:
            counts = functions.totals(self.program, forms)
            used = [self.logic.between(counts[e], low=1) for e in counts if e != apart_from]
        else:
            functions.check_count(SPARSE * len(forms) ** 2)
            extra = [] if apart_from is None else [Form(apart_from)]
            used = [
                all_of(negated(self.logic.equal(form - other)) for other in forms[:at] + extra)
                for at, form in enumerate(forms)
            ]
        return total(map(self.logic.truth, used))

    def _decomposed(self, expression: Any) -> Any:
        self.numbers(each for each in flatlist(expression.args) if isinstance(each, Expression))
        value, defining = expression.decompose()
        self.definitions += defining
        return value

    def require(self, expression: Any, label: Any) -> None:
        """Models have clauses by the thousand, so a plain one goes straight to its row."""
        if getattr(expression, "name", "") == "or" and isinstance(expression, Operator):
            known = self._literals
            atoms = [
                known.get(each.name) or self._literal(each) if isinstance(each, _NumVarImpl) else 0
                for each in expression.args
            ]
            if all(atoms) and len({each >> NODE for each in atoms}) == len(atoms):
                self.program.rows.append(clause(dict.fromkeys(atoms, 1), label))
                return
        self.logic.require(self.condition(expression), label)

    def _literal(self, variable: Any) -> int:
        """Return the indicator of a leaf that a boolean is, or 0 if it is none."""
        row = self.program.as_clause(self.number(variable), 1, math.inf)
        atom = next(iter(row.form.terms)) if row and len(row.form.terms) == 1 else 0
        return self._literals.setdefault(variable.name, atom)

    def condition(self, expression: Any) -> Condition:
        if isinstance(expression, _NumVarImpl):
            return self.logic.between(self.number(expression), low=1)
        if isinstance(expression, list | tuple):
            return all_of(map(self.condition, expression))
        if isinstance(expression, BoolVal) or not isinstance(expression, Expression):
            return TRUE if expression else FALSE
        if id(expression) not in self._conditions:
            outer, self.guards = self.guards, []
            own = self._predicate(expression)
            own = all_of([*self.guards, own]) if self.guards else own
            self._conditions[id(expression)], self.guards = (expression, own), outer
        return self._conditions[id(expression)][1]

    def _predicate(self, expression: Any) -> Condition:
        logic, args = self.logic, expression.args
        if isinstance(expression, Comparison):
            return self._comparison(expression)
        if not isinstance(expression, GlobalConstraint):
            return self._operator(expression)
        match expression.name:
            case "alldifferent":
                return logic.all_different(self.numbers(args))
            case "alldifferent_except_0" | "alldifferent_except_n":
                return logic.all_different(self.numbers(args[0]), list(map(plain, args[1])))
            case "xor":
                count = total(self.numbers(args))
                if len(args) > 2:
                    count = functions.divided(self.program, REMAINDER, count, Form(2))
                return logic.equal(count, 1)
            case "indomain":
                return relations.among_rows(logic, [self.number(args[0])], args[1][:, None])
            case "table":
                return relations.among_rows(logic, self.numbers(args[0]), args[1])
            case "negative_table":
                return negated(relations.among_rows(logic, self.numbers(args[0]), args[1]))
            case "regular":
                return relations.accepted(logic, self.numbers(args[0]), *args[1:])
            case "mdd":
                steps = [
                    (a, *each) for a, own in expression.mapping.items() for each in own.items()
                ]
                ends = expression.root_node, [expression.sink_node]
                return relations.accepted(logic, self.numbers(args[0]), steps, *ends)
        return self.condition(self._decomposed(expression))

    def _operator(self, expression: Any) -> Condition:
        args = expression.args
        match expression.name:
            case "or" if all(isinstance(each, _NumVarImpl) for each in args):
                return self.logic.between(total(self.numbers(args)), low=1)
            case "or":
                return any_of(map(self.condition, args))
            case "and":
                return all_of(map(self.condition, args))
            case "->":
                return any_of([negated(self.condition(args[0])), self.condition(args[1])])
            case "not":
                return negated(self.condition(args[0]))
        raise _refusal(expression)

    def _comparison(self, expression: Any) -> Condition:
        left, right = self.number(expression.args[0]), self.number(expression.args[1])
        low, high = whole_range(expression.name, right.constant - left.constant)
        found = self.logic.between(
            Form(0, (left - right if right.terms else left).terms), low, high
        )
        if isinstance(found, Between) and not found.range.is_whole:
            raise NotSupportedError(
                f"saltus compares whole numbers only, but {expression!s:.100} has fractions. "
                "Multiply both sides until they are whole."
            )
        return negated(found) if expression.name == "!=" else found


def whole_range(comparison: str, limit: float) -> tuple[float, float]:
    """Return the whole numbers that compare so with a limit. For != they are those that don't."""
    low = math.floor(limit) + 1 if comparison == ">" else math.ceil(limit)
    high = math.ceil(limit) - 1 if comparison == "<" else math.floor(limit)
    return -math.inf if "<" in comparison else low, math.inf if ">" in comparison else high


def plain(number: Any) -> float:
    """Return Python's own number, whose sums cannot overflow."""
    value: float = number.item() if isinstance(number, np.generic) else number
    return value


def _refusal(expression: Any) -> Exception:
    error: Exception = NotSupportedError(
        f"saltus has no term for the {type(expression).__name__} '{expression.name}', and CPMpy no "
        "decomposition. State it with other constraints."
    )
    return error
