"""Makes a formulation of a whole CPMpy model."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from cpmpy.exceptions import NotSupportedError
from cpmpy.expressions.core import Expression, Operator
from cpmpy.expressions.globalconstraints import GlobalConstraint
from cpmpy.expressions.globalfunctions import FloatSum
from cpmpy.expressions.utils import flatlist
from cpmpy.transformations.get_variables import get_variables

from saltus_cp.algebra.forms import Form, total, value_of
from saltus_cp.algebra.logic import all_of
from saltus_cp.algebra.program import Program
from saltus_cp.algebra.slack import derive_slack, substituted
from saltus_cp.cpmpy_models.structures import Structures
from saltus_cp.cpmpy_models.translator import KEPT_WHOLE, Translator
from saltus_cp.formulation import Formulation
from saltus_cp.garbage import without_collecting

INLINED = 300  # terms of a derived variable, beyond which it becomes a node of its own


def variables_in(constraints: Sequence[Any], objective: Any) -> list[Any]:
    found: list[Any] = get_variables(
        [constraints, objective.vars if isinstance(objective, FloatSum) else objective]
    )
    return found


def _flattened(constraints: Iterable[Any]) -> Iterator[Any]:
    for each in constraints:
        if isinstance(each, Operator) and each.name == "and":
            yield from _flattened(each.args)
        elif isinstance(each, Expression) or not isinstance(each, Iterable):
            yield each
        else:
            yield from _flattened(each)


def _labelled(constraints: Iterable[Any], label: Any = None) -> Iterator[tuple[Any, Any]]:
    """Yield each constraint with the user's own that it is part of.

    Globals are decomposed here where they can be, so that their equations may define variables.
    """
    for each in _flattened(constraints):
        own = each if label is None else label
        if isinstance(each, GlobalConstraint) and _is_decomposed(each):
            yield from _labelled(each.decompose(), own)
        else:
            yield each, own


def _is_decomposed(constraint: Any) -> bool:
    """An argument that may be undefined must falsify all of it, which the translator sees to."""
    is_other = constraint.name not in {*KEPT_WHOLE, "circuit"}
    return is_other and not any(map(_may_be_undefined, flatlist(constraint.args)))


def _may_be_undefined(expression: Any) -> bool:
    if (
        not isinstance(expression, Expression)
        or expression.is_bool()
        or not hasattr(expression, "_args")
    ):
        return False
    is_partial = expression.name in ("div", "mod", "element", "nd_element")
    return is_partial or any(map(_may_be_undefined, flatlist(expression.args)))


class _Formulator:
    def __init__(self, constraints: Sequence[Any]) -> None:
        pairs = list(_labelled(constraints))
        self.constraints, self.labels = [e for e, _ in pairs], [e for _, e in pairs]
        self.program = Program()
        self.structures = structures = Structures(self.program, self.constraints)
        self.translator = Translator(
            self.program, lambda each: structures.free_variable(each, each)
        )
        self.translator.variables |= structures.forms
        self.logic = self.translator.logic

    def require_all(self) -> None:
        structures, translator, labels = self.structures, self.translator, self.labels
        for variable, weights, terms, _, number in structures.definitions:
            form = total(translator.numbers(terms), weights)
            if not self.program.range(form).is_whole:
                raise NotSupportedError(
                    f"saltus takes whole numbers only, not {labels[number]!s:.100}."
                )
            if len(form.terms) > INLINED:
                form = Form(0, {value_of(self.program.node_for(form)): 1})
            translator.variables[variable.name] = form
            self._bound(variable, labels[number])
        for number, variable in structures.bounded:
            self._bound(variable, labels[number])
        for number, expression, form in structures.ties:
            self.require(self.logic.equal(translator.number(expression) - form), labels[number])
        for number, each in enumerate(self.constraints):
            if number not in structures.kept:
                translator.require(each, labels[number])
                self._require_definitions(labels[number])

    def _bound(self, variable: Any, label: Any) -> None:
        form = self.translator.variables[variable.name]
        self.require(self.logic.between(form, *self.structures.bounds(variable)), label)

    def require(self, condition: Any, label: Any) -> None:
        """Also require that the numbers just translated are defined, and what they have defined."""
        translator = self.translator
        guards, translator.guards = translator.guards, []
        self.logic.require(all_of([*guards, condition]) if guards else condition, label)
        self._require_definitions(label)

    def _require_definitions(self, label: Any) -> None:
        while self.translator.definitions:
            self.translator.require(self.translator.definitions.pop(), label)

    def objective(self, expression: Any) -> Form:
        if isinstance(expression, FloatSum):
            forms = self.translator.numbers(expression.vars)
            return total(forms, expression.coeffs.tolist()) + float(expression.const)
        form = Form() if expression is None else self.translator.number(expression)
        self.require(all_of([]), expression)
        return form


@without_collecting()
def formulate(
    constraints: Sequence[Any], objective: Any, is_minimised: bool, variables: Sequence[Any]
) -> Formulation:
    """A solution will have the values of the `variables`."""
    own = _Formulator(constraints)
    own.require_all()
    program, structures, sign = own.program, own.structures, 1 if is_minimised else -1
    program.costs = [own.objective(objective) * sign]
    program.range(program.costs[0])  # which refuses one that could overflow
    forms = own.translator.numbers(variables)
    if derived := derive_slack(program, structures.free):
        forms = [substituted(each, derived) for each in forms]
    names = [each.name for each in variables]
    return Formulation(
        program, structures.free, structures.circuit, dict(zip(names, forms, strict=True)), sign
    )


def formulate_model(model: Any, variables: Sequence[Any] | None = None) -> Formulation:
    """For saltus's own verbs, which report a refusal as bad input."""
    variables = variables or variables_in(model.constraints, model.objective_)
    is_minimised = model.objective_ is None or model.objective_is_min
    try:
        return formulate(model.constraints, model.objective_, is_minimised, variables)
    except (NotSupportedError, OverflowError) as error:
        from saltus import InputError

        raise InputError(str(error)) from None
