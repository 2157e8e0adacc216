"""The choices that are worth rating: those whose reduced cost is near their variable's least."""

import math

import numpy as np

from saltus import Routine, Struct, python_only, struct, unchecked_kernel
from saltus_cp.engine.fields import Floats, Ints
from saltus_cp.engine.wiring import Wiring


@struct
class Candidates(Struct):
    """Each list has its *live* entries first: those with a `regret` of at most the `window`."""

    wiring: Wiring
    movable: int  # the leaves below this number
    regret: Floats  # by choice: its reduced cost, less the least of its leaf
    window: float
    values: Ints  # by choice
    live_values: Ints  # by leaf
    members: Ints
    live_members: Ints  # by node
    open: Ints  # the leaves that matter, and are live if they have two live values
    open_count: int
    live_open: int
    _narrow: Routine

    def __init__(self, wiring: Wiring, movable: int) -> None:
        self.wiring, self.movable, self.regret = wiring, movable, np.zeros(wiring.choices)
        self.values, self.members = np.zeros(wiring.choices), np.zeros(len(wiring.member_node))
        self.live_values, self.live_members = np.zeros(wiring.leaves), np.zeros(wiring.nodes)
        matters = np.asarray(wiring.group) >= 0
        matters[np.asarray(wiring.member_node)[np.asarray(wiring.member_node) < wiring.leaves]] = 1
        self._open = np.flatnonzero((matters & (np.asarray(wiring.size) > 1))[:movable])
        self.open, self.open_count = self._open.copy(), len(self._open)
        self._narrow = Routine(_narrow, self)
        self.narrow(math.inf)

    @python_only
    def narrow(self, window: float) -> None:
        self.window = window
        self._narrow.run()
        is_live = np.asarray(self.live_values)[self._open] > 1
        np.asarray(self.open)[:] = np.r_[self._open[is_live], self._open[~is_live]]
        self.live_open = int(is_live.sum())


@unchecked_kernel
def _narrow(own: Candidates) -> None:
    wiring = own.wiring
    for leaf in range(wiring.leaves):
        first, live, size = wiring.first_choice[leaf], 0, wiring.size[leaf] + 0
        for value in range(size if first >= 0 else 0):
            is_live = own.regret[first + value] <= own.window
            own.values[first + (live if is_live else size - 1 - value + live)] = value
            live += int(is_live)
        own.live_values[leaf] = live if first >= 0 else size
    for node in range(wiring.leaves, wiring.nodes):
        first, live, stop = wiring.member_start[node], 0, wiring.member_start[node + 1]
        for member in range(first, stop):
            choice = wiring.member_choice[member]
            is_live = choice < 0 or own.regret[choice] <= own.window
            own.members[first + live if is_live else stop - 1 - (member - first - live)] = member
            live += int(is_live)
        own.live_members[node] = live
