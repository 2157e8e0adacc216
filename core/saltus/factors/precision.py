"""Refuses a model whose small terms would be lost beside its large ones, in floating point."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from saltus.compiler.layout import Array
from saltus.errors import InputError
from saltus.factors.gains import Affinities

WIDEST_RATIO = 1e12  # of the 16 digits of a sum, this leaves 4 for its smallest term
NEGLIGIBLE = 1e-3  # a term below this may be rounding noise, or the tail of a distribution


class Magnitudes(NamedTuple):
    """The least and the greatest difference that a factor makes to the score."""

    least: float = math.inf
    greatest: float = 0.0

    def including(self, differences: Iterable[Array]) -> "Magnitudes":
        least, greatest = self
        for sizes in map(np.abs, differences):
            least = min(least, sizes.min(initial=math.inf, where=sizes >= NEGLIGIBLE))
            greatest = max(greatest, sizes.max(initial=0.0, where=np.isfinite(sizes)))
        return Magnitudes(float(least), float(greatest))

    def check(self) -> None:
        if self.greatest > WIDEST_RATIO * self.least:
            raise InputError(
                f"The model's weights are too far apart for floating point: {self.least:.3g} "
                f"would be lost beside {self.greatest:.3g}. Keep them within a factor of "
                f"{WIDEST_RATIO:.0e}. A penalty need only outweigh what breaking it could gain."
            )

    def tie(self, usual: float) -> float:
        """Return a tolerance for equal scores that hides no term, and is above the rounding."""
        return min(usual, max(1e-6 * self.least, 1e-15 * self.greatest))


def differences_in(offers: Iterable[Any]) -> Iterator[Array]:
    for offer in offers:
        if isinstance(offer, Affinities):
            yield np.asarray(offer.weights)
        elif len(offer.scores):
            tables = offer.scores.reshape(len(offer.scores), -1)
            yield tables - tables.max(axis=1, keepdims=True)
