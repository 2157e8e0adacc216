"""Scores the factors that a move touches, across all of a model's templates."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from saltus.compiler.layout import Array
from saltus.compiler.routine import Routine, call_plugin
from saltus.compiler.struct import Int32Pointer, Int64Pointer, Struct, python_only, struct
from saltus.errors import InputError, PluginError
from saltus.factors.features import FeatureLog, Features
from saltus.factors.precision import Magnitudes, differences_in
from saltus.factors.tabulation import Table, catch_up, checked, fingerprint, make_table, roll_back
from saltus.factors.template import Edges, FactorTemplate, list_neighbours
from saltus.parts.part import Binder
from saltus.state.effort import Effort
from saltus.state.world import World

TIE = 1e-9
LARGEST = 1e9  # stands for infinity in a weight or a table, where no penalty has been fitted


@struct
class BoundTemplate(Struct):
    features: Features
    feature_delta: Routine
    score_delta: Routine
    has_score_delta: bool
    shares_score_delta: bool  # an earlier template's call covers this one
    gave_nan: bool

    def __init__(self, binder: Binder, part: FactorTemplate, features: Features) -> None:
        self.part, self.data, self.features = part, binder.data(part), features
        self.has_score_delta = part.score_delta is not None
        self.reset = binder.bind(part, part.reset) if part.reset else None
        if part.score_delta is None:
            self.score_delta = self.feature_delta = binder.bind(part, part.feature_delta, features)
        else:  # only learning needs the features, so only learning compiles them
            self.score_delta = self.feature_delta = binder.bind(part, part.score_delta)


@struct
class Scorer(Struct):
    """`total` is the change in score since the proposal began. Scores within `tie` are equal.

    If `tabulated`, a gain table scores in place of the templates.
    """

    world: World
    templates: list[BoundTemplate]
    count: int
    log: FeatureLog
    total: float
    tie: float
    effort: Effort
    metered: bool
    degree: Int32Pointer  # if metered, the factors that a change to each cell reads
    tabulated: bool
    catch_up: Routine
    roll_back: Routine
    mark: Int64Pointer  # for `roll_back`

    def __init__(self, binder: Binder, parts: Sequence[FactorTemplate]) -> None:
        self.binder, self.world, self.log = binder, binder.world, FeatureLog()
        sizes = [
            call_plugin(str(part), part.size, binder.data(part))
            if callable(part.size)
            else part.size
            for part in parts
        ]
        self.weights = np.zeros(sum(sizes))
        self.slices = dict[str, slice]()
        bound, first, seen = [], 0, set()
        for part, size in zip(parts, sizes, strict=True):
            template = BoundTemplate(binder, part, Features(self.weights, first, size, self.log))
            template.shares_score_delta = (part.score_delta, id(template.data)) in seen
            seen.add((part.score_delta, id(template.data)))
            self.slices[part.name] = slice(first, first + size)
            bound.append(template)
            first += size
        self.templates, self.count = bound, len(bound)
        self.tie, self.effort, self.degree, self.mark = TIE, Effort(), np.zeros(0), np.zeros(1)
        self.catch_up = self.roll_back = Routine(float)  # compiled code may read any field early
        self.typical = 1.0  # change in score, where a survey has measured it
        self.magnitudes = Magnitudes()  # of the factors in the latest gain table
        self.table: Table | None = None
        self._bound: Table | None = None  # the one that the two routines serve
        self.hard, self.penalty = np.zeros(len(self.weights)), math.inf
        self._made: tuple[bytes, Table | None] = b"", None

    def update(self) -> float:
        """Score what has changed since the last checkpoint, and return the new total."""
        if self.world._touches == 0:
            return self.total
        if self.tabulated:
            self.total += self.catch_up.run()
        elif self.metered:
            for at in range(self.world._touches):
                self.effort.accesses += self.degree[self.world._touched[at]]
        for at in range(0 if self.tabulated else self.count):
            template = self.templates[at]
            if self.log.recording or not template.has_score_delta:
                template.features._score = 0.0
                template.feature_delta.run()
                self.total += template.features._score
            elif not template.shares_score_delta:
                self.total += template.score_delta.run()
            if self.total != self.total:
                template.gave_nan = True
                raise FloatingPointError("a score is NaN")
        self.world._checkpoint()
        return self.total

    def undo(self, mark: int) -> None:
        """Take the world back to a checkpoint, and the gain table with it."""
        if self.tabulated and self.world._journal.length > mark:
            self.mark[0] = mark
            self.roll_back.run()
        self.world._undo(mark)

    @python_only
    def tabulate(self) -> Table | None:
        """Return the gain table of the present weights, if every template offers its gains."""
        offers = []
        for part, data, weights in self._once("gains"):
            gains = part.gains and call_plugin(str(part), part.gains, data, weights)
            own = call_plugin(str(part), checked, gains, min(self.penalty, LARGEST))
            if own is None:
                return None
            offers += own
        if (key := fingerprint(offers)) != self._made[0]:
            self._made = key, make_table(offers, self.effort)
            self.magnitudes = Magnitudes().including(differences_in(offers))
        return self._made[1]

    @python_only
    def use(self, table: Table | None) -> None:
        """Score with a gain table from now on, or with the templates."""
        if table is not None and table is not self._bound:
            self._bound = table
            self.catch_up = Routine(catch_up, self.world, table)
            self.roll_back = Routine(roll_back, self.world, table, np.asarray(self.mark))
        if table is not None:
            table.load()
        self.table, self.tabulated = table, table is not None

    @python_only
    def _once(self, field: str) -> list[tuple[FactorTemplate, Any, Array]]:
        """List the templates, less those that share their data and this function with another."""
        own = [(t.part, t.data, self.weights[self.slices[t.part.name]]) for t in self.templates]
        return list({(getattr(each[0], field), id(each[1])): each for each in own}.values())

    @python_only
    def edges(self, joint: bool = False) -> list[Edges]:
        """Return the templates' neighbours. Mappings do not see the `joint` factors'."""
        found = [
            call_plugin(str(part), part.neighbours, data, weights)
            for part, data, weights in self._once("neighbours")
            if part.neighbours
        ]
        more = (t.part._joins(t.data) for t in self.templates if joint and t.part._joins)
        return found + [edges for each in more for edges in each]

    @python_only
    def meter(self, metered: bool) -> None:
        """Count the factors that the templates read as work, or stop doing so."""
        if metered and len(self.degree) != len(self.world._cells):
            degree = np.full(len(self.world._cells), self.count)
            for kind, pairs, _ in self.edges(joint=True):
                ends = kind._first + np.ravel(pairs).astype(np.int64)
                degree += 2 * np.bincount(ends, minlength=len(degree))  # before, and after
            self.degree = degree
        self.metered = metered

    @python_only
    def penalise(self, penalty: float) -> None:
        """Have each broken hard constraint cost so much. Infinity forbids them."""
        self.penalty = penalty
        for each in self.templates:
            each.features._penalty = penalty
        if self.hard.any():
            self.weights[self.hard != 0] = self.hard[self.hard != 0] * min(penalty, LARGEST)
            self.prepare()

    @python_only
    def has_constraints(self) -> bool:
        """Tell whether a weight is infinite, or a feature has been."""
        return bool(self.hard.any()) or any(each.features._infinite for each in self.templates)

    @python_only
    def whole(self) -> tuple[float, int]:
        """Return the score from nothing, without hard constraints, and how many are broken."""
        score, broken = self._weighed(np.where(self.hard, 0.0, self.weights))
        if self.hard.any():
            broken += max(math.ceil(-self._weighed(self.hard)[0] - TIE), 0)
        return score, broken

    @python_only
    def _weighed(self, weights: Array) -> tuple[float, int]:
        score, infinite = 0.0, 0
        for each in self.templates:
            features = Features(weights, each.features._first, each.features._count, FeatureLog())
            features._penalty = 0.0
            self.binder.bind(each.part, each.part.features, features).run()
            score, infinite = score + features._score, infinite + features._infinite
        return score, infinite

    @python_only
    def record_features(self, recording: bool) -> None:
        self.log.recording = recording
        for each in self.templates:
            if recording and each.feature_delta is each.score_delta and each.has_score_delta:
                part = each.part
                each.feature_delta = self.binder.bind(part, part.feature_delta, each.features)

    @python_only
    def learn_only(self, names: Sequence[str]) -> None:
        """Hide the other templates' features from the learner. They still score."""
        for each in self.templates:
            each.features._log = self.log if each.part.name in names else FeatureLog()

    @python_only
    def load(self, weights: Mapping[str, Array], source: str) -> None:
        for name, values in weights.items():
            mine = self.weights[self.slices[name.rpartition(".")[2]]]
            if len(values) != len(mine):
                raise InputError(
                    f"{source}: it has {len(values)} weights for the template '{name}', which "
                    f"needs {len(mine)} here. Train the model again, or mend the domain's weights."
                )
            mine[:] = values
        self.hard = np.where(np.isinf(self.weights), np.sign(self.weights), 0.0)
        self.weights[self.hard != 0] = self.hard[self.hard != 0] * LARGEST
        self.prepare()

    @python_only
    def prepare(self) -> None:
        """Bring the tables that depend on the weights up to date."""
        own = [(each.part, each.data, self.slices[each.part.name]) for each in self.templates]
        for part, data, mine in own:
            if part.prepare:
                call_plugin(str(part), part.prepare, data, self.weights[mine])
        list_neighbours(self.edges())

    @python_only
    def reset(self) -> None:
        for each in self.templates:
            if each.reset:
                each.reset.run()
        self.world._commit()

    @python_only
    def whole_features(self) -> Array:
        """Return the features of the whole world, recomputed from nothing."""
        log = FeatureLog()
        log.recording = True
        for each in self.templates:
            features = Features(self.weights, each.features._first, each.features._count, log)
            self.binder.bind(each.part, each.part.features, features).run()
        return np.bincount(log.indices.array(), log.values.array(), len(self.weights))

    @python_only
    def recover(self, error: BaseException) -> None:
        """Undo the move that an error cut short. If it was a NaN, name the template."""
        self.world._undo(0)
        for each in self.templates:
            if each.gave_nan:
                each.gave_nan = False
                raise PluginError(
                    f"{each.part} gave a NaN score. Look for 0/0, log(0) or a missing value in "
                    "its features."
                ) from None
