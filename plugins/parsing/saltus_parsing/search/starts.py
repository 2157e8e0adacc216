"""Where the learning of a policy starts, and which of its weights it may change."""

import numpy as np

from saltus_parsing.arrays import Array
from saltus_parsing.search.priorities import FEATURES, weights_of
from saltus_parsing.search.strategies import BEAM_SETTINGS, Policy

FEATURE_SETS = ("rich", "paper")
_AGENDA: dict[str, dict[str, float]] = {
    # A guess at the outside score: each word costs about 6 nats.
    "paper": {"width": 6, "label given previous tag": 0.5, "label given next tag": 0.5},
    # Rounded from a long search on the dev trees of GUM.
    "rich": {
        "width": 3,
        "touches start": -2.3,
        "touches end": -1.6,
        "next word upper": -0.5,
        "next word lower": -0.7,
        "best lexical scores": -1.1,
        "one word": -1.1,
        "log width": -0.5,
        "tagger: covers the word": 1.9,
        "tagger: begins": 2.2,
        "tagger: ends": 2.5,
        "label given width": -0.8,
        "binarised": -2.4,
        "unary": 0.7,
        "label given previous tag": 0.6,
        "label given next tag": 1.2,
        "label given first tag": 0.6,
        "label given last tag": -0.4,
        "label": -0.5,
    },
}
# Each setting's start and scale. The paper's features leave the tagger out.
_BEAM: dict[str, dict[str, tuple[float, float]]] = {
    "paper": {
        "gate": (-100, 0),
        "width": (6, 1),
        "word_width": (6, 1),
        "bracket": (0, 0.3),
        "tagger": (0, 0),
        "span_gate": (0, 0),
        "node": (0, 0),
        "symbol": (0, 0),
    },
    "rich": {
        "gate": (-7, 0),  # it prunes only where the network scores no spans
        "width": (11, 1.5),
        "word_width": (12, 1.5),
        # The reward is nearly flat in the bonuses, so larger steps only add noise.
        "bracket": (0, 0.1),
        "tagger": (0.2, 0.05),
        "span_gate": (-5.5, 0.3),
        "node": (1.8, 0.1),
        "symbol": (2, 0.1),
    },
}


def first_policy(features: str) -> Policy:
    beam = np.array([_BEAM[features][name][0] for name in BEAM_SETTINGS], float)
    return Policy(weights_of({"inside": 1, **_AGENDA[features]}), beam)


def agenda_scale(features: str) -> Array:
    """Return a change that matters in each weight, or 0 for a weight that is to stay."""
    return np.array([each.scale * (each.in_paper or features == "rich") for each in FEATURES])


def beam_scale(features: str) -> Array:
    return np.array([_BEAM[features][name][1] for name in BEAM_SETTINGS], float)
