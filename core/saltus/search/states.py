"""A state of the world with its score, for comparing and for going back to."""

from typing import NamedTuple

from saltus.compiler.layout import Array
from saltus.factors.graph import FactorGraph
from saltus.state.variables import Variables


class State(NamedTuple):
    """`score` leaves the hard constraints out, and `broken` counts them. `cells` is the world."""

    score: float
    broken: int
    cells: Array

    @property
    def rank(self) -> tuple[int, float]:
        """A key by which the better of two states is the greater."""
        return -self.broken, self.score

    def values(self, variables: Variables) -> Array:
        """Return the values that one kind of variable has in this state."""
        return self.cells[variables._first : variables._first + len(variables)]

    def beats(self, other: "State", tie: float) -> bool:
        """Tell whether it breaks less than another or, by more than `tie`, scores more."""
        return self.rank > (-other.broken, other.score + tie)


def present_state(graph: FactorGraph) -> State:
    return State(*graph.whole(), graph.world._snapshot())
