"""Rewrites a parser that was saved with convolutions alone: no LSTM, span scorer or dial."""

import attrs
import numpy as np

import saltus


def upgrade(model: saltus.Model) -> saltus.Model:
    """Add the missing layers, one unit wide and all zero, so that they change no score."""
    old = model.settings
    if "tagger.output" not in old or "tagger.recurrent" in old:
        return model
    width, phrases = old["tagger.embedding"].shape[1], len(old["symbols.phrases"])
    output = np.insert(old["tagger.output"], [width, width], 0, axis=0)
    added = {
        "tagger.recurrent": np.zeros((2, width + 2, 4), np.float32),
        "tagger.spans": np.zeros((2, phrases + len(old["symbols.parts"]) + 1), np.float32),
        "tagger.output": np.pad(output, ((0, 0), (0, 2))),
        "policy.beam": np.pad(old["policy.beam"], (0, 3)),
        "policy.dial": np.zeros((0, 0)),
    }
    return attrs.evolve(model, settings={**old, **added})
