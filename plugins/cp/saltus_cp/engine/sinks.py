"""Lists the nodes that nothing reads: rows, ceilings and the parts of the costs."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from saltus_cp.algebra.forms import NODE, RANK, Form
from saltus_cp.algebra.program import DEPTH, EXCESS, INSIDE, SUM, Program, Row

MOST_PEAKS = 4  # A sum of more maxima than this changes with most moves, so it is no plateau.


class Share(NamedTuple):
    """How much of a value goes into which feature."""

    feature: int
    weight: float


class Peak(NamedTuple):
    """A maximum that is to be low. Each of its forms gets a *ceiling*, a row that only guides."""

    share: Share
    forms: Sequence[Form]


class Sinks:
    """A cost's last step, such as an absolute value, is a sink too: that makes it quick to rate."""

    def __init__(self, program: Program, rows: Sequence[Row], costs: Sequence[Form]) -> None:
        self.rows = sorted(rows, key=lambda row: not row.is_clause)
        self.peaks: list[Peak] = []
        self.costs: list[Row] = []
        self.shares: list[Share] = []
        for feature, cost in enumerate(costs):
            self._split(program, feature, cost)
        self.ceilings = [
            Row(EXCESS, form, -math.inf, math.inf) for peak in self.peaks for form in peak.forms
        ]

    def _split(self, program: Program, feature: int, cost: Form) -> None:
        peaks = [atom for atom, each in cost.terms.items() if each > 0 and atom in program.maxima]
        peaks, rest = peaks if len(peaks) <= MOST_PEAKS else [], {}
        for atom, weight in cost.terms.items():
            node = program.nodes[atom >> NODE] if atom >= 0 and not atom & RANK else None
            if atom in peaks:
                self.peaks.append(Peak(Share(feature, weight), program.maxima[atom]))
            elif node and node.op in (EXCESS, INSIDE, DEPTH):
                self.costs.append(Row(node.op, node.form, node.low, node.high))
                self.shares.append(Share(feature, weight))
            else:
                rest[atom] = weight
        self.costs.append(Row(SUM, Form(cost.constant, rest), 0, 0))
        self.shares.append(Share(feature, 1))
