"""For each choice, the weight of the clauses that no other choice satisfies.

Moving a leaf then changes the charge of its clauses by the difference of two entries.
"""

import numpy as np

from saltus import Struct, struct
from saltus_cp.engine.fields import Floats, Ints
from saltus_cp.engine.graph import Graph


@struct
class Support(Struct):
    graph: Graph
    weight: Floats  # by choice
    count: Ints  # by clause: the choices that satisfy it
    sole: Ints  # their exclusive or, which is the choice itself if there is one

    def __init__(self, graph: Graph) -> None:
        self.graph, self.weight = graph, np.zeros(graph.wiring.choices)
        self.count, self.sole = np.zeros((2, graph.wiring.first_plain))

    def spread(self, clause: int, amount: float) -> None:
        wiring = self.graph.wiring
        first, stop = wiring.member_start[clause], wiring.member_start[clause + 1]
        for member in range(first, stop):
            self.weight[wiring.member_choice[member]] += amount
        self.graph.world.spend((stop - first) // 3)

    def toggle(self, choice: int, sign: int) -> None:
        """Take a choice or, with a `sign` of -1, drop it."""
        graph, wiring = self.graph, self.graph.wiring
        for edge in range(wiring.keyed_start[choice], wiring.keyed_plain[choice]):
            clause = wiring.keyed_target[edge]
            if clause < wiring.first_row:
                continue
            others = self.count[clause] - int(sign < 0)
            self.count[clause] += sign
            self.sole[clause] ^= choice
            if others == 0:
                self.spread(clause, -sign * graph.weight[clause])
                self.weight[choice] += sign * graph.weight[clause]
            elif others == 1:
                other = self.sole[clause] ^ choice if sign > 0 else self.sole[clause] + 0
                self.weight[other] -= sign * graph.weight[clause]
        graph.world.spend(wiring.keyed_plain[choice] - wiring.keyed_start[choice])

    def recount(self) -> None:
        graph, wiring = self.graph, self.graph.wiring
        for choice in range(wiring.choices):
            self.weight[choice] = 0.0
        for clause in range(wiring.first_row, wiring.first_plain):
            count = sole = 0
            for member in range(wiring.member_start[clause], wiring.member_start[clause + 1]):
                leaf, choice = wiring.member_node[member], wiring.member_choice[member]
                if wiring.first_choice[leaf] + graph.setting[leaf] == choice:
                    count, sole = count + 1, sole ^ choice
            self.count[clause], self.sole[clause] = count, sole
            if count == 0:
                self.spread(clause, graph.weight[clause])
            elif count == 1:
                self.weight[sole] += graph.weight[clause]
        graph.world.spend(wiring.member_start[wiring.first_plain] // 2 + wiring.choices // 4)
