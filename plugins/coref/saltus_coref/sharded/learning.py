"""Learns the matcher in one task, from a sample of the candidates and one of the records."""

from collections.abc import Sequence

import numpy as np

from saltus_coref.arrays import Array, distinct, pairs_of
from saltus_coref.odds.matcher import Matcher
from saltus_coref.odds.unlabelled import RANDOM, SAMPLE, Sample, learn_unlabelled, random_tally
from saltus_coref.pairs.survey import compare_all
from saltus_coref.sharded.batch import Batch
from saltus_coref.sharded.blocking import Surveyed
from saltus_coref.sharded.mail import Mail
from saltus_coref.sharded.stages import Homes, Stages
from saltus_coref.text.columns import Column


def learn(
    stages: Stages, surveyed: Surveyed, records: int, columns: Sequence[Column], seed: int
) -> Matcher:
    chosen, wanted = stages.shelf(), stages.mail()
    paired, random = stages.shelf(), stages.shelf()
    stages.each(_draw_pairs, stages.homes, surveyed, seed, chosen, wanted)
    stages.each(
        _fetch_records, surveyed.batches, wanted, RANDOM / max(records, 1), seed, paired, random
    )
    learned: list[Matcher] = stages.over(
        _fit, [(surveyed, records, columns, seed, chosen, paired, random)]
    )
    return learned[0]


def _draw(count: int, share: float, *seed: int) -> Array:
    rng = np.random.default_rng(seed)
    return np.sort(rng.choice(count, min(count, round(count * share)), replace=False))


def _draw_pairs(
    at: int, homes: Homes, surveyed: Surveyed, seed: int, chosen: Mail, wanted: Mail
) -> None:
    codes, likeness = surveyed.pairs.read(at)
    drawn = _draw(len(codes), SAMPLE / max(surveyed.counts.sum(), 1), seed, at, 0)
    pairs = pairs_of(codes[drawn])
    chosen.keep(at, pairs, likeness[drawn])
    wanted.send(at, homes.of(pairs.ravel()), pairs.ravel())


def _fetch_records(
    at: int, batches: Mail, wanted: Mail, share: float, seed: int, paired: Mail, random: Mail
) -> None:
    batch = Batch(*batches.read(at))
    named = np.searchsorted(batch.name, distinct(wanted.receive(at)[0]))
    some, others = batch.split([named, _draw(len(batch.name), share, seed, at, 1)])
    paired.keep(at, *some)
    random.keep(at, *others)


def _fit(
    surveyed: Surveyed,
    records: int,
    columns: Sequence[Column],
    seed: int,
    chosen: Mail,
    paired: Mail,
    random: Mail,
) -> Matcher:
    batch, scale = Batch(*paired.receive(0)), surveyed.scale
    names, likeness = chosen.receive(0)
    pairs = np.searchsorted(batch.name, names)
    rows = compare_all(batch.survey(scale), pairs, 1)
    tally = random_tally(Batch(*random.receive(0)).survey(scale), np.random.default_rng(seed), 1)
    sample = Sample(rows, likeness, int(surveyed.counts.sum()), records, scale.most, tally)
    return learn_unlabelled(sample, columns)
