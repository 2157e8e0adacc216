"""The easy template for factors on a group's total, such as a bin's load."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from saltus.compiler.kernel import is_kernel, kernel
from saltus.compiler.layout import Array
from saltus.factors.easy import Size, Table, easy_template
from saltus.factors.features import FeatureLog, Features
from saltus.factors.gains import Affinities
from saltus.factors.template import FactorTemplate
from saltus.parts.picks import picking
from saltus.state.caches import FloatCache, IntCache
from saltus.state.partition import Partition
from saltus.state.world import World

PROBES = 200  # totals at which a score must lie on one parabola, to count as quadratic


class _Totals(NamedTuple):
    instance: Any
    partition: Partition
    amount: Array  # float64[items]
    total: FloatCache
    members: IntCache  # follows `total` item by item, where the partition is a whole move ahead


@kernel
def _add_up(data: _Totals) -> Array:
    totals = np.zeros(len(data.amount))
    for item in range(len(totals)):
        totals[data.partition.items[item]] += data.amount[item]
    return totals


@kernel
def _reset(world: World, data: _Totals) -> None:
    for group, total in enumerate(_add_up(data)):
        if data.total[group] != total or data.members[group] != data.partition.groups[group]:
            data.total[group], data.members[group] = total, data.partition.groups[group]


@picking
def total_factors(
    name: str,
    size: Size,
    features: Callable[[Any, float, Features], object],
    *,
    partition: Callable[[Any], Partition],
    amount: Table,
    domain: str | None = None,
) -> FactorTemplate:
    """One factor on each group that has items, with `features(instance, total, out)`.

    `amount(instance)` has a number for each item, and `total` is the sum of the group's.
    """

    def whole(world: World, data: _Totals, out: Features) -> None:
        for group, total in enumerate(_add_up(data)):
            if data.partition.groups[group]:
                features(data.instance, total, out)

    def shift(data: _Totals, group: int, item: int, sign: int, out: Features) -> None:
        if data.members[group]:
            out._sign = -1.0
            features(data.instance, data.total[group], out)
            out._sign = 1.0
        data.members[group] += sign
        if data.members[group]:
            data.total[group] += sign * data.amount[item]
            features(data.instance, data.total[group], out)
        else:
            data.total[group] = 0.0

    if is_kernel(features):
        kernel(shift)

    def delta(world: World, data: _Totals, out: Features) -> None:
        items = data.partition.items
        for item in items.changed():
            shift(data, items.before(item), item, -1, out)
            shift(data, items[item], item, 1, out)

    def make(world: World, instance: Any) -> _Totals:
        own, amounts = partition(instance), np.array(amount(instance), float)
        if amounts.shape != (count := len(own.items),) or not np.isfinite(amounts).all():
            raise ValueError(f"amount must have a finite number for each of the {count} items")
        return _Totals(instance, own, amounts, FloatCache(world, count), IntCache(world, count))

    def gains(data: _Totals, weights: Array) -> Affinities | None:
        out = Features(weights, 0, len(weights), FeatureLog())

        def score(total: float) -> float:
            out._open()
            features(data.instance, total, out)
            return out._priced()

        try:
            return _as_affinities(data, score)
        except Exception:
            return None  # it was asked about totals that the search may never give it

    more = {"data": make, "reset": _reset, "gains": gains, "domain": domain}
    return easy_template(name, size, features, "instance, total, out", whole, delta, **more)


def _as_affinities(data: _Totals, score: Callable[[float], float]) -> Affinities | None:
    """A quadratic in the total is a cost for each pair of items, and one for each group."""
    least, most = data.amount.clip(max=0).sum(), data.amount.clip(min=0).sum()
    step = 2.0 ** np.floor(np.log2((most - least or 1.0) / 2))  # a power of 2 divides exactly
    constant, near, far = score(0.0), score(step), score(2 * step)
    square = (far - 2 * near + constant) / (2 * step**2)
    linear = (near - constant) / step - square * step
    shares = np.r_[np.linspace(0, 1, PROBES // 2), np.geomspace(1e-9, 1, PROBES // 2)]
    totals = np.unique(np.r_[least * shares, most * shares])
    terms = np.array([np.full(len(totals), constant), linear * totals, square * totals**2])
    error = np.abs([score(each) for each in totals] - terms.sum(axis=0))
    if not np.isfinite(terms).all() or not (error <= 1e-9 * np.abs(terms).sum(axis=0)).all():
        return None
    by_size = np.r_[0.0, np.full(len(data.amount), constant)] if constant else None
    mass = data.amount if square else None
    return Affinities(data.partition, mass=mass, repulsion=-2 * square, by_size=by_size)
