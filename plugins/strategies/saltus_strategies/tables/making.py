"""Makes one gain table of what a model's templates offer."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from saltus import Adjacency, FactorTables, World
from saltus_strategies.fields import Array
from saltus_strategies.tables.group_table import GroupTable, Level
from saltus_strategies.tables.value_table import ValueTable


def _joined(arrays: list[Array]) -> Array:
    filled = [each for each in arrays if len(each)] or arrays
    return filled[0] if len(filled) == 1 else np.concatenate(filled)


def make_table(world: World, offers: Sequence[Any]) -> GroupTable | ValueTable | None:
    if len(set(map(type, offers))) != 1:
        return None
    if isinstance(offers[0], FactorTables):
        tables = [(each.scopes, each.scores) for each in offers if len(each.scopes)]
        return ValueTable(offers[0].variables, tables, world)
    count = len(offers[0].partition.items)
    massive = [(e.mass, e.repulsion) for e in offers if e.mass is not None and e.mass.any()]
    if len(massive) > 2:
        return None
    (mass, repulsion), (skew, skew_repulsion) = [*massive, *[(np.zeros(count), 0.0)] * 2][:2]
    pairs, weights = (_joined([getattr(e, name) for e in offers]) for name in ("pairs", "weights"))
    level = Level(Adjacency.of(count, pairs, weights), mass, skew, np.ones(count, np.int32))
    by_size = sum((e.by_size for e in offers if e.by_size is not None), np.zeros(count + 1))
    return GroupTable(offers[0].partition, level, (repulsion, skew_repulsion), by_size, world)
