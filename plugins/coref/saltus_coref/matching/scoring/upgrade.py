"""Rewrites a matcher that was saved with version 1 of the features."""

from typing import Any

import attrs
import numpy as np

import saltus
from saltus_coref.matching.pairs.features import KIND_WIDTH, SOURCE_BUCKETS, VERSION
from saltus_coref.matching.scoring.context import CONTEXT_WIDTH, FIRST_CONTEXT
from saltus_coref.matching.scoring.evidence import EQUAL
from saltus_coref.matching.scoring.summary import FIRST_WIDTH, WIDTH


def upgrade(model: saltus.Model) -> saltus.Model:
    """Give the later features weights of zero, so that its networks judge a pair as they did."""
    settings: dict[str, Any] = dict(model.settings)
    if "matched" not in settings or "features" in settings:
        return model
    fields = len(settings["columns"])
    for name, layer in model.settings.items():
        judge, *place = name.split("-")
        if judge in ("alone", "context") and place[1:] == ["0"]:
            added = CONTEXT_WIDTH - FIRST_CONTEXT
            if judge == "alone":
                added = WIDTH - FIRST_WIDTH + (0 if place[0] == "0" else fields * KIND_WIDTH)
            settings[name] = np.insert(layer, [len(layer) - 1] * added, 0, axis=0)
    purity = settings["random"][-1, EQUAL] - settings["matched"][-1, EQUAL]
    settings["purity"] = np.full((SOURCE_BUCKETS + 1, 1), purity)
    settings |= {"related": settings["random"], "related_rate": 1.0, "shift": 0.0}
    return attrs.evolve(model, settings=settings | {"features": VERSION})
