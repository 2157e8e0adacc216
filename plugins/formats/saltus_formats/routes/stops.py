"""The places of a routing problem, and what it costs to travel between them."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from numbers import Real
from typing import Any, Literal

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from saltus import InputError

Floats = NDArray[np.float64]
Faults = Iterator[tuple[Any, ...]]  # which places are bad, the cause, and the values that it shows
EARTH_RADIUS = 6371.0088  # kilometres
MAX_MATRIX = 5_000  # places
_ROUNDINGS: dict[str, Callable[[Floats], Floats]] = {
    "nearest": lambda length: np.floor(length + 0.5),
    "down": np.floor,
    # A whole length must not gain a unit from the float error of scaled points.
    "up": lambda length: np.abs(np.ceil(length - 1e-9)),
}


class StopError(InputError):
    """A fault in a `field` of the place `index`, to which a reader adds the file and line."""

    field = ""
    index = 0


def refuse(
    names: Sequence[Any], field: str, is_bad: NDArray[np.bool_], cause: str, *values: Any
) -> None:
    """Raise for the first bad place. Its entries in `values` fill the gaps in `cause`."""
    if is_bad.any():
        at = int(is_bad.argmax())
        shown = (each[at] if isinstance(each[at], str) else f"{each[at]:.10g}" for each in values)
        error = StopError(f"'{names[at]!s:.60}' {cause.format(*shown)}")
        error.field = field
        error.index = at
        raise error


def check_names(names: Sequence[Any], what: str, start: int = 0) -> None:
    """Refuse a name that comes twice, from the index `start` on."""
    first: dict[str, int] = {}
    repeats = [at >= start and first.setdefault(str(e), at) != at for at, e in enumerate(names)]
    cause = f"is the name of two {what}. Give each a name of its own."
    refuse(names, "names", np.array(repeats, np.bool_), cause)


def check_matrix_size(places: int, prefix: str = "") -> None:
    if places > MAX_MATRIX:
        raise InputError(
            f"{prefix}{places:,} places are too many for a matrix of costs, whose limit is "
            f"{MAX_MATRIX:,}. Give points with straight-line distances, or split the problem."
        )


def check_number(value: Any, what: str, *, zero: bool = False, whole: bool = False) -> None:
    is_number = isinstance(value, Real) and math.isfinite(value)
    if not is_number or value < 0 or (value == 0 and not zero) or (whole and value % 1):
        kind = f"{'whole ' * whole}number {'of 0 or more' if zero else 'above 0'}"
        raise InputError(f"{what} is {value!r:.40}. Give a {kind}.")


def floats(values: ArrayLike | None) -> Floats | None:
    try:
        return None if values is None else np.ascontiguousarray(values, np.float64)
    except (TypeError, ValueError):
        raise InputError(
            f"Cannot read {values!r:.60} as an array. Give numbers, in rows of one length."
        ) from None


@attrs.frozen(eq=False, kw_only=True, repr=False)
class Stops:
    """The n places of a tour or of vehicle routes. Place 0 is the depot, or a tour's first city.

    Travel costs `costs[a, b]` or, without that, the distance between the `points`: in a straight
    line and rounded by `rounding` to `decimals` places, or in great-circle kilometres if they are
    (latitude, longitude) `on_globe`. It takes `times[a, b]` or, without that, cost / `speed`.

    `windows` bound the start of service, and the depot's bounds leaving and returning. With
    `clock_times`, times are minutes after midnight. `prizes` are the prices of leaving stops out,
    and are infinite for those that must be served. `vehicles=None` allows as many as are needed.

    With several `depots`, those are the first places, and a route returns to the one that it left.
    A depot may then have the name of a stop, since a route's first place tells them apart.
    """

    names: Sequence[Any] = ()  # "1" to "n" by default
    points: Floats | None = attrs.field(default=None, converter=floats)  # [n, 2 or 3]
    on_globe: bool = False
    rounding: Literal["nearest", "up", "down"] | None = None
    decimals: int = 0
    costs: Floats | None = attrs.field(default=None, converter=floats)  # [n, n]
    times: Floats | None = attrs.field(default=None, converter=floats)  # [n, n]
    speed: float = 1.0
    demand: Floats | None = attrs.field(default=None, converter=floats)  # [n]
    capacity: float | None = None
    vehicles: int | None = None
    vehicle_cost: float = 0.0
    windows: Floats | None = attrs.field(default=None, converter=floats)  # [n, 2]
    clock_times: bool = False
    service: Floats | None = attrs.field(default=None, converter=floats)  # [n]
    prizes: Floats | None = attrs.field(default=None, converter=floats)  # [n]
    depots: int = 1

    def __attrs_post_init__(self) -> None:
        given = self.costs if self.points is None else self.points
        if given is None or not len(given):
            raise InputError("There are no places. Give their points, or the costs between them.")
        names = self.names if len(self.names) else map(str, range(1, len(given) + 1))
        object.__setattr__(self, "names", tuple(names))
        self._check_shapes(len(given))
        self._check_depots()
        self._check_settings()
        self._check_places()
        if self.vehicles is not None:
            object.__setattr__(self, "vehicles", int(self.vehicles))

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"Stops({len(self)} places, capacity={self.capacity}, vehicles={self.vehicles})"

    @property
    def is_tour(self) -> bool:
        """Whether one vehicle visits every place, under no constraint."""
        is_free = self.demand is None and self.windows is None and self.prizes is None
        return is_free and self.vehicles in (None, 1) and self.depots == 1

    def travel(self, a: ArrayLike, b: ArrayLike) -> Floats:
        """Return the costs from the places `a` to the places `b`. The indices broadcast."""
        if self.costs is not None:
            return np.asarray(self.costs[np.asarray(a), np.asarray(b)])
        assert self.points is not None
        here = self.points[np.asarray(a)]
        there = self.points[np.asarray(b)]
        if self.on_globe:
            return _great_circle(np.radians(here), np.radians(there))
        length = np.hypot.reduce(here - there, axis=-1)
        if self.rounding is None:
            return np.asarray(length)
        scale = 10.0**self.decimals
        return np.asarray(_ROUNDINGS[self.rounding](scale * length) / scale)

    def travel_time(self, a: ArrayLike, b: ArrayLike) -> Floats:
        """Return the times from the places `a` to the places `b`, without service."""
        if self.times is None:
            return self.travel(a, b) / self.speed
        return np.asarray(self.times[np.asarray(a), np.asarray(b)])

    def _check_depots(self) -> None:
        check_number(self.depots, "The number of depots", whole=True)
        object.__setattr__(self, "depots", int(self.depots))
        if self.depots > len(self):
            raise InputError(f"There are {self.depots} depots in {len(self)} places. Give fewer.")
        if self.depots > 1 and self.vehicles is not None:
            raise InputError(
                "A limit on the vehicles is not supported with several depots. Leave out "
                "--vehicles, and give --vehicle-cost to use fewer of them."
            )

    def _check_shapes(self, n: int) -> None:
        if len(self.names) != n:
            raise InputError(f"There are {len(self.names)} names for {n} places. Give one each.")
        shapes: dict[str, list[tuple[int, ...]]] = {
            "points": [(n, 2)] if self.on_globe else [(n, 2), (n, 3)],
            "windows": [(n, 2)],
            **{field: [(n, n)] for field in ("costs", "times")},
            **{field: [(n,)] for field in ("demand", "service", "prizes")},
        }
        for field, allowed in shapes.items():
            if (values := getattr(self, field)) is not None and values.shape not in allowed:
                wanted = " or ".join(map(str, allowed))
                raise InputError(f"The shape of {field} is {values.shape}. Make it {wanted}.")
        if self.costs is not None or self.times is not None:
            check_matrix_size(n)

    def _check_settings(self) -> None:
        if self.rounding not in (None, *_ROUNDINGS):
            raise InputError(f"Unknown rounding {self.rounding!r}. Choose nearest, up or down.")
        if self.rounding and self.on_globe:
            raise InputError("Distances on the globe are not rounded. Leave out the rounding.")
        check_number(self.decimals, "The number of decimals", zero=True, whole=True)
        check_number(self.speed, "The speed (--speed)")
        check_number(self.vehicle_cost, "The cost of a vehicle (--vehicle-cost)", zero=True)
        if self.vehicles is not None:
            check_number(self.vehicles, "The number of vehicles (--vehicles)", whole=True)
        if self.capacity is not None:
            check_number(self.capacity, "The capacity (--capacity)")
        if self.demand is not None and self.capacity is None:
            raise InputError("The stops have demands, but there is no capacity. Give --capacity.")
        if self.demand is None and self.capacity is not None:
            raise InputError(
                "There is a capacity, but the stops have no demands. Give each a demand, or "
                "leave out --capacity."
            )

    def _check_places(self) -> None:
        apart = self.depots if self.depots > 1 else 0
        check_names(self.names[:apart], "depots")
        check_names(self.names, "stops", apart)
        for field, find_faults in _FAULTS.items():
            if (values := getattr(self, field)) is not None:
                for is_bad, cause, *shown in find_faults(self, values):
                    refuse(self.names, field, is_bad, cause, *shown)


def _of_points(stops: Stops, points: Floats) -> Faults:
    is_sound = (np.abs(points) < 1e100).all(axis=1)
    yield ~is_sound, "has a coordinate that is not finite, or is too large. Correct it."
    if stops.on_globe:
        fix = "Give degrees, and see that latitude and longitude are not swapped."
        north, east = points.T
        yield abs(north) > 90, "has the latitude {}, outside -90 to 90. " + fix, north
        yield abs(east) > 360, "has the longitude {}, outside -360 to 360. " + fix, east


def _of_matrix(what: str, _: Stops, matrix: Floats) -> Faults:
    is_sound = (np.isfinite(matrix) & (matrix >= 0)).all(axis=1)
    yield ~is_sound, f"has a travel {what} that is negative or not finite. Correct it."
    yield matrix.diagonal() != 0, f"has a travel {what} to itself. Make it 0."


def _of_amounts(what: str, stops: Stops, values: Floats) -> Faults:
    is_sound = np.isfinite(values) & (values >= 0)
    yield ~is_sound, f"has the {what} {{}}. Give a number of 0 or more.", values
    cause = f"is the depot, but has a {what}. Make it 0, or name another by --depot."
    if stops.depots > 1:
        cause = f"is a depot, but has a {what}. Make it 0."
    yield values[: stops.depots] != 0, cause


def _of_prizes(_: Stops, prizes: Floats) -> Faults:
    yield ~(prizes >= 0), "has the prize {}. Give a number of 0 or more.", prizes


def _of_windows(stops: Stops, windows: Floats) -> Faults:
    opens, closes = windows.T
    is_sound = np.isfinite(opens) & (opens >= 0) & ~np.isnan(closes)
    yield ~is_sound, "has the window {} to {}. Give times of 0 or more.", opens, closes
    hint = ", writing 26:00 for 02:00 on the next day" if stops.clock_times else ""
    yield closes < opens, f"has a window that closes before it opens. Correct it{hint}."


_FAULTS: dict[str, Callable[[Stops, Floats], Faults]] = {
    "points": _of_points,
    "costs": partial(_of_matrix, "cost"),
    "times": partial(_of_matrix, "time"),
    "demand": partial(_of_amounts, "demand"),
    "service": partial(_of_amounts, "service time"),
    "prizes": _of_prizes,
    "windows": _of_windows,
}


def _great_circle(here: Floats, there: Floats) -> Floats:
    """The haversine formula, on (latitude, longitude) in radians."""
    halves = np.sin((here - there) / 2) ** 2
    haversine = halves[..., 0] + np.cos(here[..., 0]) * np.cos(there[..., 0]) * halves[..., 1]
    return np.asarray(2 * EARTH_RADIUS * np.arcsin(np.sqrt(np.minimum(haversine, 1))))
