"""The two bridging templates. Each has a factor on every kept pair that shares a cluster.

A pair's features are remembered beside the stamps of its two labellings. So a change of cluster
compares no tokens, and a change of label compares one citation with its own cluster.
"""

from typing import Any, NamedTuple

import numpy as np

from saltus import Features, IntCache, World, kernel, unchecked_kernel
from saltus_citations.agreement import aligned_row, field_row, field_width
from saltus_citations.alignment import FULL, Array
from saltus_citations.links import Links

FIELD_UNIT = 0.3 / FULL  # smaller features learn more slowly, and a few papers cannot sway them
LAST_STAMP = 2**31 - 1


class Bridge(NamedTuple):
    links: Links
    by_field: bool
    unit: float  # what 1 in a row is worth
    rows: Array  # uint8[pairs + 1, features]; the last is scratch
    row_stamps: Array  # int32[pairs, 2], of the labellings that each row was made from
    stamp: IntCache  # for each citation; a new labelling gets a new one
    clock: Array  # int64[1], the latest stamp
    relabelled: Array  # bool[citations], all False between calls
    is_touched: Array  # the same
    touched: Array  # int64[citations], scratch
    sums: Array  # float[4 * labels], scratch
    total: Array  # float[features], scratch


def _bridge(world: World, links: Links, by_field: bool, unit: float, width: int) -> Bridge:
    pairs, count = len(links.alignment.pairs), len(links.alignment.length)
    memory = np.zeros((pairs + 1, width), np.uint8), np.full((pairs, 2), -1, np.int32)
    stamps = IntCache(world, count), np.zeros(1, np.int64)
    marks = np.zeros(count, bool), np.zeros(count, bool), np.zeros(count, np.int64)
    scratch = np.zeros(4 * links.label_count), np.zeros(width)
    return Bridge(links, by_field, unit, *memory, *stamps, *marks, *scratch)


def fields(world: World, joint: Any) -> Bridge:
    return _bridge(world, joint.bridge, True, FIELD_UNIT, field_width(joint.bridge))


def aligned(world: World, joint: Any) -> Bridge:
    return _bridge(world, joint.bridge, False, 1.0, 1)


def size(bridge: Bridge) -> int:
    return len(bridge.total)


@kernel
def _restamp(bridge: Bridge, citation: int) -> None:
    bridge.clock[0] = (bridge.clock[0] + 1) & LAST_STAMP
    bridge.stamp[citation] = bridge.clock[0]


@kernel
def reset(world: World, bridge: Bridge) -> None:
    for citation in range(len(bridge.stamp)):
        _restamp(bridge, citation)


@kernel
def _compare(bridge: Bridge, pair: int, before: bool, place: int) -> None:
    if bridge.by_field:
        field_row(bridge.links, pair, before, bridge.sums, bridge.rows[place])
    else:
        aligned_row(bridge.links, pair, before, bridge.rows[place])


@unchecked_kernel
def _add(bridge: Bridge, pair: int, place: int, times: float) -> None:
    row, total = bridge.rows[place], bridge.total
    for at in range(len(total)):
        total[at] += times * row[at]
    if not bridge.by_field:  # the matcher has paid for the first parse's disagreements already
        total[0] -= times * bridge.links.at_start[pair]


@kernel
def _emit(bridge: Bridge, out: Features) -> None:
    for at in range(len(bridge.total)):
        if bridge.total[at] != 0:
            out.add(at, bridge.total[at] * bridge.unit)
            bridge.total[at] = 0


@kernel
def features(world: World, bridge: Bridge, out: Features) -> None:
    pairs, cluster = bridge.links.alignment.pairs, bridge.links.clusters.items
    for pair in range(len(pairs)):
        if cluster[pairs[pair, 0]] == cluster[pairs[pair, 1]]:
            _compare(bridge, pair, False, len(pairs))
            _add(bridge, pair, len(pairs), bridge.links.stands_for[pair])
    _emit(bridge, out)


@kernel
def _count(bridge: Bridge, pair: int, old_labels: bool, sign: int) -> None:
    """Add a pair's features. Those under new labels may not last, so they are not kept."""
    pairs, stamps = bridge.links.alignment.pairs, bridge.row_stamps
    left, right = bridge.stamp[pairs[pair, 0]], bridge.stamp[pairs[pair, 1]]
    place = pair if old_labels else len(pairs)
    if not old_labels or stamps[pair, 0] != left or stamps[pair, 1] != right:
        _compare(bridge, pair, old_labels, place)
        if old_labels:
            stamps[pair, 0], stamps[pair, 1] = left, right
    _add(bridge, pair, place, sign * bridge.links.stands_for[pair])


@kernel
def _touch(bridge: Bridge, citation: int, count: int) -> int:
    if bridge.is_touched[citation]:
        return count
    bridge.is_touched[citation], bridge.touched[count] = True, citation
    return count + 1


@kernel
def delta(world: World, bridge: Bridge, out: Features) -> None:
    links, cluster, count = bridge.links, bridge.links.clusters.items, 0
    for token in links.label.changed():
        bridge.relabelled[links.citation[token]] = True
        count = _touch(bridge, links.citation[token], count)
    for citation in cluster.changed():
        count = _touch(bridge, citation, count)
    for citation in bridge.touched[:count]:
        old, new = cluster.before(citation), cluster[citation]
        for edge in range(links.start[citation], links.start[citation + 1]):
            other = links.other[edge]
            was, now = cluster.before(other) == old, cluster[other] == new
            if not (was or now) or (bridge.is_touched[other] and other < citation):
                continue
            relabelled = bridge.relabelled[citation] or bridge.relabelled[other]
            signs = (-int(was), int(now)) if relabelled else (int(now) - int(was), 0)
            for state in range(2):
                if signs[state] != 0:
                    _count(bridge, links.pair[edge], state == 0, signs[state])
    for citation in bridge.touched[:count]:
        if bridge.relabelled[citation]:
            _restamp(bridge, citation)
        bridge.relabelled[citation] = bridge.is_touched[citation] = False
    _emit(bridge, out)
