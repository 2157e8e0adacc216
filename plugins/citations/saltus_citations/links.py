"""What the bridges see: both domains' variables, and the alignment between citations."""

from typing import Any, NamedTuple

import numpy as np

import saltus
from saltus_citations.alignment import Alignment, Array, align, near_copies


class Links(NamedTuple):
    clusters: saltus.Partition
    label: saltus.Variables
    label_count: int
    citation: Array  # int64[tokens]
    alignment: Alignment
    copies: Array  # int64[citations], the near copies of each, itself included
    start: Array  # int64[citations + 1], offsets into the two arrays below
    other: Array  # int32: the far end of each candidate pair of a citation
    pair: Array  # int32


def link(world: saltus.World, joint: Any, data: Any, settings: Any) -> Links:
    coref, chain = joint.coref, joint.segmentation
    saltus.Relation(chain.segments.items, coref.clusters.items, chain.string)
    if settings["pipeline"]:
        chain.segments.items.hold()
    with saltus.progress("Aligning citations"):
        alignment = align([each.tokens for each in chain.strings], coref.pairs)
    source, target = coref.pairs.ravel(), coref.pairs[:, ::-1].ravel()
    order = np.argsort(source, kind="stable")
    start = np.r_[0, np.cumsum(np.bincount(source, minlength=len(chain.strings)))]
    edges = start, target[order], (order // 2).astype(np.int32)
    return Links(
        coref.clusters,
        chain.segments.items,
        chain.label_count,
        chain.string,
        alignment,
        near_copies(alignment),
        *edges,
    )
