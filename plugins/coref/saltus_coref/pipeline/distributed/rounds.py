"""From edges to entities, in rounds.

The first round sends whole components to shards, and is the last unless one had to be split. An
edge is *open* until its two records have been in one shard. In each later round, every entity with
an open edge moves to join its likeliest neighbour, and they are resolved again.
"""

import itertools
import time
from typing import NamedTuple

import attrs
import numpy as np

from saltus_coref.domain.clustering import POSSIBLE, sweeps_for
from saltus_coref.domain.starting import STRONG
from saltus_coref.matching.arrays import Array, among
from saltus_coref.matching.scoring.matcher import LIKELY
from saltus_coref.pipeline.distributed.batch import Batch
from saltus_coref.pipeline.distributed.grouping import NO_GROUP, Groups, group
from saltus_coref.pipeline.distributed.scoring import Edges
from saltus_coref.pipeline.distributed.shard import Method, resolve_shard, ties_of
from saltus_coref.pipeline.distributed.shuffle import Shuffle
from saltus_coref.pipeline.distributed.tasks import Homes, Tasks

LADDER = (POSSIBLE, LIKELY, STRONG)  # the log odds that tie a component, and then its pieces
WIDE_ROUNDS, ROUNDS = 3, 24  # after the wide ones, only likely edges stay open


class State(NamedTuple):
    """Of one part."""

    entity: Array  # int32[rows]: the lowest name in each one's entity, or -1 for a copy
    confidence: Array  # float32[rows]
    misplaced: Array  # float32[rows]
    is_open: Array  # bool[edges]


class Resolved(NamedTuple):
    states: Shuffle  # a spill
    misplaced: float
    samples: int
    rounds: int
    finished: bool


class _Round(NamedTuple):
    number: int
    homes: Homes
    records: Shuffle  # to the shards
    edges: Shuffle
    entities: Shuffle  # and back
    still_open: Shuffle
    ties: Shuffle


def resolve_rounds(
    tasks: Tasks, batches: Shuffle, edges: Shuffle, method: Method, largest: int
) -> Resolved:
    """A shard has about `largest` records, and so has a group at most."""
    homes, states, samples = tasks.homes, tasks.spill(), 0
    tasks.each(_start_apart, homes, batches, edges, states)
    groups = group(tasks, edges, LADDER, largest)
    sweeps = sweeps_for(groups.records)
    method = method._replace(budget=attrs.evolve(method.budget, sweeps=sweeps))
    for number in itertools.count():
        finished = time.time() <= method.budget.deadline
        if not groups.records or number == ROUNDS or (number and not finished):
            break
        shards = -(-groups.records // largest)
        shuffle = [tasks.shuffle(receivers=shards) for _ in range(2)]
        shuffle += [tasks.shuffle(senders=shards) for _ in range(3)]
        turn = _Round(number, homes, *shuffle)
        tasks.each(_send_to_shards, turn, batches, edges, states, groups, largest)
        samples += sum(tasks.each(_resolve_shards, turn, method, count=shards))
        old, states, ties = states, tasks.spill(), tasks.spill()
        more = any(tasks.each(_take_entities, turn, old, states, ties))
        for used in (*shuffle, old, groups.labels):
            used.discard()
        groups = group(tasks, ties, [0.0], largest) if more else groups._replace(records=0)
    return Resolved(states, sum(tasks.each(_misplaced, states)), samples, number, finished)


def _misplaced(at: int, states: Shuffle) -> float:
    return float(State(*states.read(at)).misplaced.sum())


def _start_apart(at: int, homes: Homes, batches: Shuffle, edges: Shuffle, states: Shuffle) -> None:
    names, log_odds = Batch(*batches.read(at)).name, Edges(*edges.read(at)).log_odds
    entity = np.full_like(homes.names(at), -1)
    entity[homes.places(at, names)] = names
    sure = np.ones(len(entity), np.float32)
    states.keep(at, *State(entity, sure, 1 - sure, log_odds > LADDER[0]))


def _scattered(values: Array, salt: int) -> Array:
    mixed = (values.astype(np.uint64) + np.uint64(salt << 32)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0xBF58476D1CE4E5B9)
    scattered: Array = (mixed >> np.uint64(33)).astype(np.int64)
    return scattered


def _send_to_shards(
    at: int,
    turn: _Round,
    batches: Shuffle,
    edges: Shuffle,
    states: Shuffle,
    groups: Groups,
    largest: int,
) -> None:
    batch, own, state = Batch(*batches.read(at)), Edges(*edges.read(at)), State(*states.read(at))
    (label,) = groups.labels.read(at)
    shard, split = _scattered(label, 0), among(label, groups.large)
    # A group that is still too large is dealt out by entity, and differently in each round.
    pieces = -(-groups.sizes[np.searchsorted(groups.large, label[split])] // largest)
    shard[split] += _scattered(state.entity[split], turn.number + 1) % pieces
    shard %= turn.records.receivers
    rows = turn.homes.places(at, batch.name)
    going = np.flatnonzero(label[rows] != NO_GROUP)
    turn.records.post(at, batch.split(going[e] for e in turn.records.sorted(shard[rows[going]])))
    rows = turn.homes.places(at, own.own)
    going = np.flatnonzero(label[rows] != NO_GROUP)
    turn.edges.send(at, shard[rows[going]], going, state.is_open[going], *own.where(going))


def _resolve_shards(shard: int, turn: _Round, method: Method) -> int:
    batch, homes = Batch(*turn.records.receive(shard)), turn.homes
    place, is_open, *arrays = turn.edges.receive(shard)
    edges = Edges(*arrays)
    found = resolve_shard(batch, edges, method)
    entity, confidence = batch.name[found.label], found.confidence.astype(np.float32)
    turn.entities.send(shard, homes.of(batch.name), batch.name, entity, confidence, found.misplaced)
    is_open &= ~among(edges.other, batch.name)
    if turn.number + 1 >= WIDE_ROUNDS:
        is_open &= edges.log_odds > LIKELY
    turn.still_open.send(shard, homes.of(edges.own[is_open]), place[is_open])
    ties = ties_of(batch.name, entity, edges.where(is_open))
    turn.ties.send(shard, homes.of(ties[:, 0]), *ties.T)
    return found.samples


def _take_entities(at: int, turn: _Round, old: Shuffle, states: Shuffle, ties: Shuffle) -> int:
    state, (names, entity, confidence, misplaced) = State(*old.read(at)), turn.entities.receive(at)
    rows = turn.homes.places(at, names)
    state.entity[rows], state.misplaced[rows] = entity, misplaced
    # A later round no longer sees the rivals that an earlier one did.
    state.confidence[rows] = np.minimum(state.confidence[rows], confidence)
    state.is_open[:] = False
    state.is_open[turn.still_open.receive(at)[0]] = True
    states.keep(at, *state)
    own, other = turn.ties.receive(at)
    ties.keep(at, own, other, np.ones(len(own), np.float32))
    return len(own)
