"""Judges each candidate alone, at its lower record's home, to which the other record is sent."""

from typing import NamedTuple

import numpy as np

from saltus_coref.arrays import Array, distinct, pairs_of
from saltus_coref.odds.context import FLOOR
from saltus_coref.odds.matcher import Matcher
from saltus_coref.sharded.batch import Batch, Scale
from saltus_coref.sharded.blocking import Surveyed
from saltus_coref.sharded.mail import Mail
from saltus_coref.sharded.stages import Homes, Stages


class Edges(NamedTuple):
    """Each pair that is not hopeless is an edge of both its records."""

    own: Array  # int32, sorted
    other: Array  # int32, sorted for each of those
    odds: Array  # float32, and infinite for identical records
    source: Array  # the other's

    def where(self, kept: Array) -> "Edges":
        return Edges(*(each[kept] for each in self))


def score(
    stages: Stages, surveyed: Surveyed, twins: Mail, matcher: Matcher, deadline: float
) -> Mail:
    """Return a shelf of each part's `Edges`."""
    floor = matcher.least_likeness(int(surveyed.counts.sum()))
    fetched, judged, edges = stages.mail(), stages.mail(), stages.shelf()
    homes, batches = stages.homes, surveyed.batches
    stages.each(_send_records, homes, batches, surveyed.pairs, floor, fetched)
    stages.each(_judge_pairs, homes, batches, fetched, surveyed.scale, matcher, deadline, judged)
    stages.each(_sort_edges, judged, twins, edges)
    for used in (surveyed.pairs, fetched, judged):
        used.discard()
    return edges


def _send_records(
    at: int, homes: Homes, batches: Mail, pairs: Mail, floor: float, out: Mail
) -> None:
    batch, (codes, likeness) = Batch(*batches.read(at)), pairs.read(at)
    codes = codes[likeness >= floor]
    groups = [codes[rows] for rows in out.sorted(homes.of(codes >> 32))]
    sent = batch.split(np.searchsorted(batch.name, distinct(each & 0xFFFFFFFF)) for each in groups)
    out.post(at, ([own, *records] for own, records in zip(groups, sent, strict=True)))


def _judge_pairs(
    at: int,
    homes: Homes,
    batches: Mail,
    fetched: Mail,
    scale: Scale,
    matcher: Matcher,
    deadline: float,
    out: Mail,
) -> None:
    own, (codes, *far) = Batch(*batches.read(at)), fetched.receive(at)
    batch, (lower, higher) = Batch.joined([own, far]), pairs_of(np.sort(codes)).T
    second = len(own.name) + np.searchsorted(batch.name[len(own.name) :], higher)
    pairs = np.column_stack([np.searchsorted(own.name, lower), second])
    odds = matcher.odds_alone(batch.survey(scale), pairs, 1, deadline)
    pairs, odds = pairs[odds > FLOOR], odds[odds > FLOOR]
    one, other = np.vstack([pairs, pairs[:, ::-1]]).T
    edges = Edges(batch.name[one], batch.name[other], np.tile(odds, 2), batch.source[other])
    out.send(at, homes.of(edges.own), *edges)


def _sort_edges(at: int, judged: Mail, twins: Mail, out: Mail) -> None:
    own, other, source = twins.receive(at)
    known = own, other, np.full(len(own), np.inf, np.float32), source
    edges = Edges(*map(np.concatenate, zip(known, judged.receive(at), strict=True)))
    _, first = np.unique(edges.own.astype(np.int64) << 32 | edges.other, return_index=True)
    out.keep(at, *edges.where(first))
