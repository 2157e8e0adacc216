"""A model's templates and weights, bound to one world: its factor graph."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from saltus.compiler.layout import Array
from saltus.compiler.routine import call_plugin
from saltus.errors import InputError
from saltus.factors.features import FeatureLog, Features
from saltus.factors.gains import Offer, checked
from saltus.factors.scorer import BY_TABLE, CONSTANT, ONCE_MADE, BoundTemplate, Scorer
from saltus.factors.template import Edges, FactorTemplate, list_neighbours
from saltus.parts.part import Binder
from saltus.state.edits import Edits

LARGEST = 1e9  # stands for infinity in a weight or a table, where no penalty has been fitted
ROUNDING = 1e-9  # of a sum of broken amounts


def _may_read(template: BoundTemplate, edits: Edits) -> bool:
    """A joined domain's template has only that domain's instance, so it sees no other's edits."""
    origin = template.part._origin
    return template.structure != edits._number and edits._scope[: len(origin)] == origin


class FactorGraph:
    """Decides which path each template's scores take, and sets the `scorer` up for that."""

    def __init__(self, binder: Binder, parts: Sequence[FactorTemplate]) -> None:
        self.binder, self.world, self.log = binder, binder.world, FeatureLog()
        sizes = [
            call_plugin(str(part), part.size, binder.data(part))
            if callable(part.size)
            else part.size
            for part in parts
        ]
        self.weights, self.slices = np.zeros(sum(sizes)), dict[str, slice]()
        self.templates, first = list[BoundTemplate](), 0
        for at, (part, size) in enumerate(zip(parts, sizes, strict=True)):
            features = Features(self.weights, first, size, self.log)
            self.templates.append(BoundTemplate(binder, part, at, features))
            self.slices[part.name] = slice(first, first + size)
            first += size
        self.scorer = Scorer(self.world, self.templates, self.log)
        self.penalty = math.inf
        self.table: Any = None
        self._bound_table: Any = None
        self._tabled: Collection[str] = ()
        self._deltas: dict[tuple[int, bool], Any] = {}
        self._metered: Any = None
        self._infinite = set[int]()  # the templates that have an infinite weight
        self._has_wholes = False

    def load(self, weights: Mapping[str, Array], source: str) -> None:
        for name, values in weights.items():
            if (own := self.slices.get(name.rpartition(".")[2])) is None:
                continue  # it does not apply to this instance
            mine = self.weights[own]
            if len(values) != len(mine):
                raise InputError(
                    f"{source}: it has {len(values)} weights for the template '{name}', which "
                    f"needs {len(mine)} here. Train the model again, or mend the domain's weights."
                )
            mine[:] = values
        self.prepare()

    def prepare(self) -> None:
        """Bring all that depends on the weights up to date."""
        own = (self.weights[self.slices[each.part.name]] for each in self.templates)
        self._infinite = {at for at, weights in enumerate(own) if np.isinf(weights).any()}
        self.penalise(self.penalty)
        for each in self.templates:
            if each.part.prepare:
                call_plugin(str(each.part), each.part.prepare, each.data, self._finite(each))
            if each.part._enforce:
                is_hard = self.weights[self.slices[each.part.name]][0] == -math.inf
                each.part._enforce(each.data, bool(is_hard and each.structure != CONSTANT))
        list_neighbours(self.edges())
        self._route()

    def reset(self) -> None:
        self.world._catch_up()
        for each in self.templates:
            if each.reset:
                each.reset.run()
        self.world._commit()

    def use(self, table: Any, names: Collection[str] = ()) -> None:
        """Have a gain table score in place of these templates or, with None, stop that."""
        if table is not None:
            if table is not self._bound_table:
                self.scorer._use(table)
                self._bound_table = table
            table.load()
        self.table, self._tabled, self.scorer._tabulated = table, names, table is not None
        self._route()

    def record_features(self, recording: bool) -> None:
        self.log.recording = recording
        self._route()

    def learn_only(self, names: Sequence[str]) -> None:
        """Hide the other templates' features from the learner. They still score."""
        for each in self.templates:
            each.features._log = self.log if each.part.name in names else FeatureLog()

    def _route(self) -> None:
        """List the templates that score a change once it is made, each with its quickest way."""
        made: dict[Any, BoundTemplate] = {}
        for each in self.templates:
            part = each.part
            if each.structure == CONSTANT or not part.feature_delta or part.name in self._tabled:
                continue
            # A score alone neither teaches a learner nor tells a penalty from the rest.
            quick = part.score_delta is not None and not (
                self.log.recording or self._has_hard(each) or each.structure
            )
            if (key := (each.index, quick)) not in self._deltas:
                given = (part.score_delta,) if quick else (part.feature_delta, each.features)
                self._deltas[key] = self.binder.bind(part, *given)
            each.delta, each.returns_score = self._deltas[key], quick
            made.setdefault((part.score_delta, id(each.data)) if quick else each.index, each)
        self.scorer._made, self.scorer._made_count = list(made.values()), len(made)
        tabled = [each for each in self.templates if each.part.name in self._tabled]
        for edits in self.world._edits:
            ways = ((ONCE_MADE, made.values()), (BY_TABLE, tabled))
            found = (way for way, own in ways if any(_may_read(each, edits) for each in own))
            self.scorer._readers[edits._number] = max(found, default=0)

    def untabled(self) -> list[BoundTemplate]:
        return [each for each in self.templates if each.part.name not in self._tabled]

    def paths(self) -> dict[str, str]:
        """Say for each template how a move is scored now, and why."""
        return {each.part.name: self._path(each) for each in self.templates}

    def _path(self, each: BoundTemplate) -> str:
        is_plain = not (each.rate if each.structure else each.delta).is_compiled
        if each.structure == CONSTANT:
            return "not at all: it is the same in every state"
        if each.structure:
            path = "before the move: it rates edits"
        elif each.part.name in self._tabled:
            return "before the move: it is in a gain table"
        elif any(_may_read(each, edits) for edits in self.world._edits):
            path = "by change and undo: it has no `rate`"
        elif each.part.gains is None:
            path = "by change and undo: it has no `gains`"
        elif self.offers_of(each) is None:
            path = "by change and undo: it offers no gains, as its values are unknown or too many"
        else:
            path = "by change and undo: this search has no gain table that takes it"
        return path + ", in plain Python" * is_plain

    def _has_hard(self, each: BoundTemplate) -> bool:
        return each.index in self._infinite

    def is_hard(self, each: BoundTemplate) -> bool:
        """Tell whether one of a template's weights is infinite, or a feature has been."""
        has_broken = each.features._has_broken or each.whole_features._has_broken
        return has_broken or (self._has_hard(each) and each.structure != CONSTANT)

    def has_constraints(self) -> bool:
        return any(map(self.is_hard, self.templates))

    def penalise(self, penalty: float) -> None:
        """Have a typical breach of each hard constraint cost so much. Infinity forbids them."""
        self.penalty = penalty
        for each in self.templates:
            is_weighed = penalty == math.inf and self._has_hard(each)
            each.features._penalty = LARGEST if is_weighed else penalty / (each.unit or 1)
            each.features._is_charging = each.whole_features._is_charging = penalty > 0

    def _finite(self, each: BoundTemplate) -> Array:
        """Return a template's weights, as a view unless a penalty must stand for infinity."""
        weights, penalty = self.weights[self.slices[each.part.name]], each.features._penalty
        if not self._has_hard(each):
            return weights
        finite: Array = np.nan_to_num(weights, neginf=-penalty, posinf=penalty)
        return finite

    def offers_of(self, each: BoundTemplate) -> list[Offer] | None:
        part = each.part
        gains = part.gains and call_plugin(str(part), part.gains, each.data, self._finite(each))
        penalty = min(each.features._penalty, LARGEST)
        offers: list[Offer] | None = call_plugin(str(part), checked, gains, penalty)
        return offers

    def offers(self) -> dict[str, list[Offer]]:
        """Return the gains of the templates that have any. Those that share theirs count once."""
        asked = {each.part.name: self.offers_of(each) for each in self._once("gains")}
        last = {(each.part.gains, id(each.data)): each.part.name for each in self.templates}
        found = {}
        for each in self.templates:
            if asked[last[each.part.gains, id(each.data)]] is not None:
                found[each.part.name] = asked.get(each.part.name) or []
        return found

    def _once(self, field: str) -> list[BoundTemplate]:
        """List the templates, less those that share their data and this function with another."""
        return list({(getattr(e.part, field), id(e.data)): e for e in self.templates}.values())

    def edges(self, joint: bool = False, among: Any = None) -> list[Edges]:
        """Return the templates' neighbours. Mappings do not see the `joint` factors'."""
        own = [each for each in self._once("neighbours") if among is None or each in among]
        found = [
            call_plugin(str(each.part), each.part.neighbours, each.data, self._finite(each))
            for each in own
            if each.part.neighbours
        ]
        more = (t.part._joins(t.data) for t in among or self.templates if joint and t.part._joins)
        return found + [edges for each in more for edges in each]

    def meter(self, metered: bool) -> None:
        """Count the factors that the templates read as work, or stop doing so."""
        scorer, cells = self.scorer, len(self.world._cells)
        scorer._metered = metered and bool(scorer._made_count)
        key = cells, tuple(self._tabled)
        if scorer._metered and key != self._metered:
            made = [each for each in self.untabled() if not each.structure]
            degree = np.full(cells, len(made))
            for kind, pairs, _ in self.edges(joint=True, among=made):
                ends = kind._first + np.ravel(pairs).astype(np.int64)
                degree += 2 * np.bincount(ends, minlength=cells)  # before, and after
            scorer._degree, self._metered = degree, key

    def bind_wholes(self) -> None:
        """Many searches never ask for a whole score, so it is compiled only when wanted."""
        for each in () if self._has_wholes else self.templates:
            each.whole = self.binder.bind(each.part, each.part.features, each.whole_features)
        self._has_wholes = True

    def whole(self) -> tuple[float, int]:
        """Return the score from nothing, without hard constraints, and how many are broken."""
        self.bind_wholes()
        score = self.scorer.whole()[0]
        amounts = (each for each in self.scorer._amounts if each > ROUNDING * ROUNDING)
        return score, sum(math.ceil(each * (1 - ROUNDING)) for each in amounts)

    def priced_score(self) -> float:
        """Return the score from nothing, less the penalties."""
        score, scorer = self.whole()[0], self.scorer
        return score - scorer._fines(scorer._amounts) - scorer._whole_charge

    def recount(self) -> None:
        """Start the running amounts that are broken from the truth."""
        self.whole()
        for each, amount in zip(self.templates, self.scorer._amounts, strict=True):
            self.scorer._violations[each.index] = 0.0 if each.part.name in self._tabled else amount
        self.scorer._charged[0] = self.scorer._whole_charge
        self.world._commit()

    def broken_constraints(self) -> list[Any]:
        """Return what the templates call the constraints that are broken, or their own names."""
        self.whole()
        found = []
        for each, amount in zip(self.templates, self.scorer._amounts, strict=True):
            if amount > ROUNDING * ROUNDING and each.part.broken:
                found += call_plugin(str(each.part), each.part.broken, each.data)
            elif amount > ROUNDING * ROUNDING:
                found.append(each.part.name)
        return found

    def whole_features(self) -> Array:
        """Return the features of the whole world, recomputed from nothing."""
        log = FeatureLog()
        log.recording = True
        self.world._catch_up()
        for each in self.templates:
            features = Features(self.weights, each.features._first, each.features._count, log)
            self.binder.bind(each.part, each.part.features, features).run()
        return np.bincount(log.indices.array(), log.values.array(), len(self.weights))
