"""Works out the values of forms that the search does not keep."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from saltus import World
from saltus_cp.algebra.forms import Form
from saltus_cp.algebra.program import SUM, Program, Row
from saltus_cp.engine.graph import Graph
from saltus_cp.engine.wiring import Wiring


class Evaluator:
    def __init__(self, program: Program, leaves: Sequence[int], forms: Sequence[Form]) -> None:
        self.wiring = Wiring(program, leaves, [Row(SUM, each, 0, 0) for each in forms], [])

    def __call__(self, setting: NDArray[Any]) -> NDArray[np.float64]:
        graph = Graph(World(), self.wiring)
        np.asarray(graph.setting)[:] = setting
        graph.recount()
        return np.array(graph.total[self.wiring.first_row :])
