"""Where a template puts its features."""

import math

import numpy as np

from saltus.compiler.buffer import FloatBuffer, IntBuffer
from saltus.compiler.kernel import kernel, rarely
from saltus.compiler.layout import Array
from saltus.compiler.struct import Constant, FloatArray, FloatPointer, Struct, struct
from saltus.state.edits import Edits


@struct
class FeatureLog(Struct):
    """The features that all templates have added during one proposal, for learners."""

    recording: bool
    indices: IntBuffer
    values: FloatBuffer

    def __init__(self) -> None:
        self.indices, self.values = IntBuffer(), FloatBuffer()

    def truncate(self, length: int) -> None:
        self.indices.length = self.values.length = length


@struct
class Features(Struct):
    """Adds up one template's features, and their score under its weights.

    What is infinite, by its weight or its value, is counted apart, as an amount that is broken.
    """

    _weights: FloatPointer  # of all templates
    _first: Constant
    _count: Constant
    _log: FeatureLog
    _score: float
    _broken: float
    _has_broken: bool  # ever
    _charge: float
    _is_charging: bool
    _sign: float  # -1 while the factors of the old state are taken away
    _penalty: float  # the cost of one unit that is broken
    _batched: bool  # edits are being compared, and `_gains` has the score of each
    _gains: FloatArray

    def __init__(self, weights: Array, first: int, count: int, log: FeatureLog) -> None:
        self._weights, self._first, self._count, self._log = weights, first, count, log
        self._sign, self._penalty, self._gains = 1.0, math.inf, np.zeros(0)

    def add(self, index: int, value: float) -> None:
        """Add `value` to the feature `index`, counted from 0 within the template."""
        signed, weight = self._sign * value, self._weight(index)
        score = float(signed) * float(weight)  # numpy would warn of 0 times infinity
        if rarely(not abs(score) < math.inf):
            self._add_infinite(signed, weight)
        else:
            self._score += score
        if rarely(self._log.recording):
            self._log.indices.push(self._first + index)
            self._log.values.push(signed)

    def add_for(self, edit: int, index: int, value: float) -> None:
        """In a template's `rate`: say that an edit would add `value` to the feature `index`."""
        if not self._batched:
            self.add(index, value)
            return
        weight = self._weight(index)
        score = value * weight
        if not abs(score) < math.inf:
            score = -self._penalty * _amount_broken(value, weight) if value else 0.0
        self._gains[edit] += score

    def breach(self, count: float, charge: float) -> None:
        """Say that so many more hard constraints are broken, whatever the weights are.

        The search subtracts the `charge` too, but it is no part of a state's score. So a template
        can give each of its constraints a weight, and change that as the search goes on.
        """
        self._broken += count
        self._has_broken = True
        if self._is_charging:
            self._charge += charge

    def _add_changes(self, edits: Edits) -> None:
        """Do `add_for` with the finite change that each edit makes to the first feature."""
        if not self._batched:
            self.add(0, edits._change[edits.start])
            return
        weight = self._weight(0)
        weight = math.copysign(self._penalty, weight) if abs(weight) == math.inf else weight
        for at in range(edits.stop):
            edits._gain[at] += weight * edits._change[at]

    def _weight(self, index: int) -> float:
        if rarely(not 0 <= index < self._count):
            raise IndexError("no feature has this index: check the template's size")
        weight: float = self._weights[self._first + index]
        return weight

    def _add_infinite(self, value: float, weight: float) -> None:
        if value != value or weight == 0:
            self._score = math.nan
        elif value != 0:
            self._broken += _amount_broken(value, weight)
            self._has_broken = True

    def _open(self) -> None:
        self._score = self._broken = self._charge = 0.0

    def _priced(self) -> float:
        score = self._score - self._charge
        return score - self._penalty * self._broken if self._broken else score


@kernel
def _amount_broken(value: float, weight: float) -> float:
    """An infinite weight counts its feature, and an infinite feature counts once."""
    is_counted = abs(weight) == math.inf and abs(value) < math.inf
    return -math.copysign(value if is_counted else 1.0, value * weight)
