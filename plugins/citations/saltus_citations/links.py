"""What the bridges see: both domains' variables, and the alignment between citations."""

from typing import Any, NamedTuple

import numpy as np

import saltus
from saltus_citations.alignment import NONE, Alignment, Array, align, compare, shares_found
from saltus_citations.pieces import Cut
from saltus_citations.thinning import thin

COPY = 0.6  # the share of its tokens that a near copy has


class Links(NamedTuple):
    clusters: saltus.Partition
    label: saltus.Variables
    label_count: int
    citation: Array  # int64[tokens]
    alignment: Alignment
    stands_for: Array  # float[pairs]: the candidate pairs that each kept one counts for
    copies: Array  # int64[citations], the near copies of each, itself included
    start: Array  # int64[citations + 1], offsets into the two arrays below
    other: Array  # int32: the far end of each kept pair of a citation
    pair: Array  # int32
    parsed: Array  # int[tokens]: the labels that coref's matcher saw, if it matches by fields
    at_start: Array  # float[pairs]: the aligned tokens that those labelled differently
    held: bool  # whether the labels stay as they are
    merges: bool  # false with --fields-only
    report: str  # the page to write, if any
    cuts: list[Cut]  # how each citation was cut, if the tokens are its pieces


@saltus.kernel
def _count_differing(alignment: Alignment, label: Array, counts: Array) -> None:
    for pair in range(len(counts)):
        one, other = (
            alignment.first[alignment.pairs[pair, 0]],
            alignment.first[alignment.pairs[pair, 1]],
        )
        for position in range(alignment.length[alignment.pairs[pair, 0]]):
            partner = alignment.partner[alignment.entry[pair, 0] + position]
            counts[pair] += partner != NONE and label[one + position] != label[other + partner]


def link(world: saltus.World, joint: Any, data: Any, settings: Any) -> Links:
    coref, chain = joint.coref, joint.segmentation
    saltus.Relation(chain.segments.items, coref.clusters.items, chain.string)
    if settings["pipeline"]:
        chain.segments.items.hold()
    with saltus.progress("Aligning citations"):
        compared = compare([each.tokens for each in chain.strings], coref.pairs)
        shares = shares_found(compared)
        kept, stands_for = thin(coref.pairs, shares.sum(axis=1))
        alignment = align(compared, kept)
    copies = 1 + np.bincount(coref.pairs[shares >= COPY], minlength=len(chain.strings))
    source, target = alignment.pairs.ravel(), alignment.pairs[:, ::-1].ravel()
    order = np.argsort(source, kind="stable")
    start = np.r_[0, np.cumsum(np.bincount(source, minlength=len(chain.strings)))]
    edges = start, target[order], (order // 2).astype(np.int32)
    at_start = np.zeros(len(alignment.pairs))
    if data.labels is not None:
        saltus.execute(_count_differing, alignment, data.labels.astype(np.int64), at_start)
    return Links(
        coref.clusters,
        chain.segments.items,
        chain.label_count,
        chain.string,
        alignment,
        stands_for.astype(float),
        copies,
        *edges,
        np.zeros(0, np.int64) if data.labels is None else data.labels,
        at_start,
        bool(settings["pipeline"]),
        not settings["fields_only"],
        str(settings["report"] or ""),
        list(data.cuts),
    )
