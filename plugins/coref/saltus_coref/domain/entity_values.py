"""Factors on the values that an entity holds: one sex, one birth date and one identifier.

A pair's odds already weigh its own differences, so those count only in entities of three or more.
There a record with blanks can match two that contradict each other. A user's rule counts in any.
"""

from collections.abc import Sequence

import numpy as np

from saltus import FactorTables, Features, World, kernel
from saltus_coref.domain.graph import Graph
from saltus_coref.matching.arrays import Array
from saltus_coref.matching.kinds.catalogue import Role
from saltus_coref.matching.records.column import Column
from saltus_coref.matching.text.letters import Texts
from saltus_coref.matching.text.terms import cell_hashes

ROLES = ((Role.SEX,), (Role.BORN,), (Role.IDENTIFIER, Role.DOI))  # of each feature's column
WEIGHTS = (-1.5, -0.5, -0.5)  # of each value beyond the first. Dates and numbers have slips.
SMALLEST = 3  # records


def values_of(texts: Texts, columns: Sequence[Column]) -> Array:
    """Return int64[records, features]: hashes, or 0 for blanks. With no such column it is empty."""
    roles = [each.role for each in columns]
    fields = [next((roles.index(r) for r in own if r in roles), -1) for own in ROLES]
    out = np.zeros((texts.records, len(ROLES) * (max(fields) >= 0)), np.int64)
    for at, field in enumerate(fields):
        if field >= 0:
            out[:, at] = cell_hashes(texts, field)
    return out


@kernel
def _note(seen: Array, count: int, value: int) -> int:
    """Add a value to those seen, up to as many as fit, and return their number."""
    for at in range(count):
        if seen[at] == value:
            return count
    if value == 0 or count == len(seen):
        return count
    seen[count] = value
    return count + 1


@kernel
def _extra_values(graph: Graph, cluster: int, column: int, rules: bool, before: bool) -> int:
    clusters, label, count = graph.clusters, graph.clusters.items, 0
    values = graph.agreed if rules else graph.values
    size = clusters.groups.before(cluster) if before else clusters.size(cluster)
    if size < (2 if rules else SMALLEST):
        return 0
    for mention in clusters.members(cluster):
        if not before or label.before(mention) == cluster:
            count = _note(graph.seen, count, values[mention, column])
    if before:
        for mention in label.changed():
            if label.before(mention) == cluster:
                count = _note(graph.seen, count, values[mention, column])
    return max(count - 1, 0)


@kernel
def _add(graph: Graph, cluster: int, rules: bool, before: bool, features: Features) -> None:
    """Add a cluster's features, or take off those that it had before. All rules share one."""
    for column in range(graph.agreed.shape[1] if rules else graph.values.shape[1]):
        extra = _extra_values(graph, cluster, column, rules, before)
        features.add(0 if rules else column, -extra if before else extra)


@kernel
def _add_change(graph: Graph, rules: bool, features: Features) -> None:
    label = graph.clusters.items
    for mention in label.changed():
        for side in range(2):
            cluster = label.before(mention) if side else label[mention]
            if not graph.marks[cluster]:
                graph.marks[cluster] = True
                for turn in range(2):
                    _add(graph, cluster, rules, turn == 1, features)
    for mention in label.changed():
        graph.marks[label.before(mention)] = graph.marks[label[mention]] = False


@kernel
def features_of(world: World, graph: Graph, features: Features) -> None:
    for cluster in range(len(graph.clusters.groups)):
        _add(graph, cluster, False, False, features)


@kernel
def feature_delta(world: World, graph: Graph, features: Features) -> None:
    if graph.values.shape[1]:
        _add_change(graph, False, features)


@kernel
def rule_features(world: World, graph: Graph, features: Features) -> None:
    for cluster in range(len(graph.clusters.groups)):
        _add(graph, cluster, True, False, features)


@kernel
def rule_delta(world: World, graph: Graph, features: Features) -> None:
    _add_change(graph, True, features)


def gains(graph: Graph, weights: Array) -> list[FactorTables] | None:
    """A gain table cannot hold this factor, so there is one only where it has nothing to say."""
    return None if graph.values.shape[1] else []
