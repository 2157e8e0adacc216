"""Readies the scorer and the moves for a search: its penalty, and a gain table if there is one."""

import math
from collections.abc import Sequence

from saltus.factors.scorer import TIE
from saltus.inference.survey import survey
from saltus.moves.binding import Actions, Manner
from saltus.moves.option import Step, has_agenda, primitives

PENALTY = 2.0  # of a broken constraint at first, in the largest changes that the survey met


class Preparer:
    """Keeps the bound moves of one problem, since binding takes longer than a short search."""

    def __init__(self, plain: Actions) -> None:
        self.plain = self._latest = plain
        self.infers = True  # that a kind which shows two values has no more
        self.meters = False  # count factor reads as work in every search

    def clear(self) -> None:
        """Score with the templates alone, and forbid what is impossible."""
        scorer = self.plain.scorer
        if scorer.tabulated:
            scorer.world._undo(0)
            scorer.use(None)
            scorer.reset()  # a gain table leaves the templates' caches behind
        scorer.meter(False)
        scorer.tie = TIE
        if scorer.penalty != math.inf:
            scorer.penalise(math.inf)

    def prepare(
        self, steps: Sequence[Step], known: bool, budgeted: bool, harder: float = 1
    ) -> Actions:
        """Return the moves to use from the present state. `harder` multiplies the penalty.

        Only a `known` objective or a budget brings penalties, and only a budget or an agenda a
        gain table, which steers the moves' arguments. Other searches draw them blindly, as the
        paper's protocol does.
        """
        scorer, kinds = self.plain.scorer, self.plain.scorer.world._kinds
        tabulates, single = budgeted or any(map(has_agenda, steps)), frozenset[str]()
        found = None
        self.clear()
        for kind in (each for each in kinds.values() if not each._declared):
            kind._suppose(None)
        if known or budgeted or (tabulates and any(each._declared for each in kinds.values())):
            found = survey(self.plain, dict.fromkeys(p for s in steps for p in primitives(s)))
            single = found.single
            scorer.penalise(harder * PENALTY * found.largest if known or budgeted else math.inf)
            scorer.tie, scorer.typical = TIE * found.typical, found.typical
            for name, values in found.seen.items():
                if budgeted and self.infers and len(values) == 2 and not kinds[name]._declared:
                    kinds[name]._suppose((min(values), max(values)))
            scorer.reset()
        table = scorer.tabulate() if tabulates else None
        if found and (known or budgeted):
            # A raised penalty is in the table too, and may dwarf all the rest.
            magnitudes = (
                scorer.magnitudes if table is not None and harder == 1 else found.magnitudes
            )
            magnitudes.check()
            scorer.tie = magnitudes.tie(scorer.tie)
        if not tabulates:
            scorer.meter(self.meters)
            return self.plain
        manner, plain = Manner(table, single, budgeted), self.plain
        if manner != self._latest.manner:
            self._latest = Actions(scorer, plain.proposer, plain.mapping, manner)
        scorer.use(manner.table)
        scorer.meter(manner.table is None)
        return self._latest
