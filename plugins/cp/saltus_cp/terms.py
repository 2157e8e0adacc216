"""Arrays of values that follow from the variables."""

import math
import operator
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from saltus_cp.algebra import functions
from saltus_cp.algebra.forms import Form, total
from saltus_cp.algebra.program import Program

Forms = NDArray[Any]


def forms_of(given: "Terms | ArrayLike") -> Forms:
    if isinstance(given, Terms):
        return given._forms
    numbers = np.asarray(given)
    if numbers.dtype == object and all(isinstance(each, Terms) for each in numbers.flat):
        return _each(lambda each: each._forms.item(), numbers)
    if numbers.dtype.kind not in "biuf" or not np.isfinite(numbers).all():
        raise ValueError(f"expressions take Terms and finite numbers, not {given!r:.60}")
    return _each(Form, numbers)


def _each(function: Callable[..., Any], *arrays: Any) -> Forms:
    return np.asarray(np.frompyfunc(function, len(arrays), 1)(*arrays), object)


class Terms:
    """They are indexed and broadcast as numpy's arrays are, and take `+`, `-`, `*` and `abs`."""

    __array_ufunc__ = None  # so that an array on the left leaves the operator to this class

    def __init__(self, program: Program, forms: Any) -> None:
        self._program, self._forms = program, np.asarray(forms, object)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._forms.shape

    @property
    def T(self) -> "Terms":  # noqa: N802, as numpy names it
        return Terms(self._program, self._forms.T)

    def reshape(self, *shape: Any) -> "Terms":
        return Terms(self._program, self._forms.reshape(*shape))

    def __len__(self) -> int:
        return len(self._forms)

    def __getitem__(self, index: Any) -> "Terms":
        if any(
            isinstance(each, Terms) for each in (index if isinstance(index, tuple) else [index])
        ):
            raise TypeError("to index by Terms, call `look_up` of the Expressions")
        return Terms(self._program, self._forms[index])

    def __iter__(self) -> Iterator["Terms"]:
        return (self[at] for at in range(len(self)))

    def __bool__(self) -> bool:
        raise TypeError("Terms have no truth until a search runs: call `limit` or `equals`")

    def __eq__(self, other: object) -> bool:
        raise TypeError("call `equals` for terms that are 1 or 0, or `limit` for a constraint")

    def __repr__(self) -> str:
        return f"Terms of shape {self.shape}"

    def _map(self, function: Callable[..., Form], *others: "Terms | ArrayLike") -> "Terms":
        return Terms(self._program, _each(function, self._forms, *map(forms_of, others)))

    def __add__(self, other: "Terms | ArrayLike") -> "Terms":
        return self._map(operator.add, other)

    def __sub__(self, other: "Terms | ArrayLike") -> "Terms":
        return self._map(operator.sub, other)

    def __rsub__(self, other: ArrayLike) -> "Terms":
        return -self + other

    def __mul__(self, other: "Terms | ArrayLike") -> "Terms":
        return self._map(partial(functions.product, self._program), other)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Terms":
        return self._map(operator.neg)

    def __abs__(self) -> "Terms":
        return self.excess(0, 0)

    def equals(self, other: "Terms | ArrayLike") -> "Terms":
        """Return 1 where the two are equal, and 0 elsewhere."""
        return (self - other).within(0, 0)

    def within(self, least: ArrayLike = -math.inf, most: ArrayLike = math.inf) -> "Terms":
        """Return 1 where a term is from `least` to `most`, and 0 elsewhere."""
        return self._against(functions.inside, least, most)

    def excess(self, least: ArrayLike = -math.inf, most: ArrayLike = math.inf) -> "Terms":
        """Return how far each is below `least` or above `most`. As a cost it is a soft limit."""
        return self._against(functions.excess, least, most)

    def _against(self, function: Callable[..., Form], least: ArrayLike, most: ArrayLike) -> "Terms":
        limits = checked_limits(least, most)
        return Terms(self._program, _each(partial(function, self._program), self._forms, *limits))

    def sum(self, axis: int | None = None) -> "Terms":
        return self._reduce(total, axis)

    def max(self, axis: int | None = None) -> "Terms":
        return self._reduce(partial(functions.maximum, self._program), axis)

    def min(self, axis: int | None = None) -> "Terms":
        return self._reduce(partial(functions.minimum, self._program), axis)

    def _reduce(self, function: Callable[[list[Form]], Form], axis: int | None) -> "Terms":
        lines = self._forms.ravel() if axis is None else np.moveaxis(self._forms, axis, -1)
        found = np.empty(lines.shape[:-1], object)
        for at in np.ndindex(found.shape):
            found[at] = function(lines[at].tolist())
        return Terms(self._program, found)

    def counts(self, values: int, amounts: ArrayLike = 1) -> "Terms":
        """Return how many terms along the last axis have each value from 0 to `values` - 1.

        With `amounts` it is their sum instead: one for each term, or one for each term and value.
        """
        given, found = np.asarray(amounts), np.empty((*self.shape[:-1], values), object)
        given = np.broadcast_to(
            given if given.ndim > 1 else given[..., None], (self.shape[-1], values)
        )
        rows = [dict(enumerate(each)) for each in given.tolist()]
        for at in np.ndindex(self.shape[:-1]):
            sums = functions.totals(self._program, self._whole(self._forms[at]), rows)
            found[at] = [sums.get(value, Form()) for value in range(values)]
        return Terms(self._program, found)

    def _whole(self, forms: Forms) -> list[Form]:
        if not all(self._program.range(each).is_whole for each in forms.flat):
            raise ValueError("only whole numbers can be counted, told apart or used as an index")
        return list(forms.flat)


def checked_limits(least: ArrayLike, most: ArrayLike) -> tuple[NDArray[Any], NDArray[Any]]:
    if isinstance(least, Terms) or isinstance(most, Terms):
        raise TypeError("a limit must be a number: subtract the Terms, and compare with 0")
    low, high = np.asarray(least, float), np.asarray(most, float)
    if not (low <= high).all():
        raise ValueError("`least` must not be above `most`, and neither may be NaN")
    return low, high
