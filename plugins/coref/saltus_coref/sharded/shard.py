"""Resolves one shard of records as if it were a table, and reports what it left unsettled."""

from typing import NamedTuple

import numpy as np

import saltus
from saltus_coref.arrays import Array, among, codes_of
from saltus_coref.graph import NEVER
from saltus_coref.models import model_of
from saltus_coref.odds.matcher import Matcher, Outside, Scored
from saltus_coref.sampling import Clustering, Effort, cluster
from saltus_coref.sharded.batch import Batch, Scale
from saltus_coref.sharded.scoring import Edges


class Method(NamedTuple):
    """What is the same for every shard."""

    matcher: Matcher
    like: saltus.Model | None  # the model that the user gave
    scale: Scale
    partners: int
    effort: Effort


def resolve_shard(batch: Batch, edges: Edges, method: Method) -> Clustering:
    """`edges` has all the records' edges. Those that leave the shard count as context only."""
    count, matcher, effort = len(batch.name), method.matcher, method.effort
    own, inside = np.searchsorted(batch.name, edges.own), among(edges.other, batch.name)
    once = inside & (edges.own < edges.other)
    pairs = np.column_stack([own[once], np.searchsorted(batch.name, edges.other[once])])
    scored = Scored(pairs.astype(np.int32), edges.odds[once])
    known = Scored(scored.pairs, np.full(len(pairs), -NEVER, np.float32)).where(
        np.isinf(scored.odds)
    )
    _, first, far = np.unique(edges.other[~inside], return_index=True, return_inverse=True)
    leaving = Scored(np.column_stack([own[~inside], count + far]), edges.odds[~inside])
    outside = Outside(leaving, edges.source[~inside][first])
    survey = batch.survey(method.scale)
    scored = matcher.refine(survey, scored, method.partners, 1, known, effort.deadline, outside)
    nothing = np.full(count, -1)
    return cluster(model_of(matcher, None, method.like), scored, nothing, nothing, effort)


def ties_of(names: Array, entity: Array, unsettled: Edges) -> Array:
    """Return pairs that bring each entity, whole, to the one that it most likely belongs with.

    One choice an entity keeps the next round's groups small.
    """
    whose = entity[np.searchsorted(names, unsettled.own)]
    # Both ends break a draw alike, so two entities tend to choose the same edge.
    order = np.lexsort((codes_of(np.column_stack(unsettled[:2])), -unsettled.odds, whose))
    moving, first = np.unique(whose[order], return_index=True)
    best, members = unsettled.where(order[first]), among(entity, moving) & (entity != names)
    one, other = np.r_[best.own, names[members]], np.r_[best.other, entity[members]]
    return np.column_stack([np.r_[one, other], np.r_[other, one]])
