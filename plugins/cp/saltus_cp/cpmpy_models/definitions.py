"""Finds the variables that equations define, and an order in which to derive them."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from cpmpy.expressions.variables import NegBoolView, _NumVarImpl
from cpmpy.transformations.get_variables import get_variables

from saltus_cp.cpmpy_models.translator import plain


class Definition(NamedTuple):
    """The variable is the weighted sum of the terms, by the constraint of that `number`."""

    variable: Any
    weights: list[float]
    terms: list[Any]
    needs: list[str]  # the names of the variables in the terms
    number: int


def is_variable(expression: Any) -> bool:
    return isinstance(expression, _NumVarImpl) and not isinstance(expression, NegBoolView)


def terms_of(expression: Any, times: float = 1) -> Iterator[tuple[float, Any]]:
    """Yield the terms of a sum, each with its weight."""
    name = "" if isinstance(expression, _NumVarImpl) else getattr(expression, "name", "")
    args: Any = expression.args if name else ()
    if name == "wsum":
        weights, args = args
    elif name == "mul" and expression.is_lhs_num:
        weights, args = args[:1], args[1:]
    elif name in ("sum", "sub", "-"):
        weights = {"sub": [1, -1], "-": [-1]}.get(name, [1] * len(args))
    else:
        yield times, expression
        return
    for weight, each in zip(weights, args, strict=True):
        if isinstance(each, _NumVarImpl):
            yield times * plain(weight), each
        else:
            yield from terms_of(each, times * plain(weight))


def definition_in(equation: Any, number: int, size: Callable[[Any], int]) -> Definition | None:
    """Choose a variable that stands alone on one side, or else the widest that is no boolean.

    `size` is 0 for a variable that is taken.
    """
    left, right = equation.args
    terms = [*terms_of(left), *terms_of(right, -1)]
    ranks = {
        at: (term is left or term is right, size(term))
        for at, (weight, term) in enumerate(terms)
        if abs(weight) == 1 and is_variable(term)
    }
    ranks = {at: rank for at, rank in ranks.items() if rank[1] > (1 if rank[0] else 2)}
    if not ranks or any(weight % 1 for weight, _ in terms):
        return None
    uses = Counter(each.name for _, term in terms for each in get_variables(term))
    if not (usable := [at for at in ranks if uses[terms[at][1].name] == 1]):
        return None
    sign, variable = terms.pop(max(usable, key=ranks.__getitem__))
    weights, needs = [-sign * each for each, _ in terms], [e for e in uses if e != variable.name]
    return Definition(variable, weights, [each for _, each in terms], needs, number)


def in_order(definitions: dict[str, Definition]) -> list[Definition]:
    """Put each after those that it needs. One that would close a cycle is left out."""
    order, is_open = list[Definition](), dict[str, bool]()
    for first in (each for each in definitions if each not in is_open):
        is_open[first], path = True, [(first, iter(definitions[first].needs))]
        while path:
            name, needs = path[-1]
            need = next((e for e in needs if e in definitions and is_open.get(e, True)), None)
            if need is not None and need not in is_open:
                is_open[need] = True
                path.append((need, iter(definitions[need].needs)))
                continue
            order += [definitions[name]] if need is None else []
            is_open[path.pop()[0]] = False
    return order
