"""Finds the best values of a leaf, and the moves that best mend a row."""

from typing import Any

import numpy as np

from saltus import Routine, Struct, struct
from saltus_cp.engine import mending, valuing
from saltus_cp.engine.candidates import Candidates
from saltus_cp.engine.fields import Bytes, Floats, Longs
from saltus_cp.engine.graph import Graph
from saltus_cp.engine.pick import Pick

BREADTH = 100  # members of a row that are rated, at most


@struct
class Rater(Struct):
    """Call `start`, then any of the other methods, and then read the `pick`."""

    graph: Graph
    candidates: Candidates
    pick: Pick
    is_fixed: Bytes  # by leaf
    breadth: int
    has_support: bool  # the clauses of a flat leaf are read from `support`
    support: Floats
    search: int  # counts the calls of `start`
    seen: Longs  # by leaf: the search that last rated all its values
    charge_at: Floats  # scratch, by value
    cost_at: Floats
    leaf: int  # the arguments of the routines
    only: int
    row: int
    _rate: Routine
    _mend: Routine

    def __init__(self, graph: Graph, candidates: Candidates, fixed: Any) -> None:
        wiring = graph.wiring
        self.graph, self.candidates, self.is_fixed = graph, candidates, fixed
        self.pick, self.breadth = Pick(wiring.leaves), BREADTH
        self.support, self.seen = np.zeros(0), np.zeros(wiring.leaves)
        listed = np.asarray(wiring.size)[np.asarray(wiring.first_choice)[: wiring.leaves] >= 0]
        self.charge_at, self.cost_at = np.zeros((2, listed.max(initial=0)))
        self._rate, self._mend = Routine(valuing.rate_leaf, self), Routine(mending.mend, self)

    def start(self) -> None:
        self.search += 1
        self.pick.clear()

    def rate(self, leaf: int, only: int) -> None:
        """Rate one other value of a leaf or, with -1, the promising ones."""
        if (
            leaf < self.candidates.movable
            and not self.is_fixed[leaf]
            and self.seen[leaf] != self.search
        ):
            self.leaf, self.only = leaf, only
            if only < 0:
                self.seen[leaf] = self.search
            self._rate.run()

    def mend(self, row: int) -> None:
        """Rate moves that may lower the value of a sink."""
        self.row = row
        self._mend.run()
