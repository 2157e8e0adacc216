"""Small labelled strings that need no download."""

from typing import Any

import numpy as np

_FIELDS = {
    "name": ("Ada", "Bo Chen", "Dr. Eva Fox", "G. Hale,"),
    "street": ("12 Mill Lane", "7 High St.", "Park Road,", "301 Elm Avenue"),
}


def example(size: int, rng: np.random.Generator) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """Return names with addresses, `size` tokens in all."""
    records = []
    while size > 0:
        pairs = [(t, f) for f, texts in _FIELDS.items() for t in texts[rng.integers(4)].split()]
        tokens, labels = zip(*pairs[:size], strict=True)
        records.append({"tokens": list(tokens), "labels": list(labels)})
        size -= len(tokens)
    return records, {}
