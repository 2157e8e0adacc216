"""Pairwise F1, pairwise accuracy, B-cubed and cluster recall, of any partition.

Each is a formula over sums, across clusters, of five terms. Those are cached, so a move costs
only the clusters that it touches.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from saltus.compiler.kernel import kernel
from saltus.compiler.layout import Array
from saltus.metrics.metric import Metric, Truth, known_truth
from saltus.parts.picks import picking
from saltus.state.caches import FloatCache
from saltus.state.partition import Partition
from saltus.state.world import World

FOUND, RIGHT, PRECISION, RECALL, EXACT = range(5)
TERMS = 5
F1, ACCURACY, B_CUBED, CLUSTER_RECALL = range(4)
NAMES = ("pairwise-f1", "pairwise-accuracy", "b-cubed", "cluster-recall")


class Contingency(NamedTuple):
    clusters: Partition
    formula: int
    entity: Array  # int64[items], the truth
    entity_size: Array  # int64[entities]
    true_pairs: int
    cached: FloatCache  # TERMS for each cluster, then their sums
    shared: Array  # int64[entities], all 0 between calls
    visited: Array  # bool[clusters], all False between calls
    terms: Array  # float[TERMS], scratch
    sums: Array  # float[TERMS], scratch


@kernel
def _count(table: Contingency, cluster: int) -> None:
    """Put one cluster's terms in `table.terms`."""
    members, terms = table.clusters.members(cluster), table.terms
    terms[:] = 0.0
    terms[FOUND] = len(members) * (len(members) - 1) // 2
    for item in members:
        table.shared[table.entity[item]] += 1
    for item in members:
        entity = table.entity[item]
        shared, table.shared[entity] = table.shared[entity], 0
        if shared > 0:
            terms[RIGHT] += shared * (shared - 1) // 2
            terms[PRECISION] += shared * shared / len(members)
            terms[RECALL] += shared * shared / table.entity_size[entity]
            terms[EXACT] += shared == len(members) and shared == table.entity_size[entity]


@kernel
def _formula(table: Contingency) -> float:
    sums, items = table.sums, len(table.entity)
    claimed = sums[FOUND] + table.true_pairs
    result: float = sums[EXACT] / len(table.entity_size)
    if table.formula == F1:
        result = 2 * sums[RIGHT] / claimed if claimed > 0 else 1.0
    elif table.formula == ACCURACY:
        result = 1 - (claimed - 2 * sums[RIGHT]) / max(items * (items - 1) // 2, 1)
    elif table.formula == B_CUBED:
        result = 2 * sums[PRECISION] * sums[RECALL] / (sums[PRECISION] + sums[RECALL]) / items
    return result


@kernel
def value(world: World, table: Contingency) -> float:
    table.sums[:] = 0.0
    for cluster in range(len(table.entity)):
        _count(table, cluster)
        for term in range(TERMS):
            table.sums[term] += table.terms[term]
    return _formula(table)


@kernel
def _refresh(table: Contingency, cluster: int) -> None:
    """Recount a cluster, and carry the difference into `table.sums`."""
    _count(table, cluster)
    for term in range(TERMS):
        old = table.cached[cluster * TERMS + term]
        if table.terms[term] != old:
            table.sums[term] += table.terms[term] - old
            table.cached[cluster * TERMS + term] = table.terms[term]


@kernel
def _store_sums(table: Contingency) -> None:
    for term in range(TERMS):
        table.cached[len(table.entity) * TERMS + term] = table.sums[term]


@kernel
def reset(world: World, table: Contingency) -> None:
    for cluster in range(len(table.entity)):
        _refresh(table, cluster)
    value(world, table)
    _store_sums(table)


@kernel
def delta(world: World, table: Contingency) -> float:
    label = table.clusters.items
    for term in range(TERMS):
        table.sums[term] = table.cached[len(table.entity) * TERMS + term]
    before, moved = _formula(table), label.changed()
    for item in moved:
        for cluster in (label.before(item), label[item]):
            if not table.visited[cluster]:
                table.visited[cluster] = True
                _refresh(table, cluster)
    for item in moved:
        table.visited[label.before(item)] = table.visited[label[item]] = False
    _store_sums(table)
    return _formula(table) - before


@picking
def partition_metrics(
    *, partition: Callable[[Any], Partition], truth: Truth, domain: str | None = None
) -> list[Metric]:
    """Return four metrics that compare a partition with true labels, one for each item.

    They are pairwise-f1, pairwise-accuracy, b-cubed and cluster-recall. Only the equality of
    labels matters. `truth(instance)` may return None, if the data have no labels.
    """

    def maker(formula: int) -> Callable[[World, Any], Contingency]:
        def make(world: World, instance: Any) -> Contingency:
            clusters = partition(instance)
            labels = known_truth(truth(instance), len(clusters.items))
            _, entity, sizes = np.unique(labels, return_inverse=True, return_counts=True)
            pairs, count = int((sizes * (sizes - 1) // 2).sum()), len(entity)
            cached = FloatCache(world, (count + 1) * TERMS)
            scratch = np.zeros_like(sizes), np.zeros(count, bool), np.zeros(TERMS), np.zeros(TERMS)
            return Contingency(clusters, formula, entity, sizes, pairs, cached, *scratch)

        return make

    return [
        Metric(name, value, delta, reset=reset, data=maker(formula), domain=domain)
        for formula, name in enumerate(NAMES)
    ]
