"""Links a preprint, report or conference paper to what it became, and merges them on request."""

import re

import attrs
import numpy as np
from rapidfuzz import fuzz

from saltus_coref.domain.constraints import clashes
from saltus_coref.matching.arrays import Array, any_in, firsts_of
from saltus_coref.matching.records.publication import (
    ARTICLE,
    NOTICE,
    PAPER,
    PREPRINT,
    PUBLISHED,
    REPORT,
)
from saltus_coref.pipeline.resolution import Resolution
from saltus_formats import Table

SAME_TITLE = 90  # the least likeness of two versions' titles, of 100
SHARED_NAMES = 0.5  # of the shorter list of authors
_NUMERAL = re.compile(r"\b(?:\d+|[ivx]+)\b")


def _ranks(found: Resolution) -> tuple[Array, Array]:
    """Return how final each record is, or 0 if it does not say, and the same for its entity."""
    status, label = found.prepared.candidates.records.status, found.clustering.label
    stages = [status & each != 0 for each in (NOTICE, ARTICLE, PUBLISHED, REPORT, PREPRINT)]
    rank, highest = np.select(stages, [0, 4, 3, 2, 1]), np.zeros(len(label), int)
    np.maximum.at(highest, label, rank)
    return rank, highest[label]


def _is_early(found: Resolution) -> Array:
    early: Array = found.prepared.candidates.records.status & (PREPRINT | REPORT | PAPER) != 0
    return early


def superseded(found: Resolution) -> Array:
    """Flag the rows that are preprints, or that share an entity with a later version."""
    rank, highest = _ranks(found)
    flags: Array = ((rank == 1) | _is_early(found) & (rank < highest))[found.prepared.record]
    return flags


def _cells(table: Table, rows: Array, *names: str) -> list[str]:
    for name in (each for each in names if table.position(each) is not None):
        cells = table.array(name).take(rows).to_pylist()
        return [" ".join(re.findall(r"[^\W_]+", each[:1000].casefold())) for each in cells]
    return [""] * len(rows)


def _likeness(titles: tuple[str, str], authors: tuple[str, str]) -> float:
    """Return 0 unless the two are versions of one work."""
    one, other = (set(re.findall(r"\w{2,}", each)) - {"and", "al", "et"} for each in authors)
    if not all(titles) or len(one & other) < SHARED_NAMES * min(len(one), len(other)):
        return 0.0
    if _NUMERAL.findall(titles[0]) != _NUMERAL.findall(titles[1]):
        return 0.0
    return fuzz.ratio(*titles, score_cutoff=SAME_TITLE)


def _links(found: Resolution) -> Array:
    """Return, for each entity that has a later version, a record of it and one of the latest."""
    if not (is_early := _is_early(found)).any():
        return np.zeros((0, 2), np.int64)
    (rank, highest), label = _ranks(found), found.clustering.label
    pairs = found.prepared.candidates.pairs
    pairs = np.vstack([pairs, pairs[:, ::-1]])
    is_early &= (rank == highest) & (rank > 0)
    pairs = pairs[is_early[pairs[:, 0]] & (rank[pairs[:, 1]] > highest[pairs[:, 0]])]
    titles, authors = (
        zip(
            *(_cells(found.task.table, rows, *names) for rows in found.prepared.rows[pairs].T),
            strict=True,
        )
        for names in (["title"], ["author", "authors"])
    )
    likeness = np.array(list(map(_likeness, titles, authors)))
    pairs, likeness = pairs[likeness > 0], likeness[likeness > 0]
    pairs = pairs[np.lexsort((-likeness, -highest[pairs[:, 1]]))]
    best: Array = pairs[np.unique(label[pairs[:, 0]], return_index=True)[1]]
    later = np.full(len(label), -1)
    later[label[best[:, 0]]] = best[:, 1]
    while ((onward := later[label[best[:, 1]]]) >= 0).any():  # each step leads to a higher rank
        best[:, 1] = np.where(onward >= 0, onward, best[:, 1])
    return best


def articles(found: Resolution) -> Array:
    """Return, for each row of an earlier version, a row of the latest. Other rows get -1."""
    links, label = _links(found), found.clustering.label
    article = np.full(len(label), -1)
    article[label[links[:, 0]]] = found.prepared.rows[links[:, 1]]
    rows: Array = article[label[found.prepared.record]]
    return rows


def with_versions_merged(found: Resolution) -> Resolution:
    """A label or a rule that keeps the two apart still holds."""
    links, label = _links(found), found.clustering.label
    home = np.arange(len(label))
    home[label[links[:, 0]]] = label[links[:, 1]]
    merged, parted = home[label], found.scored.pairs[found.scored.log_odds == -np.inf]
    merged = np.where(any_in(merged, clashes(merged, parted, found.mentions)), label, merged)
    return attrs.evolve(found, clustering=found.clustering._replace(label=firsts_of(merged)))
