"""How a template offers its factors as numbers, so that a move is scored before it is made."""

import hashlib
from collections.abc import Iterable
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike

from saltus.compiler.layout import Array
from saltus.state.partition import Partition
from saltus.state.variables import Variables


@attrs.frozen(eq=False)
class Affinities:
    """A partition's score, up to a constant. It is the sum of the parts that are given.

    Each of the `pairs` scores its `weights` entry if both its items are in one group. Every two
    items of a group cost `repulsion` times the product of their `mass`. A group of n items
    scores `by_size[n]`, for n from 0 to the number of items.
    """

    partition: Partition
    pairs: ArrayLike = ()
    weights: ArrayLike = ()
    mass: Any = attrs.field(default=None, kw_only=True)
    repulsion: float = attrs.field(default=1.0, kw_only=True)
    by_size: Any = attrs.field(default=None, kw_only=True)

    @property
    def variables(self) -> Variables:
        """The partition's items."""
        return self.partition.items


@attrs.frozen(eq=False)
class FactorTables:
    """Factor f joins the variables `scopes[f]`, and scores `scores[f, value, value, ...]`.

    The tables have one shape. A template whose factors have several offers a list of these.
    """

    variables: Variables
    scopes: ArrayLike
    scores: ArrayLike


Gains = Affinities | FactorTables | list[FactorTables]
Offer = Affinities | FactorTables


def checked_indices(table: Any, variables: Variables) -> Array:
    indices = np.asarray(table)
    if indices.size and indices.dtype.kind not in "iu":
        raise TypeError(f"indices must be integers, not {indices.dtype}")
    if indices.size and not 0 <= indices.min() <= indices.max() < len(variables):
        raise IndexError(
            f"a factor joins a {variables._kind} outside 0..{len(variables) - 1}. Count from 0"
        )
    return indices.astype(np.int32, copy=False)


def _numbers(name: str, given: Any, shape: tuple[int, ...], penalty: float) -> Array:
    numbers = np.asarray(given, float)
    if numbers.shape != shape:
        raise ValueError(f"its gains' {name} must have the shape {shape}, not {numbers.shape}")
    if np.isfinite(numbers).all():
        return numbers
    if np.isnan(numbers).any():
        raise ValueError("it gave a NaN score. Look for 0/0, log(0) or a missing value")
    finite: Array = np.nan_to_num(numbers, neginf=-penalty, posinf=penalty)
    return finite


def checked(gains: Any, penalty: float) -> list[Offer] | None:
    """Return an offer as finite arrays that fit its variables, since tables check no index."""
    found = [_checked(each, penalty) for each in (gains if isinstance(gains, list) else [gains])]
    return None if None in found else [each for each in found if each]


def _checked(gains: Any, penalty: float) -> Offer | None:
    if isinstance(gains, Affinities):
        items = gains.partition.items
        pairs, count = checked_indices(gains.pairs, items).reshape(-1, 2), len(items)
        mass, by_size = (
            None if given is None else _numbers(name, given, (length,), penalty)
            for name, given, length in (
                ("mass", gains.mass, count),
                ("by_size", gains.by_size, count + 1),
            )
        )
        weights = _numbers("weights", gains.weights, (len(pairs),), penalty)
        return attrs.evolve(gains, pairs=pairs, weights=weights, mass=mass, by_size=by_size)
    if isinstance(gains, FactorTables):
        if not len(sizes := np.asarray(gains.variables._sizes)):
            return None
        scopes = checked_indices(gains.scopes, gains.variables)
        if scopes.ndim != 2:
            raise ValueError(f"its gains' scopes must be int[factors, arity], not {scopes.shape}")
        if (sizes[scopes] != sizes[scopes[:1]]).any():
            raise ValueError("its gains' tables differ in shape. Offer a list, one for each shape")
        shape = (len(scopes), *sizes[scopes[0]].tolist()) if len(scopes) else np.shape(gains.scores)
        return FactorTables(
            gains.variables, scopes, _numbers("scores", gains.scores, shape, penalty)
        )
    if gains is not None:
        raise TypeError("its gains must be Affinities, FactorTables, a list of those, or None")
    return None


def fingerprint(offers: Iterable[Any]) -> bytes:
    """Tell offers apart, so that a table is made again only when its numbers have changed."""
    digest = hashlib.sha1(usedforsecurity=False)
    for each in offers:
        if isinstance(each, Affinities):
            parts = [each.pairs, each.weights, each.mass, each.repulsion, each.by_size]
        else:
            parts = [each.scopes, each.scores, each.variables._pair]
        for part in parts:
            digest.update(b"-" if part is None else np.ascontiguousarray(part).data)
    return digest.digest()
