"""Factor templates: the model's score, and its change under a move."""

from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import attrs
import numpy as np

from saltus.compiler.layout import Array
from saltus.factors.adjacency import incidence
from saltus.factors.features import Features
from saltus.factors.gains import Gains
from saltus.parts.part import KernelPart
from saltus.state.edits import Edits
from saltus.state.variables import Variables
from saltus.state.world import World

MAX_NEIGHBOURS = 256  # listed for each variable


class Edges(NamedTuple):
    """Pairs of variables that a factor joins, each pair once, and how strongly."""

    variables: Variables
    pairs: Array  # int[edges, 2]
    strength: Array  # float[edges]


@attrs.frozen
class FactorTemplate(KernelPart):
    """A family of log-linear factors that share `size` weights.

    `features` adds the whole world's features, and `feature_delta` their change from `before`.
    The rest is optional. `score_delta` returns that change's score more quickly, from tables
    that `prepare(data, weights)` fills; templates that share it and their data are scored by
    one call. `reset` rebuilds caches before a search. `neighbours(data, weights)` lists edges.
    `gains(data, weights)` gives the same factors as numbers, for a gain table, or None.

    A template on a structure that holds its writes has `edits(data)`, which returns that
    structure's, and `rate(world, data, edits, out)` in place of `feature_delta`. It says what
    each would change, before it is made. `commit(world, data, edits)` follows one that was made.
    If `edits` returns None, the template is the same in every state of this instance.
    One that also reads other variables has `feature_delta` too, for the changes to those.

    `broken(data)` lists the hard constraints that `features` last found broken, in a user's terms.
    """

    kind: ClassVar[str] = "template"
    size: int | Callable[[Any], int]
    features: Callable[[World, Any, Features], object]
    feature_delta: Callable[[World, Any, Features], object] | None = None
    edits: Callable[[Any], Edits | None] | None = attrs.field(default=None, kw_only=True)
    rate: Callable[[World, Any, Edits, Features], object] | None = attrs.field(
        default=None, kw_only=True
    )
    commit: Callable[[World, Any, Edits], object] | None = attrs.field(default=None, kw_only=True)
    score_delta: Callable[[World, Any], float] | None = attrs.field(default=None, kw_only=True)
    prepare: Callable[[Any, Array], object] | None = attrs.field(default=None, kw_only=True)
    reset: Callable[[World, Any], object] | None = attrs.field(default=None, kw_only=True)
    neighbours: Callable[[Any, Array], Edges] | None = attrs.field(default=None, kw_only=True)
    gains: Callable[[Any, Array], Gains | None] | None = attrs.field(default=None, kw_only=True)
    broken: Callable[[Any], list[Any]] | None = attrs.field(default=None, kw_only=True)
    # Is told whether its weight is minus infinity, so that a structure can heed its limits.
    _enforce: Callable[[Any, bool], object] | None = attrs.field(
        default=None, kw_only=True, alias="_enforce"
    )
    # Edges that an agenda follows, though mappings do not.
    _joins: Callable[[Any], list[Edges]] | None = attrs.field(
        default=None, kw_only=True, alias="_joins"
    )

    def __attrs_post_init__(self) -> None:
        is_rated = self.rate is not None and self.edits is not None
        if not (is_rated or (self.feature_delta and not self.commit)):
            raise TypeError(f"{self} needs either `feature_delta`, or `edits` and `rate`")


def list_neighbours(edge_sets: list[Edges]) -> None:
    """Give each variable its neighbours, the strongest first. Ties keep the edges' order."""
    by_kind: dict[int, list[Edges]] = {}
    for edges in edge_sets:
        by_kind.setdefault(id(edges.variables), []).append(edges)
    for same_kind in by_kind.values():
        variables = same_kind[0].variables
        pairs = np.concatenate([np.reshape(edges.pairs, (-1, 2)) for edges in same_kind])
        strength = np.concatenate([edges.strength for edges in same_kind])
        ends = pairs.astype(np.int32)[np.argsort(-strength, kind="stable")].ravel()
        start, order = incidence(ends, len(variables))
        degree = np.diff(start)
        if degree.max(initial=0) > MAX_NEIGHBOURS:
            order = order[np.arange(len(ends)) < np.repeat(start[:-1] + MAX_NEIGHBOURS, degree)]
        variables._neighbours = ends[order ^ 1]
        variables._neighbour_start = np.r_[0, np.cumsum(np.minimum(degree, MAX_NEIGHBOURS))]
