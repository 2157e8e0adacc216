"""Readies the factors and the moves for a search: penalties, and a gain table if there is one."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from saltus.compiler.routine import call_plugin
from saltus.factors.gains import FactorTables, Offer, fingerprint
from saltus.factors.precision import Magnitudes, differences_in
from saltus.factors.scorer import TIE
from saltus.moves.binding import Actions, Manner
from saltus.moves.option import Step, primitives, uses_neighbours
from saltus.parts.strategy import Strategy
from saltus.search.survey import Survey, survey

# Of a broken constraint at first, in the largest changes that the survey met. It is a little off a
# round number, so that a table cannot mistake it for one of the model's own scores.
PENALTY = 2.0 + 2.0**-20


class Preparer:
    """Keeps the bound moves of one problem, since binding takes longer than a short search."""

    def __init__(self, plain: Actions, strategies: Callable[[], Sequence[Strategy]]) -> None:
        self.plain = self._latest = plain
        self.graph, self.strategies = plain.graph, strategies
        self.infers = True  # that a kind which shows two values has no more
        self.meters = False  # count factor reads as work in every search
        self.survey: Survey | None = None
        self._rater: Any = None
        self._offers = list[Offer]()
        self._made: tuple[bytes, Any, list[str], Magnitudes] = b"", None, [], Magnitudes()

    def clear(self) -> None:
        """Score with the templates alone, and forbid what is impossible."""
        graph = self.graph
        graph.world._undo(0)
        if graph.table is not None:
            graph.use(None)
            graph.reset()  # a gain table leaves the templates' caches behind
        self.use_blocks(False)
        graph.meter(False)
        graph.scorer.tie = TIE
        if graph.penalty != math.inf:
            graph.penalise(math.inf)

    def forget_options(self) -> None:
        self.plain.forget_options()
        self._latest.forget_options()

    def use_blocks(self, wanted: bool) -> None:
        for lists in self.graph.world._lists:
            lists._use_blocks(wanted and not self.graph.scorer._made_count)

    def prepare(
        self, steps: Sequence[Step], known: bool, budgeted: bool, harder: float = 1
    ) -> Actions:
        """Return the moves to use from the present state. `harder` multiplies the penalty.

        Only a `known` objective or a budget brings penalties, and only a budget or an agenda a
        gain table, which steers the moves' arguments. Other searches draw them blindly, as the
        paper's protocol does.
        """
        graph, kinds = self.graph, self.graph.world._kinds.values()
        tabulates, penalises = budgeted or any(map(uses_neighbours, steps)), known or budgeted
        self.clear()
        self.survey = None
        for kind in (each for each in kinds if not each._declared):
            kind._suppose(None)
        if penalises or (tabulates and any(each._declared for each in kinds)):
            self.survey = found = self.take_survey(steps, budgeted)
            graph.penalise(harder * PENALTY * found.largest if penalises else math.inf)
            graph.reset()
        table, names, magnitudes = self.tabulate() if tabulates else (None, [], Magnitudes())
        if self.survey and penalises:
            # A raised penalty is in the table too, and may dwarf all the rest.
            magnitudes = magnitudes if table and harder == 1 else self.survey.magnitudes
            magnitudes.check()
            graph.scorer.tie = magnitudes.tie(graph.scorer.tie)
        if not tabulates:
            graph.meter(self.meters)
            return self.plain
        return self.scoring_by(table, names, budgeted)

    def bound(self) -> float:
        """Return the score of a state in which every factor of the table is at its best."""
        graph, offers, self._offers = self.graph, self._offers, []
        tables = [e for e in offers if isinstance(e, FactorTables) and e.variables._declared]
        if graph.table is None or graph.untabled() or len(tables) < len(offers):
            return math.inf
        bound, values = graph.priced_score(), graph.table.items.values()
        for scopes, scores in ((np.asarray(e.scopes), np.asarray(e.scores)) for e in tables):
            present = scores[(np.arange(len(scopes)), *values[scopes].T)]
            best = scores.max(axis=tuple(range(1, scores.ndim)), initial=-math.inf)
            bound += float((best - present).sum())
        return bound

    def take_survey(self, steps: Sequence[Step], infers: bool) -> Survey:
        scorer, kinds = self.graph.scorer, self.graph.world._kinds
        found = survey(self.plain, dict.fromkeys(p for s in steps for p in primitives(s)))
        scorer.tie, scorer.typical = TIE * found.typical, found.typical
        for name, values in found.seen.items():
            if infers and self.infers and len(values) == 2 and not kinds[name]._declared:
                kinds[name]._suppose((min(values), max(values)))
        return found

    def scoring_by(self, table: Any, names: Sequence[str], guided: bool) -> Actions:
        manner = Manner(
            table, self._rater, self.survey.single if self.survey else frozenset(), guided
        )
        if manner != self._latest.manner:
            self._latest = Actions(self.graph, self.plain.proposer, self.plain.mapping, manner)
        self.graph.use(table, names)
        self.graph.meter(True)
        return self._latest

    def tabulate(self, afresh: bool = False) -> tuple[Any, list[str], Magnitudes]:
        """Return the gain table of the present weights, its templates, and their magnitudes.

        One is made again only when its numbers have changed. A table `afresh` is the caller's
        to change, and so is the one before it.
        """
        offers = self.graph.offers()
        names, every = _about_one_kind(offers)
        self._offers = every
        key = fingerprint(every) + repr(names).encode()
        if afresh or key != self._made[0]:
            table = None
            for each in self.strategies():
                if table is None and each.tabulate and every:
                    table = call_plugin(str(each), each.tabulate, self.graph.world, every)
                    self._rater = each.rater
            magnitudes = Magnitudes().including(differences_in(every))
            self._made = b"" if afresh else key, table, names if table else [], magnitudes
        return self._made[1:]


def _about_one_kind(offers: dict[str, list[Offer]]) -> tuple[list[str], list[Offer]]:
    """A table holds one kind of variable, which is that of the first offer."""
    kinds = {name: {id(each.variables) for each in own} for name, own in offers.items()}
    first = next((each for each in kinds.values() if len(each) == 1), set())
    names = [name for name in offers if kinds[name] <= first]
    return names, [each for name in names for each in offers[name]]
