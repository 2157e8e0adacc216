"""Learns the matcher in one task, from a sample of the candidates and one of the records."""

from collections.abc import Sequence

import numpy as np

from saltus_coref.matching.arrays import Array, distinct, pairs_of
from saltus_coref.matching.pairs.candidates import compare_all
from saltus_coref.matching.records.column import Column
from saltus_coref.matching.scoring.sample import RANDOM, SAMPLE, Sample, chance_of
from saltus_coref.pipeline.distributed.batch import Batch
from saltus_coref.pipeline.distributed.blocking import Blocked
from saltus_coref.pipeline.distributed.shuffle import Shuffle
from saltus_coref.pipeline.distributed.tasks import Homes, Tasks
from saltus_coref.pipeline.stages import Learned, Request, learned_from


def learn(
    tasks: Tasks,
    blocked: Blocked,
    records: int,
    columns: Sequence[Column],
    request: Request,
) -> Learned:
    chosen, wanted, seed = tasks.spill(), tasks.shuffle(), request.seed
    paired, random = tasks.spill(), tasks.spill()
    tasks.each(_draw_pairs, tasks.homes, blocked, seed, chosen, wanted)
    tasks.each(
        _fetch_records, blocked.batches, wanted, RANDOM / max(records, 1), seed, paired, random
    )
    learned: list[Learned] = tasks.over(
        _fit, [(blocked, records, columns, request, chosen, paired, random)]
    )
    return learned[0]


def _draw(count: int, share: float, *seed: int) -> Array:
    rng = np.random.default_rng(seed)
    return np.sort(rng.choice(count, min(count, round(count * share)), replace=False))


def _draw_pairs(
    at: int, homes: Homes, blocked: Blocked, seed: int, chosen: Shuffle, wanted: Shuffle
) -> None:
    codes, likeness = blocked.pairs.read(at)
    drawn = _draw(len(codes), SAMPLE / max(blocked.counts.sum(), 1), seed, at, 0)
    pairs = pairs_of(codes[drawn])
    chosen.keep(at, pairs, likeness[drawn])
    wanted.send(at, homes.of(pairs.ravel()), pairs.ravel())


def _fetch_records(
    at: int,
    batches: Shuffle,
    wanted: Shuffle,
    share: float,
    seed: int,
    paired: Shuffle,
    random: Shuffle,
) -> None:
    batch = Batch(*batches.read(at))
    named = np.searchsorted(batch.name, distinct(wanted.receive(at)[0]))
    some, others = batch.split([named, _draw(len(batch.name), share, seed, at, 1)])
    paired.keep(at, *some)
    random.keep(at, *others)


def _fit(
    blocked: Blocked,
    records: int,
    columns: Sequence[Column],
    request: Request,
    chosen: Shuffle,
    paired: Shuffle,
    random: Shuffle,
) -> Learned:
    batch, scale = Batch(*paired.receive(0)), blocked.scale
    names, likeness = chosen.receive(0)
    pairs = np.searchsorted(batch.name, names)
    rows = compare_all(batch.candidates(scale), pairs, 1)
    others, rng = Batch(*random.receive(0)).candidates(scale), np.random.default_rng(request.seed)
    whole = int(blocked.counts.sum()), records, scale.log_entity_count
    return learned_from(
        Sample(rows, likeness, *whole, chance_of(others, columns, rng, 1)), columns, request
    )
