"""The small model-labelled treebank that ships for the demo and the tests."""

from importlib import resources
from typing import Any

import numpy as np


def treebank() -> list[str]:
    """Return its trees, in brackets."""
    return resources.files("saltus_parsing").joinpath("small.mrg").read_text("utf-8").splitlines()


def example(size: int, _: np.random.Generator) -> tuple[list[str], dict[str, Any]]:
    if size < 10:  # few enough trees to enumerate
        return ["(S (X a) (S (X a) (X a)))"], {"splits": 0}
    shortest = sorted(treebank(), key=len)
    return shortest[8 : 8 + size // 4], {"splits": 0}
