"""Easy templates: the author gives one factor's features, and these work out the change.

Each runs compiled if the author's function is a kernel, and as plain Python if not.
"""

import dis
import inspect
import itertools
import re
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from saltus.compiler.kernel import is_kernel, kernel
from saltus.compiler.layout import Array
from saltus.factors.adjacency import Adjacency, incidence
from saltus.factors.easy_gains import offering
from saltus.factors.features import Features
from saltus.factors.gains import Gains, checked_indices
from saltus.factors.template import Edges, FactorTemplate
from saltus.parts.picks import picking
from saltus.state.variables import Variables
from saltus.state.world import World

Size = int | Callable[[Any], int]
Pick = Callable[[Any], Variables]
Table = Callable[[Any], ArrayLike]


def check_features(name: str, features: Any, given: str) -> None:
    try:
        inspect.signature(features).bind(*given.split(", "))
    except TypeError:
        raise TypeError(f"the features of '{name}' must be a function of ({given})") from None
    if inspect.isfunction(features) and _returns_in_place_of_adding(features):
        raise TypeError(
            f"the features of '{name}' never use `out`. What they return is ignored: give it to "
            "out.add(0, value)"
        )


def _returns_in_place_of_adding(features: FunctionType) -> bool:
    code = features.__code__
    if not code.co_argcount or code.co_flags & inspect.CO_VARARGS or features.__defaults__:
        return False
    out, steps = code.co_varnames[code.co_argcount - 1], list(dis.get_instructions(code))
    # From Python 3.13 on, one instruction may load two locals.
    is_used = any(out in re.findall(r"\w+", step.argrepr) for step in steps)
    returns = (a for a, b in itertools.pairwise(steps) if b.opname == "RETURN_VALUE")
    return not is_used and any(each.argrepr != "None" for each in returns)


def easy_template(
    name: str, size: Size, features: Any, given: str, whole: Any, delta: Any, **more: Any
) -> FactorTemplate:
    check_features(name, features, given)
    if is_kernel(features):
        whole, delta = kernel(whole), kernel(delta)
    own_size = (lambda data: size(data.instance)) if callable(size) else size
    return FactorTemplate(name, own_size, whole, delta, **more)


def _offering(features: Any, call: Any) -> Any:
    return offering(kernel(call) if is_kernel(features) else call)


class _Unary(NamedTuple):
    instance: Any
    variables: Variables


@picking
def unary_factors(
    name: str,
    size: Size,
    features: Callable[[Any, int, int, Features], object],
    *,
    variables: Pick,
    domain: str | None = None,
) -> FactorTemplate:
    """One factor on each variable, with `features(instance, index, value, out)`."""

    def whole(world: World, data: _Unary, out: Features) -> None:
        for index in range(len(data.variables)):
            features(data.instance, index, data.variables[index], out)

    def delta(world: World, data: _Unary, out: Features) -> None:
        for index in data.variables.changed():
            out._sign = -1.0
            features(data.instance, index, data.variables.before(index), out)
            out._sign = 1.0
            features(data.instance, index, data.variables[index], out)

    def make(world: World, instance: Any) -> _Unary:
        return _Unary(instance, variables(instance))

    offer = _offering(features, lambda data, at, values, out: features(data, at, values[0], out))

    def gains(data: _Unary, weights: Array) -> Gains | None:
        each = np.arange(len(data.variables))
        found: Gains | None = offer(data.instance, weights, data.variables, each[:, None], each)
        return found

    given, more = "instance, index, value, out", {"data": make, "gains": gains, "domain": domain}
    return easy_template(name, size, features, given, whole, delta, **more)


class _Pairwise(NamedTuple):
    instance: Any
    variables: Variables
    factors: Array  # int32[factors, 3]: its two variables, and the number that its author knows
    start: Array  # int64[variables + 1], offsets into `other`
    other: Array  # int32, for each variable's factors: the far end, or ~it if that is on the left
    number: Array  # int32, beside `other`


def _pairwise(instance: Any, variables: Variables, pairs: Array, numbers: Array) -> _Pairwise:
    factors = np.column_stack([pairs.astype(np.int32, copy=False), numbers.astype(np.int32)])
    two_ended = factors[pairs[:, 0] != pairs[:, 1]]
    start, order = incidence(np.r_[factors[:, 0], two_ended[:, 1]], len(variables))
    other, number = np.r_[factors[:, 1], ~two_ended[:, 0]], np.r_[factors[:, 2], two_ended[:, 2]]
    return _Pairwise(instance, variables, factors, start, other[order], number[order])


def _pairwise_template(
    name: str, size: Size, features: Any, make: Any, strength: Table | None, domain: str | None
) -> FactorTemplate:
    def whole(world: World, data: _Pairwise, out: Features) -> None:
        for at in range(len(data.factors)):
            left, right = data.variables[data.factors[at, 0]], data.variables[data.factors[at, 1]]
            features(data.instance, data.factors[at, 2] + 0, left, right, out)

    def replace(data: _Pairwise, number: int, old: Any, new: Any, out: Features) -> None:
        out._sign = -1.0
        features(data.instance, number, old[0], old[1], out)
        out._sign = 1.0
        features(data.instance, number, new[0], new[1], out)

    if is_kernel(features):
        kernel(replace)

    def delta(world: World, data: _Pairwise, out: Features) -> None:
        cells, before, first = world._cells, world._before, data.variables._first
        for index in data.variables.changed():
            old, new = before[first + index] + 0, cells[first + index] + 0
            low, high = data.start[index], data.start[index + 1]
            others, numbers = data.other[low:high], data.number[low:high]
            for at in range(min(len(others), len(numbers))):  # so the index checks compile away
                on_left, number = others[at] >= 0, numbers[at] + 0
                other = first + (others[at] if on_left else ~others[at])
                was, now = before[other] + 0, cells[other] + 0
                if on_left:
                    replace(data, number, (old, was), (new, now), out)
                elif was == now:  # if both ends changed, the left one counts the factor
                    replace(data, number, (was, old), (now, new), out)

    def neighbours(data: _Pairwise, weights: Array) -> Edges:
        given = 1.0 if strength is None else strength(data.instance)
        each = np.broadcast_to(np.asarray(given, float), len(data.factors))
        return Edges(data.variables, data.factors[:, :2], each)

    offer = _offering(features, lambda data, at, two, out: features(data, at, two[0], two[1], out))

    def gains(data: _Pairwise, weights: Array) -> Gains | None:
        scopes, numbers = data.factors[:, :2], data.factors[:, 2]
        found: Gains | None = offer(data.instance, weights, data.variables, scopes, numbers)
        return found

    given = "instance, edge or index, left_value, right_value, out"
    more = {"data": make, "neighbours": neighbours, "gains": gains, "domain": domain}
    return easy_template(name, size, features, given, whole, delta, **more)


@picking
def pairwise_factors(
    name: str,
    size: Size,
    features: Callable[[Any, int, int, int, Features], object],
    *,
    variables: Pick,
    edges: Table,
    strength: Table | None = None,
    domain: str | None = None,
) -> FactorTemplate:
    """One factor on each edge, with `features(instance, edge, left_value, right_value, out)`.

    `edges(instance)` is int[edges, 2]. `strength(instance)` orders each variable's neighbours.
    """

    def make(world: World, instance: Any) -> _Pairwise:
        pairs = checked_indices(edges(instance), variables(instance))
        if pairs.size and pairs.shape[1:] != (2,):
            raise ValueError(f"edges must have the shape (edges, 2), not {pairs.shape}")
        pairs = pairs.reshape(-1, 2)
        return _pairwise(instance, variables(instance), pairs, np.arange(len(pairs)))

    return _pairwise_template(name, size, features, make, strength, domain)


@picking
def chain_factors(
    name: str,
    size: Size,
    features: Callable[[Any, int, int, int, Features], object],
    *,
    variables: Pick,
    sequence: Table | None = None,
    domain: str | None = None,
) -> FactorTemplate:
    """A factor on each variable and the one before: `features(instance, index, last, value, out)`.

    `sequence(instance)` labels each variable with its sequence. No factor joins two sequences.
    """

    def make(world: World, instance: Any) -> _Pairwise:
        count = len(variables(instance))
        labels = np.broadcast_to(0 if sequence is None else sequence(instance), count)
        index = np.flatnonzero(labels[1:] == labels[:-1]) + 1
        return _pairwise(instance, variables(instance), np.column_stack([index - 1, index]), index)

    return _pairwise_template(name, size, features, make, None, domain)


class _Joint(NamedTuple):
    instance: Any
    cells: Array  # int64[factors, arity]
    start: Array  # int64[cells + 1], offsets into `incident`
    incident: Array  # factors, once for each distinct cell that they join
    values: Array  # int64[arity], scratch
    kinds: list[Variables]  # by place


@kernel
def _read(data: _Joint, cells: Any, factor: int) -> Array:
    for position in range(len(data.values)):
        data.values[position] = cells[data.cells[factor, position]]
    return data.values


@kernel
def _first_changed(world: World, data: _Joint, factor: int) -> int:
    for position in range(len(data.values)):
        cell: int = data.cells[factor, position]
        if world._cells[cell] != world._before[cell]:
            return cell
    return -1


@picking
def joint_factors(
    name: str,
    size: Size,
    features: Callable[[Any, int, Array, Features], object],
    *,
    joins: Callable[[Any], Sequence[tuple[Variables, ArrayLike]]],
    domain: str | None = None,
) -> FactorTemplate:
    """Factors on any variables, with `features(instance, factor, values, out)`.

    `joins(instance)` has a pair for each place in a factor: the variables of its kind, and for
    each factor the index that stands there. `values` has one value for each place.
    """

    def whole(world: World, data: _Joint, out: Features) -> None:
        for factor in range(len(data.cells)):
            features(data.instance, factor, _read(data, world._cells, factor), out)

    def delta(world: World, data: _Joint, out: Features) -> None:
        for touch in range(world._touches):
            cell = world._touched[touch]
            for factor in data.incident[data.start[cell] : data.start[cell + 1]]:
                if _first_changed(world, data, factor) == cell:  # so each factor counts once
                    out._sign = -1.0
                    features(data.instance, factor, _read(data, world._before, factor), out)
                    out._sign = 1.0
                    features(data.instance, factor, _read(data, world._cells, factor), out)

    def make(world: World, instance: Any) -> _Joint:
        places = list(joins(instance))
        columns = [v._first + checked_indices(each, v).astype(np.int64) for v, each in places]
        cells = np.column_stack(columns)
        codes = np.unique(cells * len(cells) + np.arange(len(cells))[:, None])
        cell, factor = np.divmod(codes, max(len(cells), 1))
        start, order = incidence(cell, len(world._cells))
        scratch, kinds = np.zeros(cells.shape[1], np.int64), [v for v, _ in places]
        return _Joint(instance, cells, start, factor[order], scratch, kinds)

    offer = offering(features)

    def gains(data: _Joint, weights: Array) -> Gains | None:
        kind, numbers = data.kinds[0], np.arange(len(data.cells))
        if any(each is not kind for each in data.kinds) or kind._members >= 0:
            return None
        return offer(data.instance, weights, kind, data.cells - kind._first, numbers)

    more = {"data": make, "gains": gains, "_joins": _joint_edges, "domain": domain}
    return easy_template(
        name, size, features, "instance, factor, values, out", whole, delta, **more
    )


def _joint_edges(data: _Joint) -> list[Edges]:
    found = []
    for kind in {id(each): each for each in data.kinds}.values():
        pairs = Adjacency.pairs_in(
            data.cells[:, [each is kind for each in data.kinds]] - kind._first
        )
        found.append(Edges(kind, pairs, np.ones(len(pairs))))
    return found
