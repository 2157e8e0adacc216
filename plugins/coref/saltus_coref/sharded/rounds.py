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

from saltus_coref.arrays import Array, among
from saltus_coref.odds.matcher import LIKELY
from saltus_coref.sampling import POSSIBLE, STRONG, sweeps_for
from saltus_coref.sharded.batch import Batch
from saltus_coref.sharded.grouping import NO_GROUP, Groups, group
from saltus_coref.sharded.mail import Mail
from saltus_coref.sharded.scoring import Edges
from saltus_coref.sharded.shard import Method, resolve_shard, ties_of
from saltus_coref.sharded.stages import Homes, Stages

LADDER = (POSSIBLE, LIKELY, STRONG)  # the log odds that tie a component, and then its pieces
WIDE_ROUNDS, ROUNDS = 3, 24  # after the wide ones, only likely edges stay open


class State(NamedTuple):
    """Of one part."""

    entity: Array  # int32[rows]: the lowest name in each one's entity, or -1 for a copy
    confidence: Array  # float32[rows]
    is_open: Array  # bool[edges]


class Resolved(NamedTuple):
    states: Mail  # a shelf
    samples: int
    rounds: int
    finished: bool


class _Round(NamedTuple):
    number: int
    homes: Homes
    records: Mail  # to the shards
    edges: Mail
    entities: Mail  # and back
    still_open: Mail
    ties: Mail


def resolve_rounds(
    stages: Stages, batches: Mail, edges: Mail, method: Method, largest: int
) -> Resolved:
    """A shard has about `largest` records, and so has a group at most."""
    homes, states, samples = stages.homes, stages.shelf(), 0
    stages.each(_start_apart, homes, batches, edges, states)
    groups = group(stages, edges, LADDER, largest)
    sweeps = sweeps_for(groups.records)
    method = method._replace(effort=attrs.evolve(method.effort, sweeps=sweeps))
    for number in itertools.count():
        finished = time.time() <= method.effort.deadline
        if not groups.records or number == ROUNDS or (number and not finished):
            break
        shards = -(-groups.records // largest)
        mail = [stages.mail(receivers=shards) for _ in range(2)]
        mail += [stages.mail(senders=shards) for _ in range(3)]
        turn = _Round(number, homes, *mail)
        stages.each(_send_to_shards, turn, batches, edges, states, groups, largest)
        samples += sum(stages.each(_resolve_shards, turn, method, count=shards))
        old, states, ties = states, stages.shelf(), stages.shelf()
        more = any(stages.each(_take_entities, turn, old, states, ties))
        for used in (*mail, old, groups.labels):
            used.discard()
        groups = group(stages, ties, [0.0], largest) if more else groups._replace(records=0)
    return Resolved(states, samples, number, finished)


def _start_apart(at: int, homes: Homes, batches: Mail, edges: Mail, states: Mail) -> None:
    names, odds = Batch(*batches.read(at)).name, Edges(*edges.read(at)).odds
    entity = np.full_like(homes.names(at), -1)
    entity[homes.places(at, names)] = names
    states.keep(at, *State(entity, np.ones(len(entity), np.float32), odds > LADDER[0]))


def _scattered(values: Array, salt: int) -> Array:
    mixed = (values.astype(np.uint64) + np.uint64(salt << 32)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0xBF58476D1CE4E5B9)
    scattered: Array = (mixed >> np.uint64(33)).astype(np.int64)
    return scattered


def _send_to_shards(
    at: int, turn: _Round, batches: Mail, edges: Mail, states: Mail, groups: Groups, largest: int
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
    turn.entities.send(shard, homes.of(batch.name), batch.name, entity, confidence)
    is_open &= ~among(edges.other, batch.name)
    if turn.number + 1 >= WIDE_ROUNDS:
        is_open &= edges.odds > LIKELY
    turn.still_open.send(shard, homes.of(edges.own[is_open]), place[is_open])
    ties = ties_of(batch.name, entity, edges.where(is_open))
    turn.ties.send(shard, homes.of(ties[:, 0]), *ties.T)
    return found.samples


def _take_entities(at: int, turn: _Round, old: Mail, states: Mail, ties: Mail) -> int:
    state, (names, entity, confidence) = State(*old.read(at)), turn.entities.receive(at)
    rows = turn.homes.places(at, names)
    state.entity[rows] = entity
    # A later round no longer sees the rivals that an earlier one did.
    state.confidence[rows] = np.minimum(state.confidence[rows], confidence)
    state.is_open[:] = False
    state.is_open[turn.still_open.receive(at)[0]] = True
    states.keep(at, *state)
    own, other = turn.ties.receive(at)
    ties.keep(at, own, other, np.ones(len(own), np.float32))
    return len(own)
