"""The one list of stages, and the rules that one process and a cluster share."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

import attrs

import saltus
from saltus_coref.domain.models import matcher_of
from saltus_coref.matching.records.column import Column
from saltus_coref.matching.records.describing import NO_OVERRIDES, Overrides, describe
from saltus_coref.matching.scoring.matcher import Matcher
from saltus_coref.matching.scoring.sample import Sample
from saltus_coref.matching.scoring.siblings import Siblings
from saltus_coref.matching.scoring.unlabelled import chance_matches, learn_unlabelled, siblings_of
from saltus_formats import Table

DOUBTFUL = 0.9  # a confidence below this is worth a look
OUT_OF_TIME = "Time ran out, so these are the best entities so far, with rough confidences."


@attrs.frozen(eq=False, kw_only=True)
class Request:
    ignore: Sequence[str] = ()  # columns that are never compared
    source: str | None = None
    model: saltus.Model | None = None
    overrides: Overrides = NO_OVERRIDES
    threshold: float | None = None  # by default, the model's
    seed: int = 0
    time_limit: float | None = None

    def deadline(self) -> float:
        return math.inf if self.time_limit is None else time.time() + self.time_limit


class FalseMerges(NamedTuple):
    """Three estimates, of which the greatest counts."""

    sampled: float  # by the clusterings that were drawn
    by_chance: float  # pairs that would match if the columns were shuffled
    siblings: float  # the share of the matches that look like siblings

    def of(self, duplicates: int) -> int:
        return min(round(max(self.sampled, self.by_chance, self.siblings * duplicates)), duplicates)


class Learned(NamedTuple):
    matcher: Matcher
    by_chance: float  # pairs that would match if the columns were shuffled
    siblings: Siblings


class Backend(Protocol):
    """A step keeps what it makes, for the later ones."""

    def describe(self) -> None: ...
    def normalise(self) -> None: ...
    def block(self) -> None: ...
    def learn(self) -> None: ...
    def score(self) -> None: ...
    def cluster(self) -> None: ...


def run_stages(
    backend: Backend,
    watch: Callable[[str], AbstractContextManager[object]],
    last: str = "sampling",
) -> dict[str, float]:
    """Run the stages up to `last`, each within `watch`, and return the seconds of each."""
    stages = {
        "describing": backend.describe,
        "normalising": backend.normalise,
        "blocking": backend.block,
        "learning": backend.learn,
        "scoring": backend.score,
        "sampling": backend.cluster,
    }
    seconds = {}
    for name in list(stages)[: list(stages).index(last) + 1]:
        began = time.perf_counter()
        with watch(name):
            stages[name]()
        seconds[name] = time.perf_counter() - began
    return seconds


def choose_columns(
    table: Table, request: Request, drawn_from: int = 0
) -> tuple[Sequence[Column], str | None]:
    """Return the columns, described, and the source column if there is one."""
    model, source = request.model, request.source
    if model is not None:
        saved = model.settings.get("source") if model.settings.get("uses_source") else None
        present = isinstance(saved, str) and table.position(saved) is not None
        columns = [request.overrides.applied(each) for each in matcher_of(model).columns]
        return columns, source or (saved if present else None)
    unused = (*request.ignore, source, table.file_column)
    left_out = {table.position(name) for name in unused if name}
    names = [name for at, name in enumerate(table.columns) if at not in left_out]
    return describe(table, names, drawn_from, source=source, overrides=request.overrides), source


def learned_from(
    sample: Sample, columns: Sequence[Column], request: Request, clean: Sequence[int] = ()
) -> Learned:
    model = request.model
    if model is None:
        matcher = learn_unlabelled(sample, columns, clean, row_kind=request.overrides.rows)
    else:
        matcher = matcher_of(model)
    threshold = request.threshold or matcher.threshold
    matcher = attrs.evolve(matcher, columns=tuple(columns), threshold=threshold)
    siblings = siblings_of(matcher, sample, model is None and not request.overrides.rows)
    return Learned(matcher, chance_matches(matcher, sample), siblings)
