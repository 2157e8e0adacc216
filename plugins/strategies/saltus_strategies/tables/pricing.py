"""Changes the penalty of broken constraints in a gain table of values, without making it anew."""

import numpy as np

from saltus import Search
from saltus_strategies.fields import Array
from saltus_strategies.tables.value_table import ValueTable


def _numbers(table: ValueTable) -> list[Array]:
    own = table.unary, table.edges.weight, table.equal, table.scopes.scores
    return [np.asarray(each) for each in own]


class Pricing:
    """The table's numbers are linear in the penalty, so a second table gives their slopes."""

    def __init__(self, search: Search, table: ValueTable) -> None:
        self.table, self._times, doubled = table, 1.0, search.table_at(2.0)
        self._lines = []
        for mine, theirs in zip(_numbers(table), _numbers(doubled), strict=True):
            at = np.flatnonzero(mine != theirs)
            self._lines.append((mine, at, mine[at], theirs[at] - mine[at]))

    def scale(self, times: float) -> None:
        """Make the penalty so many times its first."""
        if times != self._times:
            for mine, at, first, slope in self._lines:
                mine[at] = first + (times - 1) * slope
            self._times = times
            self.table.load()
