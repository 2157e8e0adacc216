"""What a reader has found, before the user's settings apply and the depot moves to the front."""

from collections.abc import Callable, Sequence
from typing import Any

import attrs

from saltus_formats.routes.stops import Floats


@attrs.frozen(eq=False)
class Draft:
    fields: dict[str, Any]  # of `Stops`, with `names`, in the order of the input
    source: str
    place: Callable[[int], str]  # the file and line of a stop
    depot: int = 0
    # By field, the line that gives it for a stop, where that is not the stop's own line.
    places: dict[str, Callable[[int], str]] = attrs.Factory(dict)
    fleet_place: str | None = None  # the line that gives the number of vehicles
    time_unit: float | None = None  # in minutes, if the input states one
    needs_speed: bool = False  # as kilometres say nothing of time
    limits_length: bool = False  # the depot's window stands for VRPLIB's DISTANCE


@attrs.frozen(eq=False)
class SiteDraft:
    places: Draft  # the sites and the stops
    rows: Sequence[int]  # which of the places are sites
    opening_cost: Floats  # by site
    capacity: Floats
