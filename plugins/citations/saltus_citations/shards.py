"""Cuts the joint search into parts that share no factor, and leaves out those that cannot gain."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from saltus_citations.alignment import Array
from saltus_citations.parsing import Parsed

SIZE = 300  # citations in a shard, unless one component has more


def _parts(joint: Any) -> list[tuple[Array, Any]]:
    """Where likely matches are labelled alike, the start is each domain's best and so the best."""
    links = joint.bridge
    wanted = links.alignment.pairs[links.at_start > 0].ravel()
    parts: list[tuple[Array, Any]] = joint.coref.matching.shards(
        wanted[: 0 if links.held else None], SIZE
    )
    return parts


def _tokens(joint: Any, citations: Iterable[Any]) -> Array:
    start = joint.segmentation.start
    return np.concatenate([np.arange(start[each], start[each + 1]) for each in citations])


def cut(joint: Any) -> list[Parsed] | None:
    if joint.coref.matching is None:
        return None
    strings, labels = joint.segmentation.strings, joint.bridge.parsed
    return [
        Parsed([strings[at] for at in rows], labels[_tokens(joint, rows)], records, {})
        for rows, records in _parts(joint)
    ]


def join(joint: Any, found: Sequence[Mapping[str, Array]]) -> None:
    """A copy follows its original's cluster and, if their tokens are the same, its labels."""
    chain, original = joint.segmentation, joint.coref.matching.original
    clusters, labels = joint.coref.start.copy(), joint.bridge.parsed.copy()
    for (rows, _), values in zip(_parts(joint), found, strict=True):
        _, first, cluster = np.unique(values["mention"], return_index=True, return_inverse=True)
        clusters[rows], labels[_tokens(joint, rows)] = rows[first[cluster]], values["token"]
    for copy in np.flatnonzero(original != np.arange(len(original))):
        if chain.strings[copy].tokens == chain.strings[original[copy]].tokens:
            labels[_tokens(joint, [copy])] = labels[_tokens(joint, [original[copy]])]
    joint.coref.clusters.assign(clusters[original])
    chain.segments.items.assign(labels)
