"""saltus as one of CPMpy's solvers."""

import math
import threading
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from cpmpy.exceptions import NotSupportedError
from cpmpy.expressions.core import Expression
from cpmpy.expressions.globalconstraints import DirectConstraint
from cpmpy.expressions.utils import flatlist, is_bool
from cpmpy.expressions.variables import NegBoolView, _NumVarImpl
from cpmpy.solvers.solver_interface import ExitStatus, SolverInterface, SolverStatus

from saltus_cp.cpmpy_models.formulating import formulate, variables_in
from saltus_cp.cpmpy_models.translator import KEPT_WHOLE
from saltus_cp.formulation import Formulation
from saltus_cp.garbage import without_collecting

if TYPE_CHECKING:
    import saltus

PASSED_ON = ("work", "options", "proposers", "temperature", "ban", "search", "until")


class CPM_saltus(SolverInterface):  # type: ignore[misc]  # noqa: N801, as CPMpy names its solvers
    """Local search: it finds good solutions quickly, but seldom proves anything.

    After `solve`, `result` is saltus's own. If that found no solution, `broken_constraints` lists
    those that its best state breaks.
    """

    supported_global_constraints = supported_reified_global_constraints = KEPT_WHOLE | frozenset(
        "abs among circuit count div element max min mod mul nd_element nvalue "
        "nvalue_except".split()
    )

    @staticmethod
    def supported() -> bool:
        return True

    @classmethod
    def version(cls) -> str:
        import saltus

        return saltus.__version__

    def __init__(self, cpm_model: Any = None, subsolver: str | None = None) -> None:
        if subsolver is not None:
            raise NotSupportedError(f"saltus has no subsolvers. Leave out '{subsolver}'.")
        self._constraints, self._variables, self._hint = (
            list[Any](),
            dict[str, Any](),
            dict[str, int](),
        )
        self._formulation: Formulation | None = None
        self.objective_: Any = None
        self.objective_is_min = True
        self.result: saltus.Result | None = None
        self.broken_constraints: list[Any] = []
        super().__init__(name="saltus", cpm_model=cpm_model)
        _ = self.native_model

    @property
    def native_model(self) -> Formulation:
        """The model as data for the domain `cp`. An added constraint may change its structures."""
        if self._formulation is None:
            given = self.objective_, self.objective_is_min, list(self._variables.values())
            try:
                self._formulation = formulate(self._constraints, *given)
            except OverflowError as error:
                raise NotSupportedError(str(error)) from None
        return self._formulation

    def _note_variables(self, constraints: Sequence[Any], objective: Any = None) -> None:
        found = [e for e in variables_in(constraints, objective) if e.name not in self._variables]
        self._variables |= {each.name: each for each in found}
        self.user_vars.update(found)
        self._formulation = None

    def solver_var(self, cpm_var: Any) -> Any:
        """Return the variable's name, by which the native model knows it."""
        if not isinstance(cpm_var, _NumVarImpl):
            return cpm_var
        if (~cpm_var if isinstance(cpm_var, NegBoolView) else cpm_var).name not in self._variables:
            self._note_variables([cpm_var])
        return cpm_var.name

    def add(self, cpm_expr: Any) -> "CPM_saltus":
        constraints = flatlist([cpm_expr])
        for each in constraints:
            if isinstance(each, DirectConstraint):
                raise NotSupportedError(f"saltus takes no DirectConstraint, such as '{each.name}'.")
            if not (each.is_bool() if isinstance(each, Expression) else is_bool(each)):
                raise TypeError(f"A constraint must be true or false, and {each!s:.100} is not.")
        self._note_variables(constraints)
        self._constraints += constraints
        return self

    __add__ = add

    def objective(self, expr: Any, minimize: bool = True) -> None:
        self._note_variables([], expr)
        self.objective_, self.objective_is_min = expr, minimize

    def has_objective(self) -> bool:
        return self.objective_ is not None

    def solution_hint(self, cpm_vars: Any, vals: Any) -> None:
        """The search starts from these values. A later hint replaces them all."""
        variables, values = flatlist([cpm_vars]), flatlist([vals])
        if len(variables) != len(values):
            raise ValueError(f"The hint has {len(variables)} variables but {len(values)} values.")
        self.solver_vars(variables)
        self._hint = {}
        for variable, value in zip(variables, values, strict=True):
            if isinstance(variable, NegBoolView) and value is not None:
                variable, value = ~variable, not value
            if isinstance(variable, _NumVarImpl) and value is not None:
                self._hint[variable.name] = int(value)

    def solve(
        self,
        time_limit: float | None = None,
        display: Any = None,
        *,
        seed: int = 0,
        workers: int = 1,
        **settings: Any,
    ) -> bool:
        """Search, and tell whether a solution was found. False is no proof that there is none.

        `display` is called, or printed, at each better solution. `settings` are those of
        `saltus.run`, such as `work` and `options`.
        """
        began = time.perf_counter()
        with without_collecting():
            from saltus_cp.timed_search import search  # which loads the rest of saltus
        if time_limit is not None and not time_limit > 0:
            raise ValueError(f"The time limit must be above 0 seconds, not {time_limit}.")
        for name in (each for each in settings if each not in PASSED_ON):
            raise NotSupportedError(
                f"saltus has no parameter '{name}'. It takes seed, workers, {', '.join(PASSED_ON)}."
            )
        self.solver_vars([each for each in self.user_vars if each.name not in self._variables])
        if not callable(display):
            self.solver_vars(variables_in([display], None))
        settings |= {"seed": seed, "workers": workers, "on_better": self._listener(display)}
        deadline = None if time_limit in (None, math.inf) else (began, time_limit or 0)
        self.result = result = search(self.native_model, self._hint, deadline, settings)
        self.broken_constraints = result.broken_constraints if result.broken else []
        self._take(None if result.broken else result.values)
        self.cpm_status = SolverStatus(self.name)
        self.cpm_status.exitstatus = self._exit_status(result)
        self.cpm_status.solve_time = result.seconds
        self.cpm_status.runtime = time.perf_counter() - began
        return not result.broken

    def _exit_status(self, result: "saltus.Result") -> Any:
        if result.broken:
            return ExitStatus.UNSATISFIABLE if result.bound == -math.inf else ExitStatus.UNKNOWN
        is_proven = self.has_objective() and result.score >= result.bound
        return ExitStatus.OPTIMAL if is_proven else ExitStatus.FEASIBLE

    def _listener(self, display: Any) -> Any:
        """Chains on several threads each have their own best."""
        lock, best = threading.Lock(), [-math.inf]

        def listen(values: dict[str, Any], score: float) -> None:
            with lock:
                if score > best[0]:
                    best[0] = score
                    self._take(values)
                    self.print_display(display)

        return None if display is None else listen

    def _take(self, values: dict[str, Any] | None) -> None:
        """Give the variables the values of a state, or none."""
        if values is None:
            self.objective_value_ = None
            for each in self._variables.values():
                each.clear()
            return
        objective, found = self.native_model.solution(values)
        self.objective_value_ = objective if self.has_objective() else None
        for each, value in zip(self._variables.values(), found, strict=True):
            each._value = bool(value) if each.is_bool() else value

    def solveAll(self, *_: Any, **__: Any) -> int:  # noqa: N802
        raise NotSupportedError(
            "saltus does not support solveAll: local search cannot tell when it has seen every "
            "solution. Use an exact solver, such as ortools."
        )
