"""Scores the factors that a move touches, across all of a model's templates."""

from collections.abc import Mapping, Sequence

import numpy as np

from saltus.compiler.layout import Array
from saltus.compiler.routine import Routine, call_plugin
from saltus.compiler.struct import Struct, python_only, struct
from saltus.errors import InputError, PluginError
from saltus.factors.features import FeatureLog, Features
from saltus.factors.template import FactorTemplate, list_neighbours
from saltus.parts.part import Binder
from saltus.state.world import World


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
    """`total` is the change in score since the proposal began."""

    world: World
    templates: list[BoundTemplate]
    count: int
    log: FeatureLog
    total: float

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

    def update(self) -> float:
        """Score what has changed since the last checkpoint, and return the new total."""
        if self.world._touches == 0:
            return self.total
        for at in range(self.count):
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
                    f"needs {len(mine)} here. Train the model again."
                )
            mine[:] = values
        self.prepare()

    @python_only
    def prepare(self) -> None:
        """Bring the tables that depend on the weights up to date."""
        own = [(each.part, each.data, self.slices[each.part.name]) for each in self.templates]
        for part, data, mine in own:
            if part.prepare:
                call_plugin(str(part), part.prepare, data, self.weights[mine])
        listers = {(part.neighbours, id(data)): (part, data, mine) for part, data, mine in own}
        list_neighbours(
            [
                call_plugin(str(part), part.neighbours, data, self.weights[mine])
                for part, data, mine in listers.values()
                if part.neighbours
            ]
        )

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
