"""Candidate pairs. Sketches go to buckets by key, and each record's nearest others come home."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from saltus_coref.arrays import Array, codes_of
from saltus_coref.pairs import blocking
from saltus_coref.pairs.blocking import Effort, Nearest, effort_for
from saltus_coref.pairs.comparison import SCALE
from saltus_coref.pairs.sketches import NO_KEY, Sketches, sketch
from saltus_coref.sharded.batch import Batch, Scale
from saltus_coref.sharded.counting import count_all
from saltus_coref.sharded.folding import Distinct
from saltus_coref.sharded.mail import Mail
from saltus_coref.sharded.stages import Homes, Stages
from saltus_coref.text.columns import Column
from saltus_coref.text.rarity import Counts, rarity_of

BUCKETS = 2  # for each part


class Surveyed(NamedTuple):
    batches: Mail  # a shelf of each part's records, with their rarity
    pairs: Mail  # a shelf of sorted codes and their likeness, at the higher record's home
    counts: Array  # of each part's pairs
    scale: Scale


def survey(stages: Stages, records: Distinct, columns: Sequence[Column]) -> Surveyed:
    homes, total = stages.homes, int(records.counts.sum())
    effort = effort_for(total, records.letters / max(total, 1))
    buckets = 1 if effort.window >= total else BUCKETS * stages.parts
    sketches, lists = stages.mail(receivers=buckets), stages.mail(senders=buckets)
    counts = count_all(stages, records, None)
    stages.each(_sketch, records.batches, columns, counts, effort, sketches)
    stages.each(_scan_buckets, homes, effort, sketches, lists, count=buckets)
    sketches.discard()
    shares, listed = stages.shelf(), stages.mail()
    stages.each(_merge_lists, homes, records.batches, effort, lists, shares, listed)
    lists.discard()
    counts, batches, pairs = count_all(stages, records, shares), stages.shelf(), stages.shelf()
    scale = stages.each(_rate_terms, records.batches, counts, batches)[0]
    sizes = stages.each(_merge_pairs, listed, pairs)
    listed.discard()
    return Surveyed(batches, pairs, np.array(sizes), scale)


def _sketch(
    at: int, batches: Mail, columns: Sequence[Column], counts: Counts, effort: Effort, out: Mail
) -> None:
    """A record goes out once for each of its keys, or just once if all are one block."""
    batch = Batch(*batches.read(at))
    bits, keys, shared_by, orders = sketch(
        batch.records().texts, columns, counts, effort.words, effort.keys
    )
    row, place = np.nonzero((keys != NO_KEY) | (out.receivers == 1))
    key, shared_by = keys[row, place, None], shared_by[row, place, None]

    def message(entries: Array) -> list[Array]:
        rows = row[entries]
        own = bits.take(rows, 0), key[entries], shared_by[entries], orders.take(rows, 0)
        return [batch.name[rows], *own]

    out.post(at, map(message, out.sorted(key[:, 0] % out.receivers)))


def _scan_buckets(bucket: int, homes: Homes, effort: Effort, sketches: Mail, lists: Mail) -> None:
    names, *sketched = sketches.receive(bucket)
    found = blocking.none_near(0, effort)
    if len(names):
        found = blocking.find_nearest(Sketches(*sketched), effort, names.astype(np.int64))
    rows = np.flatnonzero(found.near[:, 0])
    messages = (rows[each] for each in lists.sorted(homes.of(names[rows])))
    lists.post(bucket, ([each.take(own, 0) for each in (names, *found)] for own in messages))


def _merge_lists(
    at: int, homes: Homes, batches: Mail, effort: Effort, lists: Mail, shares: Mail, out: Mail
) -> None:
    names = Batch(*batches.read(at)).name
    found = blocking.none_near(len(names), effort)
    for whose, *theirs in lists.messages(at):
        blocking.absorb(found, np.searchsorted(names, whose), Nearest(*theirs))
    shares.keep(at, blocking.shares_of(found))
    pairs = blocking.candidates(found, names)
    # In a bucket smaller than the window, two keys of one record meet.
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    codes = codes_of(pairs)
    out.send(at, homes.of(pairs[:, 1]), codes, _likeness(found, names, codes))


def _likeness(found: Nearest, names: Array, codes: Array) -> Array:
    """Read it off the lists, since the far record's signature is elsewhere."""
    row, place = np.nonzero(found.near)
    entries = found.near[row, place]
    listed = codes_of(np.column_stack([names[row], entries & 0xFFFFFFFF]))
    order = np.argsort(listed)
    at = order.take(np.searchsorted(listed[order], codes), mode="clip")
    alike = np.where(listed[at] == codes, (entries[at] >> 32) / blocking.STEPS, blocking.FAR_ALIKE)
    return (SCALE * alike).astype(np.uint8)


def _rate_terms(at: int, batches: Mail, counts: Counts, out: Mail) -> Scale | None:
    batch = Batch(*batches.read(at))
    rarity = rarity_of(batch.records().texts, counts)
    out.keep(at, *batch._replace(word=rarity.word, value=rarity.value))
    return Scale(rarity.gram, rarity.most) if at == 0 else None


def _merge_pairs(at: int, listed: Mail, pairs: Mail) -> int:
    codes, likeness = listed.receive(at)
    codes, first = np.unique(codes, return_index=True)
    pairs.keep(at, codes, likeness[first])
    return len(codes)
