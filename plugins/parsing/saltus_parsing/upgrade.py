"""Rewrites a parser that was saved without an LSTM, a span scorer, a dial or word pieces."""

from typing import Any

import attrs
import numpy as np

import saltus


def upgrade(model: saltus.Model) -> saltus.Model:
    settings = dict(model.settings)
    if "tagger.output" not in settings:
        return model
    if "tagger.recurrent" not in settings:
        settings |= _with_lstm(settings)
    if "tagger.projection" not in settings:
        bias = np.zeros((1, settings["tagger.embedding"].shape[1]), np.float32)
        settings |= {"tagger.pieces": [], "tagger.projection": bias}
    return attrs.evolve(model, settings=settings)


def _with_lstm(old: dict[str, Any]) -> dict[str, Any]:
    """Return the missing layers, one unit wide and all zero, so that they change no score."""
    width, phrases = old["tagger.embedding"].shape[1], len(old["symbols.phrases"])
    output = np.insert(old["tagger.output"], [width, width], 0, axis=0)
    return {
        "tagger.recurrent": np.zeros((2, width + 2, 4), np.float32),
        "tagger.spans": np.zeros((2, phrases + len(old["symbols.parts"]) + 1), np.float32),
        "tagger.output": np.pad(output, ((0, 0), (0, 2))),
        "policy.beam": np.pad(old["policy.beam"], (0, 3)),
        "policy.dial": np.zeros((0, 0)),
    }
