"""Finds out from labels that a source holds no duplicates, where nearly none were found in it."""

from collections.abc import Iterator

import numpy as np

from saltus_coref.matching.arrays import Array, firsts_of, ties_to_first
from saltus_coref.matching.pairs.adjacency import components
from saltus_coref.matching.records.describing import MAX_SOURCES
from saltus_coref.matching.records.prepared import NO_SOURCE
from saltus_coref.pipeline.local import bound_pairs
from saltus_coref.pipeline.resolution import NO_PAIRS, Answers, Resolution

FEW = 0.1  # merges within a source, for each of its entities that another source shares
PROOF = 4  # so many of its entities must be parted by labels, and none confirmed


def proven_clean(unaided: Resolution, answers: Answers) -> list[Array]:
    """Return a mask of the rows of each source that the labels show to be clean."""
    return [own for own, parted in _suspects(unaided, answers) if len(parted) >= PROOF]


def probes(unaided: Resolution, answers: Answers) -> Array:
    """Return pairs of rows whose labels would settle it, from each source's largest groups."""
    asked, entity = [NO_PAIRS], unaided.entity
    for own, parted in _suspects(unaided, answers):
        pairs = ties_to_first(np.where(own & ~np.isin(entity, parted), entity, -1))
        _, first, sizes = np.unique(pairs[:, 0], return_index=True, return_counts=True)
        if len(first) + len(parted) >= PROOF:
            largest = first[np.argsort(-sizes, kind="stable")]
            # One at a time, since the first that is the same ends the matter.
            asked.append(pairs[largest[: int(len(parted) < PROOF)]])
    return np.vstack(asked)


def _suspects(found: Resolution, answers: Answers) -> Iterator[tuple[Array, Array]]:
    """Yield the rows of each source that may be clean, and its entities that labels have parted."""
    prepared, entity, clean = found.prepared, found.entity, found.task.constraints.clean
    source = prepared.candidates.records.source[prepared.record]
    sources = np.unique(source[source != NO_SOURCE])
    if not 1 < len(sources) <= MAX_SOURCES:
        return
    bound = np.vstack(
        [prepared.rows[bound_pairs(found.task, prepared)], answers.pairs[answers.same]]
    )
    group, sizes = components(bound, len(entity)), np.bincount(entity)
    parted = answers.pairs[~answers.same]
    parted = parted[entity[parted[:, 0]] == entity[parted[:, 1]]]
    for own in (source == each for each in sources):
        held = np.bincount(entity[own], minlength=len(sizes))
        is_rare = 0 < np.sum(held[held > 1] - 1) <= FEW * np.sum((held > 0) & (held < sizes))
        is_open = clean is None or (clean[own] < 0).all()
        if is_rare and is_open and (firsts_of(group[own]) == np.arange(own.sum())).all():
            yield own, np.unique(entity[parted[own[parted].all(axis=1), 0]])
