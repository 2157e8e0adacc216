"""The distance from one place to another: looked up in a matrix, or worked out from points."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from saltus.compiler.layout import Array
from saltus.compiler.struct import Constant, FloatPointer, Int32Pointer, Struct, python_only, struct
from saltus.state.nearest import nearest_in_matrix, nearest_points

MATRIX, STRAIGHT, ROUNDED, ARC = range(4)
# What is added before the digits are cut off. The margins absorb the error of the square root.
ROUNDINGS = {"nearest": 0.5, "down": 1e-9, "up": 1 - 1e-9}


@struct
class Distances(Struct):
    """`distances[a, b]`, from a square `matrix` or from `points` of two or three coordinates.

    Points take no more memory than they have themselves. Their distance is Euclidean, with
    `rounding` "nearest", "up" or "down" to so many `decimals` if that is given. With a `radius`
    they are latitudes and longitudes in degrees, and the distance is along the sphere.
    """

    _rule: Constant
    _count: Constant
    _numbers: FloatPointer  # the matrix, or three coordinates for each place
    _row: Int32Pointer  # of each place in the matrix
    _width: Constant
    _scale: FloatPointer  # by which a distance is multiplied, the shift, and the last factor

    def __init__(
        self,
        matrix: ArrayLike | None = None,
        *,
        points: ArrayLike | None = None,
        rounding: str | None = None,
        decimals: int = 0,
        radius: float | None = None,
    ) -> None:
        if (matrix is None) == (points is None):
            raise ValueError("Distances take either a matrix or points")
        if rounding is not None and (rounding not in ROUNDINGS or radius or points is None):
            raise ValueError(
                f"rounding is for points in a plane, and one of {', '.join(ROUNDINGS)}"
            )
        given = np.asarray(points if matrix is None else matrix, float)
        widths = (len(given),) if points is None else (2,) if radius else (2, 3)
        if given.ndim != 2 or given.shape[1] not in widths or not np.isfinite(given).all():
            raise ValueError(
                "give a square matrix, or two or three coordinates a place, all finite"
            )
        self._count, self._width = given.shape
        self._row, self._scale = np.arange(len(given)), np.ones(3)
        self._is_symmetric = matrix is None or bool((given == given.T).all())
        if matrix is not None:
            self._numbers = given.ravel()
        elif radius:
            self._rule, self._scale = ARC, (0.5, 0, 2 * radius)
            self._numbers = _on_unit_sphere(given).ravel()
        else:
            self._rule = ROUNDED if rounding else STRAIGHT
            self._scale = 10.0**decimals, ROUNDINGS[rounding or "down"], 10.0**-decimals
            self._numbers = np.pad(given, ((0, 0), (0, 3 - given.shape[1]))).ravel()

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, places: Any) -> float:
        if not (0 <= places[0] < self._count and 0 <= places[1] < self._count):
            raise IndexError("no place has this index")
        return self._between(places[0], places[1])

    def _between(self, a: int, b: int) -> float:
        numbers, scale = self._numbers, self._scale
        if self._rule == MATRIX:
            return float(numbers[self._row[a] * self._width + self._row[b]])
        x = numbers[3 * a] - numbers[3 * b]
        y = numbers[3 * a + 1] - numbers[3 * b + 1]
        z = numbers[3 * a + 2] - numbers[3 * b + 2]
        length = math.sqrt(x * x + y * y + z * z)
        if self._rule == ROUNDED:
            return float(np.floor(length * scale[0] + scale[1]) * scale[2])
        if self._rule == ARC:
            return float(math.asin(min(length * scale[0], 1.0)) * scale[2])
        return length

    @python_only
    def take(self, places: ArrayLike) -> "Distances":
        """Return the distances among these places, numbered anew. A matrix is not copied."""
        index = np.arange(self._count)[np.asarray(places, np.int64)]
        taken = Distances(np.zeros((0, 0)))
        taken._rule, taken._count, taken._width = self._rule, len(index), self._width
        taken._scale, taken._is_symmetric = self._scale, self._is_symmetric
        taken._row = np.asarray(self._row)[index]
        taken._numbers = self._numbers if self._rule == MATRIX else self._points()[index].ravel()
        return taken

    @python_only
    def nearest(self, count: int, spread: int = 0) -> tuple[Array, Array]:
        """Return int[places, k] and float[places, k]: each place's nearest, and how far they are.

        In a cluster the nearest all lie inside it, so `spread` adds as many in each direction.
        A row is in order of distance, and is filled up with -1 and infinity.
        """
        if self._rule == MATRIX:
            return nearest_in_matrix(self, min(count, self._count), spread)
        return nearest_points(self, self._points(), min(count, self._count), spread)

    @python_only
    def _from(self, place: int) -> Array:
        """Return numbers in the order of the distances from one place to each."""
        if self._rule == MATRIX:
            rows = np.asarray(self._row, np.int64)
            row: Array = np.asarray(self._numbers)[rows[place] * self._width + rows]
            return row
        lengths: Array = np.linalg.norm(self._points() - self._points()[place], axis=1)
        return lengths

    @python_only
    def _points(self) -> Array:
        return np.reshape(self._numbers, (-1, 3))


def _on_unit_sphere(degrees: Array) -> Array:
    latitude, longitude = np.radians(degrees).T
    ring = np.cos(latitude)
    # The first two axes face the places, so that they still tell the directions apart.
    points = np.column_stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)])
    centred = points - points.mean(axis=0)
    turned: Array = points @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1]
    return turned
