"""A program whose leaves are the variables of a world."""

from functools import cached_property
from typing import TYPE_CHECKING

from saltus import Variables, World

if TYPE_CHECKING:
    from saltus_cp.algebra.program import Program
    from saltus_cp.engine.engine import Engine
    from saltus_cp.engine.places import Places
    from saltus_cp.engine.wiring import Wiring


class BoundProgram:
    """It is wired when the engine is first asked for, and cannot change after that."""

    def __init__(self, world: World, program: "Program") -> None:
        self._world, self._program = world, program
        self._sources: list[tuple[Variables, bool]] = []  # and whether they are successors
        self._leaves: list[int] = []
        self._places: list[Places] = []

    def _bind(self, variables: Variables, leaves: list[int], is_listed: bool = False) -> None:
        self._sources.append((variables, is_listed))
        self._leaves += leaves

    @cached_property
    def _wiring(self) -> "Wiring":
        from saltus_cp.algebra.forms import Form
        from saltus_cp.engine.wiring import Wiring

        program = self._program
        program.costs = program.costs or [Form()]  # so that the template always has a weight
        return Wiring(program, self._leaves, program.rows, program.costs)

    @cached_property
    def _engine(self) -> "Engine":
        from saltus_cp.engine.engine import Engine

        return Engine(self._world, self._program, self._wiring, self._sources, self._places)


def engine_of(world: World, bound: BoundProgram) -> "Engine":
    return bound._engine


def has_free_variables(bound: BoundProgram) -> bool:
    return bound._sources[0][0].is_free()
