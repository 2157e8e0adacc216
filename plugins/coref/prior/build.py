"""Trains the prior networks that `saltus dedupe` starts from.

    python plugins/coref/prior/build.py SHARED OUTPUT [ORIGIN...]

The sets of the origins named after the output are left out. Each set is also cut down and reshaped,
to stand for other tables. Everyday tables get planted copies, and invented tables add what all
those lack. The model records what it was made from.
"""

import hashlib
import pickle
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import pyarrow as pa
from cases import (
    ORDINARY,
    SETS,
    Case,
    invented_cases,
    ordinary_cases,
    ordinary_sets,
    origin_of,
    path_of,
    real_cases,
)

import saltus
from saltus_coref.matching.arrays import sigmoid
from saltus_coref.matching.kinds.lexicon import word_lists
from saltus_coref.matching.pairs.closure import partners_for
from saltus_coref.matching.pairs.features import VERSION
from saltus_coref.matching.scoring.bounds import NEVER
from saltus_coref.matching.scoring.context import CONTEXT_WIDTH, FLOOR
from saltus_coref.matching.scoring.evidence import Evidence
from saltus_coref.matching.scoring.matcher import PairClassifier, Scored, closed
from saltus_coref.matching.scoring.network import Hyperparameters, Network, TrainingSet, fit_network
from saltus_coref.matching.scoring.storage import classifiers_to_settings
from saltus_coref.matching.scoring.summary import summarise
from saltus_coref.matching.scoring.unlabelled import learn_unlabelled, usual_evidence

ALONE = Hyperparameters(hidden=(64, 24), steps=35_000, decay=1.2e-4, rate=0.002, dropout=0.1)
IN_CONTEXT = Hyperparameters(hidden=(32,), steps=25_000, decay=6e-5, rate=0.004)
NETWORKS = 3  # of each classifier, which are averaged
INVENTED, BATCH = 960, 20  # tables in all, and in a file
EASY = 0.1  # the share that is kept of the pairs which a first network gets plainly right
SILENT = PairClassifier((Network((np.zeros((CONTEXT_WIDTH + 1, 1), np.float32),)),))
Classifiers = tuple[PairClassifier, PairClassifier]


def _dump(content: object, path: Path) -> Path:
    with pa.output_stream(path, "zstd") as file:
        pickle.dump(content, file)
    return path


def _load(path: Path) -> Any:
    with pa.input_stream(path, "zstd") as file:
        return pickle.load(file)


def _store(folder: Path, shared: Path, name: str | int) -> Path:
    if isinstance(name, str):
        cases = (ordinary_cases if name.startswith(ORDINARY) else real_cases)(shared, name)
    else:
        cases = [case for seed in range(name, name + BATCH) for case in invented_cases(seed)]
    return _dump(cases, folder / str(name).replace("/", "."))


def gather(folder: Path, shared: Path, names: Iterable[str]) -> list[Path]:
    """Write the cases to files, since together they take several gigabytes."""
    with ProcessPoolExecutor() as pool:
        return list(pool.map(partial(_store, folder, shared), [*names, *range(0, INVENTED, BATCH)]))


def _thinned(training: TrainingSet, kept_share: np.ndarray) -> TrainingSet:
    kept = np.random.default_rng(0).random(len(training.weight)) < kept_share
    return training._replace(weight=training.weight / kept_share).take(kept & (training.weight > 0))


def _alone(case: Case, evidence: Evidence, rough: Network | None, share: float) -> TrainingSet:
    summary = summarise(case.sample.rows, evidence, case.columns, case.sample.log_entity_count)
    training = case.training(summary, np.zeros(len(summary), np.float32), case.candidates.pairs)
    kept = np.full(len(summary), min(1, 2000 / (len(summary) + 1)))
    if rough is not None:
        error = np.abs(sigmoid(rough.log_odds(summary)) - training.matches)
        kept = np.clip(30 * error, EASY * kept * (1 + 3 * training.matches), 1)
    return _thinned(training._replace(weight=share * training.weight), kept)


def _joined(sets: Iterable[TrainingSet]) -> TrainingSet:
    return TrainingSet(*map(np.concatenate, zip(*sets, strict=True)))


def _by_usual_weights(cases: Sequence[Case], rough: Network | None) -> TrainingSet:
    usual = (usual_evidence(case.sample.chance.random, case.columns) for case in cases)
    return _joined(_alone(case, e, rough, 0.3) for case, e in zip(cases, usual, strict=True))


def _first_pairs(path: Path) -> TrainingSet:
    return _by_usual_weights(_load(path), None)


def _learn_weights(rough: Network, path: Path) -> None:
    cases, first = _load(path), (PairClassifier((rough,)), SILENT)
    matchers = [learn_unlabelled(case.sample, case.columns, case.clean, first) for case in cases]
    learned = (_alone(c, m.evidence, rough, 1.0) for c, m in zip(cases, matchers, strict=True))
    _dump(_joined([_by_usual_weights(cases, rough), *learned]), Path(f"{path}.pairs"))
    _dump(matchers, Path(f"{path}.matchers"))


def study(paths: Sequence[Path]) -> Network:
    """Learn each table's weights by EM, with a rough network that has seen only invented tables."""
    with ProcessPoolExecutor() as pool:
        training = _joined(pool.map(_first_pairs, [each for each in paths if each.name.isdigit()]))
        rough = fit_network(training, ALONE._replace(steps=15_000), 0)
        list(pool.map(partial(_learn_weights, rough), paths))
    return rough


def _in_context(path: Path, alone: PairClassifier) -> Iterator[TrainingSet]:
    for case, learned in zip(_load(path), _load(Path(f"{path}.matchers")), strict=True):
        # The shift is for tables that the prior has not seen, and must not be learned away here.
        matcher = attrs.evolve(learned, alone=alone, shift=0.0)
        found, count = case.candidates, len(case.truth)
        first = Scored(found.pairs, matcher.judge(case.sample.rows, case.sample.log_entity_count))
        judge = partial(matcher.log_odds_alone, found, workers=1)
        scored = closed(first, count, min(partners_for(count), 24), judge)
        features = matcher.context(scored, found.records.source, 1)
        training = case.training(features, np.maximum(scored.log_odds, FLOOR), scored.pairs)
        training = training._replace(weight=training.weight * (scored.log_odds > NEVER))
        yield _thinned(training, np.full(len(features), min(1, 20_000 / (len(features) + 1))))


def train(paths: Sequence[Path], rough: Network) -> Classifiers:
    training = _joined(_load(Path(f"{path}.pairs")) for path in paths)
    guide = rough.log_odds(training.features)
    alone = PairClassifier(tuple(fit_network(training, ALONE, at, guide) for at in range(NETWORKS)))
    training = _joined(each for path in paths for each in _in_context(path, alone))
    return alone, PairClassifier(
        tuple(fit_network(training, IN_CONTEXT, at) for at in range(NETWORKS))
    )


def save(classifiers: Classifiers, shared: Path, names: Iterable[str], path: Path) -> None:
    inputs = {
        "sets": {n: hashlib.sha256(path_of(shared, n).read_bytes()).hexdigest() for n in names},
        "fold": 0,
        "invented tables": INVENTED,
        "faker": version("faker"),
        "lexicon": word_lists()["packages"],
    }
    settings = classifiers_to_settings(*classifiers) | {"features": VERSION, "inputs": inputs}
    saltus.Model("coref", {}, (), settings=settings).save(path)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    folder, output = map(Path, sys.argv[1:3])
    sets = [name for name in (*SETS, *ordinary_sets(folder)) if origin_of(name) not in sys.argv[3:]]
    with tempfile.TemporaryDirectory() as scratch:
        files = gather(Path(scratch), folder, sets)
        save(train(files, study(files)), folder, sets, output)
