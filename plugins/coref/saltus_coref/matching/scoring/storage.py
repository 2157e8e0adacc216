"""A matcher as a model's settings, and back. What is read is checked before any kernel sees it."""

import functools
import itertools
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import saltus
from saltus import InputError
from saltus_coref.matching.arrays import Array
from saltus_coref.matching.kinds.row_kinds import ROW_KINDS
from saltus_coref.matching.pairs.features import FIELD_WIDTH, KIND_WIDTH, SOURCE_BUCKETS, VERSION
from saltus_coref.matching.records.column import Column
from saltus_coref.matching.records.describing import MAX_FIELDS
from saltus_coref.matching.scoring.bounds import NEVER
from saltus_coref.matching.scoring.context import CONTEXT_WIDTH
from saltus_coref.matching.scoring.evidence import LEVELS, Evidence
from saltus_coref.matching.scoring.matcher import EVEN, Matcher, PairClassifier
from saltus_coref.matching.scoring.network import Network
from saltus_coref.matching.scoring.siblings import Rows
from saltus_coref.matching.scoring.summary import WIDTH

Settings = Mapping[str, Any]
PRIOR = Path(__file__).with_name("prior.saltus")


def _damaged(settings: Settings, what: str) -> InputError:
    source = settings.get("model", "the model")
    return InputError(f"{source}: the model's {what} are damaged. Train it again.")


@functools.cache
def load_prior(path: Path) -> tuple[PairClassifier, PairClassifier]:
    """Return the judges, of a pair alone and in context, that know no particular table."""
    return _classifiers(saltus.Model.load(path).settings, 0)


def prior() -> tuple[PairClassifier, PairClassifier]:
    return load_prior(PRIOR)


def columns_to_settings(columns: Sequence[Column]) -> dict[str, Any]:
    saved = []
    for name, shape, information, novelty, meaning, inputs, one_sided, maps, *more in columns:
        own = {"name": name, "kind": shape, "information": information, "novelty": novelty}
        if meaning:
            own |= {"meaning": meaning, "inputs": [*map(list, inputs)], "one_sided": one_sided}
        if maps:
            own["maps"] = [[list(old), new] for old, new in maps]
        saved.append(own | {k: v for k, v in zip(Column._fields[-3:], more, strict=True) if v})
    return {"columns": saved}


def _column(kind: str, inputs: Any = (), maps: Any = (), blanks: Any = (), **rest: Any) -> Column:
    maps = tuple((tuple(old), new) for old, new in maps)
    column = Column(
        shape=kind, inputs=tuple(map(tuple, inputs)), maps=maps, blanks=tuple(blanks), **rest
    )
    texts = column.name, column.meaning, *column.headers, *column.blanks
    fits = all(isinstance(each, str) for each in texts) and all(column.inputs)
    fits = fits and all(old and isinstance(new, str) for old, new in maps)
    fits = fits and 0 <= column.novelty <= 1.001 and math.isfinite(column.information)
    if not (fits and column.is_compared and isinstance(column.one_sided, bool)):
        raise TypeError(column)
    return column


def columns_from_settings(settings: Settings) -> tuple[Column, ...]:
    try:
        columns = tuple(_column(**each) for each in settings["columns"])
    except (KeyError, TypeError, ValueError, OverflowError):
        columns = ()
    if not 0 < len(columns) <= MAX_FIELDS:
        raise _damaged(settings, "columns")
    return columns


def classifiers_to_settings(alone: PairClassifier, in_context: PairClassifier) -> dict[str, Any]:
    """A classifier's first network is a prior, and its other priors are numbered after a plus."""
    networks: dict[str, Network] = {}
    for name, (priors, trained) in (("alone", alone), ("context", in_context)):
        networks |= {f"{name}-{at}": each for at, each in enumerate([priors[0], *trained])}
        networks |= {f"{name}+{at}": each for at, each in enumerate(priors[1:], 1)}
    return {
        f"{n}-{at}": e for n, network in networks.items() for at, e in enumerate(network.layers)
    }


def to_settings(matcher: Matcher) -> dict[str, Any]:
    log_m, log_u, rate, log_r, related_rate, purity = matcher.evidence
    own = {"matched": log_m, "random": log_u, "rate": float(rate), "floor": matcher.floor}
    own |= {"related": log_r, "related_rate": float(related_rate), "purity": purity[:, None]}
    own |= {"shift": matcher.shift, "features": VERSION}
    if matcher.threshold != EVEN:
        own["threshold"] = matcher.threshold
    if matcher.rows.kind:
        own |= {"rows": matcher.rows.kind, "keys": list(matcher.rows.keys)}
    if not matcher.parts_versions:
        own["parts_versions"] = False
    classifiers = classifiers_to_settings(matcher.alone, matcher.in_context)
    return columns_to_settings(matcher.columns) | own | classifiers


def _check_features(settings: Settings) -> None:
    version = settings.get("features")
    if not isinstance(version, int) or version < VERSION:
        raise _damaged(settings, "features")
    if version > VERSION:
        raise InputError(
            f"{settings.get('model', 'the model')}: its features are of version {version}, and "
            f"this saltus knows up to {VERSION}. Upgrade saltus."
        )


def threshold_of(settings: Settings) -> float:
    threshold = settings.get("threshold", EVEN)
    if not (isinstance(threshold, float) and 0 < threshold < 1):
        raise _damaged(settings, "threshold and weights")
    return threshold


def from_settings(settings: Settings) -> Matcher:
    _check_features(settings)
    columns = columns_from_settings(settings)
    tables: list[Any] = [settings.get(key) for key in ("matched", "random", "related")]
    numbers: list[Any] = [settings.get(key) for key in ("rate", "related_rate", "floor", "shift")]
    if not (
        all(_fits(each, len(columns) + 1) and np.shape(each)[1] == len(LEVELS) for each in tables)
        and all(isinstance(each, float) and math.isfinite(each) for each in numbers)
        and min(numbers[:2]) > 0
        and abs(numbers[3]) < -NEVER
        and _fits(settings.get("purity"), SOURCE_BUCKETS + 1)
    ):
        raise _damaged(settings, "weights of agreement")
    log_m, log_u, log_r = (np.ascontiguousarray(each, float) for each in tables)
    purity = np.array(settings["purity"][:, 0], float)
    evidence = Evidence(log_m, log_u, numbers[0], log_r, numbers[1], purity)
    if not isinstance(parts_versions := settings.get("parts_versions", True), bool):
        raise _damaged(settings, "vetoes")
    alone, in_context = _classifiers(settings, len(columns))
    more = numbers[2], numbers[3], threshold_of(settings), parts_versions, _rows(settings, columns)
    return Matcher(columns, evidence, alone, in_context, *more)


def _rows(settings: Settings, columns: Sequence[Column]) -> Rows:
    kind, keys = settings.get("rows", ""), settings.get("keys", [])
    fields = [at for at, each in enumerate(columns) if each.meaning]
    if kind not in ("", *ROW_KINDS) or not (
        isinstance(keys, list) and all(e in fields for e in keys)
    ):
        raise _damaged(settings, "kind of row and keys")
    return Rows(kind, tuple(map(int, keys)))


def _fits(array: Any, rows: int) -> bool:
    is_table = isinstance(array, np.ndarray) and array.ndim == 2 and array.dtype.kind == "f"
    return is_table and len(array) == rows and array.size > 0 and bool(np.isfinite(array).all())


def _classifiers(settings: Settings, fields: int) -> tuple[PairClassifier, PairClassifier]:
    alone = _classifier(settings, "alone", WIDTH, WIDTH + fields * (FIELD_WIDTH + KIND_WIDTH))
    return alone, _classifier(settings, "context", CONTEXT_WIDTH, CONTEXT_WIDTH)


def _classifier(
    settings: Settings, name: str, prior_width: int, trained_width: int
) -> PairClassifier:
    def read(prefix: str, width: int) -> Network:
        layers: list[Array] = []
        while width != 1:
            layer: Any = settings.get(f"{prefix}-{len(layers)}")
            if not _fits(layer, width + 1):
                raise _damaged(settings, "networks")
            layers.append(layer.astype(np.float32))
            width = layer.shape[1]
        return Network(tuple(layers))

    def numbered(sign: str, width: int) -> list[Network]:
        prefixes = (f"{name}{sign}{number}" for number in itertools.count(1))
        return [
            read(e, width) for e in itertools.takewhile(lambda e: f"{e}-0" in settings, prefixes)
        ]

    priors = read(f"{name}-0", prior_width), *numbered("+", prior_width)
    return PairClassifier(priors, tuple(numbered("-", trained_width)))
