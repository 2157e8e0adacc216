"""How much each citation's own labels count, which is set with the start.

A citation with n near copies meets n factors of each bridge. Its tagger must count as often, or
a much-cited paper would bend its labels to whatever the bridges like best.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

Start = Callable[[Any, np.random.Generator], object]
SCALE = 2.0  # for each near copy


def _by_copies(joint: Any) -> Any:
    return SCALE * joint.bridge.copies


def _with(start: Start, emphasis: Callable[[Any], Any]) -> Start:
    def begin(joint: Any, rng: np.random.Generator) -> None:
        joint.segmentation.emphasis[:] = emphasis(joint)
        start(joint, rng)

    return begin


def starts(plain: Mapping[str, Start]) -> dict[str, Start]:
    """The tagger is trained from the truth, with all citations alike, as it would be alone."""
    searching = ("matched", "singletons", "random", "random-clusters")
    weighted = {name: _with(plain[name], _by_copies) for name in searching}
    return weighted | {"truth": _with(plain["truth"], lambda joint: 1.0)}
