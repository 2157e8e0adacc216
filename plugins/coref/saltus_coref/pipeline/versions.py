"""Links each preprint to the article that it became, and merges the two on request."""

import re

import attrs
import numpy as np
from rapidfuzz import fuzz

from saltus_coref.domain.constraints import clashes
from saltus_coref.matching.arrays import Array, any_in, firsts_of
from saltus_coref.matching.records.publication import PREPRINT, PUBLISHED
from saltus_coref.pipeline.resolution import Resolution
from saltus_formats import Table

SAME_TITLE = 90  # the least likeness of two versions' titles, of 100
SHARED_NAMES = 0.5  # of the shorter list of authors
_NUMERAL = re.compile(r"\b(?:\d+|[ivx]+)\b")


def preprints(found: Resolution) -> Array:
    """Flag the rows that are preprints."""
    flags: Array = found.prepared.candidates.records.status[found.prepared.record] == PREPRINT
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
    """Return, for each entity of preprints that has an article, a record of each."""
    status, label = found.prepared.candidates.records.status, found.clustering.label
    if not (is_preprint := status == PREPRINT).any():
        return np.zeros((0, 2), np.int64)
    pairs = found.prepared.candidates.pairs
    pairs = np.vstack([pairs, pairs[:, ::-1]])
    unpublished = is_preprint & ~any_in(label, status == PUBLISHED)
    pairs = pairs[unpublished[pairs[:, 0]] & (status[pairs[:, 1]] == PUBLISHED)]
    titles, authors = (
        zip(
            *(_cells(found.task.table, rows, *names) for rows in found.prepared.rows[pairs].T),
            strict=True,
        )
        for names in (["title"], ["author", "authors"])
    )
    likeness = np.array(list(map(_likeness, titles, authors)))
    pairs = pairs[np.argsort(-likeness, kind="stable")[: np.count_nonzero(likeness)]]
    best: Array = pairs[np.unique(label[pairs[:, 0]], return_index=True)[1]]
    return best


def articles(found: Resolution) -> Array:
    """Return, for each row of a preprint's entity, a row of its article. Other rows get -1."""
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
