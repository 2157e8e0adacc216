"""Makes a CPMpy model of an integer program that SCIP has read.

CPMpy's own loader takes no coefficient but 1, and drops the fractions of an objective.
"""

import contextlib
import io
import math
import tempfile
from fractions import Fraction
from pathlib import Path
from typing import Any

import cpmpy
from cpmpy.expressions.core import Operator
from cpmpy.expressions.globalfunctions import FloatSum
from cpmpy.expressions.variables import _IntVarImpl

from saltus import InputError

FORMATS = ("mps", "lp", "cip", "fzn", "pip")
INFINITE = 1e20  # SCIP's


def read_integer_program(text: str, name: str) -> Any:
    scip = _parsed(text, name)
    rows = []
    for each in scip.getConss():
        if each.getConshdlrName() != "linear":
            raise InputError(
                f"the constraint '{each.name}' is of the kind {each.getConshdlrName()}, and only "
                "linear ones are read from such a file. State the model in CPMpy instead."
            )
        terms = {key: value for key, value in scip.getValsLinear(each).items() if value}
        rows.append((each.name, terms, scip.getLhs(each), scip.getRhs(each)))
    variables = _variables(scip, rows)
    model = cpmpy.Model([each >= each.lb for each in variables.values()])  # so that each is listed
    for label, terms, low, high in rows:
        model += _row(label, [variables[each] for each in terms], list(terms.values()), low, high)
    costs = [each.getObj() for each in scip.getVars()]
    if any(costs):
        model.objective_ = FloatSum(costs, list(variables.values()), scip.getObjoffset())
        model.objective_is_min = scip.getObjectiveSense() == "minimize"
    return model


def _parsed(text: str, name: str) -> Any:
    import pyscipopt

    scip = pyscipopt.Model()
    scip.redirectOutput()  # through Python's streams, where its messages can be caught
    scip.hideOutput()
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stderr(io.StringIO()) as said:
        Path(folder, f"model.{name}").write_text(text, "utf-8")
        try:
            scip.readProblem(str(Path(folder, f"model.{name}")))
        except Exception as error:
            lines = [each.partition("ERROR: ")[2].strip() for each in said.getvalue().splitlines()]
            cause = next(filter(None, lines), str(error)).replace(folder, "")
            raise InputError(f"this is not valid {name} ({cause:.200}). Mend the file.") from None
    if not scip.getNVars():
        raise InputError(f"it has no variables as {name}. Name its format with --format.")
    return scip


def _variables(scip: Any, rows: list[tuple[str, dict[str, float], float, float]]) -> dict[str, Any]:
    """A variable with no upper bound gets one from a row, if any gives one."""
    low = {each.name: each.getLbOriginal() for each in scip.getVars()}
    high = {each.name: each.getUbOriginal() for each in scip.getVars()}
    for _, terms, least, most in rows:
        for sign, limit in ((1, most), (-1, -least)):
            ends = [(low if sign * each > 0 else high)[key] for key, each in terms.items()]
            if limit < INFINITE and all(abs(each) < INFINITE for each in ends):
                room = limit - sign * sum(map(math.prod, zip(ends, terms.values(), strict=True)))
                for key in (e for e in terms if high[e] >= INFINITE and sign * terms[e] > 0):
                    high[key] = low[key] + math.ceil(max(room, 0) / (sign * terms[key]))
    variables = {}
    for each in scip.getVars():
        least, most = low[each.name], high[each.name]
        if each.vtype() == "CONTINUOUS":
            raise InputError(
                f"'{each.name}' is continuous, and saltus takes only integer variables. Declare it "
                "an integer, or use a solver such as HiGHS."
            )
        if max(-least, most) >= INFINITE or math.ceil(least) > most:
            raise InputError(
                f"'{each.name}' needs a lower and an upper bound, with a value between."
            )
        # Not `intvar`, which refuses a name that starts with IV or BV.
        variables[each.name] = _IntVarImpl(math.ceil(least), math.floor(most), each.name)
    return variables


def _row(label: str, variables: list[Any], weights: list[float], low: float, high: float) -> Any:
    """Multiply it until its coefficients, as the file wrote them, are whole."""
    exact = [Fraction(repr(each)) for each in weights]
    scale = math.lcm(*(each.denominator for each in exact))
    whole = [int(each * scale) for each in exact]
    total = Operator("wsum", [whole, variables]) if whole else Operator("sum", [0])
    least, most = (Fraction(repr(each)) * scale for each in (low, high))
    if least == most and least.denominator == 1:
        parts = [total == int(least)]
    else:
        parts = [total >= math.ceil(least)] if low > -INFINITE else []
        parts += [total <= math.floor(most)] if high < INFINITE else []
    for each in parts:
        each.set_description(label)
    return parts
