"""A formulation in a world: its structures, its starts and its answer."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from saltus import Lists, Variables, World
from saltus_cp import starts
from saltus_cp.bound import BoundProgram
from saltus_cp.formulation import STOP, VARIABLE, Formulation


class Instance(NamedTuple):
    """A circuit's last place is the head of the list, so that a successor's index is its value."""

    expressions: BoundProgram
    variables: Variables | None
    lists: Lists | None
    formulation: Formulation

    def has_expressions(self) -> bool:
        program = self.formulation.program
        return self.variables is not None or bool(program.rows or program.costs[0].terms)

    def solution(self) -> tuple[float, dict[str, int]]:
        kinds = {
            VARIABLE: self.variables,
            STOP: self.lists.items if self.lists is not None else None,
        }
        values = {name: kind.values() for name, kind in kinds.items() if kind is not None}
        objective, found = self.formulation.solution(values)
        return objective, dict(zip(self.formulation.variables, found, strict=True))

    def start(self, rng: np.random.Generator, hint: Mapping[str, int]) -> None:
        allowed = starts.allowed_by(self.formulation, hint)
        if self.variables is not None:
            self.variables.assign(starts.setting(self.formulation, allowed, rng))
        if self.lists is not None:
            self.lists.assign([starts.tour(self.formulation, allowed, rng)])


def build(world: World, formulation: Formulation) -> Instance:
    program, variables, lists = formulation.program, None, None
    expressions = BoundProgram(world, program)
    vars(expressions)["_wiring"] = formulation.wiring  # chains share it
    if formulation.free:
        sizes = list(map(program.size, formulation.free))
        variables = Variables(world, VARIABLE, len(sizes), values=sizes)
        expressions._bind(variables, formulation.free)
    if formulation.circuit:
        distances = formulation.arcs if formulation.arcs.any() else None
        lists = Lists(world, STOP, len(formulation.circuit) - 1, distances=distances)
        expressions._bind(lists.items, formulation.circuit, is_listed=True)
    return Instance(expressions, variables, lists, formulation)
