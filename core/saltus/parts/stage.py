"""Stages: training in several steps, each with its own templates and moves."""

from collections.abc import Mapping, Sequence

import attrs


@attrs.frozen(kw_only=True)
class Stage:
    """One run of the learner, which fits its `templates` afresh. The others' weights stand still.

    None means the model's templates or proposers, the random start, or the training metric.
    `samples` is for each variable that its own proposers take, or else for each variable. `rate`
    multiplies the learner's step, and `scale` the weights that it returns. `given` sets other
    templates' weights beforehand.
    """

    templates: Sequence[str] | None = None
    proposers: Sequence[str] | None = None
    start: str | None = None
    metric: str | None = None
    samples: float = 150.0
    rate: float = 1.0
    scale: float = 1.0
    given: Mapping[str, Sequence[float]] = attrs.field(factory=dict)
