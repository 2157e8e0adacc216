"""A model as the domain `cp` searches it, and the way back to the model's own variables."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from saltus_cp.algebra.forms import NODE, RANK, Form
from saltus_cp.algebra.functions import tabulated
from saltus_cp.algebra.program import Program

if TYPE_CHECKING:
    from saltus_cp.engine.evaluation import Evaluator
    from saltus_cp.engine.wiring import Wiring

Array = NDArray[Any]
VARIABLE, STOP = "variable", "stop"  # the kinds in the world: free leaves, and a circuit's


class Formulation:
    """`variables` has the model's, as forms by name. The cost is `sign` times its objective.

    What the cost says of a `circuit`'s single arcs is moved to `arcs` and `fixed_cost`, since
    Lists can rate those without making a move.
    """

    def __init__(
        self,
        program: Program,
        free: list[int],
        circuit: list[int],
        variables: dict[str, Form],
        sign: int,
    ) -> None:
        self.program, self.circuit, self.variables, self.sign = program, circuit, variables, sign
        self.free = free or ([] if circuit else [program.leaf(1)])  # a world needs a variable
        self.objective = program.costs[0] * sign
        self.arcs, self.fixed_cost = np.zeros((len(circuit), len(circuit))), 0.0
        if circuit:
            self._take_arcs()

    def _take_arcs(self) -> None:
        program, (cost,) = self.program, self.program.costs
        places, rest = {leaf: at for at, leaf in enumerate(self.circuit)}, {}
        for atom, weight in cost.terms.items():
            leaf, other = program.lookups[~atom][:2] if atom < 0 else (atom >> NODE, -1)
            if leaf not in places or other >= 0:
                rest[atom] = weight
            elif atom >= 0 and atom & RANK:
                self.arcs[places[leaf], (atom & RANK) - 1] += weight
            elif own := tabulated(program, Form(0, {atom: weight}), len(places)):
                self.arcs[places[leaf]] += own[1]
        is_arc = ~np.eye(len(places), dtype=bool)
        least = self.arcs[is_arc].min()
        self.arcs, self.fixed_cost = (
            (self.arcs - least) * is_arc,
            cost.constant + least * len(places),
        )
        program.costs = [Form(0, rest)]

    def __getstate__(self) -> dict[str, Any]:
        return {name: each for name, each in vars(self).items() if name not in ("wiring", "reader")}

    @cached_property
    def wiring(self) -> "Wiring":
        from saltus_cp.engine.wiring import Wiring

        program = self.program
        return Wiring(program, [*self.free, *self.circuit], program.rows, program.costs)

    @cached_property
    def reader(self) -> "Evaluator":
        from saltus_cp.engine.evaluation import Evaluator

        forms = [self.objective, *self.variables.values()]
        return Evaluator(self.program, [*self.free, *self.circuit], forms)

    def solution(self, values: Mapping[str, Array]) -> tuple[float, list[int]]:
        """Return the objective and the variables' values, from the world's by kind."""
        following = np.asarray(values.get(STOP, ()), int)
        following = np.where(following < 0, np.arange(len(following)), following)
        objective, *rest = self.reader(np.r_[values.get(VARIABLE, ()), following]).tolist()
        return int(objective) if objective % 1 == 0 else objective, list(map(int, rest))

    def least_cost(self) -> float:
        """Return a cost that no state is below, or infinity if none is feasible."""
        least = self.program.range(self.program.costs[0]).least + self.fixed_cost
        return math.inf if self.program.is_impossible else least
