"""A matcher as a model's settings, and back. What is read is checked before any kernel sees it."""

import functools
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import saltus
from saltus import InputError
from saltus_coref.arrays import Array
from saltus_coref.odds.context import CONTEXT_WIDTH
from saltus_coref.odds.evidence import LEVELS, SUMMARY_WIDTH, Evidence
from saltus_coref.odds.matcher import Judge, Matcher
from saltus_coref.odds.network import Network
from saltus_coref.pairs.comparison import FIELD_WIDTH
from saltus_coref.text.columns import KINDS, MAX_FIELDS, Column

Settings = Mapping[str, Any]
PRIOR = Path(__file__).with_name("prior.saltus")


def _damaged(settings: Settings, what: str) -> InputError:
    source = settings.get("model", "the model")
    return InputError(f"{source}: the model's {what} are damaged. Train it again.")


@functools.cache
def load_prior(path: Path) -> tuple[Judge, Judge]:
    """Return the judges, of a pair alone and in context, that know no particular table."""
    return _judges(saltus.Model.load(path).settings, 0)


def prior() -> tuple[Judge, Judge]:
    return load_prior(PRIOR)


def columns_to_settings(columns: Sequence[Column]) -> dict[str, Any]:
    return {"columns": [each._asdict() for each in columns]}


def columns_from_settings(settings: Settings) -> tuple[Column, ...]:
    try:
        columns = tuple(Column(**each) for each in settings["columns"])
        fits = 0 < len(columns) <= MAX_FIELDS and all(
            isinstance(each.name, str)
            and each.kind in KINDS
            and 0 <= each.novelty <= 1.001
            and math.isfinite(each.information)
            for each in columns
        )
    except (KeyError, TypeError, OverflowError):
        fits = False
    if not fits:
        raise _damaged(settings, "columns")
    return columns


def judges_to_settings(alone: Judge, in_context: Judge) -> dict[str, Any]:
    """The first network of each judge is its prior."""
    return {
        f"{name}-{number}-{depth}": layer
        for name, judge in (("alone", alone), ("context", in_context))
        for number, network in enumerate([judge.prior, *judge.trained])
        for depth, layer in enumerate(network.layers)
    }


def to_settings(matcher: Matcher) -> dict[str, Any]:
    evidence = matcher.evidence._asdict() | {"rate": float(matcher.evidence.rate)}
    judges = judges_to_settings(matcher.alone, matcher.in_context)
    return columns_to_settings(matcher.columns) | evidence | judges | {"floor": matcher.floor}


def from_settings(settings: Settings) -> Matcher:
    columns = columns_from_settings(settings)
    tables: list[Any] = [settings.get("matched"), settings.get("random")]
    rate, floor = settings.get("rate"), settings.get("floor")
    if not (
        all(_fits(each, len(columns) + 1) and np.shape(each)[1] == len(LEVELS) for each in tables)
        and isinstance(rate, float)
        and isinstance(floor, float)
        and 0 < rate < math.inf
    ):
        raise _damaged(settings, "weights of agreement")
    matched, random = (np.ascontiguousarray(each, float) for each in tables)
    return Matcher(
        columns, Evidence(matched, random, rate), *_judges(settings, len(columns)), floor
    )


def _fits(array: Any, rows: int) -> bool:
    is_table = isinstance(array, np.ndarray) and array.ndim == 2 and array.dtype.kind == "f"
    return is_table and len(array) == rows and bool(np.isfinite(array).all())


def _judges(settings: Settings, fields: int) -> tuple[Judge, Judge]:
    alone = _judge(settings, "alone", SUMMARY_WIDTH, SUMMARY_WIDTH + fields * FIELD_WIDTH)
    return alone, _judge(settings, "context", CONTEXT_WIDTH, CONTEXT_WIDTH)


def _judge(settings: Settings, name: str, prior_width: int, trained_width: int) -> Judge:
    networks: list[Network] = []
    while not networks or f"{name}-{len(networks)}-0" in settings:
        layers: list[Array] = []
        width = trained_width if networks else prior_width
        while width != 1:
            layer: Any = settings.get(f"{name}-{len(networks)}-{len(layers)}")
            if not _fits(layer, width + 1):
                raise _damaged(settings, "networks")
            layers.append(layer.astype(np.float32))
            width = layer.shape[1]
        networks.append(Network(tuple(layers)))
    return Judge(networks[0], tuple(networks[1:]))
