"""What resolving a table in one process gives."""

from typing import NamedTuple

import attrs
import numpy as np

import saltus
from saltus_coref.domain.clustering import Clustering, SearchBudget
from saltus_coref.domain.instance import Mentions
from saltus_coref.domain.models import model_of
from saltus_coref.matching.arrays import Array, renumbered
from saltus_coref.matching.pairs.candidates import CandidatePairs
from saltus_coref.matching.records.column import Column
from saltus_coref.matching.scoring.bounds import NEVER
from saltus_coref.matching.scoring.matcher import Matcher, Scored
from saltus_coref.matching.scoring.siblings import Siblings
from saltus_coref.matching.scoring.unlabelled import MIN_RECORDS
from saltus_coref.pipeline.stages import FalseMerges, Request
from saltus_formats import Table

NO_PAIRS = np.zeros((0, 2), np.int64)


class Constraints(NamedTuple):
    """The user's rules. A value is a number from 1, and 0 is a blank."""

    clean: Array | None = None  # int[rows]: the number of a source with no duplicates, or -1
    must_agree: Array | None = None  # int64[rows, rules]: an entity holds one value of each
    same_if: Array | None = None  # int64[rows, rules]: the rows of a value are one entity


class Answers(NamedTuple):
    """Labelled pairs of rows. They must not contradict each other or the constraints."""

    pairs: Array = NO_PAIRS
    same: Array = np.zeros(0, bool)
    asked: Array | bool = False  # whether each answers a question, and so was not chosen as wrong


@attrs.frozen(eq=False)
class Task:
    """What was asked."""

    table: Table
    request: Request
    constraints: Constraints
    budget: SearchBudget
    start: Array | None = None  # each row's previous entity, or -1
    reopen: bool = False  # search those entities again, even if no new record comes near
    kinds: dict[str, str] = attrs.field(factory=dict)  # these three come from describing it
    columns: tuple[Column, ...] = ()
    source: str | None = None


@attrs.frozen(eq=False)
class PreparedTable:
    """A table's distinct records, and what was learned from them before any labels."""

    rows: Array  # of each distinct record
    record: Array  # of each row
    twin: Array  # each record's first identical one, of any source
    candidates: CandidatePairs
    matcher: Matcher
    by_chance: float  # pairs that would match if the columns were shuffled
    siblings: Siblings


@attrs.frozen(eq=False, kw_only=True)
class Resolution:
    task: Task
    prepared: PreparedTable
    matcher: Matcher
    scored: Scored  # of distinct records, as are the next two
    mentions: Mentions
    clustering: Clustering
    entity: Array = attrs.field(init=False)  # of each row, from 0
    stages: dict[str, float]
    answers: Answers = attrs.field(factory=Answers)
    taught: bool = False  # whether the answers were enough to change the odds of other pairs
    unaided: "Resolution | None" = None  # what was found without them
    base: "Resolution | None" = None  # the same, but with the sources that they show to be clean

    @entity.default
    def _entity(self) -> Array:
        return renumbered(self.clustering.label[self.prepared.record])

    @property
    def confidence(self) -> Array:
        """The expected overlap of each row's entity with its true one."""
        label, confidence = self.clustering.label, self.clustering.confidence
        # Merged siblings vouch for each other, so the draws cannot doubt them. It is a toss-up.
        doubt = self.prepared.siblings.merged / 2 * (np.bincount(label)[label] > 1)
        return np.asarray((confidence * (1 - doubt))[self.prepared.record])

    @property
    def false_merges(self) -> FalseMerges:
        own = self.prepared.by_chance, self.prepared.siblings.merged
        return FalseMerges(self.clustering.misplaced.sum(), *own)

    @property
    def kinds(self) -> dict[str, str]:
        return self.task.kinds

    @property
    def fields(self) -> list[str]:
        return [name for each in self.task.columns for name in each.headers]

    @property
    def learned(self) -> bool:
        return self.task.request.model is not None or len(self.prepared.rows) >= MIN_RECORDS

    @property
    def pairs(self) -> Array:
        rows: Array = self.prepared.rows[self.scored.pairs]
        return rows

    @property
    def log_odds(self) -> Array:
        return np.clip(self.scored.log_odds, NEVER, -NEVER)

    @property
    def model(self) -> saltus.Model:
        return model_of(self.matcher, self.task.source, self.task.request.model)
