"""Makes one gain table of what a model's templates offer, and keeps it in step with the world."""

import hashlib
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from saltus.compiler.kernel import kernel
from saltus.compiler.layout import Array
from saltus.factors.adjacency import adjacency_of
from saltus.factors.gains import Affinities, FactorTables
from saltus.factors.group_table import GroupTable, Level
from saltus.factors.value_table import ValueTable
from saltus.state.effort import Effort
from saltus.state.variables import Variables
from saltus.state.world import World, value_in

Table = GroupTable | ValueTable
Offer = Affinities | FactorTables


def checked_indices(table: Any, variables: Variables) -> Array:
    indices = np.asarray(table)
    if indices.size and indices.dtype.kind not in "iu":
        raise TypeError(f"indices must be integers, not {indices.dtype}")
    if indices.size and not 0 <= indices.min() <= indices.max() < len(variables):
        raise IndexError(f"a factor joins a {variables._kind} outside 0..{len(variables) - 1}")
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


def fingerprint(offers: Sequence[Any]) -> bytes:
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


def _joined(arrays: list[Array]) -> Array:
    filled = [each for each in arrays if len(each)] or arrays
    return filled[0] if len(filled) == 1 else np.concatenate(filled)


def make_table(offers: Sequence[Any], effort: Effort) -> Table | None:
    """Return None unless all the offers are about the same variables."""
    if len({id(getattr(each, "partition", None) or each.variables) for each in offers}) != 1:
        return None
    if isinstance(offers[0], FactorTables):
        tables = [(each.scopes, each.scores) for each in offers if len(each.scopes)]
        return ValueTable(offers[0].variables, tables, effort)
    count = len(offers[0].partition.items)
    massive = [(e.mass, e.repulsion) for e in offers if e.mass is not None and e.mass.any()]
    if len(massive) > 2:
        return None
    (mass, repulsion), (skew, skew_repulsion) = [*massive, *[(np.zeros(count), 0.0)] * 2][:2]
    pairs, weights = (_joined([getattr(e, name) for e in offers]) for name in ("pairs", "weights"))
    level = Level(adjacency_of(count, pairs, weights), mass, skew, np.ones(count, np.int32))
    by_size = sum((e.by_size for e in offers if e.by_size is not None), np.zeros(count + 1))
    return GroupTable(offers[0].partition, level, (repulsion, skew_repulsion), by_size, effort)


@kernel
def catch_up(world: World, table: Table) -> float:
    """Commit what has changed since the last checkpoint, and return its score."""
    items, total = table.items, 0.0
    for at in range(world._touches):
        cell = world._touched[at]
        item, value = cell - items._first, world._cells[cell] + 0
        if items._holds(cell) and table.value(item) != value:
            total += table.gain(item, value)
            table.commit(item, value)
    return total


@kernel
def roll_back(world: World, table: Table, mark: Array) -> None:
    """Commit the values that undoing the journal to `mark[0]` is about to restore."""
    items, journal = table.items, world._journal
    for at in range(journal.length - 1, mark[0] - 1, -1):
        cell, value = journal.items[at] >> 32, value_in(journal.items[at])
        if items._holds(cell) and table.value(cell - items._first) != value:
            table.commit(cell - items._first, value)
