"""Works out the gains of an easy template, by calling its function on every value."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from saltus.compiler.kernel import is_kernel, kernel
from saltus.compiler.layout import Array
from saltus.compiler.routine import execute
from saltus.factors.adjacency import incidence
from saltus.factors.features import FeatureLog, Features
from saltus.factors.gains import Affinities, FactorTables, Gains
from saltus.state.variables import Variables

MAX_ENTRIES = 2**26  # of one template's tables: 512 MiB
MAX_PLAIN = 2**21  # the same, where each takes a call of plain Python
Call = Callable[[Any, int, Array, Features], object]  # (instance, factor, values, out)


def offering(call: Call) -> Callable[[Any, Array, Variables, Array, Array], Gains | None]:
    """Return a function of the instance, weights, variables, scopes and the factors' numbers."""

    def fill(instance: Any, numbers: Array, rows: Array, out: Features, scores: Array) -> None:
        for factor in range(len(numbers)):
            for at in range(len(rows)):
                out._open()
                call(instance, numbers[factor] + 0, rows[at], out)
                scores[factor, at] = out._priced()

    if is_kernel(call):
        kernel(fill)

    def offer(
        instance: Any, weights: Array, variables: Variables, scopes: Array, numbers: Array
    ) -> Gains | None:
        def scores_of(rows: Any, among: Array = numbers) -> Array:
            scores = np.zeros((len(among), len(rows)))
            out = Features(weights, 0, len(weights), FeatureLog())
            execute(fill, instance, among.astype(np.int64), np.array(rows, np.int64), out, scores)
            return scores

        try:
            most = MAX_ENTRIES if is_kernel(call) else MAX_PLAIN
            return _gains(scores_of, variables, scopes, numbers, most)
        except Exception:
            return None  # it was asked about values that the search may never give it

    return offer


def _gains(
    scores_of: Callable[..., Array], variables: Variables, scopes: Array, numbers: Array, most: int
) -> Gains | None:
    count, arity = scopes.shape
    for partition in variables._world._relations:
        if variables is partition.items and arity == 2:
            weights = _by_togetherness(scores_of, numbers, len(variables))
            return None if weights is None else Affinities(partition, scopes, weights)
        if variables is partition.groups and arity == 1:
            sizes = np.arange(len(variables) + 1)[:, None]
            by_size = scores_of(sizes, numbers[:1])[0]
            some = np.unique(np.minimum([0, 1, 2, 5, len(variables)], len(variables)))
            alike = (scores_of(sizes[some]) == by_size[some]).all()
            return Affinities(partition, by_size=by_size) if alike else None
    if not len(sizes := np.asarray(variables._sizes)):
        return None
    shapes, members = sizes[None, :1].repeat(arity, axis=1), [np.arange(count)]
    if np.ptp(sizes):
        shapes, shape_of = np.unique(sizes[scopes], axis=0, return_inverse=True)
        start, order = incidence(shape_of, len(shapes))
        members = np.split(order, start[1:-1]) if count else []
    if shapes.prod(axis=1, dtype=float) @ [len(each) for each in members] > most:
        return None
    offers = []
    for shape, own in zip(shapes.tolist(), members, strict=True):
        values = (variables._pair if size == 2 else range(size) for size in shape)
        scores = scores_of(list(itertools.product(*values)), numbers[own])
        if np.isnan(scores).any():
            return None
        offers.append(FactorTables(variables, scopes[own], scores.reshape(len(own), *shape)))
    return offers[0] if len(offers) == 1 else offers


def _by_togetherness(scores_of: Callable[..., Array], numbers: Array, groups: int) -> Array | None:
    """Return each factor's score together less apart, if the groups' numbers play no part."""
    last, middle = max(groups - 1, 1), groups // 2
    together, apart = scores_of([(0, 0)])[:, 0], scores_of([(0, last)])[:, 0]
    for left, right in ((last, last), (middle, middle), (last, 0), (middle, last), (1, 0)):
        expected = together if left == right else apart
        if not np.array_equal(scores_of([(left, right)])[:, 0], expected):
            return None
    weights: Array = np.subtract(together, apart, np.zeros(len(numbers)), where=together != apart)
    return weights
