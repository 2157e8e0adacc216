"""One run of a proposer: its arguments going in, and what it changed coming out."""

from collections.abc import Sequence

import numpy as np

from saltus.compiler.buffer import IntBuffer
from saltus.compiler.struct import Constant, Int64Array, Struct, struct
from saltus.state.variables import Variables


@struct
class Move(Struct):
    """`arguments` holds one index for each kind that the proposer declares.

    An exact proposer sets `log_q_ratio` to log q(old | new) - log q(new | old). `wanted` is the
    value that a mapping or a gain table has chosen for the first argument, or -1.
    """

    arguments: Int64Array
    log_q_ratio: float
    wanted: int
    _arity: Constant
    _kinds: list[Variables]
    _changed: IntBuffer  # cells

    def __init__(self, kinds: Sequence[Variables]) -> None:
        self._kinds, self._arity = list(kinds), len(kinds)
        self.arguments, self._changed = np.zeros(len(kinds)), IntBuffer()
        self.wanted = -1

    def report(self, variables: Variables, index: int) -> None:
        """Name a variable that this move changed. Later moves may take it as an argument."""
        self._changed.push(variables._cell(index))

    def other_value(self, variables: Variables, index: int) -> int:
        """Return another of a variable's `values`, drawn uniformly, or its only one.

        A search with a gain table answers with the value that it wants, which saves draws.
        """
        cell, own = variables._cell(index), variables[index]
        if self.wanted >= 0 and cell == self._kinds[0]._first + self.arguments[0]:
            return self.wanted
        if index >= len(variables._sizes):
            raise TypeError("other_value needs Variables that were given their `values`")
        size: int = variables._sizes[index] + 0
        step = 1 + variables._world.randint(size - 1) if size > 2 else size - 1
        return own + step - size if own + step >= size else own + step

    def _clear(self) -> None:
        self.log_q_ratio = 0.0
        self._changed.length = 0

    def _extend(self, other: "Move") -> None:
        for at in range(other._changed.length):
            self._changed.push(other._changed.items[at])

    def _repeats(self, position: int) -> bool:
        """Tell whether an argument is the same variable as an earlier one."""
        cell = self._kinds[position]._first + self.arguments[position]
        repeats = False
        for earlier in range(position):
            repeats |= self._kinds[earlier]._first + self.arguments[earlier] == cell
        return repeats

    def _draw(self) -> bool:
        """Draw distinct live arguments, uniformly. Fails if a kind has too few."""
        for position in range(self._arity):
            kind, needed = self._kinds[position], 1
            for earlier in range(position):
                needed += self._kinds[earlier]._first == kind._first
            if kind.live() < needed:
                return False
            self.arguments[position] = kind.draw()
            while self._repeats(position):
                self.arguments[position] = kind.draw()
        return True
