"""Rewrites a matcher that was saved with an earlier version of the features."""

from typing import Any

import attrs
import numpy as np

import saltus
from saltus_coref.matching.pairs.features import (
    FIELD_WIDTH,
    KIND_WIDTH,
    REWORDED,
    SOURCE_BUCKETS,
    VERSION,
)
from saltus_coref.matching.scoring.context import CONTEXT_WIDTH, FIRST_CONTEXT
from saltus_coref.matching.scoring.evidence import EQUAL
from saltus_coref.matching.scoring.summary import FIRST_WIDTH, ROLES_START, WIDTH


def upgrade(model: saltus.Model) -> saltus.Model:
    """Give the later features weights of zero, so that its networks judge a pair as they did."""
    settings = dict(model.settings)
    # A composed model has several matchers, each under a prefix.
    for prefix in [key.removesuffix("matched") for key in settings if key.endswith("matched")]:
        own = {k.removeprefix(prefix): v for k, v in settings.items() if k.startswith(prefix)}
        settings |= {prefix + key: value for key, value in _upgraded(own).items()}
    return attrs.evolve(model, settings=settings)


def _upgraded(settings: dict[str, Any]) -> dict[str, Any]:
    version = settings.get("features", 1)
    if version not in (1, 2):
        return settings
    for name, layer in list(settings.items()):
        judge, *place = name.split("-")
        if judge in ("alone", "context") and place[1:] == ["0"]:
            fields = len(settings["columns"]) * (place[0] != "0")
            known = np.r_[_known(judge, version, fields), True]
            if np.shape(layer)[:1] == (known.sum(),):  # or it is damaged, as loading will say
                settings[name] = np.zeros((len(known), *layer.shape[1:]), layer.dtype)
                settings[name][known] = layer
    if version == 1:
        purity = settings["random"][-1, EQUAL] - settings["matched"][-1, EQUAL]
        settings["purity"] = np.full((SOURCE_BUCKETS + 1, 1), purity)
        settings |= {"related": settings["random"], "related_rate": 1.0, "shift": 0.0}
    return settings | {"features": VERSION}


def _known(judge: str, version: int, fields: int) -> Any:
    """Flag the inputs that a network of this version had. Only a trained one reads `fields`."""
    if judge == "context":
        return np.arange(CONTEXT_WIDTH) < (FIRST_CONTEXT if version == 1 else CONTEXT_WIDTH)
    of_kind = np.arange(KIND_WIDTH) < REWORDED
    kinds = np.ones(WIDTH, bool)
    kinds[ROLES_START - KIND_WIDTH : ROLES_START] = of_kind
    kinds = np.r_[kinds[FIRST_WIDTH:], np.tile(of_kind, fields)]
    return np.r_[np.ones(FIRST_WIDTH + fields * FIELD_WIDTH, bool), kinds & (version == 2)]
