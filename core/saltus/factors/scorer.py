"""Scores a change, across all of a model's templates, and takes it back."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from saltus.compiler.kernel import kernel
from saltus.compiler.routine import Routine, call_plugin
from saltus.compiler.struct import (
    Constant,
    FloatPointer,
    Int8Pointer,
    Int32Pointer,
    Struct,
    python_only,
    struct,
)
from saltus.errors import PluginError
from saltus.factors.features import FeatureLog, Features
from saltus.factors.template import FactorTemplate
from saltus.parts.part import Binder
from saltus.state.caches import FloatCache
from saltus.state.edits import Edits
from saltus.state.world import World, value_in

TIE = 1e-9
CONSTANT = -1
UNREAD, BY_TABLE, ONCE_MADE = range(3)  # how the templates that do not rate a structure see it
RESIDUE = 1e-6  # of a constraint's unit: what rounding may leave once nothing is broken
Mark = tuple[int, float, int]  # the length of the journal, the total, and the features logged


@struct
class BoundTemplate(Struct):
    index: Constant
    features: Features
    whole: Routine
    whole_features: Features
    rate: Routine
    delta: Routine  # `feature_delta` or `score_delta`
    returns_score: bool  # it is `score_delta`
    commit: Routine
    has_commit: bool
    structure: Constant  # the number of the edits that it rates, CONSTANT, or else 0
    unit: float  # the amount of its constraint that a move typically breaks
    gave_nan: bool

    def __init__(self, binder: Binder, part: FactorTemplate, index: int, features: Features):
        self.part, self.data, self.index, self.unit = part, binder.data(part), index, 1.0
        self.features = features
        self.whole_features = Features(
            features._weights, features._first, features._count, FeatureLog()
        )
        self.reset = binder.bind(part, part.reset) if part.reset else None
        # Compiled code may read any field early.
        self.whole = self.rate = self.delta = self.commit = Routine(float)
        edits = call_plugin(str(part), part.edits, self.data) if part.edits else None
        if part.edits and edits is None:
            self.structure = CONSTANT
        elif edits is not None and part.rate:
            self.structure, features._gains = edits._number, edits._gain
            self.rate = binder.bind(part, part.rate, edits, features)
            if part.commit:
                self.commit, self.has_commit = binder.bind(part, part.commit, edits), True


@struct
class Scorer(Struct):
    """`total` is the change in score since the move began, as far as `update` has counted it.

    Scores within `tie` are equal, and `typical` is the size of a move's change.
    """

    world: World
    total: float
    tie: float
    typical: float
    _templates: list[BoundTemplate]
    _count: Constant
    _made: list[BoundTemplate]  # those that score a change only once it is made
    _made_count: Constant
    _edits: list[Edits]
    _structures: Constant
    _readers: Int8Pointer  # by the number of a structure: UNREAD, BY_TABLE or ONCE_MADE
    _log: FeatureLog
    _violations: FloatCache  # by template: the amount that it breaks
    _amounts: FloatPointer  # the same, as `whole` last counted them
    _charged: FloatCache  # one number: the sum of the templates' charges
    _whole_charge: float
    _metered: bool
    _degree: Int32Pointer  # if metered, the factors that a change to each cell reads
    _tabulated: bool
    _may_lag: bool  # the table need not take the change that it is scoring
    _lags: bool  # it has yet to take part of the move
    _has_taken: bool  # part of the move
    _mark: int  # for `_roll_back`
    _catch_up: Routine
    _roll_back: Routine
    _take_lagging: Routine
    _update: Routine

    def __init__(self, world: World, templates: Sequence[BoundTemplate], log: FeatureLog) -> None:
        self.world, self.tie, self.typical, self._log = world, TIE, 1.0, log
        self._templates, self._count, self._made = list(templates), len(templates), []
        self._edits, self._structures = world._edits, len(world._edits)
        self._readers = np.zeros(len(world._edits) + 1)
        self._violations = FloatCache(world, len(templates))
        self._charged = FloatCache(world, 1)
        self._amounts, self._degree = np.zeros(len(templates)), np.zeros(0)
        self._catch_up = self._roll_back = self._take_lagging = Routine(float)
        self._update = Routine(_update, self)
        if world._edits:
            world._make = Routine(_make_held, self)

    def begin(self) -> None:
        """Start a move, which counts as a sample."""
        self.world._samples += 1
        self.total = 0.0
        self._log.truncate(0)

    def update(self) -> float:
        """Score what has changed, and return the new total. A held edit may stay unmade."""
        if self.world._touches or self.world._held:
            self._update.run()
        return self.total

    def mark(self) -> Mark:
        """Score and make all that has changed, and return a point to come back to."""
        self.world._catch_up()
        total = self.update()
        return self.world._journal.length, total, self._log.indices.length

    def take_back(self, mark: Mark) -> None:
        """Undo all that has happened since a mark."""
        self._undo(mark[0])
        self.total = mark[1]
        self._log.truncate(mark[2])

    def accept(self) -> None:
        """Keep the move, which `update` must have scored."""
        if self._lags:
            self._take_lagging.run()
        self._has_taken = self._lags = False
        self.world._commit()
        self.world._accepted += 1

    def reject(self) -> None:
        """Undo the whole move."""
        self._undo(0)
        self._has_taken = False

    def whole(self) -> tuple[float, float]:
        """Return the score from nothing, hard constraints apart, and the amount that is broken."""
        self.world._catch_up()
        score = broken = self._whole_charge = 0.0
        for at in range(self._count):
            features = self._templates[at].whole_features
            features._open()
            self._templates[at].whole.run()
            self._amounts[at] = features._broken
            self._whole_charge += features._charge
            score += features._score
            broken += features._broken
        return score, broken

    def _fines(self, amounts: Any) -> float:
        """Return what these amounts, one for each template, cost at the present penalties."""
        fines = 0.0
        for at in range(self._count):
            if amounts[at]:
                fines += amounts[at] * self._templates[at].features._penalty
        return fines

    def _last_update(self) -> float:
        """Score a whole move. A gain table takes what it can of it only if it is accepted."""
        self._may_lag = True
        self.update()
        self._may_lag = False
        return self.total

    def _undo(self, mark: int) -> None:
        if self._has_taken and self._tabulated and self.world._journal.length > mark:
            self._mark = mark
            self._roll_back.run()
        self._lags = False
        self.world._undo(mark)

    def _must_make(self) -> bool:
        """Tell whether an edit is held that some template can score only once it is made."""
        return bool(self._readers[self.world._held] == ONCE_MADE)

    def _run(self, template: BoundTemplate, routine: Routine) -> None:
        features = template.features
        features._open()
        score = routine.run()
        if template.returns_score:
            features._score = score
            if abs(score) == np.inf:
                features._score, features._broken = 0.0, -np.sign(score)
                features._has_broken = True
        if features._broken:
            amount = self._violations[template.index] + features._broken
            is_left = abs(amount) > RESIDUE * template.unit
            self._violations[template.index] = amount if is_left else 0.0
        if features._charge:
            self._charged[0] += features._charge
        self.total += features._priced()
        if self.total != self.total:
            template.gave_nan = True
            raise FloatingPointError("a score is NaN")

    def _rate_held(self) -> None:
        """The edit is hidden meanwhile, or a template that reads the structure would make it."""
        world = self.world
        number, world._held = world._held, 0
        self._edits[number - 1]._select_held()
        for at in range(0 if world._rated else self._count):
            if self._templates[at].structure == number:
                self._run(self._templates[at], self._templates[at].rate)
        world._held, world._rated = number, True
        world._reads += 4 * self._count

    def _rate_all(self, template: BoundTemplate) -> None:
        """Have a template add its score to the gain of each edit that waits."""
        logged, template.features._batched = self._log.indices.length, True
        template.rate.run()
        template.features._batched = False
        self._log.truncate(logged)

    @python_only
    def _use(self, table: Any) -> None:
        self._catch_up, self._take_lagging, self._roll_back = (
            Routine(each, self, table) for each in (_catch_up, _take_lagging, _roll_back)
        )

    @python_only
    def _recover(self, error: BaseException) -> None:
        """Undo the move that an error cut short. If it was a NaN, name the template."""
        self.world._undo(0)
        self._may_lag = self._lags = False
        for edits in self._edits:
            edits._count = 0
        for each in self._templates:
            each.features._batched = False
            if each.gave_nan:
                each.gave_nan = False
                raise PluginError(
                    f"{each.part} gave a NaN score. Look for 0/0, log(0) or a missing value in "
                    "its features."
                ) from None


@kernel
def _update(scorer: Scorer) -> None:
    world = scorer.world
    if scorer._must_make():
        world._make.run()
    elif world._held:
        scorer._rate_held()
    if not world._touches:
        return
    if world._held:  # Or a template that reads the structure would make the edit in mid-score.
        world._make.run()
    if scorer._tabulated:
        scorer.total += scorer._catch_up.run()
    if scorer._metered:
        for at in range(world._touches):
            world._reads += scorer._degree[world._touched[at]]
    for at in range(scorer._made_count):
        scorer._run(scorer._made[at], scorer._made[at].delta)
    world._checkpoint()


@kernel
def _make_held(scorer: Scorer) -> None:
    world = scorer.world
    scorer._rate_held()
    number, world._held, written = world._held, 0, world._journal.length
    is_scored = not (world._touches and (scorer._made_count or scorer._tabulated))
    scorer._edits[number - 1]._make.run()
    for at in range(scorer._count):
        template = scorer._templates[at]
        if template.has_commit and template.structure == number:
            template.commit.run()
    world._reads += world._journal.length - written
    if is_scored and scorer._readers[number] == UNREAD:
        world._checkpoint()


@kernel
def _catch_up(scorer: Scorer, table: Any) -> float:
    """Give a gain table what has changed since the last checkpoint, and return its score."""
    world, items, total, last = scorer.world, table.items, 0.0, -1
    for at in range(world._touches):
        cell = world._touched[at]
        item, value = cell - items._first, world._cells[cell] + 0
        if items._holds(cell) and table.value(item) != value:
            if last >= 0 and not (scorer._may_lag and table.stands_alone(last)):
                table.commit(last, items[last])
                scorer._has_taken = True
            total += table.gain(item, value)
            last = item
    if last >= 0 and scorer._may_lag:
        scorer._lags = True
    elif last >= 0:
        table.commit(last, items[last])
        scorer._has_taken = True
    return total


@kernel
def _take_lagging(scorer: Scorer, table: Any) -> None:
    items, journal = table.items, scorer.world._journal
    for at in range(journal.length):
        item = (journal.items[at] >> 32) - items._first
        if 0 <= item < len(items) and table.value(item) != items[item]:
            table.commit(item, items[item])


@kernel
def _roll_back(scorer: Scorer, table: Any) -> None:
    """Commit the values that undoing the journal to the mark is about to restore."""
    items, journal = table.items, scorer.world._journal
    for at in range(journal.length - 1, scorer._mark - 1, -1):
        cell, value = journal.items[at] >> 32, value_in(journal.items[at])
        if items._holds(cell) and table.value(cell - items._first) != value:
            table.commit(cell - items._first, value)
