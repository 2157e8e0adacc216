"""Weighs which of a resolved table's entities each new record belongs to."""

import copy
from typing import NamedTuple

import attrs
import numpy as np

import saltus
from saltus_coref.domain.graph import ECHO, votes_of
from saltus_coref.matching.arrays import Array, distinct, in_chunks, occurrences, ranges, sigmoid
from saltus_coref.matching.pairs.candidates import find_candidates
from saltus_coref.matching.pairs.comparison import compare
from saltus_coref.matching.pairs.features import IDENTICAL
from saltus_coref.matching.pairs.index import TermIndex
from saltus_coref.matching.records.copies import fingerprints, holds_little, originals
from saltus_coref.matching.records.prepared import Records
from saltus_coref.matching.scoring.bounds import NEVER
from saltus_coref.matching.scoring.context import FLOOR
from saltus_coref.matching.scoring.evidence import USUAL_RATE
from saltus_coref.matching.scoring.matcher import Scored
from saltus_coref.matching.scoring.sample import sample_of
from saltus_coref.matching.scoring.unlabelled import MIN_RECORDS
from saltus_coref.pipeline.local import learn
from saltus_coref.pipeline.resolution import Task
from saltus_coref.pipeline.stages import learned_from

ENTITIES = 20  # the nearest, which are weighed for a new record
MEMBERS = 8  # records of each that join those that were found alike
TOGETHER = 5.0  # the log odds that are assumed of two records of one entity
BATCH = 0.05  # new records for each old one, from which they would change what is learned
CHUNK = 256  # new records


class Links(NamedTuple):
    """Sorted by record, the likeliest first."""

    record: Array
    entity: Array
    probability: Array


class Linker:
    def __init__(self, task: Task, entity: Array, sizes: Array | None = None) -> None:
        """`entity` numbers the rows' entities from 0. `sizes` counts a merged row's records."""
        # As a rule, it keeps apart identical rows that are in two entities.
        rule = task.constraints._replace(must_agree=entity[:, None] + 1, same_if=None)
        self.task, prepared = learn(attrs.evolve(task, constraints=rule))
        self.matcher, self.entity = prepared.matcher, entity[prepared.rows]
        if task.request.model is None and entity.max(initial=-1) + 1 == len(entity):
            # With its duplicates gone, the table says nothing of how often a record has a match.
            pairs = 0.0 if sizes is None else float(sizes @ (sizes - 1) / 2 / max(sizes.sum(), 1))
            evidence = self.matcher.evidence._replace(rate=pairs or USUAL_RATE)
            self.matcher = attrs.evolve(self.matcher, evidence=evidence)
        candidates = prepared.candidates._replace(pairs=prepared.candidates.pairs[:0])
        with saltus.progress("Indexing"):
            self.index = TermIndex(candidates, self.matcher.columns, task.budget.workers)
        self._little = holds_little(candidates.records) if len(entity) else entity > 0
        self._members = np.argsort(self.entity, kind="stable")
        self._start = np.r_[0, np.cumsum(np.bincount(self.entity))]

    def link(self, new: Records) -> Links:
        """Each record is weighed alone, by weights that a large batch has a part in."""
        linker, count = self, new.texts.records
        if self.task.request.model is None and count >= max(MIN_RECORDS, BATCH * len(self.entity)):
            linker, new = self._adapted(new)

        def part(first: int, last: int) -> Links:
            found = linker._link(new.take(np.arange(first, last)))
            return found._replace(record=found.record + first)

        parts = in_chunks(part, count, CHUNK, self.task.budget.workers)
        return Links(*map(np.concatenate, zip(*parts, strict=True)))

    def _adapted(self, new: Records) -> tuple["Linker", Records]:
        """Learn as `dedupe` would from both tables, since the new one has its own habits."""
        linker, old, budget = copy.copy(self), self.index.candidates.records, self.task.budget
        if self.task.source is None:
            old = old._replace(source=np.zeros_like(old.source))
            new = new._replace(source=np.ones_like(new.source))
        columns, both = self.matcher.columns, old.joined(new)
        both = both.take(np.unique(originals(fingerprints(both), both.source)[0]))
        candidates = find_candidates(both, columns, budget.workers)
        sample = sample_of(candidates, columns, budget.seed, budget.workers)
        linker.matcher = learned_from(sample, columns, self.task.request).matcher
        linker.index = copy.copy(self.index)
        linker.index.candidates = self.index.candidates._replace(records=old)
        return linker, new

    def _link(self, new: Records) -> Links:
        pairs = self.index.nearest(new)
        log_odds = self._judged(new, pairs)
        near = np.lexsort((-log_odds, pairs[:, 0]))
        pairs = self._with_members(pairs[near[log_odds[near] > FLOOR]])
        link = pairs[:, 0] << 32 | self.entity[pairs[:, 1]]
        links, group = np.unique(link, return_inverse=True)
        log_odds = self._in_context(new, pairs, group)
        # The model's score for joining the entity, tempered as it is for confidence.
        gain = np.bincount(group, votes_of(log_odds) + 1, len(links)) - 1
        score = gain / np.bincount(group, minlength=len(links)) ** ECHO
        score[group[log_odds >= -NEVER]] = -NEVER
        order = np.lexsort((-score, links >> 32))
        return Links(links[order] >> 32, links[order] & 0xFFFFFFFF, sigmoid(score[order]))

    def _judged(self, new: Records, pairs: Array) -> Array:
        records, place = np.unique(pairs[:, 1], return_inverse=True)
        both = self.index.beside(new, records)
        own = np.column_stack([pairs[:, 0], new.texts.records + place])
        rows = compare(both.records, both.rarity, own)
        log_odds = self.matcher.judge(rows, both.rarity.log_entity_count)
        log_odds[(rows[:, IDENTICAL] > 0) & ~self._little[pairs[:, 1]]] = -NEVER
        return log_odds

    def _with_members(self, pairs: Array) -> Array:
        """Keep the nearest entities, and add some of their other records. Sort by entity."""
        link = pairs[:, 0] << 32 | self.entity[pairs[:, 1]]
        links = link[np.sort(np.unique(link, return_index=True)[1])]
        links = links[occurrences(links >> 32) < ENTITIES]
        first = self._start[links & 0xFFFFFFFF]
        sizes = self._start[(links & 0xFFFFFFFF) + 1] - first
        taken = np.minimum(sizes, MEMBERS)
        spread = ranges(0 * first, taken) * np.repeat(sizes / taken, taken)
        members = self._members[np.repeat(first, taken) + spread.astype(np.int64)]
        alike = (pairs[:, 0] << 32 | pairs[:, 1])[np.isin(link, links)]
        codes = distinct(np.r_[alike, np.repeat(links >> 32 << 32, taken) | members])
        pairs = np.column_stack([codes >> 32, codes & 0xFFFFFFFF])
        ordered: Array = pairs[np.lexsort((self.entity[pairs[:, 1]], pairs[:, 0]))]
        return ordered

    def _in_context(self, new: Records, pairs: Array, group: Array) -> Array:
        """Judge the pairs among their rivals. Each gets a node of its own for its old record."""
        count, alone = new.texts.records, self._judged(new, pairs)
        node = count + np.arange(len(pairs))
        later = np.bincount(group)[group] - 1 - occurrences(group)
        inner = np.column_stack([np.repeat(node, later), ranges(node + 1, later)])
        edges = np.vstack([np.column_stack([pairs[:, 0], node]), inner]).astype(np.int32)
        log_odds = np.r_[np.minimum(alone, -NEVER / 3), np.full(len(inner), TOGETHER)]
        source = np.r_[new.source, self.index.candidates.records.source[pairs[:, 1]]]
        judged = self.matcher.reconsider(Scored(edges, log_odds.astype(np.float32)), source, 1)
        return np.where(alone >= -NEVER, alone, judged.log_odds[: len(pairs)])
