"""All that the template, the moves and the strategy of one problem share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from saltus import InputError, Struct, Variables, World, python_only, struct
from saltus_cp.algebra.program import Program
from saltus_cp.engine.candidates import Candidates
from saltus_cp.engine.graph import Graph
from saltus_cp.engine.mirror import Mirror
from saltus_cp.engine.places import Places
from saltus_cp.engine.rater import Rater
from saltus_cp.engine.wiring import Wiring


@struct
class Engine(Struct):
    """`items` is the first of the mirror's sources: the variables that the moves change."""

    items: Variables
    graph: Graph
    mirror: Mirror
    candidates: Candidates
    rater: Rater
    places: list[Places]
    place_count: int

    def __init__(
        self,
        world: World,
        program: Program,
        wiring: Wiring,
        sources: Sequence[tuple[Variables, bool]],
        places: Sequence[Places],
    ) -> None:
        self.program, self.items, self.graph = program, sources[0][0], Graph(world, wiring)
        self.mirror = Mirror(self.graph, *zip(*sources, strict=True))
        self.candidates = Candidates(wiring, len(self.items) if self.items.is_free() else 0)
        self.rater = Rater(self.graph, self.candidates, self.mirror.is_dirty)
        self.places, self.place_count = list(places), len(places)

    @python_only
    def set_weights(self, weights: NDArray[Any]) -> None:
        """Take the template's weights, one for each feature."""
        graph, wiring = self.graph, self.graph.wiring
        np.asarray(graph.price)[:] = -weights
        costs = slice(wiring.first_cost, wiring.nodes)
        prices = -weights[np.asarray(wiring.feature)[costs]]
        np.asarray(graph.weight)[costs] = prices * np.asarray(wiring.share)[costs]
        self.rest()

    @python_only
    def rest(self) -> None:
        """Hold the weights still, at about what a step in the objective is worth."""
        wiring, weights = self.graph.wiring, self.mirror.weights
        steps = np.abs(np.asarray(self.graph.weight) * np.asarray(wiring.unit))[wiring.first_cost :]
        weights.is_active = False
        weights.start(float(steps.max(initial=0)) or 1.0, priced=0)
        self.candidates.narrow(np.inf)
        self.mirror.jumps = -1

    @python_only
    def check_permutations(self) -> None:
        group = np.asarray(self.graph.wiring.group)[: len(self.items)]
        slots = (group + self.items.values())[group >= 0]
        if len(np.unique(slots)) < len(slots):
            raise InputError(
                "The start gives one value to two variables of a permutation, and no move could "
                "mend that. Give each a value of its own."
            )

    @python_only
    def broken(self) -> list[Any]:
        """Return the label of each broken row, once."""
        graph, wiring = self.graph, self.graph.wiring
        rows = np.flatnonzero(np.asarray(graph.value)[wiring.first_row : wiring.first_ceiling])
        return list({id(wiring.labels[row]): wiring.labels[row] for row in rows}.values())
