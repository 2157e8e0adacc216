"""The easy template for any function of a whole list."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from saltus.compiler.kernel import is_kernel, kernel
from saltus.compiler.layout import Array
from saltus.factors.easy import Size, check_features
from saltus.factors.features import Features
from saltus.factors.list_costs import Pick
from saltus.factors.template import FactorTemplate
from saltus.parts.picks import picking
from saltus.state.edits import Edits
from saltus.state.links import NONE
from saltus.state.lists import REVERSE, Lists
from saltus.state.world import World


class _Whole(NamedTuple):
    instance: Any
    lists: Lists
    items: Array  # int64[count], scratch


@kernel
def _spell_out(data: _Whole, number: int, kind: int, first: int, second: int) -> Any:
    """Return a list's items as an edit would leave them. The kind NONE leaves them as they are."""
    lists, items, length = data.lists, data.items, 0
    place = head = lists.count + number
    start = stop = 0
    while True:
        if place != head and not (place == first and kind != REVERSE):
            items[length] = place
            length += 1
        if kind == REVERSE and place in (first, second):
            start, stop = stop, length
        elif kind != REVERSE and place == second:
            items[length] = first
            length += 1
        place = lists._links.step(place, 0)
        if place == head:
            break
    for at in range((stop - start) // 2):
        items[start + at], items[stop - 1 - at] = items[stop - 1 - at], items[start + at]
    lists._world.spend(4 * length)
    return items[:length]


@picking
def list_factors(
    name: str,
    size: Size,
    features: Callable[[Any, int, Array, Features], object],
    *,
    lists: Pick,
    domain: str | None = None,
) -> FactorTemplate:
    """One factor on each list, with `features(instance, number, items, out)`.

    `items` are the list's, in order, and may be none. A change reads its lists twice.
    """
    check_features(name, features, "instance, number, items, out")

    def whole(world: World, data: _Whole, out: Features) -> None:
        for number in range(data.lists.lists):
            features(data.instance, number, _spell_out(data, number, NONE, NONE, NONE), out)

    def rate(world: World, data: _Whole, edits: Edits, out: Features) -> None:
        is_batched, out._batched = out._batched, False
        for at in range(edits.start, edits.stop):
            kind, first, second = edits._row(at)
            old = data.lists._list_of(first)
            new = NONE if second == NONE else data.lists._list_of(second)
            if is_batched:
                out._open()
            for number in (old, NONE if new == old else new):
                if number != NONE:
                    out._sign = -1.0
                    features(data.instance, number, _spell_out(data, number, NONE, NONE, NONE), out)
                    out._sign = 1.0
                    features(
                        data.instance, number, _spell_out(data, number, kind, first, second), out
                    )
            if is_batched:
                out._gains[at] += out._priced()
        out._batched = is_batched

    def make(world: World, instance: Any) -> _Whole:
        own = lists(instance)
        own.is_directed = 1
        return _Whole(instance, own, np.zeros(own.count, np.int64))

    if is_kernel(features):
        whole, rate = kernel(whole), kernel(rate)
    own_size = (lambda data: size(data.instance)) if callable(size) else size
    return FactorTemplate(
        name,
        own_size,
        whole,
        edits=lambda data: data.lists.edits,
        rate=rate,
        data=make,
        domain=domain,
    )
